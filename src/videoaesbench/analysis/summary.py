"""From a run's grades to its summary.json."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from videoaesbench.analysis.bias import ResponseBias, response_bias
from videoaesbench.analysis.clusters import Ints
from videoaesbench.analysis.intervals import Estimate, estimate, percent
from videoaesbench.analysis.judges import Judging, judging
from videoaesbench.analysis.probes import Curve, probe_curves
from videoaesbench.analysis.scores import (
    ItemScores,
    MacroAverage,
    Observation,
    Score,
    model_labelled,
    slices_of,
)
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import AuditResult, Grade, Status
from videoaesbench.jsonfiles import as_json
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import Subset
from videoaesbench.questions.taxonomy import SLICES


@dataclass(frozen=True)
class Reach:
    """Where the score of an incomplete run can still end, in percent."""

    coverage: float  # The share of the questions that have a score.
    lowest: float
    highest: float


@dataclass(frozen=True)
class Summary:
    """Every score of a run. docs/results.md describes each field."""

    complete: bool
    overall: Score | None  # None if `closed_only`.
    closed: Score
    exact_match: Score
    by_type: dict[str, Score]
    by_aspect: dict[str, Score]
    by_dimension: dict[str, Score]
    by_source: dict[str, Score]
    status: dict[Status, int]
    closed_only: bool  # The set has open-ended questions, and nobody was named to grade them.
    control: Control | None
    model_labelled: list[str]
    reach: Reach | None
    cut_off: int
    macro: dict[str, MacroAverage]
    no_answer: Estimate
    rules: dict[str, int]
    response_bias: Annotated[ResponseBias, Field(validation_alias="habits")]
    judging: Judging | None
    probes: dict[str, Curve] | None
    subset: Subset | None = None

    @property
    def headline(self) -> Score:
        """The score that a run is known by."""
        return self.overall or self.closed

    def by(self, field: str) -> dict[str, Score]:
        """The slices of "type", "aspect", "dimension" or "source"."""
        slices: dict[str, Score] = getattr(self, f"by_{field}")
        return slices

    def to_json(self) -> dict[str, Any]:
        fields = as_json(self)
        fields["habits"] = {kind: own for kind, own in fields.pop("response_bias").items() if own}
        return fields | {"subset": self.subset and self.subset.to_json()}


def summarise(
    questions: Sequence[Question],
    grades: Sequence[Grade],
    *,
    judges: Sequence[str] = (),
    model: str = "",
    control: Control | None = None,
    audit: Sequence[AuditResult] = (),
    subset: Subset | None = None,
) -> Summary:
    grades = in_order(questions, grades)
    items = ItemScores.of(questions, grades, control)
    everything = np.arange(len(questions))
    is_closed = np.array([question.closed for question in questions], dtype=bool)
    closed = everything[is_closed]
    closed_only = lacks_a_judge(questions, grades, judges)
    if closed_only:
        items.scores[~is_closed] = np.nan  # Or refusals, which need no judge, would stand for all.

    observations = list(map(Observation, questions, grades))
    scored = items.scored(everything)
    slices = {field: slices_of(questions, field) for field in SLICES}
    by = {
        field: {name: items.score(own) for name, own in slices[field].items()} for field in SLICES
    }
    status = Counter(grade.status for grade in grades)
    unanswered = status[Status.FAILED] + status[Status.NOT_ASKED]
    complete = not unanswered and (closed_only or not status[Status.UNJUDGED])
    return Summary(
        complete=complete,
        overall=None if closed_only else items.score(everything),
        closed=items.score(closed),
        exact_match=_exact_match(items, grades, closed),
        by_type=by["type"],
        by_aspect=by["aspect"],
        by_dimension=by["dimension"],
        by_source=by["source"],
        status={kind: status[kind] for kind in Status},
        closed_only=closed_only,
        control=control,
        model_labelled=model_labelled(questions),
        reach=None if complete else _reach(items, closed if closed_only else everything),
        cut_off=sum(grade.cut_off and grade.status is Status.FAILED for grade in grades),
        macro={
            field: items.macro_average(list(own.values())) for field, own in slices.items() if own
        },
        no_answer=estimate(
            [grades[index].status is Status.NO_ANSWER for index in scored], items.units[scored]
        ),
        rules=dict(Counter(grade.rule for grade in grades if grade.rule).most_common()),
        response_bias=response_bias([observations[index] for index in scored]),
        judging=judging([o for o in observations if not o.question.closed], judges, model, audit),
        probes=probe_curves(questions, items),
        subset=subset,
    )


def in_order(questions: Sequence[Question], grades: Sequence[Grade]) -> list[Grade]:
    """A grade for each question."""
    by_id = {grade.id: grade for grade in grades}
    return [by_id.get(q.id) or Grade(q.id, Status.NOT_ASKED) for q in questions]


def lacks_a_judge(
    questions: Sequence[Question], grades: Sequence[Grade], judges: Sequence[str]
) -> bool:
    """Whether there are open-ended questions, and neither a model nor a person to grade them."""
    open_ended = [grade for q, grade in zip(questions, grades, strict=True) if not q.closed]
    judged = judges or any(g.verdicts or g.status is Status.GRADED for g in open_ended)
    return bool(open_ended) and not judged


def _exact_match(items: ItemScores, grades: Sequence[Grade], closed: Ints) -> Score:
    exact = np.array([bool(grade.exact) for grade in grades], dtype=float)
    exact[np.isnan(items.scores)] = np.nan
    return replace(items, scores=exact).score(closed)


def _reach(items: ItemScores, rows: Ints) -> Reach | None:
    """The headline score if every question without a score went wrong, and if each went right."""
    if not len(rows):
        return None
    scored = items.scored(rows)
    earned = float(items.scores[scored].sum())
    return Reach(
        coverage=percent(len(scored) / len(rows)),
        lowest=percent(earned / len(rows)),
        highest=percent((earned + len(rows) - len(scored)) / len(rows)),
    )
