"""Rows out of JSON Lines, JSON, CSV, TSV, Parquet and spreadsheets."""

import csv
import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any, Self, TypeGuard

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_json, as_text, fold, is_blank, listing, quoted
from videoaesbench.questions.sheets import Grid, read_sheets
from videoaesbench.text import one_line, printable

MAX_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
MAX_NESTING = 50
HEADER_WITHIN = 30  # Rows. Those above the header are titles and notes.
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_FILES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*JSON_FILES, ".csv", ".tsv", ".parquet", *SPREADSHEETS)
_CODE_FENCE = re.compile(r"\A```\w*+(.*)```\s*+\Z", re.DOTALL)  # As copied from a chat.
DOCUMENT = ""  # The one column of a row that is a whole JSON value, kept as it is.


@dataclass(frozen=True)
class TableRow:
    place: str  # Such as "line 3".
    cells: dict[str, Any]
    fault: str | None = None  # Why it can't be read. It still holds its position in the file.

    @classmethod
    def of(cls, place: str, record: object) -> Self:
        if not isinstance(record, dict):
            return cls(place, {}, f"expected an object with named fields, not {quoted(record)}")
        return cls(place, record)

    def first(self, columns: Sequence[str]) -> Any:
        """The value in the first of these columns that has one."""
        for column in columns:
            if not is_blank(value := self.cells.get(column)):
                return value
        return None


@dataclass(frozen=True)
class DataTable:
    name: str
    sha256: str
    rows: Sequence[TableRow]

    def __post_init__(self) -> None:
        if not self.rows:
            raise InputError(f"{self.name}: it has no rows")
        if all(row.fault for row in self.rows):
            raise InputError(f"{self.name}, {self.rows[0].place}: {self.rows[0].fault}")

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row.cells))

    def values(self, column: str) -> list[Any]:
        return [value for row in self.rows if not is_blank(value := row.cells.get(column))]

    def puzzled(self, cause: str, fix: str) -> InputError:
        """The error for a file that can't be understood as a whole."""
        row = next(row for row in self.rows if not row.fault)
        sample = listing((f"{name}={quoted(value)}" for name, value in row.cells.items()), 20)
        return InputError(
            f"{self.name}: {cause}.\n  Columns: {listing(self.columns, 40)}\n"
            f"  Sample ({row.place}): {sample}\n  {fix}"
        )


def read_table(
    path: Path, names: Collection[str], keep_whole: Callable[[object], bool] = lambda _: False
) -> DataTable:
    """Read a file's rows. `names` are the folded column names that mark out a header row.

    A JSON value for which `keep_whole` is true becomes one row, under the column DOCUMENT.
    """
    name = printable(path.name)
    try:
        data = _bytes_of(path)
        found = _rows(data, path.suffix.lower(), names, keep_whole)
        rows = list(islice((row for row in found if row.cells or row.fault), MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise ValueError(f"it is over the limit of {MAX_ROWS:,} rows")
    except OSError as error:
        raise InputError(f"{printable(str(path))}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{name}: {one_line(str(error), 400)}") from None
    except RecursionError:
        raise InputError(f"{name}: its values are nested too deeply") from None
    return DataTable(name, hashlib.sha256(data).hexdigest(), rows)


def _bytes_of(path: Path) -> bytes:
    data = io.BytesIO()
    with path.open("rb") as file:  # In blocks, because a pipe doesn't say how long it is.
        while max(data.tell(), path.stat().st_size) <= MAX_BYTES:
            if not data.write(file.read(2**20)):
                return data.getvalue()
    raise ValueError(f"it is over the limit of {MAX_BYTES // 2**20} MB")


def table_of(records: Sequence[object], name: str) -> DataTable:
    """Rows that are already in memory, as dictionaries."""
    try:
        check_nesting(records)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    plain = as_json(records)
    rows = [TableRow.of(f"row {number}", record) for number, record in enumerate(plain, 1)]
    return DataTable(name, hashlib.sha256(json.dumps(plain).encode()).hexdigest(), rows)


def joined(shards: Sequence[DataTable]) -> DataTable:
    if len(shards) == 1:
        return shards[0]
    rows = [replace(r, place=f"{r.place} of {shard.name}") for shard in shards for r in shard.rows]
    digest = hashlib.sha256("".join(shard.sha256 for shard in shards).encode()).hexdigest()
    return DataTable(f"{len(shards)} shards", digest, rows)


def check_nesting(value: object, trail: tuple[object, ...] = ()) -> None:
    if len(trail) > MAX_NESTING:
        start = quoted("/".join(map(str, trail[:3])))
        raise ValueError(f"the value at {start} is nested too deeply, past {MAX_NESTING} levels")
    if isinstance(value, list | dict):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            if isinstance(item, list | dict):
                check_nesting(item, (*trail, name))


def _rows(
    data: bytes, suffix: str, names: Collection[str], keep_whole: Callable[[object], bool]
) -> Iterator[TableRow]:
    if not data:
        return iter(())
    if suffix == ".parquet":
        return _parquet_rows(data)
    if suffix in SPREADSHEETS:
        return _sheet_rows(read_sheets(data, MAX_BYTES), names)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel, 'CSV UTF-8'), "
            f"or give one of {', '.join(SUFFIXES)}"
        ) from None
    text = _CODE_FENCE.sub(r"\1", text)
    if suffix in JSON_FILES or re.match(r'\s*(\{\s*"|\[\s*\{)', text):
        return _json_rows(text, names, keep_whole, by_line=suffix in (".jsonl", ".ndjson"))
    return _delimited_rows(text, names)


def _json_rows(
    text: str, names: Collection[str], keep_whole: Callable[[object], bool], by_line: bool
) -> Iterator[TableRow]:
    """One document or one object a line: people give either suffix to either."""
    lines = re.split(r"\r\n?|\n", text)  # Not splitlines(), which also splits at U+2028.
    has_lines = not text.lstrip().startswith("[") and any(
        line.startswith("{") and line.rstrip().endswith("}") for line in lines
    )
    if not (by_line and has_lines):
        # Lines of lists are known only once the whole has failed to be one document.
        has_lines |= all(
            line[0] + line[-1] in ("[]", "{}") for line in map(str.strip, lines) if line
        )
        try:
            document = _JSON.decode(text)
        except ValueError as error:
            if not has_lines:
                raise ValueError(f"not valid JSON: {error}") from None
        else:
            check_nesting(document)
            if keep_whole(document):
                yield TableRow("", {DOCUMENT: document})
            else:
                yield from (
                    TableRow.of(f"row {n}", r) for n, r in enumerate(_records(document, names), 1)
                )
            return
    for number, line in enumerate(lines, 1):
        # A line of a file that was pasted together can start with a byte-order mark.
        if line := line.strip().removeprefix("\ufeff"):
            yield _json_line(f"line {number}", line, keep_whole)


def _json_line(place: str, line: str, keep_whole: Callable[[object], bool]) -> TableRow:
    try:
        check_nesting(value := _JSON.decode(line))
    except json.JSONDecodeError as error:
        return TableRow(place, {}, f"not valid JSON ({error.msg}): {quoted(line)}")
    except RecursionError:
        return TableRow(place, {}, "it is nested too deeply")
    except ValueError as error:
        return TableRow(place, {}, str(error))
    listed = isinstance(value, list) and keep_whole(value)
    return TableRow.of(place, {DOCUMENT: value} if listed else value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for name, value in pairs:
            if value != record[name]:
                raise ValueError(f"{quoted(name)} is given twice, with different values")
    return record


_JSON = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def _records(document: Any, names: Collection[str]) -> list[Any]:
    """The rows of a JSON document: a list, a list in a wrapper, or a mapping from ids."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [name for name, value in document.items() if is_records(value)]
    lists = [name for name in lists if fold(name) not in names]
    known = [value for name, value in document.items() if fold(name) in names]
    if len(lists) > 1:
        raise ValueError(f"it holds several lists of rows ({listing(lists)}). Keep one")
    if lists and not known:
        return list(document[lists[0]])
    if known and all(isinstance(value, dict) for value in document.values()):  # As pandas saves.
        labels = dict.fromkeys(label for column in document.values() for label in column)
        return [{name: column.get(at) for name, column in document.items()} for at in labels]
    if known:
        return [document]
    return [
        {"id": name} | (value if isinstance(value, dict) else {"reply": value})
        for name, value in document.items()
    ]


def is_records(value: object) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _parquet_rows(data: bytes) -> Iterator[TableRow]:
    from arro3.io import read_parquet

    if not data.startswith(b"PAR1") or not data.endswith(b"PAR1"):
        raise ValueError("not a readable Parquet file (cut short, or in another format)")
    try:
        size = 0
        number = count(1)
        # In batches, because a small file can stand for any number of rows.
        for batch in read_parquet(io.BytesIO(data), batch_size=128):
            if (size := size + batch.nbytes) > MAX_BYTES:
                raise OverflowError
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield TableRow(
                    f"row {next(number)}", dict(zip(batch.column_names, values, strict=True))
                )
    except OverflowError:
        raise ValueError(f"it unpacks to over the limit of {MAX_BYTES // 2**20} MB") from None
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # The library panics on damage, which is not an Exception.
        raise ValueError(f"not a readable Parquet file ({error})") from None


def _sheet_rows(sheets: Mapping[str, Grid], names: Collection[str]) -> Iterator[TableRow]:
    fits = {name: _header(grid, names)[0] for name, grid in sheets.items()}
    best = max(fits, key=fits.__getitem__)
    if len(rivals := [name for name in fits if fits[name][0] >= min(3, max(fits[best][0], 2))]) > 1:
        raise ValueError(f"several sheets could be the one ({listing(rivals)}). Keep one")
    places = [f"row {number}" for number in range(1, len(sheets[best]) + 1)]
    return _grid_rows(sheets[best], places, names, separated=False)


def _delimited_rows(text: str, names: Collection[str]) -> Iterator[TableRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    file = io.StringIO(text, newline=None)

    def fit(delimiter: str) -> tuple[int, int]:
        file.seek(0)
        return _header(list(islice(csv.reader(file, delimiter=delimiter), HEADER_WITHIN)), names)[0]

    delimiter = max("\t,;|", key=fit)
    file.seek(0)
    # Strict, because an unclosed quote would swallow the rows after it.
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    grid, places = [], ["line 1"]
    try:
        for cells in reader:
            grid.append(cells)
            places.append(f"line {reader.line_num + 1}")
    except csv.Error as error:
        raise ValueError(f"{places[-1]} has a stray or unclosed quote ({error})") from None
    return _grid_rows(grid, places, names, separated=True)


def _header(grid: Grid, names: Collection[str]) -> tuple[tuple[int, int], int]:
    """How well the likeliest header fits, and its index: most known names, or else widest."""
    fits = []
    for cells in grid[:HEADER_WITHIN]:
        filled = [as_text(cell)[:100] for cell in cells if not is_blank(cell)]
        known = len({name for name in map(fold, filled) if name in names})
        fits.append((known, 0) if known >= 2 else (0, len(filled)))
    best = max(fits, default=(0, 0))
    if not best[0] and fits:  # A row with a stray separator is wider than its header.
        usual = Counter(fit for fit in fits if fit[1] > 1).most_common(1)
        best = next(fit for fit in fits if fit >= usual[0][0]) if usual else best
    return best, fits.index(best) if fits else 0


def _grid_rows(
    grid: Grid, places: Sequence[str], names: Collection[str], separated: bool
) -> Iterator[TableRow]:
    if not grid:
        return
    start = _header(grid, names)[1]
    header = [as_text(cell) for cell in grid[start]]
    while header and not header[-1]:
        header.pop()
    for name, times in Counter(header).items():
        if times > 1 and (fold(name) in names or len(name) == 1):
            raise ValueError(f"{times} columns are named {quoted(name)}. Keep one")
    for place, cells in zip(places[start + 1 :], grid[start + 1 :], strict=False):
        # Cells past the header are notes in a sheet, but in text they may have been pushed there.
        if all(map(is_blank, cells if separated else cells[: len(header)])) or cells == grid[start]:
            continue
        if not separated or all(map(is_blank, cells[len(header) :])):
            named = zip(header, cells, strict=False)
            yield TableRow(
                place, {name: None if cell == "" else cell for name, cell in named if name}
            )
        else:
            fault = "it has more cells than the header has names. Quote text that holds a separator"
            yield TableRow(place, {}, fault)
