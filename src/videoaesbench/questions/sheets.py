"""A workbook's sheets as grids of cells, in bounded memory."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

MAX_CELLS = 20_000_000  # Empty ones too, in the box around those of a sheet that have a value.
STRAY_ROWS, STRAY_COLUMNS = 1000, 100  # A lone cell past so many empty ones is a stray.
_CELL = re.compile(  # One that isn't empty, from its opening tag to its closing one.
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>"""
    rb".*?(?:</(?:\w+:)?c>|\Z)",
    re.DOTALL,
)
_LONG_GAP = re.compile(rb'(number-(?:rows|columns)-repeated=")\d{4,}')  # In OpenDocument files.

Grid = Sequence[Sequence[Any]]


def read_sheets(data: bytes, max_bytes: int) -> dict[str, Grid]:
    """Raises ValueError with the cause."""
    try:
        if data.startswith(b"PK"):
            data = _without_strays(data, max_bytes)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {name: _grid(book, name) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise ValueError(f"not a readable spreadsheet ({error})") from None


def _grid(book: CalamineWorkbook, name: str) -> Grid:
    """A cell merged down several rows, such as their video, belongs to each of them."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In OpenDocument files.
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for cells in grid[top + 1 : bottom + 1]:
            cells[left : left + 1] = grid[top][left : left + 1]
    return grid


def _without_strays(data: bytes, max_bytes: int) -> bytes:
    """The library keeps every empty cell up to the last full one, which can take 500 GB."""
    with (
        zipfile.ZipFile(io.BytesIO(data)) as book,
        zipfile.ZipFile(new := io.BytesIO(), "w") as out,
    ):
        size = sum(member.file_size for member in book.infolist())
        if size > (limit := min(max_bytes, max(100 * len(data), 2**26))):
            raise ValueError(f"it unpacks to {size >> 20:,} MB, over the limit of {limit >> 20} MB")
        for member in {member.filename: member for member in book.infolist()}.values():
            content = book.open(member).read(member.file_size)  # Never more than it said.
            if member.filename == "content.xml":
                content = _LONG_GAP.sub(rb"\g<1>1000", content)
            elif "sheet" in member.filename:
                content = _trimmed(content)
            out.writestr(member.filename, content)
    return new.getvalue()


def _trimmed(xml: bytes) -> bytes:
    columns = {cell[1] for cell in _CELL.finditer(xml)}
    width = _reach(map(_column_number, columns), STRAY_COLUMNS)
    near = {column for column in columns if _column_number(column) <= width}
    rows = Counter(int(cell[2]) for cell in _CELL.finditer(xml) if cell[1] in near)
    reach = _reach(rows, STRAY_ROWS)
    height = max((row for row, cells in rows.items() if row <= reach or cells > 1), default=0)
    if height * width > MAX_CELLS:
        raise ValueError(f"a sheet spans over {MAX_CELLS:,} cells, down to row {height:,}")

    def kept(cell: re.Match[bytes]) -> bytes:
        row = int(cell[2])
        stray = cell[1] not in near or (row > reach and rows[row] == 1)
        return b"" if stray else cell[0]

    return _CELL.sub(kept, xml)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _reach(used: Iterable[int], gap: int) -> int:
    """The last of these numbers before the first gap that is so wide."""
    last = 0
    for number in sorted(used):
        if number - last > gap:
            break
        last = number
    return last
