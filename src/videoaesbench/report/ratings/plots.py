"""The charts of ratings and of agreement."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from videoaesbench.analysis.ratings.agreement import CriterionAgreement
from videoaesbench.questions.ratings.criteria import LEVELS, OVERALL
from videoaesbench.report.drawing import SERIES, Chart, Dot, Label, Line, Shape
from videoaesbench.report.plots import DotRow, Mark, dot_plot
from videoaesbench.report.ratings import words
from videoaesbench.tasks.rating.ratings import Ratings

_MOST_POINTS = 1500
_LEFT, _TOP, _HEIGHT = 0.1, 26, 290


class Point(NamedTuple):
    x: float
    y: float
    ink: str


def inks(names: Sequence[str]) -> dict[str, str]:
    return {name: f"s{min(index, len(SERIES) - 1)}" for index, name in enumerate(names)}


def groups_plot(ratings: Ratings) -> Chart:
    ink = inks(list(ratings.groups))
    means = {name: group.means[OVERALL] for name, group in ratings.groups.items()}
    rows = [DotRow(name, m.n, [Mark(m.value, m.ci95, ink[name])]) for name, m in means.items()]
    return dot_plot("groups", "Mean overall rating", rows, {}, 1, 5, decimals=2)


def histogram(scores: Sequence[float]) -> Chart:
    counts, edges = np.histogram(scores, np.linspace(0.95, 5.05, 42))
    shapes: list[Shape] = [Line(0, 126, 1, 126, "track", 2)]
    for count, edge in zip(counts.tolist(), edges.tolist(), strict=False):
        if count:
            x = 0.06 + 0.22 * (edge - 0.95)
            shapes.append(Line(x, 120, x, 120 - 112 * count / counts.max(), "s0", 6))
    for step, level in enumerate(LEVELS):
        shapes.append(Label(0.06 + 0.22 * step, 144, str(step + 1), "ink", "middle", 12, bold=True))
        shapes.append(Label(0.06 + 0.22 * step, 159, level, "soft", "middle", 11))
    return Chart("histogram", "How the overall ratings are spread", 164, shapes)


def standings_plot(criterion: str, found: CriterionAgreement) -> Chart:
    votes, ink = found.ties is not None, inks([model.name for model in found.models])
    mains = {name: next(iter(own.values())) for name, own in words.standings(found).items()}
    rows = [
        DotRow(name, m.n, [Mark(m.value, m.ci95, ink.get(name, "ink"), 50 if votes else None)])
        for name, m in mains.items()
    ]
    lowest = min(((m.ci95 or (m.value or 0,))[0] for m in mains.values()), default=0)
    low, high = (0, 100) if votes else (-1 if lowest < 0 else 0, 1)
    what = "pairs ordered as people did, %" if votes else "rank correlation with people (SRCC)"
    heading = f"{words.title(criterion)}: {what}"
    return dot_plot("standings", heading, rows, {}, low, high, words.decimals_of(found))


def scatter(title: str, points: Sequence[Point], across: str, up: str) -> Chart:
    """Each axis spans its own values, since tools score on scales of their own."""
    points = points[:: math.ceil(len(points) / _MOST_POINTS)]
    xs, ys = _ticks([p.x for p in points]), _ticks([p.y for p in points])

    def place(x: float, y: float) -> tuple[float, float]:
        return (
            _LEFT + (0.97 - _LEFT) * (x - xs[0]) / (xs[-1] - xs[0]),
            _TOP + _HEIGHT * (ys[-1] - y) / (ys[-1] - ys[0]),
        )

    shapes: list[Shape] = [Label(0, 10, f"↑ {up}", "soft", size=11)]
    for tick in ys:
        y = place(xs[0], tick)[1]
        shapes += [
            Line(_LEFT, y, 0.97, y, "track"),
            Label(_LEFT, y + 4, f"{tick:g}", "soft", "end", 11, nudge=-10),
        ]
    bottom = _TOP + _HEIGHT
    shapes += [
        Label(place(tick, ys[0])[0], bottom + 20, f"{tick:g}", "soft", "middle", 11) for tick in xs
    ]
    shapes.append(Label(0.97, bottom + 38, f"{across} →", "soft", "end", 11))
    radius = 4 if len(points) < 300 else 2.5
    shapes += _fanned([Dot(*place(p.x, p.y), p.ink, radius) for p in points])
    return Chart("scatter", title, bottom + 42, shapes)


def _fanned(dots: Sequence[Dot]) -> Iterator[Dot]:
    """Dots that would hide each other form a small spiral, so that ties show their number."""
    seen: dict[tuple[float, float], int] = {}
    for dot in dots:
        turn = seen[dot.x, dot.y] = seen.get((dot.x, dot.y), -1) + 1
        reach, angle = min(2.2 * math.sqrt(turn), 16), 2.4 * turn
        yield Dot(
            dot.x + reach * math.cos(angle) / 400,
            dot.y + reach * math.sin(angle),
            dot.ink,
            dot.radius,
        )


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that enclose the values."""
    low, high = min(values), max(values)
    if (high - low) <= 1e-6 * max(1e-3, abs(high)):
        low, high = low - max(1, abs(low) / 10), high + max(1, abs(high) / 10)
    size = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(size * m for m in (1, 2, 5, 10) if (high - low) / (size * m) <= 5.5)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
