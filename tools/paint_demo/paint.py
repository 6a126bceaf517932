"""Brushes for the demo's scenes. Lengths are pixels, and colours run from 0 to 255."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from videoaesbench.probes.filters import Floats, to_picture

WIDTH, HEIGHT = 768, 432
SIZE = (WIDTH, HEIGHT)
X: Floats = np.arange(WIDTH, dtype=np.float32)[None, :]
Y: Floats = np.arange(HEIGHT, dtype=np.float32)[:, None]
THIRDS = {"left": WIDTH / 3, "right": WIDTH * 2 / 3}

Point = tuple[float, float]
Scene = Callable[[float], Image.Image]  # The picture at a time from 0 to 1.


def colour(code: str) -> Floats:
    return np.array(ImageColor.getrgb(code), np.float32)


def ramp(position: Floats, stops: Mapping[float, str]) -> Floats:
    """The colour at each position, blended between the stops."""
    channels = np.array([colour(code) for code in stops.values()]).T
    blended = [np.interp(position, list(stops), channel) for channel in channels]
    return np.stack(blended, axis=-1, dtype=np.float32)


def mix(under: Floats, over: Floats, amount: Floats) -> Floats:
    return np.asarray(under + (over - under) * amount.clip(0, 1)[..., None])


def shine(under: Floats, light: Floats, amount: Floats) -> Floats:
    """Add light, which nears white without clipping."""
    return under + (255 - under) * (light / 255) * np.clip(amount, 0, 1)[..., None]


def distance(centre: Point) -> Floats:
    return np.asarray(np.hypot(X - centre[0], Y - centre[1]))


def noise(
    rng: np.random.Generator, cells: tuple[int, int], octaves: int = 4, size: tuple[int, int] = SIZE
) -> Floats:
    """Cloudy noise about 0, whose coarsest features number `cells` across and down."""
    total = np.zeros(size[::-1], np.float32)
    for octave in range(octaves):
        grid = rng.standard_normal((cells[1] << octave, cells[0] << octave), np.float32)
        total += (
            np.asarray(Image.fromarray(grid).resize(size, Image.Resampling.BICUBIC)) / 2**octave
        )
    return total


def skyline(rng: np.random.Generator, peaks: int, width: int = WIDTH) -> Floats:
    """A jagged line about 0, with sharp peaks and smaller crags on their slopes."""
    line = np.zeros(width, np.float32)
    for octave in range(7):
        count = int(peaks * 2.1**octave) + 2
        heights = rng.uniform(-1, 1, count)
        line += np.interp(np.linspace(0, count - 1, width), range(count), heights) / 2.05**octave
    return line - float(line.mean())


def below(line: Floats) -> Floats:
    """1 under a line of heights and 0 over it, with a smooth edge."""
    return (Y - line + 0.5).clip(0, 1)


def stencil(amount: Floats) -> Image.Image:
    return to_picture(amount * 255)


def cut_out(rgb: Floats, amount: Floats) -> Image.Image:
    picture = to_picture(rgb)
    picture.putalpha(stencil(amount))
    return picture


def slide(layer: Image.Image, left: float) -> Image.Image:
    """The frame-sized part of a wide layer that starts `left` pixels in."""
    return layer.resize(SIZE, Image.Resampling.BILINEAR, (left, 0, left + WIDTH, HEIGHT))


def place(
    canvas: Image.Image, sprite: Image.Image, centre: Point, scale: float = 1, turn: float = 0
) -> None:
    """Lay a sprite on the canvas, between pixels if need be, so that it moves smoothly."""
    left, top = centre[0] - sprite.width * scale / 2, centre[1] - sprite.height * scale / 2
    nudge = (left % 1 / scale, top % 1 / scale)
    moved = sprite.rotate(turn, Image.Resampling.BILINEAR, translate=nudge)  # type: ignore[arg-type]
    size = (round(sprite.width * scale), round(sprite.height * scale))
    moved = moved.resize(size, Image.Resampling.BOX)
    canvas.paste(moved, (int(left // 1), int(top // 1)), moved)


def curve(*controls: Point) -> list[Point]:
    """Points along a Bézier curve."""
    along = np.linspace(0, 1, 24)[:, None, None]
    points = np.array(controls, float)[None]
    while points.shape[1] > 1:
        points = points[:, :-1] * (1 - along) + points[:, 1:] * along
    return [(x, y) for x, y in points[:, 0]]


class Pen:
    """Draws smooth-edged shapes on a clear sprite, measuring from its centre."""

    _FINE = 4

    def __init__(self, width: int, height: int, unit: float = 1) -> None:
        self._sheet = Image.new("RGBA", (width * self._FINE, height * self._FINE))
        self._draw = ImageDraw.Draw(self._sheet)
        self._unit = unit * self._FINE

    def shape(self, points: Iterable[Point], fill: str) -> None:
        self._draw.polygon(self._on_sheet(points), fill)

    def line(self, points: Sequence[Point], width: float, fill: str) -> None:
        self._draw.line(self._on_sheet(points), fill, max(1, round(width * self._unit)), "curve")

    def dot(self, centre: Point, radius: float, fill: str) -> None:
        self._draw.circle(self._on_sheet([centre])[0], radius * self._unit, fill)

    def sprite(self) -> Image.Image:
        return self._sheet.reduce(self._FINE)

    def _on_sheet(self, points: Iterable[Point]) -> list[Point]:
        x0, y0 = self._sheet.width / 2, self._sheet.height / 2
        return [(x0 + x * self._unit, y0 + y * self._unit) for x, y in points]
