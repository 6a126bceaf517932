"""Generation parameters that learn from refusals, so that a new model needs no options."""

import re
from dataclasses import dataclass, replace

from videoaesbench.models.base import CallError, Fault, Generation

ROOM = 16384  # To think, yet an end for a small model that loops.
_LESS_ROOM = (8192, 4096)
_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
_NAMES_THE_FIELD = re.compile(r"max_?(?:completion_|output_?|new_)?tokens", re.I)
_UNKNOWN_FIELD = re.compile(r"unsupported_parameter|not supported|unrecogni|not permitted", re.I)
_TOO_LONG = re.compile(
    r"context.(?:length|window|size|limit)|request too large|output tokens", re.I
)


@dataclass(frozen=True)
class Parameters:
    token_field: str
    max_tokens: int | None
    temperature: float | None
    limit_required: bool = False
    swapped: bool = False

    def fields(self) -> dict[str, float]:
        fields = {self.token_field: self.max_tokens, "temperature": self.temperature}
        return {name: value for name, value in fields.items() if value is not None}

    def after(self, error: CallError, chosen: Generation) -> "Parameters | None":
        """What to try after this refusal, if anything. What the user has `chosen` never changes."""
        refusal = error.message
        if error.fault is not Fault.REJECTED:
            return None
        if "temperature" in refusal.lower() and self.temperature is not None:
            if chosen.temperature is not None:
                raise CallError(f"leave out --temperature ({refusal})", Fault.FATAL)
            return replace(self, temperature=None)
        named = _NAMES_THE_FIELD.search(refusal)
        swappable = self.token_field in _TOKEN_FIELDS and not (self.swapped or self.limit_required)
        if named and swappable and _UNKNOWN_FIELD.search(refusal):
            (other,) = set(_TOKEN_FIELDS) - {self.token_field}
            return replace(self, token_field=other, swapped=True)
        if chosen.max_tokens is None and (named or _TOO_LONG.search(refusal)):
            return self._with_less_room()
        return None

    def _with_less_room(self) -> "Parameters | None":
        if self.max_tokens is None:
            return None
        if not self.limit_required:  # With no limit, a server gives all the room that it has.
            return replace(self, max_tokens=None)
        smaller = [room for room in _LESS_ROOM if room < self.max_tokens]
        return replace(self, max_tokens=smaller[0]) if smaller else None
