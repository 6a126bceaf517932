"""Setting up a review, and turning its decisions into results."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from videoaesbench.api.human_runs import HumanRuns
from videoaesbench.api.sets import select, whole_set
from videoaesbench.api.stored import load_run
from videoaesbench.errors import InputError
from videoaesbench.output_file import OutputFile
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.write import question_file
from videoaesbench.report.page import write_report
from videoaesbench.review import export
from videoaesbench.review.check import CheckDesk, is_draft
from videoaesbench.review.decisions import REVIEWS, Mode, Reviews, can_be_graded, clean_name
from videoaesbench.review.desk import Review
from videoaesbench.review.exam import ExamDesk
from videoaesbench.review.grade import GradeDesk
from videoaesbench.runs.config import SetOptions
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.plan import find_videos
from videoaesbench.text import plural, slug
from videoaesbench.video.hashes import content_hash


@dataclass(frozen=True)
class _Set:
    whole: QuestionSet
    chosen: QuestionSet
    clips: Mapping[str, Clip]

    def watchable(self, questions: Sequence[Question]) -> list[Question]:
        return [q for q in questions if all(name in self.clips for name in q.videos)]

    def locate(self, name: str) -> Path:
        return self.clips[name].path


def open_review(
    target: str,
    *,
    mode: Mode | None = None,
    name: str | None = None,
    reviews: Path | None = None,
    out: Path | None = None,
    **options: Any,
) -> Review:
    """`target` is a run's folder or a set. `options` are those of `load_questions`."""
    given = SetOptions.of(options)
    name = None if name is None else clean_name(name)
    if _is_run(target):
        if mode not in (None, "grade"):
            raise InputError(f"{target} is a run, and --mode {mode} takes a set of questions.")
        if reviews or out:
            raise InputError(f"grades are kept in the run's {REVIEWS}/: drop --out and --reviews.")
        return _grading(Path(target).expanduser(), name, given)
    if mode == "grade":
        raise InputError(f"--mode grade takes a run, and {target} has no {files.INFO}.")
    found = _open(target, given)
    questions = found.watchable(found.chosen)
    if mode == "check" or (mode is None and any(map(is_draft, found.whole))):
        if out:
            raise InputError("--out names a test's run. For drafts, use --reviews or --export.")
        desk = CheckDesk(questions, found.clips, _writable(reviews or _beside(found.whole)))
        return Review(desk, found.locate, lambda: None, name)
    if out and not name:
        raise InputError("--out is one person's run, so give their --name too.")
    folder = reviews or (out / REVIEWS if out else _under_runs(found.whole))
    runs = HumanRuns(found.whole, found.chosen, {name: out} if name and out else {})

    def update() -> None:
        # Answers outside --where and --limit, from another sitting, still count.
        everything = ExamDesk(found.watchable(found.whole), found.clips, Reviews(folder))
        for person, replies in everything.replies().items():
            runs.save(person, replies)

    return Review(ExamDesk(questions, found.clips, _writable(folder)), found.locate, update, name)


def export_accepted(
    data: str, path: Path, *, reviewers: int = 3, reviews: Path | None = None, **options: Any
) -> dict[str, Any]:
    """Write the drafts that `reviewers` people accepted, if any, and describe the check."""
    if _is_run(data):
        raise InputError(f"{data} is a run, and --export takes a set of drafts.")
    found = _open(data, SetOptions.of(options))
    folder = reviews or _beside(found.whole)
    if not folder.is_dir():
        raise InputError(f"nobody has checked {data}: there is no {folder}. Give --reviews DIR.")
    if path.suffix.lower() != ".jsonl" or path.is_dir():
        raise InputError(f"--export {path}: name a .jsonl file.")
    drafts = Path(found.whole.origin)
    if path.exists() and drafts.exists() and path.samefile(drafts):
        raise InputError(f"--export {path} would overwrite the drafts. Choose another file.")
    if path.resolve().parent == folder.resolve():
        raise InputError(f"--export {path}: that folder is for reviewers' files. Choose another.")
    desk = CheckDesk(found.watchable(found.chosen), found.clips, Reviews(folder))
    histories = [desk.history(place) for place in range(len(desk.questions))]
    if accepted := export.accepted(histories, reviewers):
        refusal = "holds work that no export of these drafts wrote. Choose another --export."
        output = OutputFile(path, folder / ".exports", refusal)
        output.write(question_file(path, accepted, found.locate))
    return {
        "file": str(path) if accepted else None,
        "without_video": len(found.chosen) - len(histories),
        **export.describe(histories, reviewers),
    }


def _is_run(target: str) -> bool:
    return os.path.isfile(Path(target, files.INFO).expanduser())  # noqa: PTH113 - any name will do


def _open(data: str, options: SetOptions) -> _Set:
    progress = Progress()
    whole = whole_set(data, options)
    chosen = select(whole, options, progress)
    videos = find_videos(whole)
    found = _Set(whole, chosen, videos.found)
    problems = list(filter(None, (videos.problem(q.videos) for q in chosen)))
    if len(problems) == len(chosen):
        raise InputError(problems[0])
    if problems:
        progress.note(f"Leaving out {plural(len(problems), 'question')} with no video:")
        progress.notes(list(dict.fromkeys(problems)), most=5)
    return found


def _beside(drafts: QuestionSet) -> Path:
    path = Path(drafts.origin)
    return path.with_name(f"{path.stem}-reviews") if path.is_absolute() else _under_runs(drafts)


def _under_runs(questions: QuestionSet) -> Path:
    return Path("runs", f"{slug(questions.name, 40)}-reviews")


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


def _grading(folder: Path, name: str | None, options: SetOptions) -> Review:
    run = files.load_run(folder)
    grades = {grade.id: grade for grade in run.grades}
    gradable = QuestionSet(tuple(q for q in run.questions if can_be_graded(q, grades[q.id])))
    if not gradable:
        raise InputError(f"{folder} has no open-ended reply to grade.")
    chosen = gradable.select(options.where, options.limit)
    desk = GradeDesk(((q, grades[q.id]) for q in chosen), _writable(folder / REVIEWS))
    return Review(desk, _videos_of(run, options), partial(_update_run, folder), name)


def _videos_of(run: files.Run, options: SetOptions) -> Callable[[str], Path]:
    """Where the run found a video or, if it has moved or was never needed, where its set has it."""

    @cache
    def source() -> QuestionSet:
        if options.videos:
            return whole_set(run.folder / files.ASKED, SetOptions(videos=options.videos))
        return whole_set(run.info.data.origin, options)

    def locate(name: str) -> Path:
        clip = run.videos.get(name)
        stayed = clip and clip.path.is_file() and not options.videos
        path = clip.path if clip and stayed else source().locate(name)
        if clip and content_hash(path) != clip.digest:
            raise InputError(f"{path} is not the video that the model saw. Give --videos.")
        return path

    if options.videos:
        source()  # A wrong --videos is refused at the start.
    return locate


def _update_run(folder: Path) -> None:
    with files.claim(folder):
        stored = files.load_run(folder)
        run = load_run(stored)
        if run.grades != stored.grades:
            files.save_run(run)
        if not (folder / files.REPORT).exists():
            write_report([run], folder / files.REPORT)
            Progress().note(f"Results are up to date: {folder / files.REPORT}")
