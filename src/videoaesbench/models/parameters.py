"""Generation parameters that learn from refusals, so that a new model needs no options."""

import re
import threading
from dataclasses import dataclass, replace

from videoaesbench.models.base import CallError, Fault, Generation

# Room to think, then what older models and small contexts allow.
_ROOM = (16384, 8192, 4096, 1024)
_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
_ABOUT_TOKENS = re.compile(r"max_?(?:completion_|output_?|new_)?tokens|in the completion", re.I)
_UNKNOWN_FIELD = re.compile(r"unsupported_parameter|not supported|unrecogni|not permitted", re.I)


@dataclass(frozen=True)
class Parameters:
    token_field: str
    max_tokens: int
    temperature: float | None
    swapped: bool = False


class Negotiation:
    """Only our own defaults give way. What the user set is sent, or stops the run."""

    def __init__(self, generation: Generation, token_field: str, greedy: bool) -> None:
        self._chosen = generation
        temperature = generation.temperature
        if temperature is None and greedy:
            temperature = 0
        self.current = Parameters(token_field, generation.max_tokens or _ROOM[0], temperature)
        self._lock = threading.Lock()

    def give_way(self, tried: Parameters, error: CallError) -> bool:
        """Whether there are other parameters to try after this refusal."""
        if error.fault is not Fault.REJECTED:
            return False
        with self._lock:
            if tried == self.current:  # Otherwise another call has learnt this already.
                self.current = self._revise(tried, error.message)
            return tried != self.current

    def _revise(self, tried: Parameters, refusal: str) -> Parameters:
        if "temperature" in refusal.lower() and tried.temperature is not None:
            if self._chosen.temperature is not None:
                raise CallError(f"leave out --temperature ({refusal})", Fault.FATAL)
            return replace(tried, temperature=None)
        if not _ABOUT_TOKENS.search(refusal):
            return tried
        if _UNKNOWN_FIELD.search(refusal) and tried.token_field in _TOKEN_FIELDS:
            other = _TOKEN_FIELDS[tried.token_field == _TOKEN_FIELDS[0]]
            return tried if tried.swapped else replace(tried, token_field=other, swapped=True)
        if self._chosen.max_tokens is not None:
            return tried
        smaller = [room for room in _ROOM if room < tried.max_tokens]
        return replace(tried, max_tokens=smaller[0]) if smaller else tried
