"""From a run's grades to its summary.json."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from videoaesbench.analysis.habits import habits
from videoaesbench.analysis.intervals import Ints, figure, percent
from videoaesbench.analysis.judges import judging
from videoaesbench.analysis.probes import probe_curves
from videoaesbench.analysis.sheet import Sheet, model_labelled, slices_of
from videoaesbench.grading.grade import AuditResult, Grade, Status
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import SLICES


def summarise(
    questions: Sequence[Question],
    grades: Sequence[Grade],
    *,
    judges: Sequence[str] = (),
    model: str = "",
    control: str | None = None,
    audit: Sequence[AuditResult] = (),
) -> dict[str, Any]:
    """Every score of a run, as JSON. docs/results.md describes each field."""
    grades = in_order(questions, grades)
    sheet = Sheet.of(questions, grades, control)
    everything = np.arange(len(questions))
    is_closed = np.array([question.closed for question in questions], dtype=bool)
    closed = everything[is_closed]
    closed_only = lacks_a_judge(questions, grades, judges)
    if closed_only:
        sheet.scores[~is_closed] = np.nan  # Or refusals, which need no judge, would stand for all.

    rows = list(zip(questions, grades, sheet.units.tolist(), strict=True))
    scored = [rows[index] for index in sheet.scored(everything)]
    slices = {field: slices_of(questions, field) for field in SLICES}
    status = Counter(grade.status for grade in grades)
    complete = not status[Status.FAILED] and (closed_only or not status[Status.UNJUDGED])
    return {
        "complete": complete,
        "overall": None if closed_only else sheet.slice(everything),
        "closed": sheet.slice(closed),
        "exact_match": _exact_match(sheet, grades, closed),
        **{
            f"by_{field}": {name: sheet.slice(own) for name, own in groups.items()}
            for field, groups in slices.items()
        },
        "status": {kind.value: status[kind] for kind in Status},
        "closed_only": closed_only,
        "control": control,
        "model_labelled": model_labelled(questions),
        "reach": None if complete else _reach(sheet, closed if closed_only else everything),
        "cut_off": sum(grade.cut_off and grade.status is Status.FAILED for grade in grades),
        "macro": {
            field: sheet.macro(list(groups.values())) for field, groups in slices.items() if groups
        },
        "no_answer": figure(
            [grade.status is Status.NO_ANSWER for _, grade, _ in scored],
            [unit for _, _, unit in scored],
        ),
        "rules": dict(Counter(grade.rule for grade in grades if grade.rule).most_common()),
        "habits": habits(scored),
        "judging": judging([row for row in rows if not row[0].closed], judges, model, audit),
        "probes": probe_curves(questions, sheet),
    }


def in_order(questions: Sequence[Question], grades: Sequence[Grade]) -> list[Grade]:
    """A grade for each question. One that was never asked has failed."""
    by_id = {grade.id: grade for grade in grades}
    return [by_id.get(question.id) or Grade(question.id, Status.FAILED) for question in questions]


def lacks_a_judge(
    questions: Sequence[Question], grades: Sequence[Grade], judges: Sequence[str]
) -> bool:
    """Whether there are open-ended questions, and neither a model nor a person to grade them."""
    open_ended = [grade for q, grade in zip(questions, grades, strict=True) if not q.closed]
    judged = judges or any(g.verdicts or g.status is Status.GRADED for g in open_ended)
    return bool(open_ended) and not judged


def _exact_match(sheet: Sheet, grades: Sequence[Grade], closed: Ints) -> dict[str, Any]:
    exact = np.array([bool(grade.exact) for grade in grades], dtype=float)
    exact[np.isnan(sheet.scores)] = np.nan
    return Sheet(exact, sheet.chances, sheet.units).slice(closed)


def _reach(sheet: Sheet, rows: Ints) -> dict[str, float] | None:
    """The headline score if every question without a score went wrong, and if each went right."""
    if not len(rows):
        return None
    scored = sheet.scored(rows)
    earned = float(sheet.scores[scored].sum())
    return {
        "coverage": percent(len(scored) / len(rows)),
        "lowest": percent(earned / len(rows)),
        "highest": percent((earned + len(rows) - len(scored)) / len(rows)),
    }
