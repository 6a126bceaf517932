"""Means with 95% intervals that treat a video as one unit."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from videoaesbench.questions.question import Question

Z = 1.959963984540054  # The normal quantile behind every 95% interval.

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. Both are None where the data don't define them."""

    n: int  # The observations behind it.
    value: float | None = None
    ci95: Interval | None = None


def units_of(questions: Iterable[Question]) -> Ints:
    """Number the questions so that those on one video, or on edits of one, share a number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(_unit(q), len(numbers)) for q in questions], dtype=np.intp)


def _unit(question: Question) -> Hashable:
    return question.footage or question.id


def totals(values: Floats, units: Ints) -> Floats:
    """The sum of the values in each unit."""
    return np.bincount(np.unique(units, return_inverse=True)[1], weights=values).astype(float)


def mean_interval(
    values: Floats, units: Ints, weights: Floats | None = None
) -> tuple[float, float, float]:
    """The mean of values from 0 to 1, and Wilson's interval at the effective sample size."""
    weights = np.ones(len(values)) if weights is None else weights
    mean = float((weights * values).sum() / weights.sum())
    weights = weights / weights.sum()
    size = _effective_size(weights * (values - mean), weights, units, mean)
    return mean, _lower_bound(mean, size), 1 - _lower_bound(1 - mean, size)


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
    shares = totals(weights, units)
    if len(shares) == 1:
        return 1.0
    overlap = float(shares @ shares)
    # Grouping by video may widen an interval, but never narrows it.
    seen = max(float((totals(residuals, units) ** 2).sum()), float(residuals @ residuals))
    worst = mean * (1 - mean) * float(shares**2 @ (1 - 2 * shares + overlap)) / (1 - overlap)
    imagined = overlap**2 / 4
    return max(1.0, (worst + imagined) / (seen + imagined)) / overlap


def percent(share: float) -> float:
    return round(100 * float(share), 2) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def estimate(values: ArrayLike, units: ArrayLike, weights: ArrayLike | None = None) -> Estimate:
    """The mean of values from 0 to 1, in percent. Values with one number in `units` go together.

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
