"""Drafting questions: caption each video, write from the caption, balance and flag."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from videoaesbench.errors import InputError
from videoaesbench.grading.reading import split_reasoning
from videoaesbench.grading.score import is_unfinished
from videoaesbench.models.base import Model, Reply
from videoaesbench.questions.counterbalance import MULTIPLE_KEYS, Counterbalancer
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import ASPECT_OF, DIMENSIONS, QuestionType
from videoaesbench.questions.write import question_file
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.views import Clip, View, hash_videos, plan_view
from videoaesbench.tasks.config import DraftConfig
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
from videoaesbench.tasks.writing import Written, writing
from videoaesbench.text import slug

TYPES = tuple(QuestionType)
TRIES = 2

K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True)
class Order:
    """One question to write."""

    id: str
    clip: Clip
    caption: str
    form: Form


@dataclass(frozen=True)
class DraftCounts:
    questions: int
    asked_for: int
    flagged: int
    by_type: dict[str, int]


def draft_questions(
    videos: Sequence[Path],
    notes: Mapping[Path, Sequence[Note]],
    who: Respondent,
    config: DraftConfig,
    out: Path,
) -> Written[DraftCounts]:
    view, seed, per_video = plan_view(config, who.model), config.seed, config.per_video
    found = hash_videos({str(video): video for video in videos})
    clips = list({clip.digest: clip for clip in found.found.values()}.values())
    if not clips:
        raise InputError("\n".join(found.problems.values()))
    with writing(out, config, who) as (engine, output):
        captions, problems = engine.run(Captioning(view, notes), clips, who, "Captioning")
        problems = [*found.problems.values(), *problems]
        engine.require_a_reply()
        orders = [
            Order(f"{slug(clip.path.stem, 30)}-{clip.digest[:6]}-{number}", clip, caption, form)
            for clip, caption in captions.items()
            for number, form in enumerate(
                _forms(clip, notes.get(clip.path, ()), per_video, seed), 1
            )
        ]
        filled, unwritten = engine.run(Drafting(), orders, who, "Writing")
        problems += unwritten
        drafts = _flagged(engine, who, _counterbalanced(filled, who.model, seed), filled, problems)
        engine.confirm()
        if drafts:
            output.write(question_file(out, drafts, Path))
    flagged = sum(bool(draft.extra["flags"]) for draft in drafts)
    by_type = dict(Counter(draft.type.value for draft in drafts))
    counts = DraftCounts(len(drafts), len(clips) * per_video, flagged, by_type)
    return Written(out, counts, problems, engine.ledger.usage)


@dataclass(frozen=True)
class Captioning:
    """The `Task` that describes videos. It sums up as the captions, and why others are missing."""

    view: View
    notes: Mapping[Path, Sequence[Note]]

    def calls(self, clip: Clip) -> list[Call]:
        prompt = caption_prompt(self.notes.get(clip.path, ()))
        usable = lambda reply: bool(_caption_in(reply))  # noqa: E731
        return [Call(clip.path.name, prompt, self.view.of(clip), usable=usable)]

    def read(self, clip: Clip, outcomes: Sequence[Outcome]) -> tuple[Clip, str] | str:
        (outcome,) = outcomes
        if isinstance(outcome, Reply) and (caption := _caption_in(outcome)):
            return clip, caption
        cause = outcome.cause if isinstance(outcome, Failure) else "empty, cut off or refused"
        return f"{clip.path.name}: no caption: {cause}"

    def summarise(
        self, read: Sequence[tuple[Clip, str] | str]
    ) -> tuple[dict[Clip, str], list[str]]:
        return _made_and_missing(read)


class Drafting:
    """The `Task` that writes questions. An invalid one is asked for again, with what was wrong."""

    def calls(self, order: Order) -> list[Call]:
        call = Call(
            order.id,
            writing_prompt(order.form, order.caption, None),
            usable=lambda reply: _fault(order.form, reply) is None,
            tries=TRIES,
            retry_prompt=lambda reply: writing_prompt(
                order.form, order.caption, _fault(order.form, reply)
            ),
        )
        return [call]

    def read(self, order: Order, outcomes: Sequence[Outcome]) -> tuple[Order, Lines] | str:
        (outcome,) = outcomes
        if isinstance(outcome, Failure):
            return f"{order.id}: {outcome.cause}"
        if fault := _fault(order.form, outcome):
            return f"{order.id}: no valid draft: {fault}"
        return order, read_lines(order.form, outcome)

    def summarise(
        self, read: Sequence[tuple[Order, Lines] | str]
    ) -> tuple[dict[Order, Lines], list[str]]:
        return _made_and_missing(read)


def _made_and_missing(read: Sequence[tuple[K, V] | str]) -> tuple[dict[K, V], list[str]]:
    made = dict(each for each in read if not isinstance(each, str))
    return made, [each for each in read if isinstance(each, str)]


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


def _fault(form: Form, reply: Reply) -> str | None:
    try:
        read_lines(form, reply)
    except ValueError as fault:
        return str(fault)
    return None


def _counterbalanced(filled: Mapping[Order, Lines], model: Model, seed: int) -> list[Question]:
    balancer = Counterbalancer(f"draft {seed}")
    drafts = []
    for order, lines in filled.items():
        item, dimension = make_item(order.form, lines, balancer), order.form.dimension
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
    engine: Engine,
    who: Respondent,
    drafts: Sequence[Question],
    filled: Mapping[Order, Lines],
    problems: list[str],
) -> list[Question]:
    twins = {
        draft.id: lines[str(not draft.answer)][0]
        for draft, lines in zip(drafts, filled.values(), strict=True)
        if draft.type is QuestionType.TRUE_FALSE
    }
    blind = flags.blind_flags(engine, who, drafts, twins)
    problems += [f"{id}: {flag}" for id, flag in blind.items() if flag == flags.NOT_TRIED_BLIND]
    repeats = {id: f"near-duplicate of {it}" for id, it in flags.near_duplicates(drafts).items()}
    return [
        replace(d, extra={**d.extra, "flags": [f[d.id] for f in (repeats, blind) if d.id in f]})
        for d in drafts
    ]
