"""An extreme long shot: hazy ridges at dusk, and a backlit walker on a third."""

import math

import numpy as np
from PIL import Image, ImageOps

from paint_demo import paint
from paint_demo.paint import HEIGHT, WIDTH, Pen, Point, Scene, X, Y
from videoaesbench.probes.filters import Floats, to_picture

_TRAVEL = 40  # How far the furthest ridge slides as the camera circles the walker.
_SUMMIT = 296
_INK = "#0e0a14"
# The sky from the top down; the ridges from far to near; the haze; the sun's glow.
_AMBER = (
    {0.0: "#6e2f4c", 70: "#c4524f", 140: "#f58a4b", 215: "#ffd08a"},
    {0: "#e98657", 0.35: "#bd4f49", 0.7: "#742c40", 1: "#3d1a2f"},
    "#f7935f",
    "#ffd58f",
)
_BLUE = (
    {0.0: "#152a5c", 70: "#2c5a96", 140: "#68a3cc", 215: "#cdebf2"},
    {0: "#7db0d4", 0.35: "#4679ad", 0.7: "#244778", 1: "#12244a"},
    "#9fcfe8",
    "#dff3ff",
)


def scene(rng: np.random.Generator, side: str, warm: bool) -> Scene:
    sky_stops, ridge_stops, haze, glow = _AMBER if warm else _BLUE
    walker_x = paint.THIRDS[side]
    sun = (walker_x + (WIDTH / 2 - walker_x) * 0.3, 150)
    sky = to_picture(_sky(rng, paint.ramp(Y, sky_stops), sun, paint.colour(glow)))
    glare = np.exp(-paint.distance(sun) / 130) * 0.75

    ridges = []
    for near in np.linspace(0, 1, 6).tolist():
        level = 192 + 158 * near**1.25
        line = level + paint.skyline(rng, 9 - round(4 * near), WIDTH + _TRAVEL) * (24 + 4 * near)
        mist = (Y - level + 12) / 75 + paint.noise(rng, (5, 12), 3) * 0.07
        rock = paint.ramp(np.full((1, 1), near), ridge_stops)
        rock = paint.mix(rock, paint.colour(haze), mist.clip(0, 1) * (0.8 - 0.5 * near))
        rock = paint.shine(rock, paint.colour(glow), glare * (1 - 0.5 * near))
        ridges.append((to_picture(rock), paint.stencil(paint.below(line)), 1 - 0.8 * near))
    crag = _crag(rng, walker_x)

    def picture(time: float) -> Image.Image:
        canvas = sky.copy()
        for rock, outline, speed in ridges:
            canvas.paste(rock, mask=paint.slide(outline, _TRAVEL * speed * time))
        canvas.paste(crag, mask=crag)
        walker = _walker(time) if side == "left" else ImageOps.mirror(_walker(time))
        paint.place(canvas, walker, (walker_x, _SUMMIT + 2))
        return canvas

    return picture


def _sky(rng: np.random.Generator, gradient: Floats, sun: Point, glow: Floats) -> Floats:
    away = paint.distance(sun)
    streaks = paint.noise(rng, (3, 16), 5) - 0.35
    sky = paint.shine(gradient, glow, streaks.clip(0, 2) * np.exp(-away / 420) * 0.3)
    sky = paint.shine(sky, glow, np.exp(-away / 85))
    return paint.mix(sky, paint.colour("#fffdf4"), (23 - away) / 2)


def _crag(rng: np.random.Generator, summit_x: float) -> Image.Image:
    """The near peak, with pines on its slopes."""
    away = np.maximum(np.abs(X[0] - summit_x) - 16, 0)
    rough = paint.skyline(rng, 36) * 10 * np.minimum(away / 30, 1)
    # A cliff before the walker, and a long shoulder behind.
    ahead = (X[0] - summit_x) * (WIDTH / 2 - summit_x) > 0
    line = _SUMMIT + 128 * (1 - np.exp(-away / np.where(ahead, 58, 260))) + rough
    pen = Pen(WIDTH, HEIGHT)
    for x in rng.choice(np.flatnonzero(away > 120), 70).tolist():
        tall = rng.uniform(0.4, 1) * min(away[x] / 5, 70)
        _pine(pen, rng, (x - WIDTH / 2, line[x] + 6 - HEIGHT / 2), tall)
    crag = pen.sprite()
    crag.paste(_INK, mask=paint.stencil(paint.below(line)))
    return crag


def _pine(pen: Pen, rng: np.random.Generator, foot: Point, tall: float) -> None:
    x, y = foot
    for down in np.linspace(0.14, 1, 11):
        reach, bough = tall * 0.2 * down * rng.uniform(0.7, 1.2), y - tall * (1 - down)
        pen.shape([(x - reach, bough), (x, bough - tall * 0.17), (x + reach, bough)], _INK)


def _walker(time: float) -> Image.Image:
    """Standing on the sprite's centre, with a staff, and a scarf in the wind."""
    pen = Pen(64, 104, unit=1.05)
    pen.dot((0.4, -39), 3.1, _INK)
    pen.line([(-4.6, -40.2), (5.2, -40.8)], 1, _INK)
    pen.shape([(-1.5, -37), (-4.4, -33.5), (-5, -17), (4.4, -17), (4, -33), (2, -37)], _INK)
    pen.line([(-5.6, -33), (-6.2, -22)], 5, _INK)
    pen.line([(-2, -19), (-3, -9), (-4.6, 0)], 3.2, _INK)
    pen.line([(2, -19), (4, -10), (4, 0)], 3.2, _INK)
    pen.line([(3, -33), (6.5, -26), (11, -27.5)], 2.3, _INK)
    pen.line([(10.6, -35), (12.4, 0)], 1, _INK)
    scarf = [(-x, -36 - x / 6 + math.sin(x / 2.2 - time * 25) * x / 9) for x in range(17)]
    pen.line(scarf, 1.4, _INK)
    return pen.sprite()
