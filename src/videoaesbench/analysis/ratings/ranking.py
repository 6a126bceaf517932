"""Tests between every two entries of a ranking, and the ranks that they support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.paired import ALPHA, holm
from videoaesbench.analysis.ratings.influence import Spread


@dataclass(frozen=True)
class GapTest:
    """The gap between two models, or between two groups of videos."""

    a: str  # Stands higher in the ranking.
    b: str
    n: int
    paired: bool
    difference: float  # b minus a.
    ci95: Interval
    p_raw: float
    p_value: float = 1.0  # With Holm's correction for the number of tests.
    real: bool = False

    @classmethod
    def of(
        cls, a: str, b: str, n: int, gap: float, spread: Spread, widest: float, paired: bool = True
    ) -> "GapTest":
        bounds = (
            rounded(max(gap - spread.margin, -widest)),
            rounded(min(gap + spread.margin, widest)),
        )
        return cls(a, b, n, paired, rounded(gap), bounds, spread.p_value(gap))


def rounded(value: float) -> float:
    return round(float(value), 6) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def corrected(tests: Sequence[GapTest]) -> list[GapTest]:
    return [
        replace(test, p_raw=rounded(test.p_raw), p_value=rounded(p), real=p < ALPHA)
        for test, p in zip(tests, holm([test.p_raw for test in tests]), strict=True)
    ]


def rank_of(name: str, tests: Sequence[GapTest]) -> int:
    """One more than the number of entries that are really ahead."""
    return 1 + sum(t.real and name == (t.b if t.difference < 0 else t.a) for t in tests)
