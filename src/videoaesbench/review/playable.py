"""Videos that a browser shows as the model saw them: the file itself, or a cached copy."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from videoaesbench.video.cache import FRAMES_VERSION, cache_path, trim_cache
from videoaesbench.video.encode import write_video
from videoaesbench.video.errors import naming
from videoaesbench.video.file import VideoReader, explained
from videoaesbench.video.frame import VideoError
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pictures import pictures
from videoaesbench.video.sample import read
from videoaesbench.video.timeline import Timeline

MAX_SIDE = 1280
MAX_FPS = 60

_BT709 = 1  # Its code point for matrix, primaries and transfer alike (ITU-T H.273).
_FULL_RANGE = 2


def plays_as_it_is(path: Path) -> bool:
    """Whether it is the plain kind of MP4 that every browser shows alike.

    Browsers guess a missing colour tag in ways of their own, and convert the older primaries.
    """
    with naming(path), explained(), VideoReader(path).open(quick=False) as track:
        stream, streams = track.stream, track.container.streams
        if (track.format, stream.codec_context.name, len(streams.video)) != ("mov", "h264", 1):
            return False
        frame = next(track.container.decode(stream), None)
        return (
            frame is not None
            and frame.format.name == "yuv420p"
            and {frame.colorspace, frame.color_primaries, frame.color_trc} == {_BT709}
            and frame.color_range != _FULL_RANGE
            and not frame.interlaced_frame
            and frame.side_data.get("DISPLAYMATRIX") is None
            and track.pixel_aspect == 1
            and (frame.time or 0) < 0.5
        )


class Copies:
    """Makes copies in the background, so that a long one never holds up a decision."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(2, "playable")
        self._jobs: dict[Path, Future[Path]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def of(self, path: Path) -> Future[Path]:
        with self._lock:
            job = self._jobs.get(path)
            if not job or (job.done() and not job.exception() and not job.result().exists()):
                job = self._jobs[path] = self._threads.submit(self._copy, path)
            return job

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(cancel_futures=True)

    def _copy(self, path: Path) -> Path:
        copy = cache_path(f"{content_hash(path)}-{FRAMES_VERSION}.playable.mp4")
        if copy.exists():
            os.utime(copy)
            return copy
        with naming(path):
            timeline = read(VideoReader(path), lambda video: video.timeline)
        fps = _rate(timeline)
        trim_cache()
        write_video(copy, self._evenly(path, timeline, fps), fps, preset="superfast")
        return copy

    def _evenly(self, path: Path, timeline: Timeline, fps: Fraction) -> Iterator[NDArray[np.uint8]]:
        """Repeat or skip pictures, so that a video with an uneven rate keeps its pace."""
        written = 0
        the_end = (timeline.seconds, np.empty(0, np.uint8))
        for (_, pixels), (end, _) in pairwise(chain(pictures(path, 0, None, MAX_SIDE), [the_end])):
            while written < max(1, round(end * fps)):
                if self._closed:
                    raise VideoError("the review was stopped")
                written += 1
                yield pixels


def _rate(timeline: Timeline) -> Fraction:
    """The usual rate, or the mean where the two differ only by the rounding of times."""
    gaps = [later - earlier for earlier, later in pairwise([*timeline.starts, timeline.end])]
    mean, usual = Fraction(timeline.end, len(gaps)), Fraction(max(1, median_low(gaps)))
    gap = mean if abs(mean - usual) < 0.03 * usual else usual
    return min(max(1 / (gap * timeline.tick), Fraction(1)), Fraction(MAX_FPS))
