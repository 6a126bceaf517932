"""The mean rating of each group of videos, and which gaps between groups are real."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from videoaesbench.analysis.clusters import Floats
from videoaesbench.analysis.intervals import Estimate
from videoaesbench.analysis.ratings.influence import Spread, mean_of, spread_by_unit
from videoaesbench.analysis.ratings.ranking import GapTest, corrected, rounded

MOST_TESTED = 100  # Groups. The tests grow as the square of their number.
_NARROW = 0.2  # A tenth of a level each way.


@dataclass(frozen=True)
class GroupScores:
    """One group's ratings on one criterion."""

    by_prompt: Mapping[str, Sequence[float]]

    @classmethod
    def of(cls, ratings: Iterable[tuple[str, float]]) -> "GroupScores":
        by_prompt = defaultdict(list)
        for prompt, score in ratings:
            by_prompt[prompt].append(score)
        return cls(dict(by_prompt))

    @property
    def values(self) -> Floats:
        return np.array([score for own in self.by_prompt.values() for score in own])

    @property
    def spread(self) -> Spread | None:
        sizes = [len(own) for own in self.by_prompt.values()]
        return _spread_of_mean(self.values, sizes if len(sizes) > 1 else None)

    def estimate(self) -> Estimate:
        """The mean, with Student's interval. Videos of one prompt count as one unit."""
        if not len(values := self.values):
            return Estimate(0)
        mean, spread = float(values.mean()), self.spread
        if spread is None:
            return Estimate(len(values), rounded(mean))
        bounds = rounded(max(1, mean - spread.margin)), rounded(min(5, mean + spread.margin))
        return Estimate(len(values), rounded(mean), bounds)


def _spread_of_mean(values: Floats, sizes: Sequence[int] | None = None) -> Spread | None:
    units = np.arange(len(values)) if sizes is None else np.repeat(np.arange(len(sizes)), sizes)
    spread = spread_by_unit(mean_of(values).influence, units)
    if spread and spread.error < 1e-9:  # A few equal scores prove little: imagine one a level off.
        return Spread(1 / (spread.freedom + 1), spread.freedom)
    return spread


def compare_groups(groups: Mapping[str, GroupScores]) -> list[GapTest]:
    """Every two groups: Student's paired test where most prompts are in both, or else Welch's."""
    spreads = {
        name: spread for name, own in groups.items() if own.by_prompt and (spread := own.spread)
    }
    if len(spreads) > MOST_TESTED:
        return []
    means = {
        name: {prompt: sum(own) / len(own) for prompt, own in groups[name].by_prompt.items()}
        for name in spreads
    }
    values = {name: groups[name].values for name in spreads}
    tests = []
    for a, b in combinations(spreads, 2):
        gaps = np.array([means[b][p] - own for p, own in means[a].items() if p in means[b]])
        mostly = len(gaps) >= max(2, min(len(means[a]), len(means[b])) / 2)
        if mostly and (spread := _spread_of_mean(gaps)):
            tests.append(GapTest.of(a, b, len(gaps), gaps.mean(), spread, widest=4))
        else:
            count, gap = len(values[a]) + len(values[b]), values[b].mean() - values[a].mean()
            spread = _welch(spreads[a], spreads[b])
            tests.append(GapTest.of(a, b, count, gap, spread, widest=4, paired=False))
    return corrected(tests)


def _welch(*spreads: Spread) -> Spread:
    variance = sum(spread.error**2 for spread in spreads)
    return Spread(math.sqrt(variance), variance**2 / sum(s.error**4 / s.freedom for s in spreads))


def crowding(scores: Sequence[float]) -> tuple[float, int] | None:
    """Where nearly all of five or more videos have much the same score: it, and how many do."""
    if len(scores) < 5:
        return None
    ordered = np.sort(scores)
    counts = np.searchsorted(ordered, ordered + _NARROW + 1e-9) - np.arange(len(ordered))
    start, count = int(counts.argmax()), int(counts.max())
    middle = float(ordered[start] + ordered[start + count - 1]) / 2
    return (middle, count) if count >= 0.85 * len(scores) else None
