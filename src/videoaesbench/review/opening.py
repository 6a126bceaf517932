"""Setting up a review: choosing its mode, and finding its cards and its folder."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.review import human_runs
from videoaesbench.review.check import CheckQueue, is_draft
from videoaesbench.review.decisions import REVIEWS, Reviews, clean_name, identity
from videoaesbench.review.exam import ExamQueue
from videoaesbench.review.export import outdated_exports
from videoaesbench.review.grade import GradeQueue
from videoaesbench.review.queue import Queue, Review
from videoaesbench.review.rate import RatingQueue
from videoaesbench.review.target import ReviewedSet, Target
from videoaesbench.tasks.quiz import run as files


@dataclass(frozen=True)
class Scoring:
    """The two steps that turn decisions into results. They belong to the layers above."""

    score: human_runs.Score
    update_run: Callable[[Path], Sequence[str]]


def open_review(target: Target, scoring: Scoring, name: str | None, out: Path | None) -> Review:
    name = None if name is None else clean_name(name)
    if target.is_run:
        return _grading(target, scoring, name, out)
    if target.mode == "grade":
        raise InputError(f"--mode grade takes a run, and {target} has no {files.INFO}.")
    if target.is_for_rating:
        if out:
            raise InputError("--out names a test's run. For ratings, use --reviews or --export.")
        ratings = target.ratings_folder
        return _exporting(lambda: RatingQueue(target, _writable(ratings)), target.path, name)
    found = target.open_set()
    if target.mode == "test" or not (target.mode or any(map(is_draft, found.whole))):
        return _exam(target, found, scoring, name, out)
    if out:
        raise InputError("--out names a test's run. For drafts, use --reviews or --export.")
    folder = target.reviews or found.check_folder
    drafts = Path(found.whole.origin)
    return _exporting(lambda: CheckQueue(target.open_set(), _writable(folder)), drafts, name)


def _exporting(load: Callable[[], Queue], source: Path, name: str | None) -> Review:
    """A review whose only results are its exports."""
    return Review(load, source, name, lambda: outdated_exports(load()))


def _grading(target: Target, scoring: Scoring, name: str | None, out: Path | None) -> Review:
    if target.mode not in (None, "grade"):
        raise InputError(f"{target} is a run, and --mode {target.mode} takes none.")
    if target.reviews or out:
        raise InputError(f"grades are kept in the run's {REVIEWS}/: drop --out and --reviews.")
    return Review(
        lambda: GradeQueue(target, _writable(target.path / REVIEWS)),
        target.path / files.RESULTS,
        name,
        partial(scoring.update_run, target.path),
    )


def _exam(
    target: Target, found: ReviewedSet, scoring: Scoring, name: str | None, out: Path | None
) -> Review:
    if out and not name:
        raise InputError("--out is one person's run, so give their --name too.")
    if out and name:
        with files.claim(human_runs.own_folder(found.whole, name, out)):
            pass  # Find out now that a run can be written there.
    folder = target.reviews or (out / REVIEWS if out else found.test_folder)

    def update() -> list[str]:
        now, said = target.open_set(), []
        for person, replies in ExamQueue(now, Reviews(folder)).replies().items():
            own = out if name and identity(person) == identity(name) else None
            said.append(human_runs.save_run(now, person, replies, own, scoring.score))
        return list(filter(None, said))

    def load() -> ExamQueue:
        return ExamQueue(target.open_set(), _writable(folder))

    return Review(load, Path(found.whole.origin), name, update)


def _writable(folder: Path) -> Reviews:
    """Find out now, not after someone's first answer."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"decisions can't be saved in {folder}: {error.strerror}. "
            "Give --reviews DIR, or grade a copy of a run."
        ) from None
    return Reviews(folder)
