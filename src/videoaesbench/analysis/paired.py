"""The gap between two scores on the same questions: its interval, its test and its power."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from videoaesbench.analysis.clusters import Clusters, Floats, Ints
from videoaesbench.analysis.intervals import Interval, percent

ALPHA = 0.05
POWER = 0.8
_GRID = 120  # Holds every mean of up to six verdicts exactly.
_MOST_EXACT = 400  # With more videos than this, the normal curve gives the same p-value.
_MOST_CACHED = 2000  # Longer tables of chances would fill the memory.

_quantile = cache(NormalDist().inv_cdf)


@dataclass(frozen=True)
class Gap:
    """Differences from -1 to 1, through the sum `s` and the size `k` of each video's.

    >>> gap = Gap.of(np.array([1.0] * 9 + [-1.0] * 2), units=np.arange(11))
    >>> round(gap.p_value(), 3)
    0.065
    """

    total: float  # Σs
    count: float  # Σk
    ss: float  # Σs²
    sk: float  # Σsk
    kk: float  # Σk²
    videos: int
    prior: float  # Two imagined videos, one won by each side: few disagreements aren't certainty.
    design_effect: float
    lead: int  # |Σs|, in steps of the grid.
    steps: tuple[tuple[int, int], ...]  # How many videos have each |s| above 0, and that |s|.

    @staticmethod
    def of(differences: Floats, units: Ints) -> "Gap":
        clusters = Clusters(units)
        return gaps(clusters.totals(differences)[None], clusters)[0]

    @property
    def mean(self) -> float:
        return self.total / self.count

    def interval(self, looks: int = 1) -> Interval:
        """Each gap g that a score test keeps: (Σr)² ≤ z²·(Σr² + prior), where r = s - g·k.

        Several looks at the data share the 5%, so that it holds at whichever was the last.
        """
        z2 = _quantile(1 - ALPHA / looks / 2) ** 2 * self.design_effect
        a = self.count**2 - z2 * self.kk
        b = self.total * self.count - z2 * self.sk
        c = self.total**2 - z2 * (self.ss + self.prior)
        if a <= 0:  # Fewer than four videos, or one that outweighs the rest.
            return -1.0, 1.0
        root = math.sqrt(b**2 - a * c)
        return max(-1.0, (b - root) / a), min(1.0, (b + root) / a)

    def ci95(self, looks: int = 1) -> Interval:
        """The interval in points."""
        low, high = self.interval(looks)
        return percent(low), percent(high)

    def p_value(self) -> float:
        """How often swapping the two runs on random videos gives a gap as large.

        With one right-or-wrong question a video, this is McNemar's exact test.
        """
        if not self.lead:
            return 1.0
        unit = math.gcd(*(step for _, step in self.steps))
        spread = math.sqrt(2 * self.design_effect * self.ss) * _GRID
        normal = math.erfc((self.lead - unit) / spread)
        if sum(count for count, _ in self.steps) > _MOST_EXACT:
            return normal
        steps = tuple(sorted((count, step // unit) for count, step in self.steps))
        exact = _swapping_test(self.lead // unit, steps)
        # Pairs that share a video can't be swapped one by one.
        return exact if self.design_effect == 1 else max(exact, normal)

    def detectable(self, comparisons: int) -> float | None:
        """The true gap that would be called real four times in five; None if none would."""
        level = ALPHA / comparisons
        if 2 * 0.5**self.videos > level:
            return None
        spread = self.ss - 2 * self.mean * self.sk + self.mean**2 * self.kk + self.prior
        noise = (_quantile(1 - level / 2) + _quantile(POWER)) * math.sqrt(
            spread * self.design_effect
        )
        # However alike two runs are, one must win enough videos for the test to reach its level.
        fewest = 1.4 * math.log2(2 / level) * math.sqrt(self.prior / 2)
        gap = max(noise, fewest) / self.count
        return gap if gap < 1 else None


def gaps(sums: Floats, clusters: Clusters) -> list[Gap]:
    """A gap for each row of differences, which are already summed by cluster."""
    sizes = clusters.sizes
    count, kk = float(sizes.sum()), float(sizes @ sizes)
    totals, squares = sums.sum(axis=1), np.einsum("ij,ij->i", sums, sums)
    effects = clusters.design_effect(sums - np.outer(totals, sizes / count), sizes / count)
    steps = np.rint(sums * _GRID).astype(np.intp)
    leads = np.abs(steps.sum(axis=1))
    tallies = _tallies(np.abs(steps))
    columns = (column.tolist() for column in (totals, squares, sums @ sizes, effects, leads))
    found = []
    for total, ss, sk, effect, lead, tally in zip(*columns, tallies, strict=True):
        moved = sum(videos for videos, _ in tally)
        prior = 2 * max(1.0, ss / moved if moved else kk / len(sizes))
        found.append(Gap(total, count, ss, sk, kk, len(sizes), prior, effect, lead, tally))
    return found


def _tallies(steps: Ints) -> list[tuple[tuple[int, int], ...]]:
    """For each row, how often each number above 0 occurs, and that number."""
    values = np.flatnonzero(np.bincount(steps.ravel())[1:]) + 1
    counts = np.empty((len(steps), len(values)), dtype=np.intp)
    for column, value in enumerate(values):
        counts[:, column] = np.count_nonzero(steps == value, axis=1)
    listed = values.tolist()
    return [
        tuple(pair for pair in zip(row, listed, strict=True) if pair[0]) for row in counts.tolist()
    ]


@lru_cache(maxsize=1 << 14)
def _swapping_test(lead: int, steps: tuple[tuple[int, int], ...]) -> float:
    """The chance of a lead as large, when a coin gives each step its sign. Rarest steps first."""
    reach = sum(count * step for count, step in steps)
    most = (reach - lead) // 2  # That the loser may win.
    chances = _totals(steps[:-1]) if reach < _MOST_CACHED else _totals.__wrapped__(steps[:-1])
    chances = chances[: most + 1]
    count, step = steps[-1]
    left = np.arange(most, most - len(chances), -1) // step
    return min(1.0, 2 * float(chances @ _heads(count).cumsum().take(left, mode="clip")))


@lru_cache(maxsize=1 << 12)
def _totals(steps: tuple[tuple[int, int], ...]) -> Floats:
    """The chance of each total, when a coin decides whether each step counts."""
    chances = np.ones(1)
    for count, step in steps:
        totals = np.add.outer(np.arange(len(chances)), np.arange(0, count * step + 1, step))
        joint = np.multiply.outer(chances, _heads(count))
        chances = np.asarray(np.bincount(totals.ravel(), joint.ravel()), dtype=float)
    return chances


@cache
def _heads(tosses: int) -> Floats:
    """The chance of each number of heads."""
    heads = np.arange(tosses)
    return np.cumprod([0.5**tosses, *((tosses - heads) / (heads + 1))])


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false finding in the family stays under the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected: list[float] = np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()
    return corrected
