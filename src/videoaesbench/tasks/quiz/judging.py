"""Putting open-ended replies, and audit cases, before the judges."""

from collections.abc import Sequence

from videoaesbench.errors import InputError
from videoaesbench.grading.grade import AuditResult, Grade, Status, Verdict
from videoaesbench.grading.judge import VERDICTS, audit_cases, judge_prompt, read_verdict
from videoaesbench.grading.score import apply_verdicts
from videoaesbench.models.base import Reply
from videoaesbench.questions.question import Question
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.sending.runner import Runner
from videoaesbench.runs.settings import Settings
from videoaesbench.tasks.quiz.job import Job
from videoaesbench.text import one_line

VERDICT_TRIES = 3


def judge_call(question: Question, reply: str, settings: Settings, draw: int = 0) -> Call:
    prompt = judge_prompt(question, reply, settings.prompts)
    return Call(
        question.id,
        prompt,
        choices=VERDICTS,
        must_choose=True,
        draw=draw,
        usable=lambda verdict: _points(verdict) is not None,
        tries=VERDICT_TRIES,
    )


def _points(outcome: Outcome) -> int | None:
    if isinstance(outcome, Reply) and outcome.finish == "stop":
        return read_verdict(outcome.text)
    return None


def _reason(outcome: Outcome) -> str:
    if isinstance(outcome, Failure):
        return outcome.cause
    if outcome.finish == "cut_off":
        return f"cut off; raise --judge-max-tokens. {outcome.text}"
    return outcome.text


def try_judges(runner: Runner, job: Job, questions: Sequence[Question]) -> None:
    """Find a bad judge before the answers are paid for. The audit reuses these calls."""
    cases = audit_cases(questions, min(3, max(1, job.audit)))
    calls = [judge_call(c.question, c.reply, job.settings) for c in cases if c.name == "reference"]
    for judge in job.judges if calls else ():
        outcomes = runner.run(judge, calls, "Trying the judge")
        if all(isinstance(outcome, Failure) for outcome in outcomes) and not runner.out_of_budget:
            why = runner.stopped.get(judge.spec) or f"{judge.spec}: {_reason(outcomes[0])}"
            raise InputError(f"judge {why}")
        if not runner.out_of_budget and all(_points(outcome) is None for outcome in outcomes):
            job.progress.note(
                f"Judge {judge.spec} gave no valid verdict in a trial, so open-ended replies may "
                f"stay unjudged. It said: {one_line(_reason(outcomes[0]))}"
            )


def judge_grades(
    runner: Runner, job: Job, questions: Sequence[Question], grades: Sequence[Grade]
) -> list[Grade]:
    settings = job.settings
    waiting = [
        (place, draw)
        for place, grade in enumerate(grades)
        if grade.status is Status.UNJUDGED
        for draw in range(settings.judge_rounds)
    ]
    calls = [judge_call(questions[p], grades[p].reply or "", settings, draw) for p, draw in waiting]
    verdicts: dict[int, list[Verdict]] = {}
    for judge in job.judges:
        for (place, draw), outcome in zip(
            waiting, runner.run(judge, calls, "Judging"), strict=True
        ):
            verdict = Verdict(judge.spec, draw, _points(outcome), _reason(outcome))
            verdicts.setdefault(place, []).append(verdict)
    return [
        apply_verdicts(grade, verdicts[place], settings.judges) if place in verdicts else grade
        for place, grade in enumerate(grades)
    ]


def audit_judges(runner: Runner, job: Job, questions: Sequence[Question]) -> list[AuditResult]:
    cases = audit_cases(questions, job.audit)
    calls = [judge_call(case.question, case.reply, job.settings) for case in cases]
    return [
        AuditResult(judge.spec, case.name, case.question.id, case.expected, _points(outcome))
        for judge in job.judges
        for case, outcome in zip(cases, runner.run(judge, calls, "Auditing the judge"), strict=True)
    ]
