"""A run's folder of plain files."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.grading.grade import AuditResult, Grade
from videoaesbench.jsonfiles import from_json, read_lines, reading, to_json
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import Subset
from videoaesbench.questions.write import as_jsonl
from videoaesbench.runs.folder import REPLIES, SUMMARY, current, lock, save_together
from videoaesbench.runs.folder import REPORT as REPORT
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz.settings import Settings

FORMAT = 2  # Only adds fields and a status to format 1, so that reads as it is.

INFO = "run.json"
ASKED = "asked.jsonl"
VIDEOS = "videos.json"
RESULTS = "results.jsonl"
AUDIT = "audit.jsonl"
RESULT_FILES = (INFO, ASKED, VIDEOS, RESULTS, AUDIT, SUMMARY, REPORT)


@dataclass(frozen=True)
class DataInfo:
    name: str
    origin: str  # What to type as DATA; "demo" for the demo.
    sha256: str
    revision: str | None = None
    official: bool = False
    subset: Subset | None = None  # Where the run is on only a part of the set.


@dataclass(frozen=True)
class RunInfo:
    """The content of run.json."""

    format: int
    settings: Settings
    data: DataInfo
    command: str  # Reproduces the run.
    versions: Mapping[str, str]
    sent: Sequence[Mapping[str, Any]] = ()  # Each set of generation parameters that was sent.
    served_by: Sequence[str] = ()  # Each model version that the service reported.


@dataclass(frozen=True)
class Run:
    """`summary` is `summarise`'s, with `data`, `model`, `control`, `usage` and `notes` added."""

    folder: Path
    info: RunInfo
    questions: Sequence[Question]
    grades: Sequence[Grade]  # In the order of the questions.
    summary: dict[str, Any]
    videos: Mapping[str, Clip]  # By the name in a question. Only those that the run used.
    audit: Sequence[AuditResult] = ()

    @property
    def name(self) -> str:
        return self.folder.resolve().name


def claim(folder: Path) -> AbstractContextManager[None]:
    """Become the only writer of a run's folder, or of one that can safely become that."""
    _check_ours(folder)
    return lock(folder)


def _check_ours(folder: Path) -> None:
    if (folder / INFO).exists():
        read_info(folder)
        return
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a run needs a folder. Choose another --out.")
    for name in (*RESULT_FILES, REPLIES):
        if (folder / name).exists():
            raise InputError(
                f"{folder} is not a run, and its {name} would be overwritten. Choose another --out."
            )


def begin(folder: Path, info: RunInfo) -> None:
    """Mark a new folder as a run. Results that are there stay as they are until this run ends."""
    if not has_results(folder):
        write_atomic(folder / INFO, to_json(info, indent=2))


def has_results(folder: Path) -> bool:
    return current(folder, SUMMARY).is_file()


def save_run(run: Run) -> None:
    """The caller has claimed the folder."""

    def lines(rows: Iterable[object]) -> str:
        return "".join(map(to_json, rows))

    files = {
        INFO: to_json(replace(run.info, format=FORMAT), indent=2),
        ASKED: as_jsonl(run.questions),
        VIDEOS: to_json(run.videos),
        RESULTS: lines(run.grades),
        AUDIT: lines(run.audit),
        SUMMARY: to_json(run.summary, indent=2),
    }
    save_together(run.folder, files)


def read_info(folder: Path) -> RunInfo:
    path = current(folder, INFO)
    with reading(path):
        stored = json.loads(path.read_bytes())["format"]
        if stored > FORMAT:
            raise InputError(f"{path} has format {stored}, from a newer videoaesbench. Upgrade.")
        return from_json(RunInfo, path.read_bytes())


def runs_in(paths: Iterable[Path]) -> list[Path]:
    """A sweep's folder stands for its runs, and `sweep/*` takes in its report too."""
    found = []
    for path in paths:
        inside = sorted(info.parent for info in path.glob(f"*/{INFO}")) if path.is_dir() else []
        if inside and not (path / INFO).exists():
            found += inside
        elif not (path.name == REPORT and path.is_file()):
            found.append(path)
    if not found:
        raise InputError("name a run's folder, not its report.")
    return found


def load_run(path: str | Path) -> Run:
    folder = Path(path).expanduser()
    if not current(folder, INFO).is_file():
        raise InputError(f"{folder} is not a run: it has no {INFO}.")
    info = read_info(folder)
    if not has_results(folder):
        raise InputError(f"{folder} has no results yet. To finish it: {info.command}")
    questions = read_lines(current(folder, ASKED), lambda line: Question.from_row(json.loads(line)))
    grades = read_lines(current(folder, RESULTS), lambda line: from_json(Grade, line))
    audit = read_lines(current(folder, AUDIT), lambda line: from_json(AuditResult, line))
    if [grade.id for grade in grades] != [question.id for question in questions]:
        raise InputError(f"{folder / RESULTS} doesn't match {ASKED}. To rebuild: {info.command}")
    with reading(folder / VIDEOS):
        videos = from_json(dict[str, Clip], current(folder, VIDEOS).read_bytes())
    with reading(folder / SUMMARY):
        summary = from_json(dict[str, Any], current(folder, SUMMARY).read_bytes())
    return Run(folder, info, questions, grades, summary, videos, audit)
