"""Stopping before a run costs more than its limit."""

from collections import defaultdict
from collections.abc import Iterable

from videoaesbench.runs.store import Record


class Budget:
    """Counts the stored replies that a run reuses too, so the limit is on the run's whole cost."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = 0.0
        self._dearest: dict[str, float] = defaultdict(float)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self.spent += record.cost or 0
            self._dearest[record.model] = max(self._dearest[record.model], record.cost or 0)

    def allows(self, model: str, in_flight: int) -> bool:
        """Whether one more call fits, if it and those in flight cost the most seen so far."""
        if self.limit is None:
            return True
        if model not in self._dearest:  # Learn a call's cost from one, before sending many.
            return in_flight == 0 and self.spent < self.limit
        return self.spent + (in_flight + 1) * self._dearest[model] <= self.limit
