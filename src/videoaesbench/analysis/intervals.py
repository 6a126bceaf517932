"""Means with 95% intervals that treat a video as one unit."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from videoaesbench.analysis.clusters import Clusters, Floats, Ints

Z = 1.959963984540054  # The normal quantile behind every 95% interval.

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. Both are None where the data don't define them."""

    n: int  # The observations behind it.
    value: float | None = None
    ci95: Interval | None = None


def mean_interval(
    values: Floats, units: Ints, weights: Floats | None = None
) -> tuple[float, float, float]:
    """The mean of values from 0 to 1, and Wilson's interval at the effective sample size."""
    weights = np.ones(len(values)) if weights is None else weights
    mean = float((weights * values).sum() / weights.sum())
    weights = weights / weights.sum()
    size = _effective_size(weights * (values - mean), weights, units, mean)
    return mean, *wilson(mean, size)


def wilson(mean: float, size: float) -> Interval:
    """The 95% interval of a share among `size` independent answers."""
    return _lower_bound(mean, size), 1 - _lower_bound(1 - mean, size)


def _lower_bound(mean: float, size: float) -> float:
    pull = Z**2 / size
    wilson = (mean + pull / 2 - math.sqrt(pull * mean * (1 - mean) + pull**2 / 4)) / (1 + pull)
    # Wilson's bound is too bold after one or two hits, so Poisson's takes over there, as Brown,
    # Cai and DasGupta (2001) advise. By three hits it has let go.
    poisson = np.interp(mean * size, [0, 1, 2, 3], [0, 0.0513, 0.3554, 1.3], right=size) / size
    return max(0.0, min(wilson, float(poisson)))


def _effective_size(residuals: Floats, weights: Floats, units: Ints, mean: float) -> float:
    """How many independent right-or-wrong answers would say as much as these do.

    At worst each video is all right or all wrong, and counts once. The size grows from there as
    the videos prove more alike than that. One imagined worst-case video is added to the evidence,
    so that a small slice, or one at 0% or 100%, gets no credit for a spread that it can't show.
    """
    clusters = Clusters(units)
    shares, sums = clusters.totals(weights), clusters.totals(residuals)
    if len(shares) == 1:
        return 1.0
    overlap = float(shares @ shares)
    # Grouping by video may widen an interval, but never narrows it.
    seen = max(float(sums @ sums), float(residuals @ residuals))
    worst = mean * (1 - mean) * float(shares**2 @ (1 - 2 * shares + overlap)) / (1 - overlap)
    imagined = overlap**2 / 4
    size = max(1.0, (worst + imagined) / (seen + imagined)) / overlap
    return size / float(clusters.design_effect(sums, shares))


def percent(share: float) -> float:
    return round(100 * float(share), 2) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def estimate(values: ArrayLike, units: ArrayLike, weights: ArrayLike | None = None) -> Estimate:
    """The mean of values from 0 to 1, in percent. `units` are as `number_videos` gives them.

    >>> estimate([1, 1, 0, 1], units=[0, 0, 1, 2]).value
    75.0
    """
    scores = np.asarray(values, dtype=float)
    if not len(scores):
        return Estimate(0)
    mean, low, high = mean_interval(
        scores,
        np.asarray(units, dtype=np.intp),
        None if weights is None else np.asarray(weights, dtype=float),
    )
    return Estimate(len(scores), percent(mean), (percent(low), percent(high)))


def beyond_chance(
    values: Floats, units: Ints, chance: float, lowest: float = -math.inf
) -> Estimate:
    """A mean on the scale where chance is 0 and perfect is 100."""
    if not len(values) or chance >= 1:
        return Estimate(len(values))
    mean, low, high = (
        max(lowest, percent((x - chance) / (1 - chance))) for x in mean_interval(values, units)
    )
    return Estimate(len(values), mean, (low, high))
