"""Drafting questions: caption each video, write from the caption, balance and flag."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.grading.reading import split_reasoning
from videoaesbench.grading.score import is_unfinished
from videoaesbench.models.base import Model, Reply
from videoaesbench.questions.authoring import MULTIPLE_KEYS, Dealer
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import ASPECT_OF, DIMENSIONS, QuestionType
from videoaesbench.questions.write import question_file
from videoaesbench.runs.calls import Call, Clip, Failure
from videoaesbench.runs.sending.runner import Runner
from videoaesbench.tasks.draft import flags
from videoaesbench.tasks.draft.forms import (
    Form,
    Lines,
    caption_prompt,
    make_item,
    read_lines,
    writing_prompt,
)
from videoaesbench.tasks.draft.notes import Note
from videoaesbench.tasks.quiz.job import Job, check_media
from videoaesbench.tasks.quiz.plan import hash_videos, make_view
from videoaesbench.tasks.writing import Written, writing, written
from videoaesbench.text import slug

TYPES = tuple(QuestionType)
TRIES = 2


@dataclass(frozen=True)
class Order:
    """One question to write."""

    id: str
    clip: Clip
    caption: str
    form: Form


def draft_questions(
    videos: Sequence[Path],
    notes: Mapping[Path, Sequence[Note]],
    per_video: int,
    model: Model,
    job: Job,
    out: Path,
) -> Written:
    check_media(model, job.settings)
    seed = job.settings.generation.seed
    found = hash_videos({str(video): video for video in videos})
    clips = list({clip.digest: clip for clip in found.found.values()}.values())
    problems = list(found.problems.values())
    if not clips:
        raise InputError("\n".join(problems))
    with writing(out, job) as (runner, output):
        captions = _caption(runner, model, job, clips, notes, problems)
        runner.require_a_reply()
        orders = [
            Order(f"{slug(clip.path.stem, 30)}-{clip.digest[:6]}-{number}", clip, caption, form)
            for clip, caption in captions.items()
            for number, form in enumerate(
                _forms(clip, notes.get(clip.path, ()), per_video, seed), 1
            )
        ]
        filled = _write(runner, model, orders, problems)
        drafts = _flagged(runner, model, job, _deal(filled, model, seed), filled, problems)
        if drafts:
            output.write(question_file(out, drafts, Path))
    counts = {
        "questions": len(drafts),
        "asked_for": len(clips) * per_video,
        "flagged": sum(bool(draft.extra["flags"]) for draft in drafts),
        "by_type": dict(Counter(draft.type.value for draft in drafts)),
    }
    return written(out, counts, problems, runner)


def _caption(
    runner: Runner,
    model: Model,
    job: Job,
    clips: Sequence[Clip],
    notes: Mapping[Path, Sequence[Note]],
    problems: list[str],
) -> dict[Clip, str]:
    calls = [
        Call(
            clip.path.name,
            caption_prompt(notes.get(clip.path, ())),
            make_view([clip], job.settings),
            usable=lambda reply: bool(_caption_in(reply)),
        )
        for clip in clips
    ]
    captions = {}
    for clip, outcome in zip(clips, runner.run(model, calls, "Captioning"), strict=True):
        if isinstance(outcome, Reply) and (caption := _caption_in(outcome)):
            captions[clip] = caption
        else:
            cause = outcome.cause if isinstance(outcome, Failure) else "empty, cut off or refused"
            problems.append(f"{clip.path.name}: no caption: {cause}")
    return captions


def _caption_in(reply: Reply) -> str:
    useless = reply.finish == "refusal" or is_unfinished(reply)
    return "" if useless else split_reasoning(reply.text)[0].strip()


def _forms(clip: Clip, notes: Sequence[Note], count: int, seed: int) -> list[Form]:
    """Each type in turn, on the dimensions that people wrote about first.

    Drawn for each video alone, so that adding a video changes no other's requests.
    """
    draw = random.Random(f"{seed} {clip.digest}")
    noted = {about for about, _ in notes}
    dimensions = sorted(draw.sample(DIMENSIONS, len(DIMENSIONS)), key=lambda d: d not in noted)
    first_type = draw.randrange(len(TYPES))
    forms = []
    for number in range(count):
        lap, place = divmod(number, len(dimensions))
        kind = TYPES[(first_type + number + lap) % len(TYPES)]  # Each lap pairs them anew.
        right = len(draw.choice(MULTIPLE_KEYS)) if kind is QuestionType.MULTIPLE_CHOICE else 1
        forms.append(Form(kind, dimensions[place], right))
    return forms


def _write(
    runner: Runner, model: Model, orders: Sequence[Order], problems: list[str]
) -> dict[Order, Lines]:
    """An invalid draft is asked for once more, with what was wrong."""
    filled: dict[Order, Lines] = {}
    faults: dict[Order, str | None] = dict.fromkeys(orders)
    for attempt in range(1, TRIES + 1):
        waiting, faults = faults, {}
        calls = [_writing_call(order, fault, attempt == TRIES) for order, fault in waiting.items()]
        for order, outcome in zip(waiting, runner.run(model, calls, "Writing"), strict=True):
            if isinstance(outcome, Failure):
                problems.append(f"{order.id}: {outcome.cause}")
                continue
            try:
                filled[order] = read_lines(order.form, outcome)
            except ValueError as fault:
                faults[order] = str(fault)
    problems += [f"{order.id}: no valid draft: {fault}" for order, fault in faults.items()]
    return {order: filled[order] for order in orders if order in filled}


def _writing_call(order: Order, fault: str | None, last_try: bool) -> Call:
    call = Call(order.id, writing_prompt(order.form, order.caption, fault))
    # An invalid first try is kept, since it leads to the second; a rerun repeats only the last.
    return replace(call, usable=partial(_is_valid, order.form)) if last_try else call


def _is_valid(form: Form, reply: Reply) -> bool:
    try:
        return bool(read_lines(form, reply))
    except ValueError:
        return False


def _deal(filled: Mapping[Order, Lines], model: Model, seed: int) -> list[Question]:
    dealer = Dealer(f"draft {seed}")
    drafts = []
    for order, lines in filled.items():
        item, dimension = make_item(order.form, lines, dealer), order.form.dimension
        extra = {"labelled_by": "model", "draft": {"model": model.spec, "caption": order.caption}}
        video = (str(order.clip.path),)
        drafts.append(
            Question(
                *(order.id, video, item.type, item.text, item.answer, item.options),
                aspect=ASPECT_OF[dimension],
                dimension=dimension,
                extra=extra,
            )
        )
    return drafts


def _flagged(
    runner: Runner,
    model: Model,
    job: Job,
    drafts: Sequence[Question],
    filled: Mapping[Order, Lines],
    problems: list[str],
) -> list[Question]:
    twins = {
        draft.id: lines[str(not draft.answer)][0]
        for draft, lines in zip(drafts, filled.values(), strict=True)
        if draft.type is QuestionType.TRUE_FALSE
    }
    blind = flags.blind_flags(runner, model, job, drafts, twins)
    problems += [f"{id}: {flag}" for id, flag in blind.items() if flag == flags.NOT_TRIED_BLIND]
    repeats = {id: f"near-duplicate of {it}" for id, it in flags.near_duplicates(drafts).items()}
    return [
        replace(d, extra={**d.extra, "flags": [f[d.id] for f in (repeats, blind) if d.id in f]})
        for d in drafts
    ]
