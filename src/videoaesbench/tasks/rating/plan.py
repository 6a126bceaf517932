"""Which calls a video's ratings take, and by which method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
from videoaesbench.models.base import Model, Reply
from videoaesbench.models.prices import find_price
from videoaesbench.questions.ratings.criteria import LEVELS, WHOLE_VIDEO, Criterion
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.views import View
from videoaesbench.tasks.rating.ratings import Rating

TRIAL_VIDEOS = 3  # How many may answer unclearly before the method is settled anyway.
REASON_TOKENS = 80  # For a local model, whose sentence may never end.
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
        reasons, problems = {}, {}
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
            return call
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
    return replace(call, usable=lambda reply: reply.finish != "refusal")


def method_shown(replies: Sequence[Reply], last: bool) -> Method | None:
    """What the replies to trial calls show. None where another trial would help."""
    replies = [reply for reply in replies if reply.finish != "refusal"]
    for reply in replies:
        if not isinstance(read_scores(reply, [WHOLE_VIDEO], Method.PROBABILITIES)[0], NoScore):
            return Method.PROBABILITIES
        if reply.probabilities is None or reply.reasoning or split_reasoning(reply.text)[1]:
            return Method.NUMBER
    if not replies or not (last or len(replies) >= TRIAL_VIDEOS):
        return None
    # A model that always opens with other words has no level at its first token.
    opens_with_level = any(reply.text.strip().lower().startswith(LEVELS) for reply in replies)
    return Method.PROBABILITIES if opens_with_level else Method.NUMBER


def plan_for(
    model: Model,
    criteria: Sequence[Criterion],
    reasons: bool,
    method: Method,
    usual: Reply | None,
) -> RatingPlan:
    """`usual` has the tokens of one call, where a service's cache can be counted on."""
    price = find_price(model) if model.billed else None
    paid = price is not None or (model.billed and (model.server or "").startswith("https"))
    cheap_apart = method is Method.PROBABILITIES and usual and _cache_suffices(model, usual)
    return RatingPlan(criteria, reasons, method, paid and not cheap_apart, model.kind == "local")


def _cache_suffices(model: Model, usual: Reply) -> bool:
    """Whether, at list prices, twelve more calls on cached frames cost less than two."""
    price, tokens = find_price(model), usual.input_tokens or 0
    shared = (tokens - _PROMPT_TOKENS) // _CACHE_BLOCK * _CACHE_BLOCK
    if not price or not model.caches_prompts or shared < _LEAST_CACHED:
        return False
    alone = Reply("", input_tokens=tokens, output_tokens=usual.output_tokens)
    first, later = replace(alone, cache_write_tokens=shared), replace(alone, cached_tokens=shared)
    return (price(first) or 0) + 12 * (price(later) or 0) <= _DEAREST * (price(alone) or 0)
