"""Every picture in a span of a video, decoded in this process."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoaesbench.video.display import Display
from videoaesbench.video.errors import naming
from videoaesbench.video.file import VideoReader, explained
from videoaesbench.video.full import FullDecoder
from videoaesbench.video.sample import Decoder, read
from videoaesbench.video.selective import NeedsFullDecode, SelectiveDecoder

Timed = tuple[float, NDArray[np.uint8]]


def duration(path: Path) -> float:
    """Seconds from the first picture's start to the last one's end, whatever the header says."""
    with naming(path):
        return read(VideoReader(Path(path)), lambda decoder: decoder.timeline.seconds)


def pictures(path: Path, start: float, seconds: float | None, max_side: int) -> Iterator[Timed]:
    """Yield each picture's time and RGB pixels, as a player shows it.

    The first is the one on display at `start`, so its time may be a little earlier.
    """
    video = VideoReader(Path(path))
    latest = -1.0
    with naming(path), explained():
        try:
            for time, pixels in _pictures(SelectiveDecoder(video), start, seconds, max_side):
                latest = time
                yield time, pixels
        except NeedsFullDecode:
            rest = _pictures(FullDecoder(video), start, seconds, max_side)
            yield from ((time, pixels) for time, pixels in rest if time > latest)


def _pictures(
    decoder: Decoder, start: float, seconds: float | None, max_side: int
) -> Iterator[Timed]:
    span = decoder.timeline.span(start, seconds)
    display = Display(max_side)
    for picture, (track, frame) in zip(span, decoder.decode(span), strict=True):
        yield decoder.timeline.time(picture), np.array(display.show(frame, track.pixel_aspect))
