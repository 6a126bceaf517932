"""A low-key night in blues: a sailing boat on one third, and the moon's path on the other."""

import math

import numpy as np
from PIL import Image, ImageOps

from paint_demo import paint
from paint_demo.paint import HEIGHT, WIDTH, Pen, Point, Scene, X, Y
from videoaesbench.probes.filters import Floats, defocus, to_picture

_MOONLIGHT = paint.colour("#cfe4ff")


def scene(rng: np.random.Generator, side: str, high_horizon: bool) -> Scene:
    horizon = HEIGHT // 3 if high_horizon else HEIGHT * 2 // 3
    boat_x, waterline = paint.THIRDS[side], 300 if high_horizon else 338
    moon = (WIDTH - boat_x, 66 if high_horizon else 118)
    sky = to_picture(_sky(rng, moon, horizon))

    near = (Y[horizon:] - horizon) / (HEIGHT - horizon)
    water = paint.ramp(near, {0: "#16335c", 0.25: "#0c2142", 1: "#040b1d"})
    path = np.exp(-(((X - moon[0]) / (26 + 85 * near)) ** 2))
    swell, chop = _waves(rng, HEIGHT - horizon), _waves(rng, HEIGHT - horizon)
    boat = _boat() if side == "left" else ImageOps.mirror(_boat())

    def picture(time: float) -> Image.Image:
        slope = swell * math.cos(time * 7) + chop * math.sin(time * 7)
        glitter = np.clip(slope + path * 2.1 - 2.1, 0, 1.3) * np.sqrt(path) * 0.7
        light = glitter + path * 0.13 + np.clip(slope + 0.4, 0, 3) * 0.022
        canvas = sky.copy()
        canvas.paste(to_picture(paint.shine(water, _MOONLIGHT, light)), (0, horizon))
        centre = (boat_x + (time - 0.5) * (14 if side == "left" else -14), waterline)
        paint.place(canvas, _reflection(boat, time), centre, scale=0.5)
        paint.place(canvas, boat, centre, scale=0.5, turn=1.6 * math.sin(time * 6))
        return canvas

    return picture


def _sky(rng: np.random.Generator, moon: Point, horizon: int) -> Floats:
    away = paint.distance(moon)
    sky = paint.ramp(Y / horizon, {0: "#040920", 0.55: "#0b1d43", 1: "#234673"})
    stars = (rng.random((HEIGHT, WIDTH)) < 0.0022) * rng.random((HEIGHT, WIDTH)) ** 3
    sky = paint.shine(sky, _MOONLIGHT, stars * (1.3 - Y / horizon))
    sky = paint.shine(sky, paint.colour("#7fb0f0"), np.exp(-away / 75) * 0.62)
    clouds = (paint.noise(rng, (4, 13), 5) - 0.3).clip(0, 1.6) * (Y / horizon).clip(0, 1)
    sky = paint.shine(sky, _MOONLIGHT, clouds * np.exp(-away / 190) * 0.42)
    face = paint.ramp(paint.noise(rng, (48, 27), 3), {-1.4: "#c3d2e6", 0.3: "#f4f8ff"})
    sky = paint.mix(paint.shine(sky, _MOONLIGHT, np.exp((26 - away) / 9) * 0.3), face, 27 - away)
    # A far headland, on the moon's side.
    inland = ((X - WIDTH / 2) * np.sign(moon[0] - WIDTH / 2) - 190).clip(0) / 194
    land = horizon + 1 - inland**0.7 * (30 + 9 * paint.skyline(rng, 16))
    return paint.mix(sky, paint.colour("#0b1a38"), paint.below(land))


def _waves(rng: np.random.Generator, height: int) -> Floats:
    """Ripples that grow from the horizon to the foot of the frame."""
    size = (WIDTH, height)
    far = paint.noise(rng, (80, height), 1, size)
    middle = paint.noise(rng, (40, height // 3), 2, size)
    close = paint.noise(rng, (16, height // 6), 3, size)
    near: Floats = np.linspace(0, 1, height, dtype=np.float32)[:, None]
    return far * (1 - near) ** 2 + middle * 2.8 * near * (1 - near) + close * near**2


def _boat() -> Image.Image:
    """At twice its size, heading right, with its waterline across the sprite's centre."""
    pen = Pen(300, 580, unit=2)
    main = [(1, -131), *paint.curve((1, -131), (-22, -90), (-44, -55), (-50, -21)), (1, -19)]
    pen.shape(main, "#7f9cc6")
    pen.shape([*paint.curve((1, -131), (-12, -80), (-20, -50), (-19, -20)), (1, -19)], "#9db7db")
    jib = paint.curve((5, -120), (36, -84), (52, -48), (56, -15))
    pen.shape([*jib, *paint.curve((9, -18), (19, -50), (15, -88), (5, -120))], "#c6daf2")
    pen.line([(3, -137), (3, -8)], 1.6, "#070d1c")
    pen.line([(3, -18), (-53, -20)], 1.6, "#070d1c")
    pen.line([(-57, -9), (3, -136), (60, -13)], 0.35, "#56729c")
    pen.shape([(-27, -9), (-24, -16), (8, -16), (17, -9)], "#101c36")
    deck = paint.curve((-58, -10), (0, -7), (62, -14))
    pen.shape([*deck, *paint.curve((62, -14), (54, 0), (42, 2)), (-51, 2)], "#040813")
    pen.line(deck, 0.7, "#6d8bb6")
    for x in (-18, -10, -2):
        pen.dot((x, -12.4), 1.3, "#dcecff")
    return pen.sprite()


def _reflection(boat: Image.Image, time: float) -> Image.Image:
    """The boat upside down, faint, and broken by ripples."""
    mirrored = np.array(ImageOps.flip(boat))
    rows = np.arange(boat.height)[:, None]
    depth = (rows / boat.height * 2 - 1).clip(0)
    ripple = np.sin(rows / 2.3 + time * 14) + np.sin(rows / 5.1 - time * 9)
    columns = (np.arange(boat.width) + (ripple * (3 + 14 * depth)).astype(int)) % boat.width
    mirrored = mirrored[rows, columns]
    mirrored[..., 3] = mirrored[..., 3] * (0.55 * (1 - depth) ** 2.5)
    return defocus(Image.fromarray(mirrored), 1)
