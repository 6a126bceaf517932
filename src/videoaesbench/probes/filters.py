"""Edits to one picture. Each changes one thing, and an amount of 0 changes nothing."""

import io
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Floats = NDArray[np.floating]

_GAMMA = 2.2
_MID_GREY = 0.18 ** (1 / _GAMMA)
# How the log of a glowing body's red, green and blue moves per mired, by Wien's law.
_PER_MIRED = (0.0026, 0.0, -0.0048)


def expose(picture: Image.Image, stops: float) -> Image.Image:
    return _gain(picture, [2**stops] * 3)


def shift_key(picture: Image.Image, stops: float) -> Image.Image:
    """Move mid-grey by `stops`, while black and white stay where they are."""
    power = math.log(_MID_GREY * 2 ** (stops / _GAMMA)) / math.log(_MID_GREY)
    return _curves(picture, lambda level, _: level**power)


def stretch_contrast(picture: Image.Image, percent: float) -> Image.Image:
    """Spread the tones about their mean."""
    luma = _luma(picture)
    return _with_luma(picture, luma + (luma - luma.mean()) * (percent / 100))


def warm(picture: Image.Image, mireds: float) -> Image.Image:
    """Shift the white balance, keeping every pixel's brightness."""
    tinted = _gain(picture, [math.exp(slope * mireds) for slope in _PER_MIRED])
    return _with_luma(tinted, _luma(picture))


def saturate(picture: Image.Image, percent: float) -> Image.Image:
    rgb = np.asarray(picture, np.float32)
    return to_picture(rgb + (rgb - _luma(picture)[..., None]) * (percent / 100))


def defocus(picture: Image.Image, pixels: float) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(pixels))


def compress(picture: Image.Image, coarseness: float) -> Image.Image:
    """Quantise as JPEG does, with its standard table times `coarseness`. Colours are spared."""
    if not coarseness:
        return picture
    jpeg = io.BytesIO()
    picture.convert("L").save(jpeg, "JPEG", quality=round(50 / coarseness))
    return _with_luma(picture, _luma(Image.open(jpeg)))


def to_picture(levels: Floats) -> Image.Image:
    """From levels of 0 to 255, clipping what lies outside."""
    return Image.fromarray(np.clip(levels + 0.5, 0, 255).astype(np.uint8))


def _gain(picture: Image.Image, gains: list[float]) -> Image.Image:
    """Multiply the light in each channel."""
    return _curves(picture, lambda level, channel: level * gains[channel] ** (1 / _GAMMA))


def _curves(picture: Image.Image, curve: Callable[[Floats, int], Floats]) -> Image.Image:
    levels = np.linspace(0, 1, 256)
    table = np.concatenate([curve(levels, channel) for channel in range(3)])
    return picture.point(np.clip(np.rint(table * 255), 0, 255).astype(int).tolist())


def _luma(picture: Image.Image) -> Floats:
    return np.asarray(picture.convert("L"), np.float32)


def _with_luma(picture: Image.Image, luma: Floats) -> Image.Image:
    return to_picture(np.asarray(picture, np.float32) + (luma - _luma(picture))[..., None])
