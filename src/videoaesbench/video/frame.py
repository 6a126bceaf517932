"""What is asked of a video, and what comes back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sampling:
    """`fps`, when set, decides the number of frames in place of `frames`."""

    frames: int = 16
    fps: float | None = None
    max_side: int = 512


@dataclass(frozen=True)
class Frame:
    """One image, exactly as every model gets it."""

    time: float  # Seconds from the first picture to when this one appears.
    jpeg: bytes
    width: int
    height: int


class VideoError(Exception):
    """A video can't be read. The message names the file and the cause."""
