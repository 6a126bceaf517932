"""Which question each row of a prediction file answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_number, as_text, as_truth, fold, listing, quoted
from videoaesbench.questions.ids import scoped_id
from videoaesbench.questions.keys import as_letters
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.tables import DataTable, TableRow
from videoaesbench.questions.videos import file_name, video_names, without_suffix

_POSITION_NAMES = ("index", "idx", "docid")


@dataclass
class Matcher:
    """Gives each row an id of the set, or None. The lists name columns of the prediction file."""

    table: DataTable
    questions: QuestionSet
    text: Sequence[str]
    video: Sequence[str]
    key: Sequence[str]

    def __post_init__(self) -> None:
        self._by_id = {q.id: q for q in (*self.questions, *self.questions.unselected)}
        self._row_ids = self.questions.row_ids or tuple(self._by_id)

    def by_id(self, columns: Sequence[str]) -> list[str | None]:
        given = [as_text(row.first(columns)) for row in self.table.rows]
        name = fold(columns[0])
        if through := self._extra_ids(name):
            return self._checked([through.get(_loose(value)) for value in given])
        ids = self._same_ids(given)
        videos = ([row.first(self.video)] for row in self.table.rows)
        scoped = self._same_ids(list(map(scoped_id, videos, given)))
        if scoped.count(None) < ids.count(None):  # They restart in each video, as the set's do.
            return self._checked(scoped)
        numbers = [as_number(value) for value in given]
        if 2 * numbers.count(None) >= len(numbers):  # A footer doesn't stop ids being numbers.
            return self._checked(ids)
        if self.questions.id_column is None:
            return self._by_row_number(numbers, ids, name)
        ours = name == fold(self.questions.id_column)
        if name in _POSITION_NAMES and not ours and self.text:
            placed = self._at(numbers, 0)
            if None not in placed and not self._clashes(placed, strict=True):
                return placed
        if not self.text and self._is_shifted(numbers):
            raise InputError(
                f"{self.table.name}: its ids are those of {self.questions.name} shifted by one, "
                "as if one file counted from 0 and the other from 1. Use the set's ids"
            )
        return self._checked(ids)

    def by_position(self, column: str) -> list[str | None]:
        """lmms-eval's doc_id is a row's position from 0, even where it looks like an id."""
        numbers = [as_number(row.cells.get(column)) for row in self.table.rows]
        ids = self._at(numbers, 0)
        if None in ids and 0 not in numbers:  # Not positions after all.
            return self.by_id([column])
        return self._checked(ids, strict=True)

    def without_ids(self) -> list[str | None]:
        """In order, if both files have the same rows, or else by the question and its video."""
        in_order: list[str | None] = list(self._row_ids)
        whole = len(in_order) == len(self.table.rows)
        if whole and not self._clashes(in_order, strict=True):
            return in_order
        if not self.text and not self.video:
            raise self.table.puzzled(
                f"no column holds ids, and its {len(self.table.rows):,} rows don't line up with "
                f"the set's {len(in_order):,}",
                "Add --field prediction_id=COLUMN",
            )
        with_video = bool(self.video) and all(q.videos for q in self._by_id.values())
        groups = defaultdict(list)
        for question in self._by_id.values():
            groups[_stems(question.videos) if with_video else fold(question.question)].append(
                question
            )
        ids = []
        for row in self.table.rows:
            group = groups[self._videos(row) if with_video else fold(as_text(row.first(self.text)))]
            fits = [q.id for q in group if not self._clash(row, q, strict=len(group) > 1)]
            if len(fits) > 1:
                cause = f"it has no id, and fits the questions {listing(fits)}"
                raise InputError(f"{self.table.name}, {row.place}: {cause}")
            ids.append(fits[0] if fits else None)
        return ids

    def _extra_ids(self, name: str) -> dict[str, str]:
        """The set's own column of this name, where that isn't its id but is just as unique."""
        first = next(iter(self._by_id.values()), None)
        if first is None or name == fold(self.questions.id_column or "") or name == "id":
            return {}
        column = next((column for column in first.extra if fold(column) == name), "")
        ids = {_loose(as_text(q.extra.get(column))): q.id for q in self._by_id.values()}
        return ids if column and len(ids) == len(self._by_id) else {}

    def _same_ids(self, given: Sequence[str]) -> list[str | None]:
        exact = set(self._row_ids)
        loose: dict[str, str | None] = {}
        for name in exact:
            loose[_loose(name)] = None if _loose(name) in loose else name
        return [name if name in exact else loose.get(_loose(name)) for name in given]

    def _at(self, numbers: Sequence[int | None], first: int) -> list[str | None]:
        rows = dict(enumerate(self._row_ids, first))
        return [None if number is None else rows.get(number) for number in numbers]

    def _by_row_number(
        self, numbers: Sequence[int | None], from_one: list[str | None], name: str
    ) -> list[str | None]:
        """Our row numbers start at 1. Other tools' mostly start at 0."""
        from_zero = self._at(numbers, 0)
        has_first, has_last = 0 in numbers, len(self._row_ids) in numbers
        if has_first != has_last:
            return self._checked(from_zero if has_first else from_one, strict=has_first)
        if name not in _POSITION_NAMES and not has_first:
            return self._checked(from_one)
        fitting = [ids for ids in (from_zero, from_one) if not self._clashes(ids, strict=True)]
        if len(fitting) == 1:
            return fitting[0]
        self._checked(from_one)
        raise InputError(
            f"{self.table.name}: {self.questions.name} has no ids, and this file doesn't show "
            "whether it counts rows from 0 or from 1. Name the column id, and count from 1"
        )

    def _is_shifted(self, numbers: Sequence[int | None]) -> bool:
        theirs = {number for number in numbers if number is not None}
        ours = {as_number(name) for name in self._row_ids}
        if theirs <= ours or None in ours:
            return False
        if 0 in theirs - ours and len(self._row_ids) not in theirs:
            return {number + 1 for number in theirs} <= ours
        return {number - 1 for number in theirs} == ours

    def _checked(self, ids: list[str | None], strict: bool = False) -> list[str | None]:
        if clashes := self._clashes(ids, strict):
            more = f"\n  So do {len(clashes) - 1:,} more rows." if len(clashes) > 1 else ""
            raise InputError(
                f"{self.table.name}, {clashes[0]}.{more}\n"
                "  These predictions are for another set, or for its rows in another order."
            )
        return ids

    def _clashes(self, ids: Sequence[str | None], strict: bool) -> list[str]:
        return [
            f"{row.place} disagrees with question {quoted(name)}: {clash}"
            for row, name in zip(self.table.rows, ids, strict=True)
            if name in self._by_id and (clash := self._clash(row, self._by_id[name], strict))
        ]

    def _clash(self, row: TableRow, question: Question, strict: bool) -> str | None:
        """Strict is for a match by position, which the video and the key must bear out too."""
        text = as_text(row.first(self.text))
        if text and fold(question.question) not in fold(text):  # A prompt wraps the question.
            return f"it asks {quoted(text)}, not {quoted(question.question)}"
        if not strict:
            return None
        videos = self._videos(row)
        if videos and question.videos and videos != _stems(question.videos):
            return f"its video is {listing(videos)}, not {listing(question.videos)}"
        key = row.first(self.key)
        theirs = as_truth(key) if isinstance(question.answer, bool) else as_letters(key)
        if question.closed and theirs is not None and theirs != question.answer:
            return f"its key is {quoted(key)}, not {quoted(question.to_row()['answer'])}"
        return None

    def _videos(self, row: TableRow) -> tuple[str, ...]:
        try:
            return _stems(video_names(row.first(self.video)))
        except ValueError:
            return ()


def _loose(name: str) -> str:
    """An id as it is after a spreadsheet has had it: 007, 7 and 7.0 are one."""
    number = as_number(name)
    return name.casefold() if number is None else str(number)


def _stems(videos: Sequence[str]) -> tuple[str, ...]:
    return tuple(without_suffix(file_name(name).casefold()) for name in videos)
