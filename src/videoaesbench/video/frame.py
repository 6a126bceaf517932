"""What is asked of a video, and what comes back."""

from dataclasses import dataclass
from typing import NamedTuple

from videoaesbench.errors import InputError

MAX_FRAMES = 4096
MAX_FPS = 1000
MIN_SIDE, MAX_SIDE = 16, 8192  # The range of `Sampling.max_side`, in pixels.


@dataclass(frozen=True)
class Sampling:
    """Which frames of a video to take, and how large.

    >>> Sampling(frames=8, max_side=256)
    Sampling(frames=8, fps=None, max_side=256)
    """

    frames: int = 16  # One from the middle of each of this many equal spans.
    fps: float | None = None  # When set, this decides the number of spans in place of `frames`.
    max_side: int = 512  # In pixels. A smaller video keeps its size.

    def check(self) -> None:
        """Refuse a sampling that is out of range."""
        if self.fps is None and not 1 <= self.frames <= MAX_FRAMES:
            raise InputError(f"--frames must be from 1 to {MAX_FRAMES:,}, not {self.frames}")
        if self.fps is not None and not 0 < self.fps <= MAX_FPS:
            raise InputError(f"--fps must be above 0 and at most {MAX_FPS:,}, not {self.fps}")
        if not MIN_SIDE <= self.max_side <= MAX_SIDE:
            raise InputError(
                f"--max-side must be from {MIN_SIDE} to {MAX_SIDE:,}, not {self.max_side}"
            )


@dataclass(frozen=True)
class Frame:
    """One image, exactly as every model gets it."""

    time: float  # Seconds from the first picture to when this one appears.
    jpeg: bytes
    width: int
    height: int


class DecodedVideo(NamedTuple):
    """What a decoder makes of a video."""

    frames: tuple[Frame, ...]
    contact_sheet: bytes  # As it is cached.


class VideoError(Exception):
    """A video can't be read. The message names the file and the cause."""
