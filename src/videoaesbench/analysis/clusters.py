"""Which observations belong together because they are about the same video."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from videoaesbench.questions.question import Question

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def units_of(questions: Iterable[Question]) -> Ints:
    return number_videos([question.footage or [(question.id,)] for question in questions])


def number_videos(videos: Sequence[Sequence[Hashable]]) -> Ints:
    """The `units` that estimates take: a number for each observation's video.

    Where some are about a pair of videos, each has a row of two numbers.

    >>> number_videos([["a"], ["b"], ["a", "b"]]).tolist()
    [[0, 0], [1, 1], [0, 1]]
    """
    numbers: dict[Hashable, int] = {}
    width = max(map(len, videos), default=1)
    rows = [[numbers.setdefault(video, len(numbers)) for video in own] for own in videos]
    units = np.array([row + row[:1] * (width - len(row)) for row in rows], dtype=np.intp)
    return units.ravel() if width == 1 else units


class Clusters:
    """Observations on the same video, or the same pair, are one cluster.

    Each method works along the last axis, so that many runs can be handled at once.
    """

    def __init__(self, units: Ints) -> None:
        self._links: tuple[Ints, Ints, Ints] | None = None
        if units.ndim > 1:
            pairs, units = np.unique(np.sort(units), axis=0, return_inverse=True)
            self._links = _links(pairs)
        self._order, self._starts = _runs_of(units.ravel())
        self.sizes = np.diff(self._starts, append=len(self._order)).astype(float)

    def totals(self, values: Floats) -> Floats:
        """The sum of the values in each cluster."""
        return np.add.reduceat(values[..., self._order], self._starts, axis=-1)

    def design_effect(self, residuals: Floats, shares: Floats) -> Floats:
        """How many times the variance of a mean grows because clusters share videos.

        Both arguments are totals by cluster, and `shares` sum to 1. The estimate is the dyadic one
        of Aronow, Samii and Assenova (2015). It is noisy on few videos, so it is kept between 1 and
        its worst case, where the videos alone decide, and two imagined such videos are added.
        """
        if self._links is None:
            return np.ones(residuals.shape[:-1])
        overlap, own = shares @ shares, (residuals**2).sum(axis=-1)
        worst = 1 + self._shared(shares / np.sqrt(self._links[2])) / overlap
        unrelated = 1 - overlap - self._shared(shares)  # Of all pairs of observations.
        with np.errstate(divide="ignore", invalid="ignore"):
            seen = (1 + self._shared(residuals) / own) * (1 - overlap) / unrelated
        seen = np.where((own > 1e-18) & (unrelated > 1e-9), np.clip(seen, 1, worst), worst)
        videos = 1 / (overlap * worst)
        effect: Floats = (seen * videos + 2 * worst) / (videos + 2)
        return effect

    def _shared(self, totals: Floats) -> Floats:
        """The sum of the products of every two clusters that have a video in common."""
        assert self._links
        members, starts, widths = self._links
        by_video = np.add.reduceat(totals[..., members], starts, axis=-1)
        products: Floats = (by_video**2).sum(axis=-1) - totals**2 @ widths
        return products


def _runs_of(numbers: Ints) -> tuple[Ints, Ints]:
    """The order that puts equal numbers together, and where each run of them then starts."""
    order = np.argsort(numbers, kind="stable")
    return order, np.flatnonzero(np.diff(numbers[order], prepend=-np.inf))


def _links(clusters: Ints) -> tuple[Ints, Ints, Ints] | None:
    """Each video's clusters, where each video starts among those, and each cluster's videos.

    None if no two clusters share a video.
    """
    distinct = np.diff(clusters, prepend=-np.inf) != 0
    order, starts = _runs_of(clusters[distinct])
    if len(starts) == len(order):
        return None
    return np.nonzero(distinct)[0][order], starts, distinct.sum(axis=1)
