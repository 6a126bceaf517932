"""People's decisions on the review page, and the grades that they give a run."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError, model_validator

from videoaesbench.errors import InputError
from videoaesbench.files import append_line, sync
from videoaesbench.grading.grade import Grade, Status, Verdict
from videoaesbench.grading.judge import SCALE
from videoaesbench.grading.score import HUMAN, apply_verdicts, is_human
from videoaesbench.questions.question import Question
from videoaesbench.text import printable, slug

FORMAT = 1
REVIEWS = "reviews"
LONGEST_NAME = 100

Mode = Literal["grade", "test", "check"]
Action = Literal["grade", "answer", "accept", "reject", "edit"]
_VALUES = {"grade": int, "answer": str, "accept": type(None), "reject": type(None), "edit": dict}


class Decision(BaseModel):
    """A line of a reviewer's file."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int
    reviewer: str
    at: AwareDatetime
    mode: Mode
    id: str  # The question's, for people who read the file.
    item: str  # A fingerprint of all that was decided on.
    action: Action
    value: object = None
    version: str | None = None  # Of a draft.

    @model_validator(mode="after")
    def _value_fits(self) -> Self:
        fits = type(self.value) is _VALUES[self.action]
        if not fits or (self.action == "grade" and self.value not in SCALE):
            raise ValueError(f"{self.value!r:.40} is no value for '{self.action}'")
        return self


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=vars).encode()).hexdigest()[:32]


def clean_name(typed: str) -> str:
    """One spelling for a name, however its spaces and accents were typed."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= LONGEST_NAME or printable(name) != name:
        raise InputError(f"A name needs 1 to {LONGEST_NAME} printable characters.")
    return name


def file_stem(name: str) -> str:
    """The hash parts names that differ only in letter case or in what a path can't hold."""
    return f"{slug(name.replace('.', ' '), 30)}-{fingerprint(name)[:10]}"


class Reviews:
    """A folder with a file for each reviewer. One thread at a time may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._states: dict[Path, tuple[int, int]] = {}
        self._by_item: dict[tuple[Mode, str], list[Decision]] = {}
        self._latest = datetime.min.replace(tzinfo=UTC)
        self.refresh()

    def refresh(self) -> None:
        """Take in files that were copied here, or that another process wrote to."""
        paths = sorted(self.folder.glob("[!.]*.jsonl"))
        states = {path: _state(path) for path in paths}
        if states != self._states:
            decisions = sorted((d for path in paths for d in _read(path)), key=lambda d: d.at)
            self._states, self._by_item = states, {}
            for decision in decisions:
                self._remember(decision)

    def on(self, mode: Mode, item: str) -> Sequence[Decision]:
        """Oldest first."""
        return self._by_item.get((mode, item), ())

    def latest(self, mode: Mode, item: str) -> dict[str, Decision]:
        """By reviewer."""
        return {decision.reviewer: decision for decision in self.on(mode, item)}

    def add(self, reviewer: str, **fields: object) -> None:
        # Later than all that the reviewer could have seen, whatever the clocks say.
        at = max(datetime.now(UTC), self._latest + timedelta(microseconds=1))
        decision = Decision.model_validate(dict(format=FORMAT, reviewer=reviewer, at=at, **fields))
        row = decision.model_dump(exclude_none=True) | {"at": at.isoformat()}
        path = self.folder / f"{file_stem(reviewer)}.jsonl"
        self.folder.mkdir(parents=True, exist_ok=True)
        added = append_line(path, json.dumps(row, ensure_ascii=False))
        sync(path)
        self._remember(decision)
        self._states[path] = (self._states.get(path, (0, 0))[0] + added, _state(path)[1])

    def _remember(self, decision: Decision) -> None:
        self._by_item.setdefault((decision.mode, decision.item), []).append(decision)
        self._latest = max(self._latest, decision.at)


def _state(path: Path) -> tuple[int, int]:
    info = path.stat()
    return info.st_size, info.st_mtime_ns


def _read(path: Path) -> Iterator[Decision]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        place = f"{path}, line {number}"
        try:
            row = json.loads(line)
        except ValueError:
            if line.strip("\0 \t")[:1] in "{":  # Blank, or torn by a kill or a power cut.
                continue
            raise InputError(f"{place} is not a reviewer's decision in JSON and UTF-8.") from None
        if isinstance(row, dict) and isinstance(row.get("format"), int) and row["format"] > FORMAT:
            raise InputError(f"{place} is from a newer videoaesbench. Upgrade.")
        try:
            yield Decision.model_validate(row)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise InputError(f"{place} is not a reviewer's decision: {cause}") from None


def can_be_graded(question: Question, grade: Grade) -> bool:
    """A refusal scores 0 under any judge, and a failed call has nothing to grade."""
    return not question.closed and grade.status in (Status.UNJUDGED, Status.GRADED)


def reply_item(question: Question, grade: Grade) -> str:
    return fingerprint(question.id, question.question, question.answer, grade.reply)


def add_peoples_grades(
    folder: Path, questions: Sequence[Question], grades: Sequence[Grade], judges: Sequence[str]
) -> list[Grade]:
    """The grades, with people's verdicts as the files now have them."""
    reviews = Reviews(folder / REVIEWS) if (folder / REVIEWS).is_dir() else None
    updated = []
    for question, grade in zip(questions, grades, strict=True):
        verdicts = [verdict for verdict in grade.verdicts if not is_human(verdict.judge)]
        if reviews and can_be_graded(question, grade):
            given = reviews.latest("grade", reply_item(question, grade))
            verdicts += [
                Verdict(f"{HUMAN}:{name}", 0, decision.value, "")
                for name, decision in sorted(given.items())
                if isinstance(decision.value, int)
            ]
        same = tuple(verdicts) == grade.verdicts
        updated.append(grade if same else apply_verdicts(grade, verdicts, judges))
    return updated
