"""What a comparison of runs holds. docs/results.md describes each field."""

from dataclasses import dataclass, field
from typing import Any, Literal

from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.scores import Score
from videoaesbench.grading.controls import Control
from videoaesbench.jsonfiles import as_json

# Tests are corrected within their family.
Family = Literal["models", "controls", "other"]


@dataclass
class Pair:
    """The gap between two runs on the same questions."""

    a: str
    b: str
    n: int
    family: Family
    difference: float  # b minus a, in points.
    ci95: Interval
    p_raw: float
    detectable: float | None  # The true gap that would be called real four times in five.
    p_value: float = 1.0  # Set once every test of the family is known.
    real: bool = False

    def gain(self, run: str) -> tuple[float, Interval]:
        """How far that run is ahead of the other, with the interval."""
        if run == self.b:
            return self.difference, self.ci95
        return 0.0 - self.difference, (0.0 - self.ci95[1], 0.0 - self.ci95[0])


@dataclass(frozen=True)
class Standing(Score):
    name: str
    rank: int
    tied_with: list[str]


@dataclass(frozen=True)
class SliceComparison:
    scores: dict[str, Score]  # By run.
    pairs: list[Pair]


@dataclass(frozen=True)
class ControlEffect:
    """The points that a model loses under one of its controls."""

    run: str
    control: Control
    control_run: str
    n: int
    difference: float
    ci95: Interval
    p_value: float
    real: bool
    also_differs: list[str]  # The other settings in which the two runs differ.


@dataclass(frozen=True)
class Comparison:
    runs: list[str]
    n: int  # The questions that every run scored. Only they count.
    closed_only: bool
    left_out: dict[str, int]
    changed: int  # Ids that every run scored, but that don't name the same question in all.
    model_labelled: list[str]
    ranking: list[Standing]
    pairs: list[Pair]
    by_type: dict[str, SliceComparison]
    by_aspect: dict[str, SliceComparison]
    by_dimension: dict[str, SliceComparison]
    by_source: dict[str, SliceComparison]
    differences: dict[str, dict[str, object]]  # By setting, then by run.
    controls: list[ControlEffect]
    thresholds: dict[str, dict[str, str]]  # By run, then by edit.
    findings: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)

    def by(self, field: str) -> dict[str, SliceComparison]:
        """The slices of "type", "aspect", "dimension" or "source"."""
        slices: dict[str, SliceComparison] = getattr(self, f"by_{field}")
        return slices

    def to_json(self) -> dict[str, Any]:
        return as_json(self)
