"""A file's questions, with where they came from and where their videos are."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, overload

from videoaesbench.errors import InputError
from videoaesbench.questions import labels
from videoaesbench.questions.cells import as_text, fold, listing, quoted
from videoaesbench.questions.columns import QUESTION_FIELDS
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.questions.videos import VideoFolders
from videoaesbench.text import plural

MOST_PROBLEMS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class QuestionSet(Sequence[Question]):
    questions: tuple[Question, ...]
    name: str = "questions"
    origin: str = ""  # What to type as DATA.
    sha256: str = ""  # Of the file.
    revision: str | None = None  # The commit, for a set from the Hub.
    official: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)  # How each was understood.
    problems: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # Sound rows that can't be asked.
    folders: VideoFolders = field(default_factory=VideoFolders)
    # For lining predictions up with the file, whatever has been skipped or selected since:
    row_ids: tuple[str, ...] = ()
    id_column: str | None = "id"  # None where the ids are row numbers.
    unselected: tuple[Question, ...] = ()
    loaded_with: Mapping[str, Any] = field(default_factory=dict)  # Options, to repeat the load.

    @overload
    def __getitem__(self, index: int) -> Question: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Question]: ...
    def __getitem__(self, index: int | slice) -> Question | Sequence[Question]:
        return self.questions[index]

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __repr__(self) -> str:
        return f"<QuestionSet {self.name}: {plural(len(self), 'question')}>"

    def require_valid(self) -> Self:
        if self.problems:
            raise InputError(
                _report(f"{self.name} has {plural(len(self.problems), 'problem')}", self.problems)
            )
        if not self.questions:
            raise InputError(
                _report(f"{self.name} has no question that can be asked", self.skipped)
            )
        return self

    def locate(self, name: str) -> Path:
        """The one file that a question's video name means, or else an InputError."""
        return self.folders.locate(name)

    def select(self, where: Sequence[str] = (), limit: int | None = None) -> Self:
        """Keep what matches every FIELD=VALUE (any one, for the same field), then the first few."""
        if limit is not None and limit < 1:
            raise InputError(f"--limit must be at least 1, not {limit}")
        wanted: dict[str, list[str]] = {}
        for condition in where:
            name, equals, value = condition.partition("=")
            if not equals:
                raise InputError(f"--where {quoted(condition)} should be FIELD=VALUE")
            wanted.setdefault(self._field(name), []).append(value.strip())
        kept = self.questions
        for name, values in wanted.items():
            seen = Counter(value for question in kept for value in _values(question, name))
            matches = {match for value in values for match in _matches(name, value, seen)}
            kept = tuple(q for q in kept if not matches.isdisjoint(_values(q, name)))
        kept = kept[:limit]
        ids = {question.id for question in kept}
        dropped = tuple(question for question in self if question.id not in ids)
        return replace(self, questions=kept, unselected=self.unselected + dropped)

    def _field(self, name: str) -> str:
        """The field that a user means, by our name for it or the file's."""
        fields = [*QUESTION_FIELDS, *dict.fromkeys(name for q in self for name in q.extra)]
        if name in fields:
            return name
        renamed = {fold(old): new for old, new in self.columns.items() if new in QUESTION_FIELDS}
        known = renamed | {fold(field): field for field in reversed(fields)}
        if fold(name) not in known:
            raise InputError(
                f"--where: no field is named {quoted(name)}. Fields: {listing(fields, 30)}"
            )
        return known[fold(name)]


def _report(title: str, messages: Sequence[str]) -> str:
    lines = list(messages[:MOST_PROBLEMS_SHOWN])
    if more := len(messages) - len(lines):
        lines.append(f"and {more:,} more, which `videoaesbench check` lists")
    return "\n  ".join([f"{title}:" if lines else title, *lines])


def _values(question: Question, name: str) -> list[str]:
    value = question.to_row().get(name)
    return [as_text(item) for item in (value if isinstance(value, list) else [value])]


def _matches(name: str, wanted: str, seen: Counter[str]) -> list[str]:
    """The values that a filter means: itself if it is there, or else its other spellings."""
    if wanted in seen:
        return [wanted]
    ours = labels.known_label(name, wanted) if name in labels.FIELDS else None
    if ours == labels.SOME_CHOICE:
        ours = QuestionType.MULTIPLE_CHOICE
    numeric = not any(map(str.isalpha, wanted))  # 1.5 is not another spelling of 15.
    found = [v for v in seen if v == ours or (not numeric and fold(v) == fold(wanted))]
    if not found:
        values = listing((value for value, _ in seen.most_common() if value), 20) or "none"
        raise InputError(
            f"--where: no question has {quoted(f'{name}={wanted}')}. Values seen: {values}"
        )
    return found
