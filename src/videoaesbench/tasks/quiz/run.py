"""A run's folder of plain files."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from videoaesbench.analysis.summary import Summary, summarise
from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.grading.grade import AuditResult, Grade
from videoaesbench.jsonfiles import as_json, from_json, read_lines, reading, to_json
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import Subset
from videoaesbench.questions.write import as_jsonl
from videoaesbench.runs.folder import FORMAT as FORMAT
from videoaesbench.runs.folder import REPLIES, SUMMARY, current, lock, save_together
from videoaesbench.runs.folder import REPORT as REPORT
from videoaesbench.runs.usage import Usage
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz.settings import Settings

OFFICIAL_QUESTIONS = 1804

INFO = "run.json"
ASKED = "asked.jsonl"
VIDEOS = "videos.json"
RESULTS = "results.jsonl"
AUDIT = "audit.jsonl"
SWEEP = "sweep.json"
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
    looks: int = 1  # Independent chances that --until-decided had to stop it.


@dataclass(frozen=True)
class Run:
    folder: Path
    info: RunInfo
    questions: Sequence[Question]
    grades: Sequence[Grade]  # In the order of the questions.
    videos: Mapping[str, Clip]  # By the name in a question. Only those that the run used.
    audit: Sequence[AuditResult] = ()
    usage: Usage = field(default_factory=Usage)
    notes: Sequence[str] = ()  # What stopped or failed.
    stored_scores: Summary | None = None  # A saved run keeps the figures that it was saved with.

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @cached_property
    def scores(self) -> Summary:
        settings = self.info.settings
        scores = self.stored_scores or summarise(
            self.questions,
            self.grades,
            judges=settings.judges,
            model=settings.model,
            control=settings.control,
            audit=self.audit,
        )
        return replace(scores, subset=self.info.data.subset)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        settings, data = self.info.settings, as_json(self.info.data)
        return self.scores.to_json() | {
            "data": {name: value for name, value in data.items() if name != "subset"},
            "model": settings.model,
            "native_video": settings.native_video,
            "usage": as_json(self.usage),
            "notes": list(self.notes),
        }

    def with_answers(self, questions: Sequence[Question], grades: Sequence[Grade]) -> Self:
        """The run on other questions or with other grades, and so with other scores."""
        if (list(questions), list(grades)) == (list(self.questions), list(self.grades)):
            return self
        return replace(self, questions=questions, grades=grades, stored_scores=None)


@dataclass(frozen=True)
class _Facts:
    """What summary.json holds beside the scores."""

    usage: Usage
    notes: Sequence[str]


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


def runs_in(path: Path) -> list[Path]:
    """A folder of runs or of sweeps stands for them, and what other commands wrote for none."""
    if current(path, INFO).exists():
        return [path]
    runs = {info.parent for info in path.glob(f"*/{INFO}")}
    runs |= {info.parent for info in path.glob(f"*/*/{INFO}") if info.parents[1] not in runs}
    return sorted(runs, key=_place_in_sweep) or [path] * (not _is_other_output(path))


def save_sweep_order(folder: Path, runs: Iterable[Path]) -> None:
    """The first model named is the one that a later comparison holds the others against."""
    write_atomic(folder / SWEEP, to_json([run.name for run in runs]))


def _place_in_sweep(run: Path) -> tuple[Path, int, str]:
    path, names = run.with_name(SWEEP), []
    if path.is_file():
        with reading(path):
            names = from_json(list[str], path.read_bytes())
    return run.parent, [*names, run.name].index(run.name), run.name


def _is_other_output(path: Path) -> bool:
    """What `runs/*` takes in beside runs: reports, reviews, ratings and agreements."""
    if not path.is_dir():
        return path.is_file() and (path.suffix.lower() in (".html", ".htm") or path.name == SWEEP)
    ours = path.name.endswith(("-files", "-reviews")) or path.name.startswith("agreement-")
    return ours or any((path / name).is_file() for name in ("rating.json", "agreement.json"))


def load_run(path: str | Path) -> Run:
    folder = Path(path).expanduser()
    if not current(folder, INFO).is_file():
        raise InputError(f"{folder} is not a run: it has no {INFO}.")
    info = read_info(folder)
    if not has_results(folder):
        raise InputError(f"{folder} has no results yet. To finish it: {info.command}")
    questions = read_lines(current(folder, ASKED), _question)
    grades = read_lines(current(folder, RESULTS), lambda line: from_json(Grade, line))
    audit = read_lines(current(folder, AUDIT), lambda line: from_json(AuditResult, line))
    if [grade.id for grade in grades] != [question.id for question in questions]:
        raise InputError(f"{folder / RESULTS} doesn't match {ASKED}. To rebuild: {info.command}")
    with reading(folder / VIDEOS):
        videos = from_json(dict[str, Clip], current(folder, VIDEOS).read_bytes())
    with reading(folder / SUMMARY):
        summary = current(folder, SUMMARY).read_bytes()
        scores, facts = from_json(Summary, summary), from_json(_Facts, summary)
    run = Run(folder, info, questions, grades, videos, audit, facts.usage, facts.notes, scores)
    return _with_subset(run) if info.format == 1 else run


@lru_cache(maxsize=1 << 13)
def _question(line: bytes) -> Question:
    """Runs on one set share their questions, which are then read and compared only once."""
    return Question.from_row(json.loads(line))


def _with_subset(run: Run) -> Run:
    """Format 1 says only in its command that a run is on a part of its set."""
    info, count = run.info, len(run.questions)
    if not (by := " ".join(re.findall(r"--(?:where|limit) (?:'[^']*'|\S+)", info.command))):
        return run
    if (whole := _size_of(info.data)) is None:
        note = f"It was run with {by}, so it may be on only a part of {info.data.name}."
        return replace(run, notes=[*run.notes, note])
    subset = Subset(count, whole, by) if count < whole else None
    return replace(run, info=replace(info, data=replace(info.data, subset=subset)))


def _size_of(data: DataInfo) -> int | None:
    """None where the set has moved or changed, or would have to be downloaded."""
    from videoaesbench.questions.open import open_set

    if data.official:
        return OFFICIAL_QUESTIONS
    with suppress(InputError):
        if data.origin and not data.origin.startswith("hf:"):
            found = open_set(data.origin, need_videos=False)
            return len(found.row_ids) if found.sha256 == data.sha256 else None
    return None
