"""Standard errors and tests from each observation's influence on a statistic.

An observation's influence is how far it moves the statistic. Summed within the units that are
independent, such as prompts, the influences give the variance. The influence on the gap between
two statistics is the difference of theirs, which makes every test a paired one.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from videoaesbench.analysis.clusters import Floats, Ints


@dataclass(frozen=True)
class Influenced:
    """A statistic, and the influence on it of each observation."""

    value: float
    influence: Floats

    def __sub__(self, other: "Influenced") -> "Influenced":
        return Influenced(self.value - other.value, self.influence - other.influence)


@dataclass(frozen=True)
class Spread:
    """A standard error, and the degrees of freedom behind it."""

    error: float
    freedom: float

    @property
    def quantile(self) -> float:
        """Of Student's t, for a 95% interval."""
        angles, tail = _student(self.freedom)
        return math.sqrt(self.freedom) * math.tan(np.interp(0.05, tail[::-1], angles[::-1]))

    @property
    def margin(self) -> float:
        return self.quantile * self.error

    def p_value(self, gap: float) -> float:
        angles, tail = _student(self.freedom)
        angle = math.atan2(abs(gap), self.error * math.sqrt(self.freedom))
        return float(np.interp(angle, angles, tail))


@lru_cache(maxsize=64)
def _student(freedom: float) -> tuple[Floats, Floats]:
    """Both tails of Student's t beyond √freedom·tan(angle). The angle's density is a cosine's."""
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 8001)
    density = np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)
    tail = np.append(np.cumsum(density[::-1])[::-1], 0)
    return angles, tail / tail[0]


def mean_of(values: Floats) -> Influenced:
    return Influenced(float(values.mean()), (values - values.mean()) / len(values))


def spread_by_unit(influence: Floats, units: Ints) -> Spread | None:
    """None with fewer than two units."""
    sums = np.bincount(units, influence)[np.bincount(units) > 0]
    if (count := len(sums)) < 2:
        return None
    return Spread(math.sqrt(float(sums @ sums) * count / (count - 1)), count - 1)
