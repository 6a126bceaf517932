"""Drafting questions: caption each video, write from the caption, balance and flag."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from videoaesbench.errors import InputError
from videoaesbench.grading.reading import split_reasoning
from videoaesbench.grading.score import is_unfinished
from videoaesbench.models.base import Model, Reply
from videoaesbench.questions.counterbalance import MULTIPLE_KEYS, Counterbalancer, count_key
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import ASPECT_OF, DIMENSIONS, QuestionType
from videoaesbench.questions.write import question_file
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.views import Clip, View, hash_videos, plan_view
from videoaesbench.tasks.config import DraftConfig
from videoaesbench.tasks.draft import flags
from videoaesbench.tasks.draft.earlier import EarlierDrafts, earlier_drafts
from videoaesbench.tasks.draft.forms import (
    Form,
    Lines,
    caption_prompt,
    keyed_question,
    read_lines,
    writing_prompt,
)
from videoaesbench.tasks.draft.notes import Note
from videoaesbench.tasks.writing import Written, writing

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
    questions: int  # In the file.
    kept: int  # Of those, the ones that it held already.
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
    view = plan_view(config, who.model)
    found = hash_videos({str(video): video for video in videos})
    clips = list({clip.digest: clip for clip in found.found.values()}.values())
    if not clips:
        raise InputError("\n".join(found.problems.values()))
    with writing(out, config, who) as (engine, output):
        earlier = earlier_drafts(out, clips)
        wanted = {clip: _wanted(clip, notes.get(clip.path, ()), config, earlier) for clip in clips}
        to_caption = [clip for clip in clips if wanted[clip]]

        def write_drafts(engine: Engine) -> tuple[dict[str, Question], list[str]]:
            captioning = Captioning(view, notes)
            captions, uncaptioned = engine.run(captioning, to_caption, who, "Captioning")
            engine.require_a_reply()
            orders = [
                Order(id, clip, caption, form)
                for clip, caption in captions.items()
                for id, form in wanted[clip].items()
            ]
            filled, unwritten = engine.run(Drafting(), orders, who, "Writing")
            new = _counterbalanced(filled, earlier.drafts, who.model, config.seed)
            drafts, untried = _flagged(engine, who, earlier.drafts | new, filled)
            return drafts, [*uncaptioned, *unwritten, *untried]

        engine.foresee(write_drafts)
        drafts, problems = write_drafts(engine)
        engine.confirm()
        if drafts:
            output.write(question_file(out, drafts.values(), Path))
    counts = DraftCounts(
        questions=len(drafts),
        kept=len(earlier.drafts),
        asked_for=len(set(drafts).union(*wanted.values())),
        flagged=sum(bool(flags.flags_of(draft)) for draft in drafts.values()),
        by_type=dict(Counter(draft.type.value for draft in drafts.values())),
    )
    return Written(out, counts, [*found.problems.values(), *problems], engine.ledger.usage)


def _wanted(
    clip: Clip, notes: Sequence[Note], config: DraftConfig, earlier: EarlierDrafts
) -> dict[str, Form]:
    """By id, the video's drafts that are still to write, or to try without the video."""
    forms = enumerate(_forms(clip, notes, config.per_video, config.seed), 1)
    return {
        id: form
        for number, form in forms
        if (id := earlier.id(clip, number)) not in earlier.drafts
        or flags.NOT_TRIED_BLIND in flags.flags_of(earlier.drafts[id])
    }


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


def _counterbalanced(
    filled: Mapping[Order, Lines], earlier: Mapping[str, Question], model: Model, seed: int
) -> dict[str, Question]:
    """The new drafts, with keys that come out even over the whole file."""
    balancer = Counterbalancer(f"draft {seed}")
    for draft in earlier.values():
        count_key(balancer, draft)
    drafts = {}
    for order, lines in filled.items():
        if order.id in earlier:
            continue
        keyed, dimension = keyed_question(order.form, lines, balancer), order.form.dimension
        extra = {"labelled_by": "model", "draft": {"model": model.spec, "caption": order.caption}}
        drafts[order.id] = Question(
            *(order.id, (str(order.clip.path),), keyed.type, keyed.text, keyed.answer),
            options=keyed.options,
            aspect=ASPECT_OF[dimension],
            dimension=dimension,
            extra=extra,
        )
    return drafts


def _flagged(
    engine: Engine, who: Respondent, drafts: dict[str, Question], filled: Mapping[Order, Lines]
) -> tuple[dict[str, Question], list[str]]:
    """All the drafts, with flags on those just written, and a line for each check that failed."""
    # Another model's lines say nothing about an earlier draft.
    lines = {
        order.id: own
        for order, own in filled.items()
        if any(drafts[order.id].question in texts for texts in own.values())
    }
    twins = {id: own[str(not drafts[id].answer)][0] for id, own in lines.items() if "True" in own}
    blind = flags.blind_flags(engine, who, [drafts[id] for id in lines], twins)
    originals = flags.near_duplicates(list(drafts.values()))
    repeats = {id: f"near-duplicate of {original}" for id, original in originals.items()}
    flagged = {
        id: flags.with_flags(drafts[id], [each[id] for each in (repeats, blind) if id in each])
        for id in lines
    }
    untried = [f"{id}: {flag}" for id, flag in blind.items() if flag == flags.NOT_TRIED_BLIND]
    return drafts | flagged, untried
