"""A close-up with shallow depth of field: one sharp flower against green and gold bokeh."""

import math

import numpy as np
from PIL import Image

from paint_demo import paint
from paint_demo.paint import HEIGHT, WIDTH, Pen, Point, Scene
from videoaesbench.probes.filters import Floats, defocus, to_picture

# From a petal's base to its tip.
PETALS = {
    "pink": {0.1: "#7c0b45", 0.38: "#e23d8b", 0.7: "#fb8fc0", 1: "#ffd6e8"},
    "violet": {0.1: "#2d1070", 0.38: "#7443d6", 0.7: "#ab86f5", 1: "#e2d4ff"},
    "orange": {0.1: "#8a1c05", 0.38: "#ea560c", 0.7: "#ff9426", 1: "#ffcf78"},
}
_RADIUS = 178
_SHEET = 400
_DRIFT = 30


def scene(rng: np.random.Generator, side: str, petals: str) -> Scene:
    flower_x = paint.THIRDS[side]
    sun = (WIDTH * (5 / 6 if side == "left" else 1 / 6), 20)
    meadow = defocus(_meadow(rng, sun), 13).resize((WIDTH + _DRIFT, HEIGHT))
    discs = [_disc(rng, sun) for _ in range(46)]
    head, stem = _head(rng, petals), _stem()

    def picture(time: float) -> Image.Image:
        canvas = paint.slide(meadow, _DRIFT * time)
        for disc, (x, y), speed in discs:
            paint.place(canvas, disc, (x - _DRIFT * speed * time, y - 8 * speed * time))
        sway = math.sin(time * 5)
        x = flower_x + 6 * sway
        paint.place(canvas, stem, (x, 345))
        paint.place(canvas, head, (x, 205), turn=-2 * sway)
        return canvas

    return picture


def _meadow(rng: np.random.Generator, sun: Point) -> Image.Image:
    light = np.exp(-paint.distance(sun) / 380) + paint.noise(rng, (7, 4), 2) * 0.075
    greens = {0.05: "#06190f", 0.3: "#17421f", 0.55: "#5a8429", 0.8: "#c3c95c", 1.05: "#fff2b8"}
    meadow = to_picture(paint.ramp(light, greens))
    pen = Pen(WIDTH // 2, HEIGHT // 2)
    for x, lean, top in rng.uniform((-200, -50, -20), (200, 50, 80), (26, 3)):
        blade = paint.curve((x, 110), (x, top + 30), (x + lean, top))
        pen.line(blade, 3, str(rng.choice(["#0b2a14", "#2f6424", "#6d9a34"])))
    grass = pen.sprite().resize(paint.SIZE)
    meadow.paste(grass, mask=grass)
    return meadow


def _disc(rng: np.random.Generator, sun: Point) -> tuple[Image.Image, Point, float]:
    """An out-of-focus highlight, where it starts, and how fast it drifts."""
    radius = rng.uniform(13, 36)
    away = np.hypot(*np.mgrid[-40:41, -40:41]) / radius
    centre = (sun[0] + rng.normal(0, 230), abs(rng.normal(0, 190)) + 10)
    brightness = rng.uniform(0.14, 0.55) * math.exp(-math.dist(centre, sun) / 520)
    amount = ((1 - away) * radius / 3.5).clip(0, 1) * (0.8 + 0.3 * away**4) * brightness
    tint = paint.colour(str(rng.choice(["#fff6c4", "#ffe58a", "#e9f7a1"])))
    return paint.cut_out(np.broadcast_to(tint, (81, 81, 3)), amount), centre, radius / 24


def _head(rng: np.random.Generator, petals: str) -> Image.Image:
    head = Image.new("RGBA", (_SHEET, _SHEET))
    for count, length, shade in ((17, 1, 0.74), (15, 0.9, 0.92), (13, 0.68, 1.04)):
        first = rng.uniform(0, 360)
        for index in rng.permutation(count):
            angle = first + 360 * index / count + rng.normal(0, 2.5)
            lit = shade * (1 + 0.07 * math.sin(math.radians(angle)))
            petal = _petal(rng, _RADIUS * length * rng.uniform(0.93, 1.03), petals, lit)
            head.alpha_composite(petal.rotate(angle, Image.Resampling.BILINEAR))
    head.alpha_composite(_heart())
    return head


def _petal(rng: np.random.Generator, length: float, petals: str, lit: float) -> Image.Image:
    """Pointing right from the centre of a sheet, veined, with the shadow that it casts."""
    y, x = np.mgrid[-40:40, 0 : _SHEET // 2].astype(np.float32)
    along = x / length
    y = y + rng.normal(0, 5) * along**2
    half_width = length * 0.148 * np.sin(np.pi * along.clip(0, 1) ** 1.65).clip(0) ** 0.55 + 0.01
    across = (y / half_width).clip(-1, 1)
    veins = 0.035 * np.cos(across * 11) + 0.02 * np.cos(across * 27 + rng.uniform(0, 6))
    rgb = paint.ramp((along + veins + 0.12 * across**4) * lit, PETALS[petals])
    rgb *= (lit**0.3 * (1 + 0.06 * across + veins * 0.6))[..., None]
    cover: Floats = (half_width - np.abs(y)).clip(0, 1)
    shadow = defocus(paint.cut_out(rgb * 0.3, cover * (1.05 - along).clip(0, 1)), 4)
    sheet = Image.new("RGBA", (_SHEET, _SHEET))
    for layer in (shadow, paint.cut_out(rgb, cover)):
        sheet.alpha_composite(layer, (_SHEET // 2, _SHEET // 2 - 40))
    return sheet


def _heart() -> Image.Image:
    """Florets, on the golden-angle spiral that real ones follow."""
    pen = Pen(_SHEET, _SHEET)
    pen.dot((0, 0), 41, "#3d1c06")
    for index in range(330, 0, -1):
        out, angle = math.sqrt(index / 330), index * math.pi * (3 - math.sqrt(5))
        x, y, size = 41 * out * math.cos(angle), 41 * out * math.sin(angle), 1.2 + 1.3 * out
        lightness = 26 + 24 * out - y / 4
        pen.dot((x, y), size, f"hsl({52 - 16 * out:.0f}, 92%, {lightness:.0f}%)")
        pen.dot((x, y - size / 3), size / 2.2, f"hsl(50, 100%, {lightness + 22:.0f}%)")
    return pen.sprite()


def _stem() -> Image.Image:
    pen = Pen(80, 200)
    for shift, width, green in ((0, 13, "#1f4a17"), (1.5, 7, "#3f7a25"), (3, 2, "#86b545")):
        pen.line(paint.curve((shift, -100), (shift + 2, 20), (shift - 14, 104)), width, green)
    return pen.sprite()
