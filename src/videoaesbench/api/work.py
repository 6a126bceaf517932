"""Loading a set, running a model, scoring replies and comparing runs.

Statistics and reports are imported where they are used, so that they don't delay the first call.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from videoaesbench.api.results import Comparison, Result
from videoaesbench.errors import InputError
from videoaesbench.models.base import Reply
from videoaesbench.models.registry import ModelLike
from videoaesbench.questions.demo import DEMO
from videoaesbench.questions.load import read_questions
from videoaesbench.questions.predictions import predictions_in, read_predictions
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.calls import Failure, Outcome
from videoaesbench.runs.options import (
    DataOptions,
    Options,
    ScoreOptions,
    check_options,
    command_line,
    pick,
)
from videoaesbench.runs.progress import Progress
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.estimate import estimate_run
from videoaesbench.tasks.quiz.evaluation import resummarise, run_model, score_replies
from videoaesbench.tasks.quiz.job import Job, make_job
from videoaesbench.tasks.quiz.naming import default_folder
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import plural

Data = str | Path | QuestionSet | None
Judges = ModelLike | Sequence[ModelLike] | None
RunLike = str | Path | Run

_SLOW_REPORT_VIDEOS = 200


def load_questions(data: Data = None, **options: Unpack[DataOptions]) -> QuestionSet:
    """`data` is a question file, "hf:OWNER/NAME", "demo", or None for the official set."""
    given = check_options(options)
    return replace(select(open_set(data, given), given), loaded_with=given)


def evaluate(
    data: Data,
    model: ModelLike,
    *,
    judge: Judges = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> Result:
    """Ask `model` every question, and grade its replies. Calling it again finishes the run.

    A model or a judge is a spec, or a function from a `Request` to text. A function's stored
    replies are reused only under a `name`. Raises `InputError` for bad input or set-up.
    """
    questions, job, folder, given = prepare(data, model, judge, out, options)
    assert job.model
    words = ["run", questions.origin, "--model", job.settings.model]
    return _finish(
        job,
        folder,
        words,
        {**questions.loaded_with, **given},
        partial(run_model, questions, job.model),
    )


def estimate(
    data: Data,
    model: ModelLike,
    *,
    judge: Judges = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """The first request of that `evaluate`, and its calls, tokens and cost. Sends nothing."""
    questions, job, folder, _ = prepare(data, model, judge, out, options)
    assert job.model
    return estimate_run(questions, job.model, job, folder)


def score(
    data: Data,
    predictions: str | Path | Mapping[str, str],
    *,
    judge: Judges = None,
    out: str | Path | None = None,
    **options: Unpack[ScoreOptions],
) -> Result:
    """Grade replies made elsewhere: a file of them, or a mapping from id to reply."""
    given = check_options(options)
    source = "predictions" if isinstance(predictions, Mapping) else str(predictions)
    job = make_job(None, _listed(judge), {"name": f"predictions:{source}"} | given)
    whole = open_set(data, given, need_videos=False)
    questions = select(whole, given, job.progress)
    replies = _read_replies(predictions, whole, given.get("fields"), job.progress)
    job.progress.note_ids("No reply for", [q.id for q in questions if q.id not in replies])
    folder = _folder(out, questions, job)
    if Path(source).resolve() == (folder / files.RESULTS).resolve():
        raise InputError(f"{source} would be overwritten by its own scores. Choose another --out.")
    words = ["score", questions.origin, source]
    repeated = {**questions.loaded_with, **given}
    repeated.pop("videos", None)  # The command needs none, and has no such option.
    return _finish(job, folder, words, repeated, partial(score_replies, questions, replies))


def load_run(run: RunLike) -> Result:
    """A stored run, with any grades that people have given since it was made."""
    return Result(**vars(resummarise(run if isinstance(run, Run) else files.load_run(run))))


def compare(*runs: RunLike | Iterable[RunLike]) -> Comparison:
    """Rank runs, given as results or folders, on the questions that all of them scored."""
    listed = [
        each for run in runs for each in ([run] if isinstance(run, str | Path | Run) else run)
    ]
    if len(listed) < 2:
        raise InputError("compare needs two runs or more.")
    from videoaesbench.report.comparison import comparison_of

    return Comparison(comparison_of([load_run(run) for run in listed]))


def open_set(data: Data, options: Mapping[str, Any], need_videos: bool = True) -> QuestionSet:
    """The whole set, bad rows and all."""
    if isinstance(data, QuestionSet):
        if options.keys() & {"videos", "fields"}:
            raise InputError(
                "this set is already loaded: give videos and fields to load_questions."
            )
        return data
    if data == "demo":
        return replace(read_questions(DEMO), name="demo", origin="demo")
    return read_questions(data, need_videos=need_videos, **pick(options, "videos", "fields"))


def select(
    questions: QuestionSet, options: Mapping[str, Any], progress: Progress | None = None
) -> QuestionSet:
    questions.require_valid()
    if questions.skipped and progress:
        progress.note(f"Leaving out {plural(len(questions.skipped), 'row')} that can't be asked:")
        progress.notes(questions.skipped, most=5)
    return questions.select(**pick(options, "where", "limit"))


def prepare(
    data: Data, model: ModelLike, judge: Judges, out: str | Path | None, options: Options
) -> tuple[QuestionSet, Job, Path, dict[str, Any]]:
    given = check_options(options)
    job = make_job(model, _listed(judge), given)
    whole = open_set(data, given, need_videos=job.settings.control != "blind")
    questions = select(whole, given, job.progress)
    return questions, job, _folder(out, questions, job), given


def _listed(judge: Judges) -> list[ModelLike]:
    if isinstance(judge, Sequence) and not isinstance(judge, str):
        return list(judge)
    return [] if judge is None else [judge]


def _folder(out: str | Path | None, questions: QuestionSet, job: Job) -> Path:
    return default_folder(questions, job.settings) if out is None else Path(out).expanduser()


def _read_replies(
    predictions: str | Path | Mapping[str, str],
    questions: QuestionSet,
    fields: Mapping[str, str] | None,
    progress: Progress,
) -> dict[str, Outcome]:
    if isinstance(predictions, Mapping):
        found = predictions_in(predictions, questions)
    else:
        found = read_predictions(predictions, questions, fields)
    progress.note_ids("The set has no question for", found.unknown)
    progress.note_ids("There are several rows, which agree, for", found.repeated)
    failures: dict[str, Outcome] = {id: Failure(cause) for id, cause in found.failed.items()}
    return failures | {id: Reply(text) for id, text in found.replies.items()}


def _finish(
    job: Job,
    folder: Path,
    words: Sequence[str],
    options: Mapping[str, Any],
    work: Callable[[Job, Path, str], Run],
) -> Result:
    command = command_line(
        words, {"judge": job.settings.judges, **options, "out": os.fspath(folder)}
    )
    with closing(job), files.claim(folder):
        run = work(job, folder, command)
        from videoaesbench.report.page import write_report

        if len(run.videos) > _SLOW_REPORT_VIDEOS:
            job.progress.note("Writing the report.")
        write_report([run], folder / files.REPORT)
    return Result(**vars(run))
