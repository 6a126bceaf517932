"""A chart as a list of shapes, and its forms as SVG and PDF.

Across, a position is a share of the width, so that a chart fits any screen with its text at full
size. Down, it is in pixels.
"""

import html
import io
import re
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from videoaesbench.text import one_line

# The inks of a chart on paper. The page's style sheet gives its own under the same names.
# The series are told apart under the common kinds of colour blindness.
SERIES = ("#0b62c4", "#d55e00", "#00875f", "#b0489a", "#b98500", "#2e9bd6", "#6f4fc9", "#6b7280")
INKS = {"ink": "#1b1d21", "soft": "#61666f", "track": "#e4e4e7"} | {
    f"s{index}": colour for index, colour in enumerate(SERIES)
}
_MARGIN = 14
_COLUMN = 228  # On paper, a chart is this many points wide: one column of two.
# ReportLab's own font has only Western European letters. Linux, macOS or Windows may have these.
_OTHER_FONTS = ("DejaVuSans.ttf", "arial.ttf", "Arial Unicode.ttf", "wqy-microhei.ttc", "msyh.ttc")


@dataclass(frozen=True)
class Line:
    x1: float
    y1: float
    x2: float
    y2: float
    ink: str
    width: float = 1
    opacity: float = 1
    dashed: bool = False


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    ink: str
    radius: float = 4.5


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    ink: str = "ink"
    anchor: Literal["start", "middle", "end"] = "start"
    size: float = 13
    bold: bool = False
    nudge: float = 0  # Pixels to the right.


Shape = Line | Dot | Label


@dataclass(frozen=True)
class Chart:
    key: str  # Names its files.
    title: str
    height: float
    shapes: Sequence[Shape]
    width: float = 440  # In pixels, on paper.


def inline_svg(chart: Chart) -> str:
    """For the page: as wide as its box, in the page's own inks."""
    body = "".join(
        _svg(shape, lambda x: f"{100 * x:.2f}%", lambda ink: f"var(--{ink})")
        for shape in chart.shapes
    )
    name = _xml(chart.title)
    return (
        f'<svg role="img" aria-label="{name}" width="100%" height="{chart.height:g}">{body}</svg>'
    )


def to_svg(chart: Chart) -> str:
    title, top = _title(chart)
    width, height = chart.width + 2 * _MARGIN, chart.height + top + _MARGIN
    body = "\n".join(
        _svg(shape, lambda x: f"{x * chart.width:.1f}", INKS.__getitem__)
        for shape in [*title, *chart.shapes]
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_COLUMN}pt" '
        f'height="{height * _COLUMN / width:.1f}pt" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif">\n'
        f'<title>{_xml(chart.title)}</title>\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<g transform="translate({_MARGIN} {top:g})">\n{body}\n</g>\n</svg>\n'
    )


def _title(chart: Chart) -> tuple[list[Label], float]:
    """The title, above the chart's own shapes, and the room that it takes."""
    lines = textwrap.wrap(chart.title, int(chart.width / 8.5))
    labels = [
        Label(0, 4 - 18 * (len(lines) - number), line, size=14, bold=True)
        for number, line in enumerate(lines)
    ]
    return labels, _MARGIN + 18 * len(lines) + 8


def _xml(text: str) -> str:
    return html.escape(re.sub("[\ufffe\uffff]", "\ufffd", one_line(text)))


def _svg(shape: Shape, across: Callable[[float], str], colour: Callable[[str], str]) -> str:
    ink = colour(shape.ink)
    if isinstance(shape, Dot):
        return (
            f'<circle cx="{across(shape.x)}" cy="{shape.y:.1f}" r="{shape.radius:g}" '
            f'style="fill:{ink}"/>'
        )
    if isinstance(shape, Line):
        return (
            f'<line x1="{across(shape.x1)}" y1="{shape.y1:.1f}" x2="{across(shape.x2)}" '
            f'y2="{shape.y2:.1f}" stroke-width="{shape.width:g}" stroke-linecap="round" '
            + 'stroke-dasharray="2 4" ' * shape.dashed
            + f'opacity="{shape.opacity:g}" style="stroke:{ink}"/>'
        )
    return (
        f'<text x="{across(shape.x)}" dx="{shape.nudge:g}" y="{shape.y:.1f}" '
        f'text-anchor="{shape.anchor}" font-size="{shape.size:g}" '
        + 'font-weight="600" ' * shape.bold
        + f'style="fill:{ink}">{_xml(shape.text)}</text>'
    )


def to_pdf(chart: Chart) -> bytes:
    """Vector, with its fonts embedded, as publishers ask."""
    from reportlab.pdfgen.canvas import Canvas

    title, top = _title(chart)
    size, file = (chart.width + 2 * _MARGIN, chart.height + top + _MARGIN), io.BytesIO()
    scale = _COLUMN / size[0]
    page = (_COLUMN, size[1] * scale)
    usual, _ = _lettering("", bold=False)
    canvas = Canvas(file, page, invariant=True, initialFontName=usual)  # type: ignore[arg-type]
    canvas.setTitle(one_line(chart.title))
    canvas.scale(scale, scale)
    canvas.translate(_MARGIN, size[1] - top)
    canvas.setLineCap(1)
    write = {
        "start": canvas.drawString,
        "middle": canvas.drawCentredString,
        "end": canvas.drawRightString,
    }
    for shape in [*title, *chart.shapes]:
        canvas.setFillColor(INKS[shape.ink])
        if isinstance(shape, Dot):
            canvas.circle(shape.x * chart.width, -shape.y, shape.radius, stroke=0, fill=1)
        elif isinstance(shape, Line):
            canvas.setStrokeColor(INKS[shape.ink], shape.opacity)
            canvas.setLineWidth(shape.width)
            canvas.setDash([2, 4] if shape.dashed else [])
            canvas.line(shape.x1 * chart.width, -shape.y1, shape.x2 * chart.width, -shape.y2)
        else:
            font, text = _lettering(one_line(shape.text), shape.bold)
            canvas.setFont(font, 0.88 * shape.size)  # A wide face.
            write[shape.anchor](shape.x * chart.width + shape.nudge, -shape.y, text)
    canvas.save()
    return file.getvalue()


def _lettering(text: str, bold: bool) -> tuple[str, str]:
    """The first font that has most of the text, and the text with ? for each letter it lacks."""
    text, usual = unicodedata.normalize("NFC", text), "VeraBd.ttf" if bold else "Vera.ttf"
    fonts = [usual] if set(text) <= _letters(usual) else [usual, *_OTHER_FONTS]
    font = max(fonts, key=lambda font: len(set(text) & _letters(font)))
    return font, "".join(letter if letter in _letters(font) else "?" for letter in text)


@cache
def _letters(font: str) -> frozenset[str]:
    """Register a font, if it is installed. Letters that run from right to left can't be set."""
    from reportlab.pdfbase.pdfmetrics import registerFont
    from reportlab.pdfbase.ttfonts import TTFError, TTFont

    try:
        registerFont(found := TTFont(font, font))
    except TTFError:
        return frozenset()
    letters = (chr(code) for code, glyph in found.face.charToGlyph.items() if glyph)
    return frozenset(own for own in letters if unicodedata.bidirectional(own) not in ("R", "AL"))
