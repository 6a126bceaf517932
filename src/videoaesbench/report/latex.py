"""A table in LaTeX that fits a two-column paper, with no package but booktabs.

TeX doesn't wrap or split a table, so widths are estimated here, from Computer Modern's.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from videoaesbench.report.table import Table
from videoaesbench.text import one_line

_COLUMN, _PAGE = 226, 462  # Widths in points, a little under those of the common styles.
_HEIGHT = 480  # For the rows and the caption.
# The font's size, the space on each side of a cell, and the narrowest that text may be wrapped to.
_STYLES = ((8, 4.0, _PAGE), (8, 2.5, 140), (7, 2.0, 60))

_GREEK = "alpha beta gamma delta epsilon eta theta lambda mu pi rho sigma tau phi omega Delta"
_MATHS = dict(zip("αβγδεηθλμπρστφωΔ", _GREEK.split(), strict=True))
_MATHS |= {"≥": "geq", "≤": "leq", "≈": "approx", "→": "to"}
# Letters that pdfLaTeX can't set without another package, and would stop at.
_UNUSUAL = re.compile(r"[^\x00-\x7fÀ-ÏÑ-Ýß-ïñ-ýÿćčłńřśšźżžŁŠŽœŒ—\u2018\u2019“”…·°±§©£€]+")
_ESCAPES = str.maketrans(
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
    | {sign: f"$\\{name}$" for sign, name in _MATHS.items()}
)
_EMPHASIS = {"best": "\\textbf{{{}}}", "tied": "\\underline{{{}}}", None: "{}"}


@dataclass(frozen=True)
class _Layout:
    columns: Sequence[int]  # Of the table's.
    widths: Sequence[float]  # What each would take, unwrapped.
    font: int
    padding: float
    wrap: float = _PAGE  # The width at which text wraps.

    @property
    def width(self) -> float:
        return sum(min(width, self.wrap) + 2 * self.padding for width in self.widths)


def to_latex(table: Table) -> str:
    """One float, or several where the table is too wide or too long for a page."""
    cells = table.shown()
    floats = [
        (layout, rows) for layout in _layouts(table, cells) for rows in _pages(table, cells, layout)
    ]
    return "% Needs \\usepackage{booktabs}\n" + "".join(
        _float(table, cells, layout, rows, part) for part, (layout, rows) in enumerate(floats, 1)
    )


def _escape(text: str) -> str:
    return _as_tex(one_line(text, 4000))


def _as_tex(text: str) -> str:
    """XeLaTeX and LuaLaTeX get every letter, and pdfLaTeX a plain stand-in for those it lacks."""

    def by_engine(found: re.Match[str]) -> str:
        bare = (unicodedata.normalize("NFD", letter)[0] for letter in found[0])
        plain = "".join(own if own.isascii() and own.isalpha() else "?" for own in bare)
        return f"\\ifdefined\\Umathchar {found[0]}\\else {plain}\\fi{{}}"

    return _UNUSUAL.sub(by_engine, text.translate(_ESCAPES))


def _width(text: str, font: int) -> float:
    def ems(letter: str) -> float:
        if letter in "iljftr.,:;()- ":
            return 0.37
        return 1.0 if letter in "mwMW" else 0.8 if letter.isupper() else 0.57

    return (font + 0.4 * (font < 8)) * sum(map(ems, text))  # Small sizes are cut wider.


def _column_width(table: Table, cells: Sequence[Sequence[str]], column: int, font: int) -> float:
    texts = {*_header_lines(table, column), *(row[column] for row in cells)}
    bold = {cells[r][c] for (r, c), own in table.emphasis.items() if (c, own) == (column, "best")}
    return max((_width(text, font) * (1.1 if text in bold else 1) for text in texts), default=0)


def _header_lines(table: Table, column: int) -> list[str]:
    own = table.columns[column]
    header = one_line(own.short or own.header, 60)
    return textwrap.wrap(header, 9, break_long_words=len(header) > 24) if own.numeric else [header]


def _layouts(table: Table, cells: Sequence[Sequence[str]]) -> Iterator[_Layout]:
    """Columns that don't fit go on in another float, which repeats the text columns."""
    shown = [index for index, column in enumerate(table.columns) if not column.csv_only]
    text = [index for index in shown if not table.columns[index].numeric]
    left = [index for index in shown if index not in text]
    while True:
        for count in range(len(left), -1, -1):
            if layout := _fit(table, cells, sorted(text + left[:count]), force=count <= 1):
                break
        assert layout
        yield layout
        if not (left := left[count:]):
            return


def _fit(
    table: Table, cells: Sequence[Sequence[str]], columns: Sequence[int], force: bool
) -> _Layout | None:
    """The first that fits: smaller gaps, then wrapped text, then a smaller font."""
    for font, padding, narrowest in _STYLES:
        widths = [_column_width(table, cells, column, font) for column in columns]
        for wrap in range(_PAGE, narrowest - 1, -2):
            if (layout := _Layout(columns, widths, font, padding, wrap)).width <= _PAGE:
                return layout
    return layout if force else None


def _pages(table: Table, cells: Sequence[Sequence[str]], layout: _Layout) -> Iterator[range]:
    caption = len(table.title + table.note) / (42 if layout.width <= _COLUMN else 90)
    start, used = 0, 13 * (1 + caption)
    for index, row in enumerate(cells):
        widest = max(_width(row[column], layout.font) for column in layout.columns)
        lines = 1 if widest <= layout.wrap else 1 + 1.1 * widest // layout.wrap
        height = lines * (layout.font + 1.5)
        if used + height > _HEIGHT and index > start:
            yield range(start, index)
            start, used = index, 50
        used += height
    yield range(start, len(cells))


def _float(
    table: Table, cells: Sequence[Sequence[str]], layout: _Layout, rows: range, part: int
) -> str:
    kind = "table" if layout.width <= _COLUMN else "table*"
    caption = f"{table.title}. {table.note}" if part == 1 else f"{table.title}, continued."
    label = re.sub(r"\W|_", "-", table.key) + f"-{part}" * (part > 1)
    wrapped = {
        c for c, width in zip(layout.columns, layout.widths, strict=True) if width > layout.wrap
    }
    spec = "".join(
        f"p{{{layout.wrap:g}pt}}" if c in wrapped else "r" if table.columns[c].numeric else "l"
        for c in layout.columns
    )

    def cell(row: int, column: int) -> str:
        text = cells[row][column]
        if column in wrapped:
            return _wrapping(text)
        return _EMPHASIS[table.emphasis.get((row, column))].format(_escape(text))

    body = []
    for row in rows:
        body += ["\\midrule"] * (row in table.breaks and row > rows.start)
        body.append(" & ".join(cell(row, column) for column in layout.columns) + " \\\\")
    lines = [
        "\\centering",
        f"\\caption{{{_escape(caption)}}}",
        f"\\label{{tab:{label}}}",
        "\\smallskip",
        f"\\fontsize{{{layout.font}}}{{{layout.font + 1.5}}}\\selectfont",
        f"\\setlength{{\\tabcolsep}}{{{layout.padding:g}pt}}",
        f"\\begin{{tabular}}{{{spec}}}",
        *(f"  {line}" for line in ("\\toprule", *_head(table, layout), "\\midrule", *body)),
        "  \\bottomrule",
        "\\end{tabular}",
    ]
    inside = "".join(f"  {line}\n" for line in lines)
    return f"\\begin{{{kind}}}[tp]\n{inside}\\end{{{kind}}}\n"


def _wrapping(text: str) -> str:
    """Ragged, since names can't be justified, and with places to break inside long words."""
    text = re.sub(r"[^\s_/-]{14,}", lambda word: "\n".join(textwrap.wrap(word[0], 7)), text)
    text = _as_tex(re.sub(r"[_/]", "\\g<0>\n", text))
    return "\\rightskip=0pt plus 1fil " + text.replace("\n", "\\allowbreak{}")


def _head(table: Table, layout: _Layout) -> Iterator[str]:
    groups, rules, place = [], [], 1
    for group, own in groupby(table.columns[column].group for column in layout.columns):
        count = len(list(own))
        title = _escape(group) if count > 1 else ""
        groups.append(f"\\multicolumn{{{count}}}{{c}}{{{title}}}")
        rules += [f"\\cmidrule(lr){{{place}-{place + count - 1}}}"] * bool(title)
        place += count
    if rules:
        yield " & ".join(groups) + " \\\\"
        yield " ".join(rules)
    yield " & ".join(_stacked(_header_lines(table, column)) for column in layout.columns) + " \\\\"


def _stacked(lines: Sequence[str]) -> str:
    text = "\\\\".join(map(_escape, lines))
    return f"\\shortstack[r]{{{text}}}" if len(lines) > 1 else text
