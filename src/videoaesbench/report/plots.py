"""The kinds of chart: scores along a line, and curves against frames or strength."""

import math
import textwrap
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.probes import RELIABLE, Curve
from videoaesbench.analysis.scores import Score
from videoaesbench.report.drawing import Chart, Dot, Label, Line, Shape
from videoaesbench.text import one_line

_TRACK = 0.86  # The rest of the width holds the value.
_WIDTH = 340
_LINE = 46  # Letters.
_MOST_HEIGHT = 750  # Of the title and the rows. With a caption, this fills a column of a paper.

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
    counts = {row.count for row in rows}
    labels = [_wrapped(row.label, _LINE if len(counts) == 1 else _LINE - 10) for row in rows]
    heights = [_height(len(lines), len(row.marks)) for lines, row in zip(labels, rows, strict=True)]
    room = _MOST_HEIGHT - 18 * len(_wrapped(title, 40)) - y
    drawn = max(1, bisect(list(accumulate(heights)), room))
    stretch = min(1.35, max(1.0, room / max(1, sum(heights))))  # A short chart gets more air.
    for row, lines, height in zip(rows[:drawn], labels, heights, strict=False):
        if lines and len(counts) > 1:
            shapes.append(Label(_TRACK, y + 13, f"n = {row.count:,}", "soft", "end", 11))
        shapes += (Label(0, y + 13 + 14 * place, line) for place, line in enumerate(lines))
        for place, mark in enumerate(row.marks):
            down = 14 * len(lines) + stretch * (9 + 12 * place)
            shapes += _mark(mark, y + down, across, decimals)
        y += stretch * height
    for step in range(5):
        tick = low + step * (high - low) / 4
        shapes.append(Line(across(tick), y, across(tick), y + 4, "soft"))
        shapes.append(Label(across(tick), y + 17, f"{tick:g}", "soft", "middle", 11))
    notes = [f"n = {count:,}." for count in counts if len(counts) == 1] + ["Band: 95% interval."]
    if any(mark.chance is not None for row in rows for mark in row.marks):
        notes.append("Bar: chance." if low == 0 else "Bar: no effect.")
    shapes.append(Label(0, y + 36, " ".join(notes), "soft", size=11))
    if drawn < len(rows):
        y += 14
        shapes.append(Label(0, y + 36, f"First {drawn} of {len(rows):,}.", "soft", size=11))
    return Chart(key, title, y + 40, shapes, _WIDTH)


def _height(lines: int, marks: int) -> int:
    return 14 * lines + 12 * marks + 4


def series_that_fit(rows: int) -> int:
    """How many lines each of so many rows can have, if the chart and its legend fit a page."""
    return max(2, (_MOST_HEIGHT - 60 - rows * _height(1, 0)) // (12 * rows + 24))


def _mark(mark: Mark, y: float, across: Callable[[float], float], decimals: int) -> Iterator[Shape]:
    yield Line(0, y, _TRACK, y, "track", 2)
    if mark.value is None:
        return
    if mark.ci95:
        yield Line(across(mark.ci95[0]), y, across(mark.ci95[1]), y, mark.ink, 7, 0.35)
    if mark.chance is not None:
        yield Line(across(mark.chance), y - 5, across(mark.chance), y + 5, "ink", 1.5)
    yield Dot(across(mark.value), y, mark.ink)
    yield Label(1, y + 4.5, f"{mark.value:.{decimals}f}", anchor="end", bold=True)


def frames_plot(title: str, ablations: Mapping[str, Mapping[int, Score]]) -> Chart:
    """Score against the number of frames, on a log scale, with a line for each model."""
    inks = {name: f"s{index}" for index, name in enumerate(ablations)}
    shapes, top = _legend(inks, fewest=1)
    counts = sorted({frames for scores in ablations.values() for frames in scores})
    bounds = [end for own in ablations.values() for s in own.values() for end in s.ci95 or ()]
    step = next(step for step in (1, 2, 5, 10, 20) if max(bounds) - min(bounds) <= 5 * step)
    low, high = step * math.floor(min(bounds) / step), step * math.ceil(max(bounds) / step)

    def down(score: float) -> float:
        return top + 8 + 170 * (high - score) / (high - low)

    def across(frames: int) -> float:
        return 0.17 + 0.76 * math.log(frames / counts[0]) / math.log(counts[-1] / counts[0])

    for level in range(low, high + 1, step):
        shapes.append(Line(0.1, down(level), 1, down(level), "track"))
        shapes.append(Label(0.1, down(level) + 4, f"{level}%", "soft", "end", 11, nudge=-4))
    for number, (name, scores) in enumerate(ablations.items()):
        shift = 0.016 * (number - (len(ablations) - 1) / 2)
        points = [_point(across(frames) + shift, own, down) for frames, own in scores.items()]
        shapes += _curve(points, inks[name])
    shapes += (Label(across(n), down(low) + 18, f"{n}", "soft", "middle", 11) for n in counts)
    shapes.append(Label(0.55, down(low) + 35, "Frames per video", "ink", "middle", 11))
    note = f"n = {next(iter(scores.values())).n:,}. Band: 95% interval."
    shapes.append(Label(0.55, down(low) + 51, note, "soft", "middle", 11))
    return Chart("frames", title, down(low) + 56, shapes, _WIDTH)


def curve_plot(key: str, title: str, curves: Mapping[str, Curve], inks: Inks) -> Chart:
    """Accuracy against strength, for each run. Strengths are spaced evenly, in order."""
    strengths = sorted({p.strength for curve in curves.values() for p in curve.points})
    several = len(inks) > 1
    shapes: list[Shape] = []
    top = 0.0
    for name, curve in curves.items():
        shapes.append(Dot(0.012, top + 8, inks[name], 4))
        for line in _wrapped(f"{name}: {curve.words}" if several else curve.words, _LINE - 2):
            shapes.append(Label(0.012, top + 12, line, size=12, bold=True, nudge=10))
            top += 15
        top += 3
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
        points = [_point(across(point.strength, shift), point, down) for point in scored]
        for point in scored:
            x, y = across(point.strength, shift), down(point.chance or 0)
            shapes.append(Line(x - 0.018, y, x + 0.018, y, "ink", 1.5))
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
    return Chart(key, title, down(0) + 56, shapes, _WIDTH)


def _point(x: float, score: Score, down: Callable[[float], float]) -> Sequence[float]:
    return x, *map(down, (score.accuracy or 0, *(score.ci95 or (0, 0))))


def _curve(points: Sequence[Sequence[float]], ink: str) -> Iterator[Shape]:
    for x, _, low, high in points:
        yield Line(x, low, x, high, ink, 5, 0.25)
    for (x1, y1, *_), (x2, y2, *_) in pairwise(points):
        yield Line(x1, y1, x2, y2, ink, 1.8)
    for x, y, *_ in points:
        yield Dot(x, y, ink, 3.8)


def _legend(legend: Inks, fewest: int = 2) -> tuple[list[Shape], float]:
    """The shapes, and the height that they take."""
    if len(legend) < fewest:
        return [], 0
    columns = max(1, min(3, _LINE // (max(map(len, legend)) + 4)))
    shapes: list[Shape] = []
    y = -8.0
    for index, (name, ink) in enumerate(legend.items()):
        x = 0.01 + index % columns / columns
        y += 16 * (index % columns == 0)
        shapes.append(Dot(x, y, ink))
        for place, line in enumerate(_wrapped(name, _LINE)):
            y += 14 * bool(place)
            shapes.append(Label(x, y + 4, line, size=12, nudge=10))
    return shapes, y + 16


def _wrapped(text: str, width: int) -> list[str]:
    """Names are never cut short, since two can differ anywhere."""
    return textwrap.wrap(one_line(text, 300), width)
