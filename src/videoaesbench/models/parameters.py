"""Generation parameters that learn from refusals, so that a new model needs no options."""

import re
from dataclasses import dataclass, replace
from enum import Enum

from videoaesbench.models.base import CallError, Fault, Generation

ROOM = 16384  # To think, yet an end for a small model that loops.
LEAST_ROOM = 256
MOST_ALTERNATIVES, FEW_ALTERNATIVES = 20, 5  # Tokens with a log-probability, at each place.

_NAMES_THE_FIELD = re.compile(r"max_?(?:completion_|output_?|new_)?tokens", re.I)
_UNKNOWN_FIELD = re.compile(r"unsupported_parameter|not supported|unrecogni|not permitted", re.I)
_TOO_LONG = re.compile(
    r"context.(?:length|window|size|limit)|request too large|output tokens|can only afford", re.I
)
_TOO_SHORT = re.compile(r"limit was reached|budget_tokens|below minimum", re.I)
_OUT_OF_RANGE = re.compile(r"range|greater|less than|at most|between|exceed|<=", re.I)
_WANTS_RESPONSES = re.compile(
    r"v1/responses|responses api|not a chat model|chatCompletion operation does not work", re.I
)


class Hint(Enum):
    """A field that we can do without, by the words of a server that refuses it."""

    CACHE = "cache"
    FIXED_FRAME_RATE = "media_?processing"


@dataclass(frozen=True)
class Parameters:
    token_field: str
    max_tokens: int
    temperature: float | None
    seed: int | None = None
    alternatives: int = MOST_ALTERNATIVES  # 0 asks for no log-probabilities.
    gave_logprobs: bool = False  # Once it has, no vague refusal is put down to them.
    hints: frozenset[Hint] = frozenset(Hint)
    other_token_field: str | None = None  # To try where the first is unknown.
    responses_api: bool | None = None  # None at a service that has no such API.

    def fields(self) -> dict[str, float]:
        fields = {
            self.token_field: self.max_tokens,
            "temperature": self.temperature,
            "seed": self.seed,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def after(
        self, error: CallError, used: "Parameters", chosen: Generation
    ) -> "Parameters | None":
        """What to try after `used` was refused, if anything. What the user has `chosen` stays."""
        refusal = error.message
        if error.billed or error.fault not in (Fault.REJECTED, Fault.FATAL, Fault.PASSING):
            return None
        if used.alternatives and re.search("log.?prob", refusal, re.I):
            fewer = used.alternatives > FEW_ALTERNATIVES and _OUT_OF_RANGE.search(refusal)
            return replace(self, alternatives=FEW_ALTERNATIVES if fewer else 0)
        if error.fault is Fault.PASSING:
            return None
        if self.responses_api is False and _WANTS_RESPONSES.search(refusal):
            return replace(self, responses_api=True)
        if "temperature" in refusal.lower() and used.temperature is not None:
            if used.temperature == chosen.temperature:
                raise CallError(f"leave out --temperature ({refusal})", Fault.FATAL)
            return replace(self, temperature=None)
        if refused := {hint for hint in self.hints if re.search(hint.value, refusal, re.I)}:
            return replace(self, hints=self.hints - refused)
        if revised := self._with_another_limit(refusal, used.max_tokens, chosen):
            return revised
        # Some servers refuse log-probabilities without naming them.
        doubtful = used.alternatives and not self.gave_logprobs
        unexplained = doubtful and error.fault is Fault.REJECTED and refusal.startswith("HTTP 4")
        return replace(self, alternatives=0) if unexplained else None

    def _with_another_limit(
        self, refusal: str, limit: int, chosen: Generation
    ) -> "Parameters | None":
        named = _NAMES_THE_FIELD.search(refusal)
        if named and self.other_token_field and _UNKNOWN_FIELD.search(refusal):
            return replace(self, token_field=self.other_token_field, other_token_field=None)
        too_long = (named or _TOO_LONG.search(refusal)) and not _TOO_SHORT.search(refusal)
        if too_long and limit != chosen.max_tokens and limit > LEAST_ROOM:
            return replace(self, max_tokens=max(limit // 2, LEAST_ROOM))
        return None


def ran_out_of_room(error: CallError) -> bool:
    """Some services refuse a call whose model spent the whole token limit on thought."""
    return bool(_TOO_SHORT.search(error.message))


def lift_fields(generation: Generation) -> Generation:
    """Take a limit or a temperature in `extra` as the option, so that a ceiling can lower it."""
    extra = dict(generation.extra)
    scopes = [extra]
    for name in extra.keys() & {"generationConfig", "generation_config"}:
        if isinstance(extra[name], dict):
            extra[name] = dict(extra[name])
            scopes.append(extra[name])
    limit, temperature = generation.max_tokens, generation.temperature
    for scope in scopes:
        for name in list(scope):
            if _NAMES_THE_FIELD.fullmatch(name) and isinstance(scope[name], int | None):
                limit = scope.pop(name) or limit
        if isinstance(scope.get("temperature"), int | float):
            temperature = scope.pop("temperature")
    return replace(generation, max_tokens=limit, temperature=temperature, extra=extra)
