"""The gap between two scores on the same questions: its interval, its test and its power."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from videoaesbench.analysis.intervals import Floats, Interval, Ints, Z, percent, totals

ALPHA = 0.05
POWER = 0.8
_GRID = 120  # Holds every mean of up to six verdicts exactly.
_MOST_EXACT = 400  # With more videos than this, the normal curve gives the same p-value.


@dataclass(frozen=True)
class Gap:
    """Differences from -1 to 1, summed by video."""

    sums: Floats
    sizes: Floats

    @classmethod
    def of(cls, differences: Floats, units: Ints) -> "Gap":
        return cls(totals(differences, units), totals(np.ones(len(units)), units))

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.sizes.sum())

    def interval(self) -> tuple[float, float]:
        """Each gap g that a score test keeps: (Σr)² ≤ z²·(Σr² + prior), where r = sum - g·size."""
        total, count = self.sums.sum(), self.sizes.sum()
        a = count**2 - Z**2 * (self.sizes @ self.sizes)
        b = total * count - Z**2 * (self.sums @ self.sizes)
        c = total**2 - Z**2 * (self.sums @ self.sums + self._prior())
        if a <= 0:  # Fewer than four videos, or one that outweighs the rest.
            return -1.0, 1.0
        root = math.sqrt(b**2 - a * c)
        return max(-1.0, float(b - root) / a), min(1.0, float(b + root) / a)

    def ci95(self) -> Interval:
        """The interval in points."""
        low, high = self.interval()
        return percent(low), percent(high)

    def _prior(self) -> float:
        """Two imagined videos, one won by each side, so that few disagreements aren't certainty."""
        moved = self.sums[np.abs(self.sums) > 1e-9]
        return 2 * max(1.0, float(np.mean((moved if len(moved) else self.sizes) ** 2)))

    def p_value(self) -> float:
        """How often swapping the two runs on random videos gives a gap as large.

        With one right-or-wrong question a video, this is McNemar's exact test.
        """
        steps = np.rint(self.sums * _GRID).astype(np.int64)
        steps = steps[steps != 0]
        if steps.sum() == 0:
            return 1.0
        steps //= np.gcd.reduce(steps)
        seen, steps = abs(int(steps.sum())), np.abs(steps)
        if len(steps) > _MOST_EXACT:
            return math.erfc((seen - 1) / math.sqrt(2 * float(steps @ steps)))
        chances = _subset_sums(steps)
        tail = chances[: (int(steps.sum()) - seen) // 2 + 1].sum()
        return min(1.0, 2 * float(tail))

    def detectable(self, comparisons: int) -> float | None:
        """The true gap that would be called real four times in five; None if none would."""
        level = ALPHA / comparisons
        if 2 * 0.5 ** len(self.sizes) > level:
            return None
        quantile = NormalDist().inv_cdf
        spread = float(((self.sums - self.mean * self.sizes) ** 2).sum()) + self._prior()
        noise = (quantile(1 - level / 2) + quantile(POWER)) * math.sqrt(spread)
        # However alike two runs are, one must win enough videos for the test to reach its level.
        fewest = 1.4 * math.log2(2 / level) * math.sqrt(self._prior() / 2)
        gap = max(noise, fewest) / float(self.sizes.sum())
        return gap if gap < 1 else None


def _subset_sums(steps: Ints) -> Floats:
    """The chance of each total, when each step counts with chance one half."""
    chances = np.zeros(int(steps.sum()) + 1)
    chances[0], reach = 1.0, 1
    for step in np.sort(steps).tolist():
        chances[step : step + reach] += chances[:reach].copy()
        reach += step
    return chances * 0.5 ** len(steps)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false finding in the family stays under the level."""
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        corrected[index] = highest
    return corrected
