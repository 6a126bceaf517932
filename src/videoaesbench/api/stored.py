"""Saving runs, and opening them again."""

import shutil
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path

from videoaesbench.api.results import Result
from videoaesbench.report.contents import contents_of
from videoaesbench.report.page import write_page
from videoaesbench.review.decisions import REVIEWS, add_peoples_grades
from videoaesbench.runs.engine import Engine
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.keeping import default_place, save_keeping_earlier
from videoaesbench.tasks.quiz.run import Run

RunLike = str | Path | Run

_SLOW_REPORT_VIDEOS = 200


def load_run(run: RunLike) -> Result:
    """A stored run, with any grades that people have given since it was made."""
    return _with_peoples_grades(run if isinstance(run, Run) else files.load_run(run))


def store(ended: Run, engine: Engine, in_chosen_folder: bool) -> Result:
    """Save a run that has just ended, with its report. The caller has claimed `run.folder`."""
    progress, home = engine.runtime.progress, ended.folder
    run = _with_peoples_grades(ended)
    place = home if in_chosen_folder else default_place(run)
    with nullcontext() if place == home else files.claim(place):
        if place != home:
            progress.note(f"{home} keeps the results that it has, and these go to {place}.")
            files.begin(place, run.info)
            engine.copy_to(place)
            if (home / REVIEWS).is_dir() and not (place / REVIEWS).exists():
                shutil.copytree(home / REVIEWS, place / REVIEWS)
            run = _with_peoples_grades(replace(run, folder=place))
        if kept := save_keeping_earlier(run):
            progress.note(f"The results that were in {place} are now in {kept}.")
        if len(run.videos) > _SLOW_REPORT_VIDEOS:
            progress.note("Writing the report.")
        write_page(contents_of([run]), place / files.REPORT)
    return run


def _with_peoples_grades(run: Run) -> Result:
    grades = add_peoples_grades(run.folder, run.questions, run.grades, run.info.settings.judges)
    run = run.with_answers(run.questions, grades)
    return Result(**{field.name: getattr(run, field.name) for field in fields(run)})
