"""People's decisions on the review page, and the grades that they give a run."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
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
RATINGS = range(1, 6)
_TRIES = 5

Mode = Literal["grade", "test", "check", "rate"]
Action = Literal["grade", "answer", "accept", "reject", "edit", "rate"]
_VALUES = {"answer": str, "accept": type(None), "reject": type(None), "edit": dict}
_SCALES = {"grade": list(SCALE), "rate": list(RATINGS)}


class Decision(BaseModel):
    """A line of a reviewer's file."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int
    reviewer: str
    at: AwareDatetime
    mode: Mode
    id: str  # The question's, or the video's path, for people who read the file.
    item: str  # A fingerprint of all that was decided on.
    action: Action
    value: object = None
    version: str | None = None  # Of a draft.

    @model_validator(mode="after")
    def _value_fits(self) -> Self:
        scale = _SCALES.get(self.action)
        if type(self.value) is not _VALUES.get(self.action, int) or (
            scale and self.value not in scale
        ):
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


def identity(name: str) -> str:
    """What the spellings of one person's name share: Ann is also ANN."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def file_stem(name: str) -> str:
    """The hash parts names that differ only in what a path can't hold."""
    return f"{slug(name.replace('.', ' '), 30)}-{fingerprint(name)[:10]}"


class Reviews:
    """A folder of reviewers' files. One thread at a time may use it.

    A file gets a new name with each decision. Two copies with one name therefore hold the same,
    and copying folders together never puts an older file in place of a newer one.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._states: dict[Path, tuple[int, int]] = {}
        self._by_item: dict[tuple[Mode, str], list[Decision]] = {}
        self._spellings: dict[str, str] = {}
        self._latest = datetime.min.replace(tzinfo=UTC)
        self.unread: list[str] = []  # A line for each file, or line of one, that was passed over.
        self.refresh()

    def refresh(self) -> None:
        """Take in files that were copied here, or that another process wrote to."""
        for _ in range(_TRIES - 1):
            with suppress(FileNotFoundError):  # Its writer renamed a file as we came to it.
                return self._refresh()
        return self._refresh()

    def _refresh(self) -> None:
        states = {path: _state(path) for path in sorted(self.folder.glob("[!.]*"))}
        if states == self._states:
            return
        unread: list[str] = []
        # Copies of a file hold the same decisions, which count once.
        decisions = {
            (d.at, d.reviewer, d.item): d for path in states for d in _read(path, unread.append)
        }
        self._states, self.unread, self._by_item, self._spellings = states, unread, {}, {}
        for decision in sorted(decisions.values(), key=lambda decision: decision.at):
            self._remember(decision)

    def spelling(self, name: str) -> str:
        """The name as that person first wrote it."""
        return self._spellings.get(identity(name), name)

    def of(self, mode: Mode) -> Iterator[Decision]:
        return (
            d for (own, _), decisions in self._by_item.items() if own == mode for d in decisions
        )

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
        stem = file_stem(self.spelling(reviewer))
        new = self.folder / f"{stem}-{fingerprint(row)[:8]}.jsonl"
        own = [path for path in self._states if path.match(f"{stem}*.jsonl")]
        path = max(own, key=self._states.__getitem__, default=new)
        self.folder.mkdir(parents=True, exist_ok=True)
        added = append_line(path, json.dumps(row, ensure_ascii=False))
        sync(path)
        changed = _state(path)[1]
        path.replace(new)
        self._remember(decision)
        self._states[new] = (self._states.pop(path, (0, 0))[0] + added, changed)

    def _remember(self, decision: Decision) -> None:
        name = self._spellings.setdefault(identity(decision.reviewer), decision.reviewer)
        if name != decision.reviewer:
            decision = decision.model_copy(update={"reviewer": name})
        self._by_item.setdefault((decision.mode, decision.item), []).append(decision)
        self._latest = max(self._latest, decision.at)


def _state(path: Path) -> tuple[int, int]:
    info = path.stat()
    return info.st_size, info.st_mtime_ns


def _read(path: Path, pass_over: Callable[[str], None]) -> Iterator[Decision]:
    if path.suffix.lower() != ".jsonl" or path.is_dir():
        pass_over(f"Not read: {path}. Only the .jsonl files directly in that folder are.")
        return
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        place, start = f"{path}, line {number}", line.strip("\0 \t")[:1]
        try:
            row = json.loads(line)
        except ValueError:
            if start == "{":  # As a kill or a power cut leaves it.
                pass_over(f"Not read: {place}, which is torn or damaged.")
            elif start:
                raise InputError(
                    f"{place} is not a reviewer's decision in JSON and UTF-8."
                ) from None
            continue
        yield _decision(row, place)


def _decision(row: object, place: str) -> Decision:
    if isinstance(row, dict) and isinstance(row.get("format"), int) and row["format"] > FORMAT:
        raise InputError(f"{place} is from a newer videoaesbench. Upgrade.")
    try:
        return Decision.model_validate(row)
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
