"""A video's frames, decoded in this process. `pool` runs this in its workers."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from PIL import Image

from videoaesbench.video.contact_sheet import STANDARD, SheetMaker
from videoaesbench.video.display import Display
from videoaesbench.video.file import VideoReader, explained
from videoaesbench.video.frame import DecodedVideo, Frame, Sampling
from videoaesbench.video.full import FullDecoder
from videoaesbench.video.selective import NeedsFullDecode, SelectiveDecoder

JPEG_QUALITY = 90


Decoder = SelectiveDecoder | FullDecoder
T = TypeVar("T")


def sample(video: VideoReader, sampling: Sampling) -> DecodedVideo:
    return read(video, lambda decoder: sample_from(decoder, sampling))


def read(video: VideoReader, job: Callable[[Decoder], T]) -> T:
    """Do `job` by a selective decode or, where that proves unsafe, over again by a full decode."""
    with explained():
        with suppress(NeedsFullDecode):
            return job(SelectiveDecoder(video))
        return job(FullDecoder(video))


def sample_from(decoder: Decoder, sampling: Sampling) -> DecodedVideo:
    chosen = decoder.timeline.sample(sampling)
    times = [decoder.timeline.time(picture) for picture in chosen]
    display, maker, frames = Display(sampling.max_side), SheetMaker(times, STANDARD), []
    for time, (track, decoded) in zip(times, decoder.decode(chosen), strict=True):
        image = display.show(decoded, track.pixel_aspect)
        maker.add(image)
        frames.append(as_frame(time, image))
    return DecodedVideo(tuple(frames), maker.sheet().to_bytes())


def as_frame(time: float, image: Image.Image) -> Frame:
    jpeg = io.BytesIO()
    # Colour keeps its full resolution, since questions ask about it.
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY, subsampling="4:4:4")
    return Frame(time, jpeg.getvalue(), image.width, image.height)
