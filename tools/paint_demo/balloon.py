"""A high-key, symmetrical picture: one vivid balloon, centred over a pale, still lake."""

import numpy as np
from PIL import Image, ImageOps

from paint_demo import paint
from paint_demo.paint import HEIGHT, WIDTH, Pen, Scene, X, Y
from videoaesbench.probes.filters import Floats, defocus, to_picture

STRIPES = {"red": "#e3262e", "green": "#14a04c", "yellow": "#ffc400", "purple": "#8a2fc9"}
_SHORE = 288
_WIDE, _TALL = 320, 440  # The balloon's sprite, at twice its size in the frame.


def scene(rng: np.random.Generator, stripes: str) -> Scene:
    valley = to_picture(_valley(rng))
    balloon = _balloon(paint.colour(STRIPES[stripes]))

    def picture(time: float) -> Image.Image:
        canvas = valley.copy()
        paint.place(canvas, balloon, (WIDTH / 2, 176 - 26 * time), scale=0.5)
        canvas.paste(_lake(canvas, time), (0, _SHORE))
        return canvas

    return picture


def _valley(rng: np.random.Generator) -> Floats:
    """Snowy slopes that rise alike on both sides, in mist."""
    view = paint.ramp(Y, {0: "#d3e3f0", 150: "#eef1f6", _SHORE: "#fff6ee"})
    view = paint.mix(view, paint.colour("#ffffff"), (paint.noise(rng, (4, 9), 5) - 0.1) * 0.5)
    outward = np.abs(X - WIDTH / 2) / (WIDTH / 2)
    for rise, gap, shade in ((190, 0, "#cbd7e8"), (135, 0.22, "#b6c7de"), (62, 0.42, "#9fb5d0")):
        slope = ((outward - gap) / (1 - gap)).clip(0) ** 0.95
        line = _SHORE + 1 - slope * rise - paint.skyline(rng, 15) * 24 * np.sqrt(slope)
        gullies = paint.noise(rng, (34, 7), 4)
        # Sheared, so that the gullies run down towards the lake.
        columns = (outward * WIDTH / 2 + Y * 0.8 + (X > WIDTH / 2) * 200).astype(int) % WIDTH
        snow = np.take_along_axis(gullies, columns, axis=1) * 1.6 + 0.9 - (Y - line) / 28
        rock = paint.mix(paint.colour(shade), paint.colour("#fffdfb"), snow.clip(0, 0.8))
        rock = paint.mix(rock, paint.colour("#f8f5f4"), np.exp((Y - _SHORE) / (rise / 4)) * 0.85)
        view = paint.mix(view, rock, paint.below(line))
    return view


def _balloon(stripe: Floats) -> Image.Image:
    y, x = np.mgrid[0:_TALL, -_WIDE // 2 : _WIDE // 2].astype(np.float32)
    # A sphere that tapers into a cone.
    radius, middle, mouth = 148, 160, 352
    sphere = np.sqrt((radius**2 - (y - middle) ** 2).clip(1e-3))
    half_width = np.where(y < 250, sphere, np.interp(y, (250, 320, mouth), (117.5, 54, 27)))
    across = (x / half_width).clip(-1, 1)
    gore = np.arcsin(across) / np.pi * 11 + 0.5
    cloth = paint.mix(paint.colour("#fff8ee"), stripe, np.sin(gore * np.pi) * 9 + 0.5)
    cloth = paint.mix(cloth, stripe * 0.75, y - mouth + 20)
    facing = np.sqrt(1 - across**2)
    light = 0.76 + 0.2 * facing - 0.07 * across - (y - middle) / 2400
    light += 0.07 * np.abs(np.sin(gore * np.pi)) ** 0.5
    sheen = np.exp(-((x + 48) ** 2 + (y - 96) ** 2) / 5200) * 0.26
    cloth = paint.shine(cloth * light[..., None], paint.colour("#ffffff"), sheen)
    cover = (half_width - np.abs(x)).clip(0, 1) * (y < mouth)

    pen = Pen(_WIDE, _TALL)
    for rope in (-1, -0.35, 0.35, 1):
        pen.line([(26 * rope, 130), (14 * rope, 166)], 1.3, "#6b5a4c")
    pen.shape([(-16, 166), (16, 166), (13, 190), (-13, 190)], "#a9805a")
    pen.line([(-17, 167), (17, 167)], 4, "#6f5037")
    balloon = pen.sprite()
    balloon.alpha_composite(paint.cut_out(cloth, cover))
    return balloon


def _lake(view: Image.Image, time: float) -> Image.Image:
    """All that is above the shore, mirrored, foreshortened and gently rippled."""
    depth = HEIGHT - _SHORE
    above = view.resize((WIDTH, depth), Image.Resampling.BILINEAR, (0, 40, WIDTH, _SHORE))
    rows = np.arange(depth)[:, None]
    ripple = (np.sin(rows / 1.1 - time * 12) + np.sin(rows / 2.7 + time * 7)) * (0.5 + rows / 55)
    columns = np.rint(X + ripple).astype(int).clip(0, WIDTH - 1)
    mirrored = Image.fromarray(np.asarray(ImageOps.flip(above))[rows, columns])
    return Image.blend(defocus(mirrored, 0.8), Image.new("RGB", above.size, "#dde8f1"), 0.42)
