"""A row for each question of a file, however deep it lies.

There is one rule: go down into every list and object that holds a question. A question takes the
other fields of the objects around it, and the names on the way down as `level_1`, `level_2`...
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from videoaesbench.questions.cells import fold, is_blank
from videoaesbench.questions.columns import CERTAIN_KEYS, ENTRY, LEVEL, NAMES, header_names
from videoaesbench.questions.question import QUESTION_FIELDS
from videoaesbench.questions.tables import DOCUMENT, DataTable, TableRow, is_records, read_table

# Names of a container that say nothing about the questions in it.
_WRAPPERS = "data questions question qa qas qapairs items rows records annotations conversations"
# An object with one of these is a question. A "prompt" or a "label" alone may describe a video.
_CERTAIN = {
    "question": ("question", "questions", "questiontext", "statement", "问题", "题目"),
    "answer": (*map(fold, CERTAIN_KEYS), "answer", "answers", "ans", "referenceanswer", "答案"),
}
_MOST_SHARED = 10_000  # Characters. A larger field is a table of its own, not a fact to hand down.

Record = Mapping[str, Any]


class _Found(NamedTuple):
    trail: tuple[str, ...]  # Every name and number on the way down.
    value: object  # The question's fields, or whatever stands where they should.


class Unnester:
    """Knows a question by its fields' names, with those that --field adds."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        chosen = {fold(name): field for field, name in fields.items() if field in QUESTION_FIELDS}
        self._headers = header_names(fields)
        self._fields = {fold(n): field for field in QUESTION_FIELDS for n in NAMES[field]} | chosen
        self._certain = {*_CERTAIN["question"], *_CERTAIN["answer"], *chosen}

    def read(self, path: Path) -> DataTable:
        return self.flatten(read_table(path, self._headers, keep_whole=self._holds))

    def flatten(self, table: DataTable) -> DataTable:
        rows: list[TableRow] = []
        for row in table.rows:
            if row.fault:
                rows.append(row)
                continue
            for trail, value in self._inside(row.cells.get(DOCUMENT, row.cells), {}, (), ()):
                named = [part for part in trail if fold(part) not in _WRAPPERS.split()]
                where = f" at {'/'.join(trail)}" if len(named) > (not row.place) else ""
                rows.append(TableRow.of((row.place or f"row {len(rows) + 1}") + where, value))
        if len({str(row.cells[ENTRY]) for row in rows if ENTRY in row.cells}) == len(rows):
            for row in rows:  # It is a mapping from ids.
                row.cells.setdefault("id", row.cells.pop(ENTRY))
        return replace(table, rows=rows)

    def _inside(
        self, value: object, shared: Record, levels: tuple[str, ...], trail: tuple[str, ...]
    ) -> Iterator[_Found]:
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from self._inside(item, shared, levels, (*trail, str(number)))
            return
        if not isinstance(value, dict):
            yield _Found(trail, value)
            return
        own, inner = self._split(value)
        asks = self._asks(own, certain_key=True)
        said = {self._fields.get(fold(str(name))) for name, cell in own.items() if cell != []}
        empty = [] in own.values() and not said & {"question", "answer"}  # A video with none.
        if asks or not (inner or empty):
            names = {f"{LEVEL}{depth}": name for depth, name in enumerate(levels, 1)}
            yield _Found(trail, {**shared, **names, **own})
        if inner:
            alone = not asks and len(inner) == 1 and isinstance(next(iter(inner.values())), dict)
            shared = {**shared, **self._handed_down(own, asks, alone, top=not trail)}
        for name, child in inner.items():
            if fold(name) in _WRAPPERS.split():
                yield from self._inside(child, shared, levels, (*trail, name))
            elif isinstance(child, dict) and (self._asks(child) or self._has(child, "answer")):
                yield from self._inside(child, {**shared, ENTRY: name}, levels, (*trail, name))
            else:
                yield from self._inside(child, shared, (*levels, name), (*trail, name))

    def _split(self, record: Record) -> tuple[dict[str, Any], dict[str, Any]]:
        """An object's own fields, with those of its parts, and its fields that hold questions."""
        record = self._as_objects(record)
        nested = {name: value for name, value in record.items() if isinstance(value, list | dict)}
        whole = self._asks(record)  # Inside a question, only a whole question is another one.
        inner = {name: value for name, value in nested.items() if self._holds(value, whole)}
        objects = {name: value for name, value in inner.items() if isinstance(value, dict)}
        asking = [value for value in objects.values() if self._asks(value)]
        if len(asking) == 1 and not self._has(asking[0], "answer"):  # Its key is in a sibling.
            inner = {n: v for n, v in inner.items() if n not in objects or v is asking[0]}
        own: dict[str, Any] = {}
        for name, value in record.items():
            if name in inner:
                continue
            if isinstance(value, dict) and any(fold(str(key)) in self._fields for key in value):
                own |= {key: part for key, part in value.items() if key not in record}
            else:
                own[name] = value
        return own, inner

    def _as_objects(self, record: Record) -> Record:
        """Turns of a conversation, and lists side by side, as an object for each question."""
        if is_records(turns := record.get("conversations")) and "value" in turns[0]:
            said = [turn.get("value") for turn in turns if turn.get("from") != "system"] + [None]
            pairs = [dict(question=q, answer=a) for q, a in zip(said[::2], said[1::2])]  # noqa: B905, C408
            return {**record, "conversations": pairs[0] if len(pairs) == 1 else pairs}
        for name, texts in record.items():
            if _is_texts(texts) and self._has({name: texts}, "question", certain=True):
                lists = {
                    n: v for n, v in record.items() if isinstance(v, list) and len(v) == len(texts)
                }
                rows = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values())]  # noqa: B905
                return {n: v for n, v in record.items() if n not in lists} | {name: rows}
        return record

    def _handed_down(self, own: Record, asks: bool, alone: bool, top: bool) -> dict[str, Any]:
        shared = {}
        for name, value in own.items():
            field = self._fields.get(fold(name))
            if asks and field in ("question", "options", "answer", "type"):
                continue
            if field == "id" and not alone:  # It names the group, so it can't be each question's.
                name = "video_id" if fold(name) == "id" else f"outer_{name}"
            if len(str(value)) <= _MOST_SHARED and (field or not top or self._has(own, "video")):
                shared[name] = own.get(name, value)
        return shared

    def _holds(self, value: object, whole: bool = False) -> bool:
        if isinstance(value, list):
            return any(self._holds(item, whole) for item in value)
        if not isinstance(value, dict):
            return False
        record = self._as_objects(value)
        if whole:
            found = self._asks(record) and self._has(record, "answer")
        else:
            found = self._asks(record) or self._has(record, "answer", certain=True)
        return found or self._holds(list(record.values()), whole)

    def _asks(self, record: Record, certain_key: bool = False) -> bool:
        return self._has(record, "question", certain=True) or (
            self._has(record, "question") and self._has(record, "answer", certain_key)
        )

    def _has(self, record: Record, field: str, certain: bool = False) -> bool:
        """Whether it gives a value for this field. Objects under such a name are containers."""
        return any(
            self._fields.get(folded := fold(str(name))) == field
            and (not certain or folded in self._certain)
            and not (isinstance(value, dict) or _is_nested(value))
            and not (field == "question" and is_blank(value))
            for name, value in record.items()
        )


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, str) for v in value)


def _is_nested(value: Sequence[object]) -> bool:
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)
