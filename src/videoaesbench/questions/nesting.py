"""A row for each question of a file, however deep it lies.

There is one rule: go down into every list and object that holds a question. A question takes the
other fields of the objects around it, and the names on the way down as `level_1`, `level_2`...
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import zip_longest
from operator import getitem
from pathlib import Path
from typing import Any, Self

from videoaesbench.questions.cells import fold, is_blank
from videoaesbench.questions.columns import CERTAIN_KEYS, ENTRY, LEVEL, NAMES, header_names
from videoaesbench.questions.question import QUESTION_FIELDS
from videoaesbench.questions.tables import DOCUMENT, DataTable, TableRow, is_records, read_table

# Names of a container that say nothing about the questions in it.
_WRAPPER = re.compile("data|questions?|qas?|qapairs|items|rows|records|annotations|conversations")
# Inside a question, these hold other questions only as its background.
_BACKGROUND = re.compile("histor|previous|context|example|shot|orig|source|raw|translat|meta")
# One of these marks a question. A "prompt" or a "label" alone may only describe a video.
_CERTAIN = (
    *("question", "questions", "questiontext", "statement", "问题", "题目"),
    *(*map(fold, CERTAIN_KEYS), "answer", "answers", "ans", "referenceanswer", "答案"),
)
_MOST_SHARED = 10_000  # Characters. More is a table of its own, not facts about a video.

Record = Mapping[str, Any]


@dataclass(frozen=True)
class _Spot:
    """Where in a file a value lies."""

    trail: tuple[str, ...] = ()  # Every name and number on the way down.
    levels: tuple[str, ...] = ()  # The names of the groups that it is in.
    entry: str | None = None  # Its own name, where a question has one.
    shared: Record = field(default_factory=dict)

    def down(self, name: str, **changes: Any) -> Self:
        return replace(self, trail=(*self.trail, name), **changes)


class Unnester:
    """Knows a question by its fields' names, with those that --field adds."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        chosen = {fold(theirs): ours for ours, theirs in fields.items() if ours in QUESTION_FIELDS}
        self._headers = header_names(fields)
        self._ours = {fold(name): ours for ours in QUESTION_FIELDS for name in NAMES[ours]} | chosen
        self._certain = {*_CERTAIN, *chosen}
        self._paths = [theirs for theirs in fields.values() if "." in theirs]

    def read(self, path: Path) -> DataTable:
        return self.flatten(read_table(path, self._headers, keep_whole=self._holds))

    def flatten(self, table: DataTable) -> DataTable:
        found = [
            (row, spot, value)
            for row in table.rows
            for spot, value in self._inside(row.cells.get(DOCUMENT, row.cells), _Spot())
        ]
        # Names that tell all the questions apart are their ids.
        distinct = len({spot.entry for _, spot, _ in found} - {None}) == len(found)
        rows = []
        for number, (row, spot, value) in enumerate(found, 1):
            deep = sum(not _WRAPPER.fullmatch(fold(name)) for name in spot.trail) > (not row.place)
            place = (row.place or f"row {number}") + (f" at {'/'.join(spot.trail)}" if deep else "")
            if isinstance(value, dict) and spot.trail:
                names = {f"{LEVEL}{depth}": name for depth, name in enumerate(spot.levels, 1)}
                names |= {"id" if distinct else ENTRY: spot.entry} if spot.entry else {}
                value = names | dict(spot.shared) | value
            rows.append(row if row.fault else TableRow.of(place, value))
        return replace(table, rows=rows)

    def _inside(self, value: object, spot: _Spot) -> Iterator[tuple[_Spot, object]]:
        """Each question's own fields, or whatever stands where a question should."""
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from self._inside(item, spot.down(str(number)))
            return
        if not isinstance(value, dict):
            yield spot, value
            return
        own, inner = self._split(self._as_objects(value))
        if (asks := self._asks(own, certain_key=True)) or not (inner or self._lists_none(own)):
            yield spot, own
        if not inner:
            return
        one_part = not asks and [type(child) for child in inner.values()] == [dict]
        shared = {**spot.shared, **self._handed_down(own, asks, one_part, top=not spot.trail)}
        for name, child in inner.items():
            below = spot.down(name, shared=shared)
            if _WRAPPER.fullmatch(fold(name)):
                yield from self._inside(child, below)
            elif isinstance(child, dict) and self._is_entry(child):
                yield from self._inside(child, replace(below, entry=name))
            else:
                yield from self._inside(child, replace(below, levels=(*spot.levels, name)))

    def _split(self, record: Record) -> tuple[dict[str, Any], dict[str, Any]]:
        """An object's own fields, with those of its parts, and its fields that hold questions."""
        nested = {name: value for name, value in record.items() if isinstance(value, list | dict)}
        if nested and self._asks(record):  # Inside a question, only a whole one is another.
            names = [name for name in nested if not _BACKGROUND.search(fold(name))]
            inner = {name: nested[name] for name in names if self._holds(nested[name], whole=True)}
        else:
            inner = self._containers(nested)
        own: dict[str, Any] = {}
        for name, value in record.items():
            if name in inner:
                continue
            if isinstance(value, dict) and any(fold(key) in self._ours for key in value):
                own |= {key: part for key, part in value.items() if key not in record}
            else:
                own[name] = value
        for path in self._paths:  # --field video=inputs.clip.id
            with suppress(LookupError, TypeError):
                own.setdefault(path, reduce(getitem, path.split("."), record))
        return own, inner

    def _containers(self, nested: Record) -> dict[str, Any]:
        holding = {name for name, value in nested.items() if self._holds(value)}
        objects = {name: value for name, value in nested.items() if isinstance(value, dict)}
        asking = [name for name in objects if self._asks(objects[name])]
        keyed = [name for name in objects if self._has(objects[name], "answer")]
        if len(asking) == len(keyed) == 1 and asking != keyed:  # Two parts of one question.
            holding -= set(keyed)
        else:  # An object like those that hold questions is one more of them, though it has none.
            usual = {key for name in holding & objects.keys() for key in objects[name]}
            holding |= {n for n, v in objects.items() if 2 * len(v.keys() & usual) >= len(v) > 0}
        return {name: value for name, value in nested.items() if name in holding}

    def _as_objects(self, record: Record) -> Record:
        """Turns of a conversation, and lists side by side, as an object for each question."""
        if is_records(turns := record.get("conversations")) and "value" in turns[0]:
            said = [turn.get("value") for turn in turns if turn.get("from") != "system"]
            pairs = [{"question": q, "answer": a} for q, a in zip_longest(said[::2], said[1::2])]
            return {**record, "conversations": pairs[0] if len(pairs) == 1 else pairs}
        lists = {name: value for name, value in record.items() if isinstance(value, list) and value}
        for name, texts in lists.items():
            if self._has({name: texts}, "question", certain=True):
                beside = {n: values for n, values in lists.items() if len(values) == len(texts)}
                if any(self._ours.get(fold(n)) == "answer" for n in beside):
                    rows = [{n: beside[n][at] for n in beside} for at in range(len(texts))]
                    return {n: v for n, v in record.items() if n not in beside} | {name: rows}
        return record

    def _handed_down(self, own: Record, asks: bool, one_part: bool, top: bool) -> dict[str, Any]:
        # At the top of a file, fields that we don't know describe the set, and not a video.
        only_ours = len(own) > 100 or (top and not self._has(own, "video"))
        shared = {}
        for name, value in own.items():
            ours = self._ours.get(fold(name))
            if asks and ours in ("question", "options", "answer", "type"):
                continue
            if ours == "id" and not one_part:  # It names the group, so it can't be a question's.
                name = "video_id" if fold(name) == "id" else f"outer_{name}"
            if (ours or not only_ours) and len(str(value)) <= _MOST_SHARED:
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

    def _is_entry(self, record: Record) -> bool:
        record = self._split(self._as_objects(record))[0]
        return self._asks(record, certain_key=True) or self._has(record, "answer", certain=True)

    def _lists_none(self, record: Record) -> bool:
        """Whether it is a video whose list of questions is empty."""
        said = {self._ours.get(fold(name)) for name, value in record.items() if value != []}
        return [] in record.values() and not said & {"question", "options", "answer"}

    def _asks(self, record: Record, certain_key: bool = False) -> bool:
        return self._has(record, "question", certain=True) or (
            self._has(record, "question") and self._has(record, "answer", certain_key)
        )

    def _has(self, record: Record, ours: str, certain: bool = False) -> bool:
        """Whether it gives a value for this field. Objects under such a name are containers."""
        return any(
            self._ours.get(fold(name)) == ours
            and (not certain or fold(name) in self._certain)
            and not _is_container(value)
            and not (ours == "question" and is_blank(value))
            for name, value in record.items()
        )


def _is_container(value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, list | dict) for item in value)
    return isinstance(value, dict)
