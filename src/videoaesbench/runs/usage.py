"""Tokens, latency and money."""

import statistics
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from videoaesbench.models.base import Reply

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Totals:
    """A total is None where no reply reported its part."""

    calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None  # In US dollars.
    median_seconds: float | None = None
    p95_seconds: float | None = None


@dataclass(frozen=True)
class Usage(Totals):
    """Of every call that a run rests on, stored or new."""

    by_model: Mapping[str, Totals] = field(default_factory=dict)

    def only(self, model: str) -> "Usage":
        own = self.by_model.get(model)
        return Usage(**vars(own), by_model={model: own}) if own else Usage()

    def plus(self, later: "Usage") -> "Usage":
        """Latencies can't be added up, so the first that there are stand."""
        both = {**later.by_model, **self.by_model}
        for model in self.by_model.keys() & later.by_model.keys():
            both[model] = _added(self.by_model[model], later.by_model[model])
        return Usage(**vars(_added(self, later)), by_model=both)

    @classmethod
    def of(cls, by_model: Mapping[str, Totals], seconds: Iterable[float]) -> "Usage":
        median, p95 = _latency(seconds)
        totals = replace(_added(*by_model.values()), median_seconds=median, p95_seconds=p95)
        return cls(**vars(totals), by_model=by_model)


def _added(*parts: Totals) -> Totals:
    timed = next((part for part in parts if part.calls), Totals())
    return Totals(
        sum(part.calls for part in parts),
        _sum(part.input_tokens for part in parts),
        _sum(part.output_tokens for part in parts),
        _sum(part.cost for part in parts),
        timed.median_seconds,
        timed.p95_seconds,
    )


class Meter:
    """Running totals of some calls."""

    def __init__(self) -> None:
        self.seconds = array("d")
        self.most_input = self.most_output = 0  # Tokens, of any one call.
        self._input: int | None = None
        self._output: int | None = None
        self._cached = self._written = 0
        self._cost: float | None = None

    def add(self, reply: Reply, seconds: float, cost: float | None) -> None:
        self.seconds.append(seconds)
        self.most_input = max(self.most_input, reply.input_tokens or 0)
        self.most_output = max(self.most_output, reply.output_tokens or 0)
        self._cached += reply.cached_tokens or 0
        self._written += reply.cache_write_tokens or 0
        if reply.input_tokens is not None:
            self._input = (self._input or 0) + reply.input_tokens
        if reply.output_tokens is not None:
            self._output = (self._output or 0) + reply.output_tokens
        if cost is not None:
            self._cost = (self._cost or 0) + cost

    @property
    def totals(self) -> Totals:
        cost = _sum([self._cost])
        return Totals(len(self.seconds), self._input, self._output, cost, *_latency(self.seconds))

    @property
    def mean(self) -> Reply | None:
        """The token counts of an average call, where any were reported."""
        if self._input is None:
            return None
        calls = len(self.seconds)
        return Reply(
            "",
            input_tokens=round(self._input / calls),
            output_tokens=round((self._output or 0) / calls),
            cached_tokens=self._cached // calls,
            cache_write_tokens=self._written // calls,
        )


def _latency(seconds: Iterable[float]) -> tuple[float | None, float | None]:
    if not (ordered := sorted(seconds)):
        return None, None
    return round(statistics.median(ordered), 3), ordered[int(0.95 * len(ordered))]


def _sum(values: Iterable[Number | None]) -> Number | None:
    known = [value for value in values if value is not None]
    return round(sum(known), 6) if known else None
