"""A file's questions, with where they came from and where their videos are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, overload

from videoaesbench.errors import InputError
from videoaesbench.questions import labels
from videoaesbench.questions.cells import as_text, fold, listing, quoted
from videoaesbench.questions.question import QUESTION_FIELDS, Question
from videoaesbench.questions.sampling import sample_of
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.questions.videos import VideoFolders
from videoaesbench.text import plural

KINDS_SHOWN = 20


@dataclass(frozen=True)
class Subset:
    """That a set is only a part of its file, and which part."""

    n: int
    of: int  # All the file's questions, with those that can't be asked.
    by: str  # Such as "source=aigc", "first 20" or "4 rows skipped".
    skipped: int = 0  # How many of the missing ones were selected, but can't be asked.

    def to_json(self) -> dict[str, int | str]:
        return {"n": self.n, "of": self.of, "by": self.by}


@dataclass(frozen=True)
class BadRow:
    """A row that gave no question."""

    position: int  # Among the file's rows.
    place: str  # Such as "set.csv, line 3 (id q7)".
    cause: str
    skipped: bool  # Or else it is a problem, which stops a run.
    known: Mapping[str, Any]  # Its fields, as far as they can be told. `--where` looks at these.

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True, repr=False)
class QuestionSet(Sequence[Question]):
    """A sequence of questions. A slice of it is a set too, which knows that it is a subset."""

    questions: tuple[Question, ...]
    name: str = "questions"
    origin: str = ""  # What to type as DATA. Empty for a set that was made from a list.
    sha256: str = ""  # Of the file.
    revision: str | None = None  # The commit, for a set from the Hub.
    official: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)  # How each was understood.
    bad_rows: tuple[BadRow, ...] = ()
    folders: VideoFolders = field(default_factory=VideoFolders)
    narrowed_by: tuple[str, ...] = ()
    # For lining predictions up with the file, whatever has been skipped or selected since:
    row_ids: tuple[str, ...] = ()
    id_column: str | None = "id"  # None where the ids are row numbers.
    unselected: tuple[Question, ...] = ()
    loaded_with: Mapping[str, Any] = field(default_factory=dict)  # Options, to repeat the load.

    @overload
    def __getitem__(self, index: int) -> Question: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Question | Self:
        if not isinstance(index, slice):
            return self.questions[index]
        ends = [index.start, index.stop, *([index.step] if index.step else [])]
        by = ":".join("" if end is None else str(end) for end in ends)
        return self.narrowed(self.questions[index], (), f"questions[{by}]")

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __repr__(self) -> str:
        return f"<QuestionSet {self.name}: {plural(len(self), 'question')}>"

    @property
    def problems(self) -> tuple[str, ...]:
        """A line for each row that can't be read."""
        return tuple(str(row) for row in self.bad_rows if not row.skipped)

    @property
    def skipped(self) -> tuple[str, ...]:
        """A line for each row that is left out: it can't be asked, or its problem was skipped."""
        return tuple(str(row) for row in self.bad_rows if row.skipped)

    @property
    def subset(self) -> Subset | None:
        """None where this is every question of the file."""
        whole = len(self.row_ids) or len(self) + len(self.unselected)
        if len(self) >= whole:
            return None
        skipped, problems = len(self.skipped), len(self.problems)
        by = [f"{plural(skipped, 'row')} skipped"] * bool(skipped)
        by += [plural(problems, "problem")] * bool(problems)
        return Subset(len(self), whole, ", ".join([*self.narrowed_by, *by]), skipped)

    def locate(self, name: str) -> Path:
        """The one file that a question's video name means, or else an InputError."""
        return self.folders.locate(name)

    def select(
        self,
        where: Sequence[str] = (),
        limit: int | None = None,
        sample: int | None = None,
        seed: int = 0,
        skip_problems: bool = False,
        *,
        strict: bool = True,
    ) -> Self:
        """The questions to ask. If `strict`, problems among them, or none left, raise InputError.

        Keeps what matches every FIELD=VALUE (any one, for the same field), then a sample of whole
        videos, then the first few. The official set's problems are always skipped.

        >>> questions.select(["source=aigc"], sample=100).subset
        Subset(n=100, of=1804, by='source=aigc, sample of 100', skipped=0)
        """
        for option, count in (("--limit", limit), ("--sample", sample)):
            if count is not None and count < 1:
                raise InputError(f"{option} must be at least 1, not {count}")
        chosen = self
        for name, values in self._conditions(where).items():
            chosen = chosen._matching(name, values)
        if sample is not None:  # It stands for all of them, so every bad row still matters.
            by = f"sample of {sample}" + (f" with seed {seed}" if seed else "")
            chosen = chosen.narrowed(sample_of(chosen, sample, seed), chosen.bad_rows, by)
        if limit is not None and limit <= len(chosen):
            last = chosen[limit - 1].id
            end = self.row_ids.index(last) if chosen.bad_rows else 0
            before = [row for row in chosen.bad_rows if row.position < end]
            chosen = chosen.narrowed(chosen.questions[:limit], before, f"first {limit}")
        if skip_problems or self.official:
            skipped = tuple(replace(row, skipped=True) for row in chosen.bad_rows)
            chosen = replace(chosen, bad_rows=skipped)
        return chosen._askable() if strict else chosen

    def _askable(self) -> Self:
        if problems := self.problems:
            title = f"{self.name} has {plural(len(problems), 'problem')}:"
            fix = "Mend the file, or add --skip-problems to go on without these rows."
            raise InputError("\n  ".join([title, *by_kind(problems), fix]))
        if not self:
            title = f"{self.name} has no question that can be asked"
            lines = by_kind(self.skipped)
            raise InputError("\n  ".join([f"{title}:" if lines else title, *lines]))
        return self

    def narrowed(self, kept: Sequence[Question], bad_rows: Sequence[BadRow], by: str) -> Self:
        ids = {question.id for question in kept}
        dropped = tuple(question for question in self if question.id not in ids)
        narrower = bool(dropped) or len(bad_rows) < len(self.bad_rows)
        return replace(
            self,
            questions=tuple(kept),
            bad_rows=tuple(bad_rows),
            unselected=self.unselected + dropped,
            narrowed_by=(*self.narrowed_by, by) if narrower else self.narrowed_by,
        )

    def _conditions(self, where: Sequence[str]) -> dict[str, list[str]]:
        wanted: dict[str, list[str]] = {}
        for condition in [where] if isinstance(where, str) else where:
            name, equals, value = condition.partition("=")
            if not equals:
                raise InputError(f"--where {quoted(condition)} should be FIELD=VALUE")
            wanted.setdefault(self._field(name), []).append(value.strip())
        return wanted

    def _field(self, name: str) -> str:
        """The field that a user means, by our name for it or the file's."""
        others = [*(q.extra for q in self), *(row.known for row in self.bad_rows)]
        fields = list(dict.fromkeys([*QUESTION_FIELDS, *(n for names in others for n in names)]))
        if name in fields:
            return name
        renamed = {fold(old): new for old, new in self.columns.items() if new in QUESTION_FIELDS}
        known = renamed | {fold(field): field for field in reversed(fields)}
        if fold(name) not in known:
            raise InputError(
                f"--where: no field is named {quoted(name)}. Fields: {listing(fields, 30)}"
            )
        return known[fold(name)]

    def _matching(self, name: str, values: Sequence[str]) -> Self:
        """A bad row stays in unless its field is known, and has another value."""
        good = [_texts(question.to_row().get(name)) for question in self]
        bad = [_texts(row.known[name]) if name in row.known else [] for row in self.bad_rows]
        seen = Counter(text for texts in good + bad for text in texts)
        matches = {match for value in values for match in _matches(name, value, seen)}
        return self.narrowed(
            [q for q, texts in zip(self, good, strict=True) if matches.intersection(texts)],
            [
                row
                for row, texts in zip(self.bad_rows, bad, strict=True)
                if matches.intersection(texts) or not texts
            ],
            ", ".join(f"{name}={value}" for value in values),
        )


def by_kind(lines: Iterable[str], most: int = 3) -> list[str]:
    """The first few messages of each kind, commonest kind first, and how many more there are."""
    kinds: dict[str, list[str]] = {}
    for line in lines:  # A kind is a message without its place, and the values that it quotes.
        kinds.setdefault(re.sub(r"^.*?: |'.*'|\d+|A to [A-Z]", "", line), []).append(line)
    groups = sorted(kinds.values(), key=len, reverse=True)
    shown = []
    for group in groups[:KINDS_SHOWN]:
        shown += group[:most]
        if len(group) > most:
            shown.append(f"  and {len(group) - most:,} more like these")
    if others := sum(map(len, groups[KINDS_SHOWN:])):
        shown.append(f"and {others:,} of other kinds")
    if others or (groups and len(groups[0]) > most):
        shown.append("`videoaesbench check --json` names them all.")
    return shown


def _texts(value: object) -> list[str]:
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
