"""Whether the open-ended score can be trusted: each judge's mean, agreement and audit."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from videoaesbench.analysis.intervals import Figure, beyond_chance, figure
from videoaesbench.analysis.sheet import Row
from videoaesbench.grading.grade import AuditResult, Status
from videoaesbench.grading.score import HUMAN, is_human

Points = dict[int, list[int]]  # A judge's valid verdicts, by row.


def judging(
    rows: Sequence[Row], named: Sequence[str], model: str, audit: Sequence[AuditResult]
) -> dict[str, Any] | None:
    """Describe the judges of these open-ended rows. None where there were none."""
    points: dict[str, Points] = {judge: {} for judge in named if judge != HUMAN}
    for index, (_, grade, _) in enumerate(rows):
        for verdict in grade.verdicts:
            own = points.setdefault(verdict.judge, {})
            if verdict.points is not None:
                own.setdefault(index, []).append(verdict.points)
    if not points or not rows:
        return None
    unit_of = {question.id: unit for question, _, unit in rows}
    return {
        "each": [
            {
                "judge": judge,
                "human": is_human(judge),
                "is_model_under_test": same_model(judge, model),
                "score": _score(rows, own),
                "audit": _audit([result for result in audit if result.judge == judge], unit_of),
            }
            for judge, own in points.items()
        ],
        "agreement": _agreements(points, [unit for _, _, unit in rows]),
    }


def same_model(a: str, b: str) -> bool:
    """Whether two specs name one model, whichever service, server or folder it comes from."""
    return bool(_identity(a)) and _identity(a) == _identity(b)


def _identity(spec: str) -> str:
    kind, _, name = spec.partition(":")
    if kind in ("python", "baseline", HUMAN, "predictions"):
        return spec
    name = re.split(r"[/\\]", name.partition("@")[0].rstrip("/\\"))[-1]
    return re.sub(r"[-:](\d{4}-?\d\d-?\d\d|latest)$", "", name.casefold())


def _score(rows: Sequence[Row], points: Points) -> Figure:
    """The open-ended score under this judge alone. A refusal is 0 under any judge."""
    scores = {i: 0.0 for i, (_, grade, _) in enumerate(rows) if grade.status is Status.NO_ANSWER}
    scores |= {index: sum(own) / len(own) / 2 for index, own in points.items()}
    return figure(list(scores.values()), [rows[index][2] for index in scores]) | {"of": len(rows)}


def _audit(results: Sequence[AuditResult], unit_of: Mapping[str, int]) -> dict[str, Figure]:
    """For each case, the share of valid verdicts that were the known right one."""
    by_case = defaultdict(list)
    for result in results:
        by_case[result.case].append(result)
    rates = {}
    for case, own in by_case.items():
        valid = [result for result in own if result.points is not None]
        right = [result.points == result.expected for result in valid]
        rate = figure(right, [unit_of.get(result.id, -1) for result in valid])
        rates[case] = rate | {"of": len(own), "expected": own[0].expected}
    return rates


def _agreements(points: Mapping[str, Points], units: Sequence[int]) -> list[dict[str, Any]]:
    """Between each two judges, and between each judge's own rounds."""
    pairings = {
        (a, b): {
            i: list(product(own, points[b][i])) for i, own in points[a].items() if i in points[b]
        }
        for a, b in combinations(points, 2)
    } | {
        (a, a): {i: list(combinations(own, 2)) for i, own in points[a].items() if len(own) > 1}
        for a in points
    }
    return [
        {"a": a, "b": b, "between": _between(a, b), **_agreement(pairs, units)}
        for (a, b), pairs in pairings.items()
        if pairs
    ]


def _between(a: str, b: str) -> str:
    if a == b:
        return "rounds"
    return ("judges", "judge_and_person", "people")[is_human(a) + is_human(b)]


def _agreement(pairs: Mapping[int, list[tuple[int, int]]], units: Sequence[int]) -> Figure:
    """The share of equal verdicts, and Cohen's kappa in percent."""
    same = np.array([sum(a == b for a, b in own) / len(own) for own in pairs.values()])
    own_units = np.array([units[index] for index in pairs], dtype=np.intp)
    first, second = np.array([pair for own in pairs.values() for pair in own]).T
    luck = float(np.bincount(first, minlength=3) @ np.bincount(second, minlength=3))
    return figure(same, own_units) | {
        "kappa": beyond_chance(same, own_units, luck / len(first) ** 2)
    }
