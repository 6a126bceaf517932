"""A run's folder of plain files."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.grading.grade import AuditResult, Grade
from videoaesbench.jsonfiles import from_json, read_lines, reading, to_json
from videoaesbench.questions.load import question_from_row
from videoaesbench.questions.question import Question
from videoaesbench.runs.calls import Clip
from videoaesbench.runs.folder import REPLIES, lock
from videoaesbench.runs.settings import Settings

FORMAT = 1

INFO = "run.json"
ASKED = "asked.jsonl"
VIDEOS = "videos.json"
RESULTS = "results.jsonl"
AUDIT = "audit.jsonl"
SUMMARY = "summary.json"
REPORT = "report.html"


@dataclass(frozen=True)
class DataInfo:
    name: str
    origin: str  # What to type as DATA; "demo" for the demo.
    sha256: str
    revision: str | None = None
    official: bool = False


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
    for name in (ASKED, VIDEOS, REPLIES, RESULTS, AUDIT, SUMMARY, REPORT):
        if (folder / name).exists():
            raise InputError(
                f"{folder} is not a run, and its {name} would be overwritten. Choose another --out."
            )


def begin(folder: Path, info: RunInfo) -> str | None:
    """Mark a new folder as a run, or name the model whose results stay until this run ends."""
    if (folder / SUMMARY).exists():
        return read_info(folder).settings.model
    write_atomic(folder / INFO, to_json(info, indent=2))
    return None


def save_run(run: Run) -> None:
    def lines(rows: Iterable[object]) -> str:
        return "".join(map(to_json, rows))

    # The summary goes first and returns last, so its presence says that the files agree.
    for name in (SUMMARY, REPORT):
        (run.folder / name).unlink(missing_ok=True)
    write_atomic(run.folder / INFO, to_json(run.info, indent=2))
    write_atomic(run.folder / ASKED, lines(question.to_row() for question in run.questions))
    write_atomic(run.folder / VIDEOS, to_json(run.videos))
    write_atomic(run.folder / RESULTS, lines(run.grades))
    write_atomic(run.folder / AUDIT, lines(run.audit))
    write_atomic(run.folder / SUMMARY, to_json(run.summary, indent=2))


def read_info(folder: Path) -> RunInfo:
    path = folder / INFO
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
    if not (folder / INFO).is_file():
        raise InputError(f"{folder} is not a run: it has no {INFO}.")
    info = read_info(folder)
    if not (folder / SUMMARY).is_file():
        raise InputError(f"{folder} has no results yet. To finish it: {info.command}")
    questions = read_lines(folder / ASKED, lambda line: question_from_row(json.loads(line)))
    grades = read_lines(folder / RESULTS, lambda line: from_json(Grade, line))
    audit = read_lines(folder / AUDIT, lambda line: from_json(AuditResult, line))
    if [grade.id for grade in grades] != [question.id for question in questions]:
        raise InputError(f"{folder / RESULTS} doesn't match {ASKED}. To rebuild: {info.command}")
    with reading(folder / VIDEOS):
        videos = from_json(dict[str, Clip], (folder / VIDEOS).read_bytes())
    with reading(folder / SUMMARY):
        summary = from_json(dict[str, Any], (folder / SUMMARY).read_bytes())
    return Run(folder, info, questions, grades, summary, videos, audit)
