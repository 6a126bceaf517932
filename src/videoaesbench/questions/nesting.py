"""A row for each question of a file, however deep it lies.

There is one rule: go down into every list and object that holds a question. A question takes the
other fields of the objects around it, and the names on the way down as `level_1`, `level_2`...
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from itertools import zip_longest
from operator import getitem
from pathlib import Path
from typing import Any, Self

from videoaesbench.questions.cells import as_json, fold, is_blank, unpacked
from videoaesbench.questions.columns import CERTAIN_KEYS, ENTRY, LEVEL, NAMES, header_names
from videoaesbench.questions.labels import FIELDS, known_label
from videoaesbench.questions.question import QUESTION_FIELDS
from videoaesbench.questions.tables import (
    DOCUMENT,
    DataTable,
    TableRow,
    check_nesting,
    is_records,
    read_table,
)

# Names of a container that say nothing about the questions in it.
_WRAPPER = re.compile("data|questions?|qas?|qapairs|items|rows|records|annotations|conversations")
# Inside a question, these hold other questions only as its background.
_BACKGROUND = re.compile(
    r"histor|previous|context(?!ual)|example|(?:few|\d)shots?$|^shots$|translat"
    r"|^(?:orig(?!inality)|source|raw|meta(?:data|info|$))"
)
_SPEECH = re.compile("subtit|dialog|transcri|caption|speech|asr")  # People in a video ask too.
_NOTE = re.compile("(?i)caption|descri|summar|note|comment|reason|narrat|event")
# One of several questions that lie side by side: question_2 and answer_2, or tf_question.
_AFFIXED = re.compile(r"(.*?)(question|answer|option|choice)s?(.*)")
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

    def inherited(self, entry_is_id: bool) -> dict[str, Any]:
        names = {f"{LEVEL}{depth}": name for depth, name in enumerate(self.levels, 1)}
        if self.entry:
            names["id" if entry_is_id else ENTRY] = self.entry
        return names | dict(self.shared)

    def place(self, line: str, number: int) -> str:
        """Such as "line 3 at light/2". In a document's one list, the row's number says it all."""
        steps = sum(not _WRAPPER.fullmatch(fold(name)) for name in self.trail)
        start, plain_steps = (line, 0) if line else (f"row {number}", 1)
        return f"{start} at {'/'.join(self.trail)}" if steps > plain_steps else start


class Unnester:
    """Knows a question by its fields' names, with those that --field adds."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        chosen = {
            fold(name): ours
            for ours in fields.keys() & QUESTION_FIELDS
            for name in (fields[ours], *fields[ours].split(","))
        }
        self._headers = header_names(fields)
        self._ours = {fold(name): ours for ours in QUESTION_FIELDS for name in NAMES[ours]} | chosen
        self._certain = {*_CERTAIN, *chosen}
        self._picks_one = any(map(_group_of, chosen))  # As --field question=question_2 does.
        self._paths = [theirs for theirs in fields.values() if "." in theirs]

    def read(self, path: Path) -> DataTable:
        return self.flatten(read_table(path, self._headers, keep_whole=self._holds))

    def flatten(self, table: DataTable) -> DataTable:
        if not (self._paths or self._nests(table)):
            return table
        found = [
            (row, spot, value)
            for row in table.rows
            for spot, value in self._inside(row.cells.get(DOCUMENT, row.cells), _Spot())
        ]
        # Names that tell all the questions apart are their ids.
        distinct = len({spot.entry for _, spot, _ in found} - {None}) == len(found)
        rows = []
        for number, (row, spot, value) in enumerate(found, 1):
            if isinstance(value, dict) and spot.trail:
                value = spot.inherited(entry_is_id=distinct) | value
            place = spot.place(row.place, number)
            rows.append(row if row.fault else TableRow.of(place, value))
        return replace(table, rows=rows)

    def _nests(self, table: DataTable) -> bool:
        """Most tables are flat but for their options and keys, and need no walk."""
        for name in table.columns:
            lists_parts = self._ours.get(fold(name)) in ("options", "answer")
            cells = (_spelt_out(row.cells.get(name)) for row in table.rows)
            nested = (cell for cell in cells if isinstance(cell, list | dict))
            if any(_is_container(cell) or not lists_parts for cell in nested):
                return True
        return DOCUMENT in table.columns or any(map(_group_of, table.columns))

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
        asks = bool(nested) and self._asks(record)
        if asks:  # Inside a question, only a whole one is another.
            names = [name for name in nested if not _BACKGROUND.search(fold(name))]
            inner = {name: nested[name] for name in names if self._holds(nested[name], whole=True)}
        else:
            inner = self._containers(nested)
        if inner or asks:  # What only looks like questions then gets named as a problem.
            inner |= {n: value for n, value in nested.items() if self._resembles(n, value, asks)}
        own = self._with_parts({name: value for name, value in record.items() if name not in inner})
        for path in self._paths:  # --field video=inputs.clip.id
            with suppress(LookupError, TypeError):
                own.setdefault(path, reduce(getitem, path.split("."), record))
        return own, inner

    def _with_parts(self, record: Record) -> dict[str, Any]:
        """A part's fields count as the object's own. Where parts disagree, each is PART.FIELD."""
        parts = {
            name: value
            for name, value in record.items()
            if isinstance(value, dict) and any(fold(key) in self._ours for key in value)
        }
        own = {name: value for name, value in record.items() if name not in parts}
        last = {key: value for part in parts.values() for key, value in part.items()}
        disputed = {key for part in parts.values() for key in part if part[key] != last[key]}
        for name, part in parts.items():
            for key in (key for key in part if key not in record):
                own[f"{name}.{key}" if key in disputed else key] = part[key]
        return own

    def _resembles(self, name: str, value: list[Any] | dict[str, Any], in_question: bool) -> bool:
        """Whether it holds questions under names that we don't know, by its name or its texts."""
        name = fold(name)
        known = self._ours.get(name, "question") != "question"
        if known or _BACKGROUND.search(name) or _SPEECH.search(name):
            return False
        if isinstance(value, dict):
            return bool(value) and all(map(_is_question, value))
        if not (value and all(isinstance(item, list | dict) for item in value)):
            return False
        parts = list(map(_by_place, value))
        named_so = not in_question and bool(known_label("type", name))
        claims = not in_question and all(map(_is_judged_claim, parts))
        return named_so or claims or all(any(map(_is_question, p.values())) for p in parts)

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
        """Turns of a conversation, and fields or lists side by side, as an object a question."""
        record = {name: _spelt_out(value) for name, value in record.items()}
        record = record if self._picks_one else _grouped(record)
        if is_records(turns := record.get("conversations")) and "value" in turns[0]:
            said = [turn.get("value") for turn in turns if turn.get("from") != "system"]
            pairs = [{"question": q, "answer": a} for q, a in zip_longest(said[::2], said[1::2])]
            return {**record, "conversations": pairs[0] if len(pairs) == 1 else pairs}
        columns = {name: _by_place(value) for name, value in record.items() if _by_place(value)}
        for name, texts in columns.items():
            # An object may also be one question in parts, such as its text and its language.
            whole = isinstance(record[name], list) or all(map(_is_sentence, texts.values()))
            if whole and self._has({name: list(texts.values())}, "question", certain=True):
                beside = {n: own for n, own in columns.items() if own.keys() == texts.keys()}
                if any(self._ours.get(fold(n)) == "answer" for n in beside):
                    rows = {at: {n: beside[n][at] for n in beside} for at in texts}
                    asked = rows if isinstance(record[name], dict) else list(rows.values())
                    return {n: v for n, v in record.items() if n not in beside} | {name: asked}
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


def _by_place(value: object) -> dict[Any, Any]:
    """A list's items by position, or an object's by name."""
    if isinstance(value, list):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def _spelt_out(cell: Any) -> Any:
    """A table's cell may hold questions as JSON text."""
    if isinstance(cell, str) and cell.startswith(("[{", "{")) and "question" in cell.lower():
        with suppress(ValueError):
            check_nesting(value := unpacked(cell))
            return as_json(value)
    return cell


@lru_cache(maxsize=4096)
def _group_of(name: str) -> tuple[str, str] | None:
    """The number or label that sets a field apart, and the field: ("2", "answer") for answer_2."""
    if match := _AFFIXED.fullmatch(fold(name)):
        group = match[1] + match[3]
        if group.isdigit() or any(known_label(kind, group) for kind in FIELDS):
            return group, match[2]
    return None


def _grouped(record: dict[str, Any]) -> dict[str, Any]:
    """Gather question_2, answer_2 and options_2 into an object of their own."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in record:
        if found := _group_of(name):
            groups[found[0]][found[1]] = name
    for group, names in groups.items():
        if {"question", "answer"} <= names.keys():
            fields = {ours: record.pop(name) for ours, name in names.items()}
            if not all(map(is_blank, fields.values())):
                record[group] = fields
    return record


def _is_question(text: object) -> bool:
    return isinstance(text, str) and text.rstrip().endswith(("?", "？"))


def _is_judged_claim(record: Record) -> bool:
    """Whether it has a sentence, other than a note on the video, and says if that is true."""
    texts = [str(value).lower() for name, value in record.items() if not _NOTE.search(str(name))]
    return any(map(_is_sentence, texts)) and not {"true", "false", "yes", "no"}.isdisjoint(texts)


def _is_sentence(text: object) -> bool:
    return _is_question(text) or (isinstance(text, str) and " " in text and text.endswith("."))


def _is_container(value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, list | dict) for item in value)
    return isinstance(value, dict)
