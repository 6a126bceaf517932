"""Which calls a video's ratings take, and by which method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from videoaesbench.grading.rating import (
    Method,
    NoScore,
    rating_prompt,
    read_reasons,
    read_scores,
    reason_prompt,
)
from videoaesbench.grading.reading import split_reasoning
from videoaesbench.models.base import Model, Reply, Request
from videoaesbench.models.prices import find_price
from videoaesbench.questions.ratings.criteria import LEVELS, WHOLE_VIDEO, Criterion
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.views import View
from videoaesbench.tasks.rating.ratings import Rating
from videoaesbench.video.frame import Frame, Sampling

TRIAL_VIDEOS = 3  # How many may answer unclearly before the method is settled anyway.
REASON_TOKENS = 80  # For a local model, whose sentence may never end.
_NUMBERS = tuple(f"{tenths / 10:.1f}" for tenths in range(10, 51))
_DEAREST = 2.9  # The most that thirteen separate calls may cost, in calls.
_LEAST_CACHED, _CACHE_BLOCK, _PROMPT_TOKENS = 1024, 128, 45


@dataclass(frozen=True)
class RatingPlan:
    """The overall rating always has a call to itself, so adding dimensions never changes it."""

    criteria: Sequence[Criterion] = (WHOLE_VIDEO,)
    reasons: bool = False
    method: Method = Method.PROBABILITIES
    together: bool = False  # Whether the other criteria share one call.
    local: bool = False

    def calls(self, id: str, view: View) -> list[Call]:
        return [replace(call, id=id, view=view) for _, call in (*self._scoring, *self._explaining)]

    def read(self, outcomes: Sequence[Outcome]) -> Rating:
        """`outcomes` match `calls`."""
        scores: dict[str, float | None] = {}
        reasons: dict[str, str] = {}
        problems: dict[str, str] = {}
        for (criteria, _), outcome in zip(self._scoring, outcomes, strict=False):
            for criterion, score in zip(criteria, self._scores(criteria, outcome), strict=True):
                scores[criterion.name] = None if isinstance(score, NoScore) else score
                if isinstance(score, NoScore):
                    problems[criterion.name] = score.cause
        rest = outcomes[len(self._scoring) :]
        for (criteria, _), outcome in zip(self._explaining, rest, strict=True):
            if isinstance(outcome, Failure):
                problems |= {c.name: problems.get(c.name, outcome.cause) for c in criteria}
            else:
                said = zip(criteria, read_reasons(outcome, criteria), strict=True)
                reasons |= {criterion.name: reason for criterion, reason in said if reason}
        return Rating(scores, reasons, problems)

    def failed(self, cause: str) -> Rating:
        return self.read([Failure(cause)] * (len(self._scoring) + len(self._explaining)))

    def _scores(self, criteria: Sequence[Criterion], outcome: Outcome) -> list[float | NoScore]:
        if isinstance(outcome, Failure):
            return [NoScore(outcome.cause)] * len(criteria)
        return read_scores(outcome, criteria, self.method)

    def _gives_scores(self, criteria: Sequence[Criterion], reply: Reply) -> bool:
        return not any(isinstance(score, NoScore) for score in self._scores(criteria, reply))

    def _batches(self) -> Iterator[Sequence[Criterion]]:
        first, *rest = self.criteria
        yield [first]
        yield from [rest] if self.together and rest else ([each] for each in rest)

    @cached_property
    def _scoring(self) -> list[tuple[Sequence[Criterion], Call]]:
        return [(criteria, self._scoring_call(criteria)) for criteria in self._batches()]

    def _scoring_call(self, criteria: Sequence[Criterion]) -> Call:
        usable = partial(self._gives_scores, criteria)
        call = Call("", rating_prompt(criteria, self.method), usable=usable)
        if self.method is Method.NUMBER:
            return call if len(criteria) > 1 else replace(call, choices=_NUMBERS)
        if len(criteria) > 1:
            return replace(call, logprobs=True)
        # A service's model may think first, and one token would leave it no room.
        return replace(call, choices=LEVELS, weigh=True, max_tokens=1 if self.local else None)

    @cached_property
    def _explaining(self) -> list[tuple[Sequence[Criterion], Call]]:
        brief = REASON_TOKENS if self.local and self.method is Method.PROBABILITIES else None
        return [
            (criteria, Call("", reason_prompt(criteria), max_tokens=brief))
            for criteria in (self._batches() if self.reasons else ())
        ]


def trial_call(model: Model, id: str, view: View) -> Call:
    """Shows whether a model gives probabilities. If it does, the reply is that video's rating."""
    call = RatingPlan(local=model.kind == "local").calls(id, view)[0]
    return replace(call, usable=lambda reply: reply.finish != "refusal", urgent=True)


@dataclass
class Trials:
    """The replies to `trial_call`, one video after another, until they show the method."""

    model: Model
    replies: list[Reply] = field(default_factory=list)

    def add(self, outcome: Outcome) -> bool:
        """Whether that is enough."""
        if isinstance(outcome, Reply) and outcome.finish != "refusal":
            self.replies.append(outcome)
        return len(self.replies) >= TRIAL_VIDEOS or any(map(_method_shown, self.replies))

    def plan(self, wanted: RatingPlan, guess: Sampling | None = None) -> RatingPlan | None:
        """None without a reply, unless there is a sampling to `guess` from, as in a dry run."""
        model, replies = self.model, self.replies or ([_likely(self.model, guess)] if guess else [])
        if not replies:
            return None
        # A model that always opens with other words has no level at its first token.
        opens_well = any(reply.text.strip().lower().startswith(LEVELS) for reply in replies)
        unclear = Method.PROBABILITIES if opens_well else Method.NUMBER
        method = next(filter(None, map(_method_shown, replies)), unclear)
        paid = model.billed and bool(find_price(model) or (model.server or "").startswith("https"))
        apart = method is Method.PROBABILITIES and _cache_suffices(model, replies[0])
        together = paid and (wanted.together or not apart)
        return replace(wanted, method=method, together=together, local=model.kind == "local")


def _method_shown(reply: Reply) -> Method | None:
    if reply.probabilities is None or reply.reasoning or split_reasoning(reply.text)[1]:
        return Method.NUMBER
    score = read_scores(reply, [WHOLE_VIDEO], Method.PROBABILITIES)[0]
    return None if isinstance(score, NoScore) else Method.PROBABILITIES


def _likely(model: Model, sampling: Sampling) -> Reply:
    frame = Frame(0, b"", sampling.max_side, sampling.max_side * 9 // 16)
    tokens = model.count_input_tokens(Request((*[frame] * sampling.frames, "")))
    weighed = {"good": 1.0} if model.kind in ("local", "openai") else None
    return Reply("good", input_tokens=tokens + _PROMPT_TOKENS, probabilities=weighed)


def _cache_suffices(model: Model, usual: Reply) -> bool:
    """Whether, at list prices, twelve more calls on cached frames cost less than two."""
    price, tokens = find_price(model), usual.input_tokens or 0
    shared = (tokens - _PROMPT_TOKENS) // _CACHE_BLOCK * _CACHE_BLOCK
    if not price or not model.caches_prompts or shared < _LEAST_CACHED:
        return False
    alone = Reply("", input_tokens=tokens, output_tokens=usual.output_tokens)
    first, later = replace(alone, cache_write_tokens=shared), replace(alone, cached_tokens=shared)
    return (price(first) or 0) + 12 * (price(later) or 0) <= _DEAREST * (price(alone) or 0)


def cause_of(outcome: Outcome) -> str:
    """Why a trial showed nothing."""
    return outcome.cause if isinstance(outcome, Failure) else "the model refused"
