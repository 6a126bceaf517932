"""A table as data, and its forms in HTML, Markdown and CSV."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from videoaesbench.text import inert, one_line, printable

# How each kind of number is shown. Any other column holds text.
_NUMBERS: dict[str, Callable[[Any], str]] = {
    "count": lambda count: f"{count:,.0f}",
    "share": lambda pair: f"{pair[0]:,}" if pair[0] == pair[1] else f"{pair[0]:,}/{pair[1]:,}",
    "percent": lambda value: f"{value:.2f}",
    "rating": lambda value: f"{value:.2f}",
    "points": lambda value: f"{value:+.2f}",
    "interval": lambda bounds: f"{bounds[0]:.1f} to {bounds[1]:.1f}",
    "p": lambda value: "<0.001" if value < 0.001 else f"{value:.3f}",
    "number": lambda value: f"{value:g}",
    "seconds": lambda value: f"{value:.2f}",
    "dollars": lambda value: f"{value:,.4f}" if 0 < value < 0.1 else f"{value:,.2f}",
}
_HALVES = {"share": ("", " of"), "interval": (" low", " high")}  # Two columns each in a CSV file.

Emphasis = Literal["best", "tied"]


@dataclass(frozen=True)
class Column:
    header: str
    kind: str = "text"
    short: str = ""  # The header where room is scarce.
    group: str = ""  # In LaTeX, a header over several columns.
    csv_only: bool = False

    @property
    def numeric(self) -> bool:
        return self.kind in _NUMBERS

    def show(self, value: Any) -> str:
        if value is None:
            return "–"
        return _NUMBERS[self.kind](value) if self.numeric else one_line(str(value), 2000)


@dataclass(frozen=True)
class Table:
    key: str  # Names its files.
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    emphasis: Mapping[tuple[int, int], Emphasis] = field(default_factory=dict)  # By row, column.
    breaks: Sequence[int] = ()  # The rows that start a new section.

    def shown(self) -> list[list[str]]:
        """The cells as people read them."""
        return [[c.show(v) for c, v in zip(self.columns, row, strict=True)] for row in self.rows]


def _printed(table: Table) -> list[tuple[int, Column]]:
    return [(index, column) for index, column in enumerate(table.columns) if not column.csv_only]


def to_html(table: Table) -> str:
    def line(tag: str, cells: Sequence[str], row: int = -1) -> str:
        inside = ""
        for index, column in _printed(table):
            classes = [column.kind, "num" * column.numeric, table.emphasis.get((row, index))]
            names = " ".join(filter(None, classes))
            inside += f'<{tag} class="{names}">{html.escape(cells[index])}</{tag}>'
        return f'<tr class="break">{inside}</tr>' if row in table.breaks else f"<tr>{inside}</tr>"

    head = line("th", [printable(column.header) for column in table.columns])
    body = "".join(line("td", cells, row) for row, cells in enumerate(table.shown()))
    note = f'<p class="note">{html.escape(table.note)}</p>' if table.note else ""
    return (
        f'<div class="table" data-table="{html.escape(table.key)}"><table>'
        f"<caption>{html.escape(table.title)}</caption><thead>{head}</thead>"
        f"<tbody>{body}</tbody></table></div>{note}"
    )


def to_markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    def cell(text: str, row: int, column: int) -> str:
        marked = {"best": f"**{text}**", "tied": f"<ins>{text}</ins>", None: text}
        numeric = table.columns[column].numeric
        return marked[table.emphasis.get((row, column))] if numeric else _markdown(text)

    columns = _printed(table)
    return (
        f"### {_markdown(table.title)}\n\n"
        + line(_markdown(column.header) for _, column in columns)
        + line("---:" if column.numeric else "---" for _, column in columns)
        + "".join(
            line(cell(cells[index], row, index) for index, _ in columns)
            for row, cells in enumerate(table.shown())
        )
        + (f"\n{_markdown(table.note)}\n" if table.note else "")
    )


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_{}\[\]#|!~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text, 2000))
    return html.escape(escaped, quote=False)


def to_csv(table: Table) -> str:
    """Numbers stay numbers. The title is a column, so that what it warns of travels along."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    headers = [c.header + half for c in table.columns for half in _HALVES.get(c.kind, ("",))]
    kinds = {"best": "Best in", "tied": "Tied with the best in"} if table.emphasis else {}
    writer.writerow(map(inert, [*headers, *kinds.values(), "Table"]))
    for number, row in enumerate(table.rows):
        cells: list[object] = []
        for column, value in zip(table.columns, row, strict=True):
            if column.kind in _HALVES:
                cells += value or (None, None)
            else:
                cells.append(value if column.numeric or value is None else inert(str(value)))
        for kind in kinds:
            marked = (i for i in range(len(row)) if table.emphasis.get((number, i)) == kind)
            cells.append(inert(", ".join(table.columns[index].header for index in marked)))
        writer.writerow([*cells, inert(table.title)])
    return buffer.getvalue()
