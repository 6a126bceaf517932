"""How far each model goes next. Items come in an order of which every prefix is a fair sample."""

from collections.abc import Sequence
from typing import Protocol

from videoaesbench.runs.budget import Budget

# For each video that a model has been asked about so far, its questions' scores.
Scores = Sequence[Sequence[float | None]]


class Schedule(Protocol):
    def next_round(self, so_far: Sequence[Scores]) -> Sequence[int] | None:
        """How many videos each model should have been asked about by the round's end, or None."""


class Together:
    """Models advance in step, so that whatever stops them leaves something to compare."""

    def __init__(self, videos: int, budget: Budget, first_round: int, slow: bool = False) -> None:
        """Where each round is `slow`, as with batches, they are as few as the money allows."""
        self._growth, self._stake = (videos, 0.9) if slow else (2, 0.5)
        self._videos, self._budget, self._size = videos, budget, first_round
        self._done = 0
        self._spent = budget.spent

    def next_round(self, so_far: Sequence[Scores]) -> Sequence[int] | None:
        if self._done >= self._videos:
            return None
        if self._done:
            self._size = self._next_size()
        self._done = min(self._videos, self._done + self._size)
        self._spent = self._budget.spent
        return [self._done] * len(so_far)

    def _next_size(self) -> int:
        """Larger than the last, until that would take too much of the money that is left."""
        each = (self._budget.spent - self._spent) / self._size
        affordable = self._budget.left * self._stake / each if each else self._videos
        return max(1, int(min(self._growth * self._size, affordable)))
