"""The two kinds of chart: scores along a line, and curves against strength."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.probes import RELIABLE, Curve
from videoaesbench.report.drawing import Chart, Dot, Label, Line, Shape
from videoaesbench.text import one_line

_TRACK = 0.86  # The rest of the width holds the value.
_MOST_ROWS = 30

Inks = Mapping[str, str]  # Each series' ink, by its name.


@dataclass(frozen=True)
class Mark:
    value: float | None
    ci95: Interval | None
    ink: str = "s0"
    chance: float | None = None


@dataclass(frozen=True)
class DotRow:
    label: str
    count: int
    marks: Sequence[Mark]


def dot_plot(
    key: str,
    title: str,
    rows: Sequence[DotRow],
    legend: Inks,
    low: float = 0,
    high: float = 100,
    decimals: int = 1,
) -> Chart:
    """For each row, a line for each series: its score, its interval and the chance level."""

    def across(value: float) -> float:
        return _TRACK * (value - low) / (high - low)

    shapes, y = _legend(legend)
    for row in rows[:_MOST_ROWS]:
        y += 14
        if row.label:
            shapes.append(Label(0, y, _shortened(row.label, 34)))
            shapes.append(Label(_TRACK, y, f"n = {row.count:,}", "soft", "end", 11))
        y -= 3 if row.label else 20
        for mark in row.marks:
            y += 16
            shapes.append(Line(0, y, _TRACK, y, "track", 2))
            if mark.value is None:
                continue
            start, end = map(across, mark.ci95 or (mark.value, mark.value))
            shapes.append(Line(start, y, end, y, mark.ink, 7, 0.35))
            if mark.chance is not None:
                x = across(mark.chance)
                shapes.append(Line(x, y - 6, x, y + 6, "ink", 1.5))
            shapes.append(Dot(across(mark.value), y, mark.ink))
            shapes.append(Label(1, y + 4.5, f"{mark.value:.{decimals}f}", anchor="end", bold=True))
        y += 14
    for step in range(5):
        tick = low + step * (high - low) / 4
        shapes.append(Line(across(tick), y, across(tick), y + 4, "soft"))
        shapes.append(Label(across(tick), y + 17, f"{tick:g}", "soft", "middle", 11))
    notes = ["Band: 95% interval."]
    if any(mark.chance is not None for row in rows for mark in row.marks):
        notes.append("Bar: chance." if low == 0 else "Bar: no effect.")
    if len(rows) > _MOST_ROWS:
        notes.append(f"First {_MOST_ROWS} of {len(rows):,}.")
    shapes.append(Label(0, y + 38, " ".join(notes), "soft", size=11))
    return Chart(key, title, y + 42, shapes)


def curve_plot(key: str, title: str, curves: Mapping[str, Curve], inks: Inks) -> Chart:
    """Accuracy against strength, for each run. Strengths are spaced evenly, in order."""
    strengths = sorted({p.strength for curve in curves.values() for p in curve.points})
    several = len(inks) > 1
    shapes: list[Shape] = []
    top = 0.0
    for name, curve in curves.items():
        shapes.append(Dot(0.012, top + 8, inks[name], 4))
        words = f"{_shortened(name, 16)}: {curve.words}" if several else curve.words
        shapes.append(Label(0.012, top + 12, one_line(words, 48), size=12, bold=True, nudge=10))
        top += 18
    top += 14

    def down(score: float) -> float:
        return top + 1.2 * (100 - score)

    def across(strength: float, series: float = 0) -> float:
        return 0.1 + 0.9 * (strengths.index(strength) + 0.5) / len(strengths) + 0.022 * series

    for level in (0, 25, 50, 75, 100):
        criterion = level == 100 * RELIABLE
        ink = "soft" if criterion else "track"
        shapes.append(Line(0.1, down(level), 1, down(level), ink, dashed=criterion))
        shapes.append(Label(0.1, down(level) + 4, f"{level}", "soft", "end", 11, nudge=-6))
    for number, (name, curve) in enumerate(curves.items()):
        shift = number - (len(curves) - 1) / 2
        scored = [point for point in curve.points if point.n]
        points = [
            (across(p.strength, shift), *map(down, (p.accuracy, *p.ci95, p.chance or 0)))
            for p in scored
            if p.accuracy is not None and p.ci95
        ]
        # The unchanged clips are another task, so no line joins them to the rest.
        start = sum(not point.strength for point in scored)
        shapes += [*_curve(points[:start], inks[name]), *_curve(points[start:], inks[name])]
    for strength in strengths[:: 1 + len(strengths) // 9]:
        tick = f"{strength:g}" if strength else "none"
        shapes.append(Label(across(strength), down(0) + 18, tick, "soft", "middle", 11))
    unit = one_line(next(iter(curves.values())).unit, 44)
    counts = [point.n for curve in curves.values() for point in curve.points]
    each = " to ".join(map(str, sorted({min(counts), max(counts)})))
    shapes.append(Label(0.55, down(0) + 35, unit, "ink", "middle", 11))
    shapes.append(Label(0.55, down(0) + 51, f"n = {each} a point", "soft", "middle", 11))
    return Chart(key, title, down(0) + 56, shapes, width=340)


def _curve(points: Sequence[Sequence[float]], ink: str) -> Iterator[Shape]:
    for x, _, low, high, chance in points:
        yield Line(x, low, x, high, ink, 5, 0.25)
        yield Line(x - 0.018, chance, x + 0.018, chance, "ink", 1.5)
    for (x1, y1, *_), (x2, y2, *_) in pairwise(points):
        yield Line(x1, y1, x2, y2, ink, 1.8)
    for x, y, *_ in points:
        yield Dot(x, y, ink, 3.8)


def _legend(legend: Inks) -> tuple[list[Shape], float]:
    """The shapes, and the height that they take."""
    if len(legend) < 2:
        return [], 0
    columns = max(1, min(3, 42 // (max(map(len, legend)) + 3)))
    shapes: list[Shape] = []
    for index, (name, ink) in enumerate(legend.items()):
        x, y = 0.01 + index % columns / columns, 8 + 18 * (index // columns)
        shapes += [Dot(x, y, ink), Label(x, y + 4, _shortened(name, 44), size=12, nudge=10)]
    return shapes, y + 18


def _shortened(name: str, width: int) -> str:
    """Cut from the middle, since the names of runs often differ only at their ends."""
    return name if len(name) <= width else f"{name[: width // 2]}…{name[1 - width // 2 :]}"
