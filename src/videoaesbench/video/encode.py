"""Writing clips that every player and browser shows in the same colours."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from videoaesbench.files import replacing

_BT709 = 1  # Its code point for matrix, primaries and transfer alike.
_SCALING = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP


def write_video(
    path: Path,
    pictures: Iterable[NDArray[np.uint8]],
    fps: float | Fraction,
    *,
    crf: float = 18,
    preset: str = "veryfast",
) -> None:
    """Write RGB pictures as an H.264 MP4 of the first one's size. Equal input gives equal bytes."""
    even = map(_even, pictures)
    first = next(even, None)
    if first is None:
        raise ValueError(f"no pictures to write to {path}")
    height, width = first.shape[:2]
    # x264's output depends on its number of threads and, unless told otherwise, on the CPU.
    options = {"crf": f"{crf:g}", "preset": preset, "x264-params": "cpu-independent=1"}
    muxing = {"movflags": "+faststart", "fflags": "+bitexact"}
    scaler = VideoReformatter()
    with (
        replacing(Path(path).absolute()) as scratch,
        av.open(str(scratch), "w", format="mp4", container_options=muxing) as container,
    ):
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
        codec.thread_type, codec.thread_count = "FRAME", 2
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = ColorRange.MPEG
        for number, picture in enumerate(chain([first], even)):
            frame = scaler.reformat(
                av.VideoFrame.from_ndarray(picture, format="rgb24"),
                width,
                height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=_SCALING,
                threads=1,
            )
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _even(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """4:2:0 needs even sides, so an odd one repeats its last row or column."""
    height, width = picture.shape[:2]
    if height % 2 or width % 2:
        picture = np.pad(picture, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
    return np.ascontiguousarray(picture)
