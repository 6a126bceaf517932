"""Frames from pictures in memory, chosen, scaled and compressed as a video file's are."""

import math
from collections.abc import Iterable
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from videoaesbench.errors import InputError
from videoaesbench.video.display import Display
from videoaesbench.video.errors import Unreadable
from videoaesbench.video.frame import Frame, Sampling
from videoaesbench.video.sample import as_frame
from videoaesbench.video.timeline import Timeline

FRAME_RATE = 24
_WANTED = (
    "frames must be a sequence of PIL images or of HxWx3 uint8 arrays, "
    "or one TxHxWx3 uint8 array or tensor"
)


def frames_in_memory(
    pictures: Iterable[object], sampling: Sampling, frame_rate: float = FRAME_RATE
) -> tuple[Frame, ...]:
    """The frames of a lossless video that shows `frame_rate` of these RGB pictures a second.

    `pictures` holds PIL images or HxWx3 uint8 arrays, or is one TxHxWx3 uint8 array or tensor.
    Anything else raises InputError.

    >>> clip = np.zeros((48, 720, 1280, 3), np.uint8)
    >>> [(frame.time, frame.width) for frame in frames_in_memory(clip, Sampling(frames=2))]
    [(0.5, 512), (1.5, 512)]
    """
    sampling.check()
    if not 0 < frame_rate < math.inf:
        raise InputError(f"the frame rate must be above 0, not {frame_rate}")
    checked = _checked(pictures)
    timeline = Timeline.of(range(len(checked)), 1, 1 / Fraction(float(frame_rate)))
    display = Display(sampling.max_side)
    try:
        chosen = timeline.sample(sampling)
    except Unreadable as error:
        raise InputError(str(error)) from None
    return tuple(as_frame(timeline.time(n), display.show(_rgb(checked[n]))) for n in chosen)


def _checked(pictures: Iterable[object]) -> list[object]:
    """Every picture is checked, so that a fault doesn't depend on which ones are chosen."""
    if hasattr(pictures, "shape"):
        usable = _is_rgb(pictures, dimensions=4)
    else:
        usable = isinstance(pictures, Iterable) and not isinstance(pictures, str | bytes)
    if not usable:
        raise InputError(f"{_WANTED}, not {_describe(pictures)}")
    listed = list(pictures)
    if not listed:
        raise InputError(f"{_WANTED}, but there are none")
    for index, picture in enumerate(listed):
        if not _is_rgb(picture, dimensions=3):
            raise InputError(f"{_WANTED}, but frame {index} is {_describe(picture)}")
    return listed


def _is_rgb(value: object, dimensions: int) -> bool:
    if isinstance(value, Image.Image):  # Pillow would clip deeper levels, and not scale them.
        return min(value.size) > 0 and not value.mode.startswith(("I", "F"))
    shape, dtype = tuple(getattr(value, "shape", ())), str(getattr(value, "dtype", ""))
    return len(shape) == dimensions and shape[-1] == 3 and all(shape) and "uint8" in dtype


def _describe(value: object) -> str:
    if isinstance(value, Image.Image):
        return f"one {value.width}x{value.height} image of mode {value.mode}"
    if hasattr(value, "shape") and hasattr(value, "dtype"):
        return f"an array of {value.dtype} with shape {tuple(value.shape)}"
    return f"a {type(value).__name__}"


def _rgb(picture: object) -> av.VideoFrame:
    if isinstance(picture, Image.Image):
        picture = picture.convert("RGB")
    elif hasattr(picture, "cpu"):  # A tensor, which may be on a GPU.
        picture = picture.cpu()
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
