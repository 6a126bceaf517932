"""A video's frames, decoded in this process. `pool` runs this in its workers."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from PIL import Image

from videoaesbench.video.display import Display
from videoaesbench.video.file import VideoFile, explained
from videoaesbench.video.frame import Frame, Sampling
from videoaesbench.video.full import FullDecoder
from videoaesbench.video.selective import NeedsFullDecode, SelectiveDecoder

JPEG_QUALITY = 90


Decoder = SelectiveDecoder | FullDecoder
T = TypeVar("T")


def sample(video: VideoFile, sampling: Sampling) -> tuple[Frame, ...]:
    return read(video, lambda decoder: frames_from(decoder, sampling))


def read(video: VideoFile, job: Callable[[Decoder], T]) -> T:
    """Do `job` by a selective decode or, where that proves unsafe, over again by a full decode."""
    with explained():
        with suppress(NeedsFullDecode):
            return job(SelectiveDecoder(video))
        return job(FullDecoder(video))


def frames_from(decoder: Decoder, sampling: Sampling) -> tuple[Frame, ...]:
    chosen = decoder.timeline.sample(sampling)
    display = Display(sampling.max_side)
    return tuple(
        as_frame(decoder.timeline.time(picture), display.show(decoded, track.pixel_aspect))
        for picture, (track, decoded) in zip(chosen, decoder.decode(chosen), strict=True)
    )


def as_frame(time: float, image: Image.Image) -> Frame:
    jpeg = io.BytesIO()
    # Colour keeps its full resolution, since questions ask about it.
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY, subsampling="4:4:4")
    return Frame(time, jpeg.getvalue(), image.width, image.height)
