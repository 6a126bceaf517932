"""A probe's clip: one moment of footage, shown twice, with changes between the two showings."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from videoaesbench.authoring import darkroom
from videoaesbench.authoring.probe.edits import EDITS, Change
from videoaesbench.video.encode import write_video
from videoaesbench.video.frame import Sampling, VideoError
from videoaesbench.video.pictures import pictures

SECONDS = 2  # Of each half.
FRAMES = 25  # In each half. Odd, so that no usual sampling falls on the edge between two frames.
_SIDE = Sampling().max_side
_SOURCE_SIDE = 2 * _SIDE  # Enough for the tightest framing not to be enlarged.
_SMALLEST_SIDE = 16

# Which way flicker and shake swing on each frame. A regular wave would alias, and vanish at some
# samplings. This one alternates on the frames that 4, 8 and 16 samples pick, and shows both
# directions to any larger number.
SWINGS = tuple(1 if sign == "+" else -1 for sign in "++-+--++---++-+++--++-+--")
_BOBS = tuple(random.Random(frame).uniform(-1, 1) for frame in range(FRAMES))

# In the order of a real camera: lens, sensor, processing, codec.
_DEVELOP = {
    "exposure": darkroom.expose,
    "white_balance": darkroom.warm,
    "key": darkroom.shift_key,
    "contrast": darkroom.stretch_contrast,
    "saturation": darkroom.saturate,
    "compression": darkroom.compress,
}


class Moment:
    """Footage seen through a window that leaves room around it to tilt, shift and shake.

    Every half of every clip has the same window, so that no edit shows a border or needs a zoom.
    """

    def __init__(self, frames: Sequence[Image.Image]) -> None:
        self._frames = frames
        width, height = frames[0].size
        steepest = math.radians(EDITS["tilt"].ladder[-1])
        long_over_short = max(width / height, height / width)
        share = min(0.74, 1 / (math.cos(steepest) + long_over_short * math.sin(steepest)))
        self._scale = max(1, share * max(width, height) / _SIDE)  # Source pixels to one of ours.
        across, down = (round(side * share / self._scale, 3) for side in (width, height))
        self.size = (max(2, int(across / 2) * 2), max(2, int(down / 2) * 2))
        self._unmoved = [self._window(frame, 1, 0, 0, 0) for frame in frames]

    @classmethod
    def read(cls, video: Path, start: float, seconds: float) -> "Moment":
        """Footage shorter than a half is slowed to fill it."""
        due = [start + seconds * (frame + 0.5) / FRAMES for frame in range(FRAMES)]
        chosen: list[NDArray[np.uint8]] = []
        for time, pixels in pictures(video, start, seconds, _SOURCE_SIDE):
            kept = sum(moment < time for moment in due) if chosen else 0
            chosen[kept:] = [pixels] * (FRAMES - kept)  # On display until a later one comes.
        if not chosen or min(chosen[0].shape[:2]) < _SMALLEST_SIDE:
            raise VideoError(f"{video}: it has no picture of at least {_SMALLEST_SIDE} px a side")
        size = chosen[0].shape[1], chosen[0].shape[0]  # A stream may change size as it goes.
        return cls([Image.fromarray(pixels).resize(size) for pixels in chosen])

    def write(self, path: Path, changes: Sequence[Change]) -> None:
        write_video(path, self._both_halves(changes), FRAMES / SECONDS, crf=16)

    def picture(self, frame: int, amounts: Mapping[str, float]) -> Image.Image:
        """One frame, with the given amount of each edit."""
        picture = self._framed(frame, amounts)
        if blur := amounts.get("focus"):
            picture = darkroom.defocus(picture, blur * max(self.size) / _SIDE)
        if flicker := amounts.get("flicker"):
            picture = darkroom.expose(picture, SWINGS[frame] * flicker / 2)
        for name, develop in _DEVELOP.items():
            if amount := amounts.get(name):
                picture = develop(picture, amount)
        return picture

    def _both_halves(self, changes: Sequence[Change]) -> Iterator[NDArray[np.uint8]]:
        for half in (0, 1):
            amounts = {change.edit.name: change.amounts[half] for change in changes}
            yield from (np.asarray(self.picture(frame, amounts)) for frame in range(FRAMES))

    def _framed(self, frame: int, amounts: Mapping[str, float]) -> Image.Image:
        zoom, tilt, shift, shake = (
            amounts.get(name, 0) for name in ("framing", "tilt", "off_centre", "shake")
        )
        if not (zoom or tilt or shift or shake):
            return self._unmoved[frame]
        # Whole pixels, since a move of part of one would also soften the picture.
        right = round((shift + shake / 2 * SWINGS[frame]) / 100 * self.size[0])
        down = round(shake / 2 * _BOBS[frame] / 100 * self.size[1])
        return self._window(self._frames[frame], 1 + zoom / 100, tilt, right, down)

    def _window(
        self, source: Image.Image, zoom: float, clockwise: float, right: int, down: int
    ) -> Image.Image:
        width, height = (side * self._scale / zoom for side in self.size)
        left = (source.width - width) / 2 - right * self._scale
        top = (source.height - height) / 2 - down * self._scale
        if clockwise:
            source = source.rotate(-clockwise, Image.Resampling.BICUBIC)
        box = (left, top, left + width, top + height)
        return source.resize(self.size, Image.Resampling.LANCZOS, box)
