"""A video's frames, decoded in this process. `pool` runs this in its workers."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from PIL import Image

from videoaesbench.video.display import Display
from videoaesbench.video.frame import Frame, Sampling
from videoaesbench.video.full import FullDecode
from videoaesbench.video.shortcut import Shortcut, Unsafe
from videoaesbench.video.source import Source, explained

JPEG_QUALITY = 90


Video = Shortcut | FullDecode
T = TypeVar("T")


def sample(source: Source, sampling: Sampling) -> tuple[Frame, ...]:
    return read(source, lambda video: frames_from(video, sampling))


def read(source: Source, job: Callable[[Video], T]) -> T:
    """Do `job` by the shortcut or, where that proves unsafe, over again by a full decode."""
    with explained():
        with suppress(Unsafe):
            return job(Shortcut(source))
        return job(FullDecode(source))


def frames_from(video: Video, sampling: Sampling) -> tuple[Frame, ...]:
    chosen = video.timeline.sample(sampling)
    display = Display(sampling.max_side)
    return tuple(
        _frame(video.timeline.time(picture), display.show(track.stream, decoded))
        for picture, (track, decoded) in zip(chosen, video.decode(chosen), strict=True)
    )


def _frame(time: float, image: Image.Image) -> Frame:
    jpeg = io.BytesIO()
    # Colour keeps its full resolution, since questions ask about it.
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY, subsampling="4:4:4")
    return Frame(time, jpeg.getvalue(), image.width, image.height)
