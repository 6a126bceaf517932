"""What a comparison of runs holds. docs/results.md describes each field."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.scores import Score
from videoaesbench.grading.controls import Control
from videoaesbench.jsonfiles import as_json
from videoaesbench.questions.question_set import Subset

# Tests are corrected within their family.
Family = Literal["models", "controls", "other", "judges"]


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

    @property
    def order(self) -> tuple[str, str]:
        """The run that is ahead, and the other."""
        return (self.b, self.a) if self.difference > 0 else (self.a, self.b)

    def gain(self, run: str) -> tuple[float, Interval]:
        """How far that run is ahead of the other, with the interval."""
        if run == self.b:
            return self.difference, self.ci95
        return 0.0 - self.difference, (0.0 - self.ci95[1], 0.0 - self.ci95[0])


@dataclass(frozen=True)
class Standing(Score):
    name: str
    label: str  # What tables and charts call it.
    marks: list[str]  # What qualifies its score, such as "incomplete".
    rank: int | None  # None for a control.
    tied_with: list[str]
    same_replies_as: str | None  # The run that differs from this one only in its judges.
    cost: float | None  # Of the whole run, in US dollars.

    @property
    def shown(self) -> str:
        return with_marks(self.label, self.marks)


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
class ComparisonSummary:
    runs: list[str]
    n: int  # The questions that every run scored. Only they count.
    subset: Subset | None  # The smallest part of its set that any run is on.
    looks: int  # Above 1, runs could stop early, and each pair counts all that both scored.
    closed_only: bool
    left_out: dict[str, int]
    narrowed: bool  # Whether some run's score here leaves out questions that it did score.
    changed: int  # Ids that every run scored, but that don't name the same question in all.
    unscored: list[str]  # Runs that are left out, since they have no score at all.
    model_labelled: list[str]
    ranking: list[Standing]
    pairs: list[Pair]
    worse: list[str]  # The runs that really lose to the first.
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

    def shown(self) -> dict[str, str]:
        """What to call each run, by its name, in the order of the ranking."""
        return {standing.name: standing.shown for standing in self.ranking}

    def to_json(self) -> dict[str, Any]:
        return as_json(self) | {"subset": self.subset and self.subset.to_json()}


def with_marks(label: str, marks: Sequence[str]) -> str:
    """A name or a title with its marks, in one pair of brackets."""
    if not marks:
        return label
    return f"{label[:-1] + ', ' if label.endswith(')') else label + ' ('}{', '.join(marks)})"
