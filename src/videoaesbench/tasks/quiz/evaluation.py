"""A whole run: ask, grade, judge, summarise and save."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from videoaesbench.grading.grade import Grade
from videoaesbench.grading.score import combine_rotations, failed
from videoaesbench.models.base import Model
from videoaesbench.questions.predictions import as_shown_elsewhere
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.review.decisions import add_peoples_grades
from videoaesbench.runs.calls import Failure, Outcome
from videoaesbench.runs.folder import REPLIES
from videoaesbench.runs.sending.runner import Runner, open_runner
from videoaesbench.runs.sending.usage import summarise_usage
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.job import Job, check_media
from videoaesbench.tasks.quiz.judging import audit_judges, judge_grades, try_judges
from videoaesbench.tasks.quiz.plan import Videos, grade_outcome, plan_answers, plan_videos
from videoaesbench.tasks.quiz.provenance import describe_run, with_what_was_sent
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import one_line, plural


def run_model(questions: QuestionSet, model: Model, job: Job, folder: Path, command: str) -> Run:
    """The caller has claimed the folder."""
    check_media(model, job.settings)
    videos = plan_videos(questions, job.settings, job.progress)

    def answer(runner: Runner) -> list[Grade]:
        for each in (model, *job.judges):
            runner.account.price(each)  # Refuses a cost limit that couldn't be kept.
        try_judges(runner, job, questions)
        return _ask(runner, model, job, questions, videos)

    return _run(questions, job, folder, command, videos, answer)


def score_replies(
    questions: QuestionSet, replies: Mapping[str, Outcome], job: Job, folder: Path, command: str
) -> Run:
    """`replies` were made elsewhere, and are keyed by id. The caller has claimed the folder."""
    missing = Failure("no reply was given for this question")
    grades = [grade_outcome(as_shown_elsewhere(q), replies.get(q.id, missing)) for q in questions]
    return _run(questions, job, folder, command, Videos({}, {}), lambda runner: grades)


def _ask(
    runner: Runner, model: Model, job: Job, questions: Sequence[Question], videos: Videos
) -> list[Grade]:
    plan = plan_answers(questions, videos, job.settings)
    outcomes = runner.run(model, [call for _, call in plan], "Answering")
    by_id: dict[str, list[Grade]] = {}
    for (asked, call), outcome in zip(plan, outcomes, strict=True):
        by_id.setdefault(asked.id, []).append(
            replace(grade_outcome(asked, outcome), prompt=call.prompt)
        )
    return [
        failed(q, problem) if (problem := videos.problem(q)) else combine_rotations(by_id[q.id])
        for q in questions
    ]


def _run(
    questions: QuestionSet,
    job: Job,
    folder: Path,
    command: str,
    videos: Videos,
    answer: Callable[[Runner], list[Grade]],
) -> Run:
    info = describe_run(questions, job, command)
    if (earlier := files.begin(folder, info)) and earlier != info.settings.model:
        job.progress.note(f"{folder} holds the results of {earlier}, which these will replace.")
    with open_runner(folder / REPLIES, job.limits, job.progress) as runner:
        grades = judge_grades(runner, job, questions, answer(runner))
        pointless = runner.stopped and not any(grade.verdicts for grade in grades)
        audit = [] if pointless else audit_judges(runner, job, questions)
    if (folder / files.SUMMARY).exists():
        runner.require_a_reply()  # A mistyped model mustn't replace good results.
    records = runner.account.records
    facts = {"usage": summarise_usage(records), "notes": _notes(runner, grades)}
    run = Run(
        folder, with_what_was_sent(info, records), questions, grades, facts, videos.found, audit
    )
    run = resummarise(run)
    files.save_run(run)
    made = runner.account.new_calls
    if reused := len(records) - made:
        job.progress.note(f"Reused {plural(reused, 'stored call')}, and made {made:,}.")
    runner.require_a_reply()
    return run


def resummarise(run: Run) -> Run:
    """The run, with people's latest grades and a summary to match."""
    from videoaesbench.analysis.summary import summarise  # NumPy would delay the first call.

    settings = run.info.settings
    grades = add_peoples_grades(run.folder, run.questions, run.grades, settings.judges)
    if "status" in run.summary and grades == run.grades:
        return run
    summary = summarise(
        run.questions,
        grades,
        judges=settings.judges,
        model=settings.model,
        control=settings.control,
        audit=run.audit,
    )
    return replace(run, grades=grades, summary=summary | _facts(run))


def _facts(run: Run) -> dict[str, Any]:
    """What a summary says beside the scores."""
    settings = run.info.settings
    return {
        "data": vars(run.info.data),
        "model": settings.model,
        "control": settings.control,
        "native_video": settings.native_video,
        "usage": run.summary["usage"],
        "notes": run.summary["notes"],
    }


def _notes(runner: Runner, grades: Sequence[Grade]) -> list[str]:
    """Why the run is incomplete, commonest cause first."""
    stops = [*runner.stopped.values(), *filter(None, [runner.out_of_budget])]
    causes = Counter(
        grade.error
        for grade in grades
        if grade.error and not any(grade.error in stop or stop in grade.error for stop in stops)
    )
    notes = [f"Stopped: {stop}" for stop in stops]
    notes += [f"{plural(n, 'question')}: {one_line(why, 400)}" for why, n in causes.most_common(5)]
    if len(causes) > 5:
        notes.append(f"{plural(len(causes) - 5, 'more cause')} in {files.RESULTS}.")
    return notes
