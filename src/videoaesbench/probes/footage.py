"""Finding moments to probe in anyone's videos."""

import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from videoaesbench.probes.clip import FRAMES, SECONDS, Moment
from videoaesbench.probes.edits import Edit
from videoaesbench.probes.visibility import Visible, visible
from videoaesbench.text import printable
from videoaesbench.video.frame import VideoError
from videoaesbench.video.pictures import duration, pictures

PER_MOMENT = 20  # Questions.
_TRIES = 4  # To find a moment that isn't, say, a fade to black.
_SIDE = 1024  # Twice a clip's, which leaves detail for the tightest framing.
_SMALLEST_SIDE = 16
_NARROWEST = 8  # Long side over short.
_BLACK = 12

Seen = dict[Edit, Visible]


class Footage:
    """The moments to probe, one at a time, and what stood in the way of any."""

    def __init__(self, videos: Sequence[Path], edits: list[Edit], each: int, seed: int) -> None:
        self._videos = _by_name(videos)
        self._each = each
        self._seed = seed
        self.edits = edits
        self.total = each * len(self._videos)  # Questions still thought possible.
        self.skipped: list[str] = []
        self.failed: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, Moment, Seen, int]]:
        """A video's name, a moment, the edits that show on it, and how many questions to ask."""
        for number, (name, video) in enumerate(self._videos.items()):
            rng = random.Random(f"moments {self._seed} {number}")
            left, unseen = self._each, self.edits
            try:
                seconds = duration(video)
                while left and (found := self._find_moment(video, seconds, rng)):
                    moment, seen = found
                    count = min(left, PER_MOMENT)
                    left -= count
                    unseen = [edit for edit in unseen if edit not in seen]
                    yield name, moment, seen, count
            except VideoError as error:
                self.failed.append(printable(str(error)))
            else:
                if unseen:
                    names = ", ".join(edit.name for edit in unseen)
                    self.skipped.append(printable(f"{name}: {names} can't be seen on it"))
                elif left:
                    self.skipped.append(printable(f"{name}: no edit can be seen on parts of it"))
            self.total -= left

    def _find_moment(
        self, video: Path, seconds: float, rng: random.Random
    ) -> tuple[Moment, Seen] | None:
        """The first that shows most of the edits or, failing that, the best of a few."""
        span = min(seconds, SECONDS)
        best = None
        for _ in range(_TRIES if seconds > span else 1):
            moment = read_moment(video, rng.uniform(0, seconds - span), span)
            seen = {edit: shown for edit in self.edits if (shown := visible(moment, edit))}
            if len(seen) > (len(best[1]) if best else 0):
                best = moment, seen
            if len(seen) > len(self.edits) / 2:
                break
        return best


def read_moment(video: Path, start: float, seconds: float) -> Moment:
    """Footage shorter than half a clip is slowed to fill it."""
    due = [start + seconds * (frame + 0.5) / FRAMES for frame in range(FRAMES)]
    chosen: list[NDArray[np.uint8]] = []
    for time, pixels in pictures(video, start, seconds, _SIDE):
        kept = sum(instant < time for instant in due) if chosen else 0
        chosen[kept:] = [pixels] * (FRAMES - kept)  # On display until a later one comes.
    if not chosen:
        raise VideoError(f"{video}: it has no picture at {start:.1f} s")
    height, width = chosen[0].shape[:2]
    if not _roomy(width, height):
        raise VideoError(
            f"{video}: it is too small or narrow to edit; it needs {_SMALLEST_SIDE} px a side, "
            f"and a shape within {_NARROWEST}:1"
        )
    # A stream may change its size as it goes.
    return Moment(_without_bars([Image.fromarray(p).resize((width, height)) for p in chosen]))


def _roomy(width: int, height: int) -> bool:
    return min(width, height) >= max(_SMALLEST_SIDE, max(width, height) / _NARROWEST)


def _without_bars(frames: list[Image.Image]) -> list[Image.Image]:
    """Black bars would move with a tilt or a shift, and so give it away."""
    brightest = np.maximum.reduce([np.asarray(frame.convert("L")) for frame in frames])
    (left, right), (top, bottom) = (_inside_bars(brightest.mean(axis)) for axis in (0, 1))
    if not _roomy(right - left, bottom - top):
        return frames
    return [frame.crop((left, top, right, bottom)) for frame in frames]


def _inside_bars(levels: NDArray[np.floating]) -> tuple[int, int]:
    """Bars, unlike a dark picture, are the same on both sides."""
    lit = levels > _BLACK
    before, after = int(lit.argmax()), int(lit[::-1].argmax())
    bar = max(before, after) if abs(before - after) <= 2 + len(levels) / 100 else 0
    return bar, len(levels) - bar


def _by_name(videos: Sequence[Path]) -> dict[str, Path]:
    """Each file once, under its file name or, where two share one, its path."""
    paths = {os.path.realpath(video): Path(video) for video in videos}.values()
    uses = Counter(path.name for path in paths)
    return {path.name if uses[path.name] == 1 else path.as_posix(): path for path in paths}
