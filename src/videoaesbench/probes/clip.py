"""A probe's clip: one moment of footage, shown twice, with changes between the two showings."""

import io
import math
import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from PIL import Image

from videoaesbench.probes import filters
from videoaesbench.probes.edits import EDITS, Change
from videoaesbench.video.encode import write_video
from videoaesbench.video.frame import Sampling

SECONDS = 2  # Of each half.
FRAMES = 25  # In each half. Odd, so that no usual sampling falls on the edge between two frames.
_SIDE = Sampling().max_side

# Which way flicker and shake swing on each frame. A regular wave would alias, and vanish at some
# samplings. This one alternates on the frames that 4, 8 and 16 samples pick, and shows both
# directions to any larger number.
SWINGS = tuple(1 if sign == "+" else -1 for sign in "++-+--++---++-+++--++-+--")
_BOBS = tuple(random.Random(frame).uniform(-1, 1) for frame in range(FRAMES))

# In the order of a real camera: lens, sensor, processing, codec.
_FILTERS = {
    "exposure": filters.expose,
    "white_balance": filters.warm,
    "key": filters.shift_key,
    "contrast": filters.stretch_contrast,
    "saturation": filters.saturate,
    "compression": filters.compress,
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
        room = 1 - 2 / min(width, height)  # A pixel each side is for rounding.
        share = min(0.74, room / (math.cos(steepest) + long_over_short * math.sin(steepest)))
        self._scale = min(1, _SIDE / (share * max(width, height)))
        self._scaled = [_resized(frame, self._scale) for frame in frames]
        across, down = (round(side * share * self._scale, 3) for side in (width, height))
        self.size = (int(across / 2) * 2, int(down / 2) * 2)  # The encoder needs even sides.

    def clip(self, changes: Sequence[Change]) -> bytes:
        """An MP4 file. Its halves are encoded apart, or the first would always be crisper."""
        halves = ({c.edit.name: c.amounts[half] for c in changes} for half in (0, 1))
        return _joined([self._half(a) if any(a.values()) else self._unedited for a in halves])

    def picture(self, frame: int, amounts: Mapping[str, float]) -> Image.Image:
        """One frame, with the given amount of each edit."""
        picture = self._framed(frame, amounts)
        if blur := amounts.get("focus"):
            picture = filters.defocus(picture, blur)
        if flicker := amounts.get("flicker"):
            picture = filters.expose(picture, SWINGS[frame] * flicker / 2)
        for name, apply in _FILTERS.items():
            if amount := amounts.get(name):
                picture = apply(picture, amount)
        return picture

    def _half(self, amounts: Mapping[str, float]) -> bytes:
        pictures = (np.asarray(self.picture(frame, amounts)) for frame in range(FRAMES))
        with TemporaryDirectory() as folder:
            path = Path(folder, "half.mp4")
            write_video(path, pictures, FRAMES / SECONDS, crf=16)
            return path.read_bytes()

    @cached_property
    def _unedited(self) -> bytes:
        return self._half({})

    def _framed(self, frame: int, amounts: Mapping[str, float]) -> Image.Image:
        zoom, tilt, shift, shake = (
            amounts.get(name, 0) for name in ("framing", "tilt", "off_centre", "shake")
        )
        footage = self._scaled[frame]
        if zoom:
            footage = _resized(self._frames[frame], self._scale * (1 + zoom / 100))
        # Moves are whole pixels, since part of one would also soften the picture.
        width, height = self.size
        left = (footage.width - width) // 2
        top = (footage.height - height) // 2
        left -= round((shift + shake / 2 * SWINGS[frame]) / 100 * width)
        top -= round(shake / 2 * _BOBS[frame] / 100 * height)
        if not tilt:
            return footage.crop((left, top, left + width, top + height))
        cos, sin = math.cos(math.radians(tilt)), math.sin(math.radians(tilt))
        x = left + (width * (1 - cos) - height * sin) / 2
        y = top + (height * (1 - cos) + width * sin) / 2
        turn = (cos, sin, x, -sin, cos, y)  # Clockwise about the window's centre.
        return footage.transform(self.size, Image.Transform.AFFINE, turn, Image.Resampling.BICUBIC)


def _joined(halves: Sequence[bytes]) -> bytes:
    """One after the other, by copying their packets."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        with av.open(path, "w", options={"movflags": "+faststart", "fflags": "+bitexact"}) as clip:
            for number, content in enumerate(halves):
                with av.open(io.BytesIO(content), "r") as half:
                    if not clip.streams:
                        clip.add_stream_from_template(half.streams.video[0])
                    for packet in half.demux():
                        if packet.pts is None or packet.dts is None or not packet.time_base:
                            continue  # The empty packet that ends a stream.
                        delay = int(number * SECONDS / packet.time_base)
                        packet.pts, packet.dts = packet.pts + delay, packet.dts + delay
                        packet.stream = clip.streams[0]
                        clip.mux(packet)
        return path.read_bytes()


def _resized(picture: Image.Image, scale: float) -> Image.Image:
    size = round(picture.width * scale), round(picture.height * scale)
    return picture.resize(size, Image.Resampling.LANCZOS)
