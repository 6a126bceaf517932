"""A table as data, and its forms in HTML, Markdown, LaTeX and CSV."""

import csv
import html
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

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


@dataclass(frozen=True)
class Column:
    header: str
    kind: str = "text"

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

    def shown(self) -> list[list[str]]:
        """The cells as people read them."""
        return [[c.show(v) for c, v in zip(self.columns, row, strict=True)] for row in self.rows]


def to_html(table: Table) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "".join(
            f'<{tag} class="{column.kind}{" num" * column.numeric}">{html.escape(cell)}</{tag}>'
            for column, cell in zip(table.columns, cells, strict=True)
        )

    head = line("th", [printable(column.header) for column in table.columns])
    body = "".join(f"<tr>{line('td', cells)}</tr>" for cells in table.shown())
    note = f'<p class="note">{html.escape(table.note)}</p>' if table.note else ""
    return (
        f'<div class="table" data-table="{html.escape(table.key)}"><table>'
        f"<caption>{html.escape(table.title)}</caption><thead><tr>{head}</tr></thead>"
        f"<tbody>{body}</tbody></table></div>{note}"
    )


def to_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    body = (
        [cell if c.numeric else _markdown(cell) for c, cell in zip(table.columns, row, strict=True)]
        for row in table.shown()
    )
    return (
        f"### {_markdown(table.title)}\n\n"
        + line([_markdown(column.header) for column in table.columns])
        + line(["---:" if column.numeric else "---" for column in table.columns])
        + "".join(map(line, body))
        + (f"\n{_markdown(table.note)}\n" if table.note else "")
    )


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_{}\[\]#|!~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text, 2000))
    return html.escape(escaped, quote=False)


_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, these would be read as its options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "–": "--",
    }
)


def to_latex(table: Table) -> str:
    def escape(text: str) -> str:
        return one_line(text, 2000).translate(_LATEX)

    def line(cells: Sequence[str]) -> str:
        return f"    {' & '.join(map(escape, cells))} \\\\\n"

    layout = "".join("r" if column.numeric else "l" for column in table.columns)
    return (
        "% Needs \\usepackage{booktabs}\n\\begin{table}\n  \\centering\n"
        f"  \\caption{{{escape(f'{table.title}. {table.note}')}}}\n"
        f"  \\begin{{tabular}}{{{layout}}}\n    \\toprule\n"
        + line([column.header for column in table.columns])
        + "    \\midrule\n"
        + "".join(map(line, table.shown()))
        + "    \\bottomrule\n  \\end{tabular}\n\\end{table}\n"
    )


def to_csv(table: Table) -> str:
    """Numbers stay numbers. The title is a column, so that what it warns of travels along."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    headers = [c.header + half for c in table.columns for half in _HALVES.get(c.kind, ("",))]
    writer.writerow(map(inert, [*headers, "Table"]))
    for row in table.rows:
        cells: list[object] = []
        for column, value in zip(table.columns, row, strict=True):
            if column.kind in _HALVES:
                cells += value or (None, None)
            else:
                cells.append(value if column.numeric or value is None else inert(str(value)))
        writer.writerow([*cells, inert(table.title)])
    return buffer.getvalue()
