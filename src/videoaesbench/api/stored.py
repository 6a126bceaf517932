"""Saving runs, opening them again, and comparing them."""

import shutil
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from videoaesbench.analysis.summary import summarise
from videoaesbench.api.results import Comparison, Result
from videoaesbench.errors import InputError
from videoaesbench.report.comparison import comparison_of
from videoaesbench.report.page import write_report
from videoaesbench.review.decisions import REVIEWS, add_peoples_grades
from videoaesbench.runs.engine import Engine
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.keeping import default_place, save_keeping_earlier
from videoaesbench.tasks.quiz.run import Run

RunLike = str | Path | Run

_SLOW_REPORT_VIDEOS = 200


def load_run(run: RunLike) -> Result:
    """A stored run, with any grades that people have given since it was made."""
    return Result(**vars(summarised(run if isinstance(run, Run) else files.load_run(run))))


def compare(*runs: RunLike | Iterable[RunLike]) -> Comparison:
    """Rank runs, given as results or folders, on the questions that all of them scored."""
    listed = [
        each for run in runs for each in ([run] if isinstance(run, str | Path | Run) else run)
    ]
    if len(listed) < 2:
        raise InputError("compare needs two runs or more.")
    return Comparison(comparison_of([load_run(run) for run in listed]))


def store(run: Run, engine: Engine, in_chosen_folder: bool) -> Result:
    """Save a run that has just ended, with its report. The caller has claimed `run.folder`."""
    progress, home = engine.runtime.progress, run.folder
    run = summarised(run)
    place = home if in_chosen_folder else default_place(run)
    with nullcontext() if place == home else files.claim(place):
        if place != home:
            progress.note(f"{home} keeps the results that it has, and these go to {place}.")
            files.begin(place, run.info)
            engine.copy_to(place)
            if (home / REVIEWS).is_dir() and not (place / REVIEWS).exists():
                shutil.copytree(home / REVIEWS, place / REVIEWS)
            run = summarised(replace(run, folder=place))
        if kept := save_keeping_earlier(run):
            progress.note(f"The results that were in {place} are now in {kept}.")
        if len(run.videos) > _SLOW_REPORT_VIDEOS:
            progress.note("Writing the report.")
        write_report([run], place / files.REPORT)
    return Result(**vars(run))


def summarised(run: Run) -> Run:
    """The run, with people's latest grades and a summary to match."""
    settings, data = run.info.settings, run.info.data
    grades = add_peoples_grades(run.folder, run.questions, run.grades, settings.judges)
    if "status" in run.summary and grades == run.grades:
        return run
    scores = summarise(
        run.questions,
        grades,
        judges=settings.judges,
        model=settings.model,
        control=settings.control,
        audit=run.audit,
    )
    facts = {
        "data": {name: value for name, value in vars(data).items() if name != "subset"},
        "subset": data.subset and data.subset.to_json(),
        "model": settings.model,
        "control": settings.control,
        "native_video": settings.native_video,
        "usage": run.summary["usage"],
        "notes": run.summary["notes"],
    }
    return replace(run, grades=grades, summary=scores | facts)
