"""Setting up a review: choosing its mode, and finding its cards and its folder."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.review.check import CheckQueue, is_draft
from videoaesbench.review.decisions import REVIEWS, Mode, Reviews, can_be_graded, clean_name
from videoaesbench.review.exam import ExamQueue
from videoaesbench.review.grade import GradeQueue
from videoaesbench.review.human_runs import HumanRuns, Score
from videoaesbench.review.queue import Review
from videoaesbench.review.target import ReviewedSet, Target
from videoaesbench.tasks.quiz import run as files
from videoaesbench.video.hashes import content_hash


@dataclass(frozen=True)
class Scoring:
    """The two steps that turn decisions into results. They belong to the layers above."""

    score: Score
    update_run: Callable[[Path], None]


def open_review(
    target: Target, scoring: Scoring, mode: Mode | None, name: str | None, out: Path | None
) -> Review:
    name = None if name is None else clean_name(name)
    if target.is_run:
        if mode not in (None, "grade"):
            raise InputError(f"{target} is a run, and --mode {mode} takes a set of questions.")
        if target.reviews or out:
            raise InputError(f"grades are kept in the run's {REVIEWS}/: drop --out and --reviews.")
        return Review(_grades(target), name, partial(scoring.update_run, target.path))
    if mode == "grade":
        raise InputError(f"--mode grade takes a run, and {target} has no {files.INFO}.")
    found = target.open_set()
    if mode == "check" or (mode is None and any(map(is_draft, found.whole))):
        if out:
            raise InputError("--out names a test's run. For drafts, use --reviews or --export.")
        reviews = _writable(target.reviews or found.check_folder)
        return Review(CheckQueue(found.watchable(found.chosen), found.clips, reviews), name)
    return _exam(target, found, scoring.score, name, out)


def _exam(
    target: Target, found: ReviewedSet, score: Score, name: str | None, out: Path | None
) -> Review:
    if out and not name:
        raise InputError("--out is one person's run, so give their --name too.")
    folder = target.reviews or (out / REVIEWS if out else found.test_folder)
    runs = HumanRuns(found.whole, found.chosen, {name: out} if name and out else {}, score)

    def update() -> None:
        # Answers outside --where and --limit, from another sitting, still count.
        everything = ExamQueue(found.watchable(found.whole), found.clips, Reviews(folder))
        for person, replies in everything.replies().items():
            runs.save(person, replies)

    queue = ExamQueue(found.watchable(found.chosen), found.clips, _writable(folder))
    return Review(queue, name, update)


def _grades(target: Target) -> GradeQueue:
    run = files.load_run(target.path)
    grades = {grade.id: grade for grade in run.grades}
    gradable = QuestionSet(tuple(q for q in run.questions if can_be_graded(q, grades[q.id])))
    if not gradable:
        raise InputError(f"{target} has no open-ended reply to grade.")
    replies = [(q, grades[q.id]) for q in target.select(gradable)]
    return GradeQueue(replies, _videos_of(run, target), _writable(target.path / REVIEWS))


def _videos_of(run: files.Run, target: Target) -> Callable[[str], Path]:
    """Where the run found a video or, if it has moved or was never needed, where its set has it."""
    if target.options.videos:
        source = cache(lambda: open_set(run.folder / files.ASKED, videos=target.options.videos))
        source()  # A wrong --videos is refused at the start.
    else:
        source = cache(replace(target, data=run.info.data.origin).read)

    def locate(name: str) -> Path:
        clip = run.videos.get(name)
        stayed = clip and clip.path.is_file() and not target.options.videos
        path = clip.path if clip and stayed else source().locate(name)
        if clip and content_hash(path) != clip.digest:
            raise InputError(f"{path} is not the video that the model saw. Give --videos.")
        return path

    return locate


def _writable(folder: Path) -> Reviews:
    """Find out now, not after someone's first answer."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"decisions can't be saved in {folder}: {error.strerror}. "
            "Give a set --reviews DIR, or grade a copy of a run."
        ) from None
    return Reviews(folder)
