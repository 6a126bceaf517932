"""Whether the open-ended score can be trusted: each judge's mean, agreement and audit."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from videoaesbench.analysis.agreement import GradeAgreement, agreement
from videoaesbench.analysis.clusters import Ints, units_of
from videoaesbench.analysis.intervals import Estimate, estimate
from videoaesbench.analysis.scores import Observation
from videoaesbench.grading.grade import AuditResult, Status
from videoaesbench.grading.score import HUMAN, is_human

Points = dict[int, list[int]]  # A judge's valid verdicts, by the place of the question.


@dataclass(frozen=True)
class JudgedShare(Estimate):
    of: int = 0  # Replies that were to be judged, of which `n` got a valid verdict.


@dataclass(frozen=True)
class PassRate(JudgedShare):
    expected: int = 0  # The verdict that passes.


@dataclass(frozen=True)
class JudgeSummary:
    judge: str
    human: bool
    is_model_under_test: bool
    score: JudgedShare  # The open-ended score under this judge alone.
    audit: dict[str, PassRate]  # By case.
    by_claims: bool = False  # It is small, and was asked claim by claim in place of the rubric.


@dataclass(frozen=True, kw_only=True)
class JudgeAgreement(GradeAgreement):
    a: str
    b: str
    between: str  # "judges", "judge_and_person", "people" or "rounds".


@dataclass(frozen=True)
class Judging:
    each: list[JudgeSummary]
    agreement: list[JudgeAgreement]
    comparable_with_paper: bool = True  # False if any judge is `by_claims`.


def judging(
    open_ended: Sequence[Observation],
    named: Sequence[str],
    model: str,
    audit: Sequence[AuditResult],
) -> Judging | None:
    """Describe the judges of these questions. None where there were none."""
    points: dict[str, Points] = {judge: {} for judge in named if judge != HUMAN}
    for index, (_, grade) in enumerate(open_ended):
        for verdict in grade.verdicts:
            own = points.setdefault(verdict.judge, {})
            if verdict.points is not None:
                own.setdefault(index, []).append(verdict.points)
    if not points or not open_ended:
        return None
    units = units_of(question for question, _ in open_ended)
    places = {question.id: index for index, (question, _) in enumerate(open_ended)}
    small = {v.judge for _, grade in open_ended for v in grade.verdicts if v.by_claims}
    each = [
        JudgeSummary(
            judge,
            is_human(judge),
            same_model(judge, model),
            _score(open_ended, own, units),
            _audit([result for result in audit if result.judge == judge], places, units),
            judge in small,
        )
        for judge, own in points.items()
    ]
    return Judging(each, _agreements(points, units), not small)


def same_model(a: str, b: str) -> bool:
    """Whether two specs name one model, whichever service, server or folder it comes from."""
    return bool(_identity(a)) and _identity(a) == _identity(b)


def _identity(spec: str) -> str:
    kind, _, name = spec.partition(":")
    if kind in ("python", "baseline", HUMAN, "predictions"):
        return spec
    name = re.split(r"[/\\]", name.partition("@")[0].rstrip("/\\"))[-1]
    return re.sub(r"[-:](\d{4}-?\d\d-?\d\d|latest)$", "", name.casefold())


def _score(open_ended: Sequence[Observation], points: Points, units: Ints) -> JudgedShare:
    """A refusal is 0 under any judge."""
    scores = {i: 0.0 for i, (_, grade) in enumerate(open_ended) if grade.status is Status.NO_ANSWER}
    scores |= {index: sum(own) / len(own) / 2 for index, own in points.items()}
    mean = estimate(list(scores.values()), units[list(scores)])
    return JudgedShare(**vars(mean), of=len(open_ended))


def _audit(
    results: Sequence[AuditResult], places: Mapping[str, int], units: Ints
) -> dict[str, PassRate]:
    """For each case, the share of valid verdicts that were the known right one."""
    by_case = defaultdict(list)
    for result in results:
        by_case[result.case].append(result)
    rates = {}
    for case, own in by_case.items():
        valid = [result for result in own if result.points is not None]
        right = [result.points == result.expected for result in valid]
        rate = estimate(right, units[[places.get(result.id, 0) for result in valid]])
        rates[case] = PassRate(**vars(rate), of=len(own), expected=own[0].expected)
    return rates


def _agreements(points: Mapping[str, Points], units: Ints) -> list[JudgeAgreement]:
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
        JudgeAgreement(
            **vars(agreement(list(pairs.values()), units[list(pairs)])),
            a=a,
            b=b,
            between=_between(a, b),
        )
        for (a, b), pairs in pairings.items()
        if pairs
    ]


def _between(a: str, b: str) -> str:
    if a == b:
        return "rounds"
    return ("judges", "judge_and_person", "people")[is_human(a) + is_human(b)]
