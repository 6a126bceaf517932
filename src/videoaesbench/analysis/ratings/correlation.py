"""Pearson's, Spearman's and Kendall's correlations, with intervals, in O(n log n)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from videoaesbench.analysis.clusters import Floats, Ints
from videoaesbench.analysis.ratings.influence import Influenced, Spread, spread_by_unit


def pearson(x: Floats, y: Floats) -> Influenced:
    x, y = _standard(x), _standard(y)
    r = float(np.mean(x * y))
    # A far point drags the line to itself. As in HC3, its leverage gives back what that hides.
    leverage = np.minimum((1 + (x**2 + y**2) / 2) / len(x), 0.9)
    influence = (x * y - r * (x**2 + y**2) / 2) / (1 - leverage)
    return Influenced(r, (influence - influence.mean()) / len(x))


def spearman(x: Floats, y: Floats) -> Influenced:
    ranks = [mid_ranks(x), mid_ranks(y)]
    u, v = map(_standard, ranks)
    r = float(np.mean(u * v))
    # A video also moves the rank of every video above it.
    influence = u * v - r * (u**2 + v**2) / 2
    influence -= _mass_below(_levels(x), v - r * u) / ranks[0].std()
    influence -= _mass_below(_levels(y), u - r * v) / ranks[1].std()
    return Influenced(r, (influence - influence.mean()) / len(x))


def kendall(x: Floats, y: Floats) -> Influenced:
    """Tau-b."""
    a, b = _levels(x), _levels(y)
    agreeing = _concordance_below(a, b) + _concordance_below(a.max() - a, b.max() - b)
    untied_a, untied_b = (len(x) - np.bincount(side)[side].astype(float) for side in (a, b))
    scale = math.sqrt(untied_a.sum() * untied_b.sum())
    tau = float(agreeing.sum() / scale)
    ties = untied_a / untied_a.sum() + untied_b / untied_b.sum()
    return Influenced(tau, 2 * agreeing / scale - tau * ties)


def mid_ranks(values: Floats) -> Floats:
    """How many values are below each, where equal ones count for half."""
    return _mass_below(_levels(values), np.ones(len(values)))


def _standard(values: Floats) -> Floats:
    scaled = values / np.abs(values).max()  # So that no square overflows.
    standard: Floats = (scaled - scaled.mean()) / scaled.std()
    return standard


def _levels(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _mass_below(levels: Ints, weights: Floats) -> Floats:
    """For each point, the weight on lower levels, and half of that on its own."""
    mass = np.bincount(levels, weights)
    below: Floats = (np.cumsum(mass) - mass / 2)[levels]
    return below


def _concordance_below(a: Ints, b: Ints) -> Floats:
    """For each point, the sum of sign(its b - their b) over the points with a lower a.

    Two levels of `a` first differ at one bit. So for each bit, the points that have it are
    looked up among those that lack it and share the higher bits.
    """
    if a.max() > b.max():  # The sum over both halves is symmetric, and fewer levels are quicker.
        a, b = b, a
    span, total = int(b.max()) + 1, np.zeros(len(a))
    for bit in range(int(a.max()).bit_length()):
        upper = (a >> bit) & 1 == 1
        block = (a >> (bit + 1)) * span
        lower, start = np.sort((block + b)[~upper]), block[upper]
        own = start + b[upper]
        beneath = np.searchsorted(lower, own) - np.searchsorted(lower, start)
        above = np.searchsorted(lower, start + span) - np.searchsorted(lower, own, "right")
        total[upper] += beneath - above
    return total


@dataclass(frozen=True)
class Correlation:
    """A coefficient, and the variance of its Fisher z under normality: scale / (n - lost)."""

    of: Callable[[Floats, Floats], Influenced]
    scale: float
    lost: int

    def measure(self, x: Floats, y: Floats) -> Influenced | None:
        """None where it is undefined: with under three videos, or one score for them all."""
        return self.of(x, y) if len(x) >= 3 and np.ptp(x) > 0 and np.ptp(y) > 0 else None

    def interval(self, found: Influenced, units: Ints) -> tuple[float, float] | None:
        """On Fisher's z. Grouping by unit may widen the textbook interval, but never narrows it."""
        spread, count = spread_by_unit(found.influence, units), len(units)
        if spread is None or count <= self.lost:
            return None
        # A perfect correlation on few videos is no certainty, so count it as one swap short.
        edge = 1 - 12 / (count**3 - count)
        r = min(max(found.value, -edge), edge)
        textbook = Spread(math.sqrt(self.scale / (count - self.lost)), count - 1)
        few = math.sqrt(1 + 2 / spread.freedom)  # Influences understate the variance of few units.
        margin = max(few * spread.margin / (1 - r**2), textbook.margin)
        low, high = (math.tanh(math.atanh(r) + side * margin) for side in (-1, 1))
        return min(low, found.value), max(high, found.value)


# The variances are those of Fieller, Hartley and Pearson (1957).
CORRELATIONS = {
    "srcc": Correlation(spearman, 1.06, 3),
    "plcc": Correlation(pearson, 1, 3),
    "krcc": Correlation(kendall, 0.437, 4),
}
