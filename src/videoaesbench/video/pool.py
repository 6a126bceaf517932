"""Frames for many videos at once: from the cache, or from decoder processes."""

import os
import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from videoaesbench.video.cache import FrameCache
from videoaesbench.video.errors import Unreadable, naming
from videoaesbench.video.frame import Frame, Sampling
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.process import DecoderProcess

T = TypeVar("T")
Frames = tuple[Frame, ...]
MOST_WORKERS = 16  # By default. Each takes its own memory, and no model keeps up with more.


class FramePool:
    """Look-ups and decodes have threads of their own, so a hit never waits behind a decode."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or min(usable_cores(), MOST_WORKERS)
        self._cache = FrameCache()
        self._lookups = ThreadPoolExecutor(4, "frame-lookup")
        self._decodes = ThreadPoolExecutor(self.workers, "frame-decode")
        self._processes = [DecoderProcess() for _ in range(self.workers)]
        self._idle: queue.LifoQueue[DecoderProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._lock = threading.Lock()
        self._decoding: dict[tuple[Path, Path], Future[Frames]] = {}
        self._unanswered: set[Future[Frames]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, path: Path, sampling: Sampling) -> Future[Frames]:
        """Returns at once. The future fails with VideoError if the video can't be read."""
        sampling.check()
        result: Future[Frames] = Future()
        self._unanswered.add(result)
        result.add_done_callback(self._forget)
        self._lookups.submit(self._look_up, Path(path).absolute(), sampling, result)
        return result

    def ahead(self, submitted: Iterable[T]) -> Iterator[T]:
        """Draw on a lazy series of submissions far enough ahead to keep the decoders busy."""
        waiting: deque[T] = deque()
        for item in submitted:
            waiting.append(item)
            if len(waiting) > 8 * self.workers:
                yield waiting.popleft()
        yield from waiting

    def close(self) -> None:
        """Cancel what is unfinished, and end the processes."""
        for result in self._unanswered.copy():
            result.cancel()
        self._decodes.shutdown(wait=False, cancel_futures=True)
        self._lookups.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.close()
        self._decodes.shutdown()

    def _forget(self, result: Future[Frames]) -> None:
        self._unanswered.discard(result)
        if result.cancelled():
            result.set_running_or_notify_cancel()  # Wakes `wait` and `as_completed`.

    def _look_up(self, path: Path, sampling: Sampling, result: Future[Frames]) -> None:
        if result.cancelled():
            return
        try:
            content = content_hash(path)
            entry = self._cache.entry(content, sampling)
            if frames := self._cache.get(entry):
                result.set_result(frames)
                return
            with self._lock:  # Two questions on one video share a decode.
                decode = self._decoding.get((path, entry))
                if decode is None:
                    decode = self._decodes.submit(self._decode, path, sampling, content, entry)
                    self._decoding[path, entry] = decode
            decode.add_done_callback(partial(_pass_on, result))
        except Exception as error:
            with suppress(InvalidStateError):  # It was cancelled meanwhile.
                result.set_exception(error)

    def _decode(self, path: Path, sampling: Sampling, content: str, entry: Path) -> Frames:
        process = self._idle.get()
        try:
            if frames := self._cache.get(entry):  # A copy of the video may have come first.
                return frames
            with naming(path):
                frames, sheet = process.read(path, sampling)
                if content_hash(path) != content:
                    raise Unreadable("it changed while it was being read")
            self._cache.put_sheet(entry, sheet)
            self._cache.put(entry, frames)
            return frames
        finally:
            self._idle.put(process)
            with self._lock:
                del self._decoding[path, entry]


def read_frames(path: Path, sampling: Sampling) -> Frames:
    """The frames of one video."""
    with FramePool(1) as pool:
        return pool.submit(path, sampling).result()


def _pass_on(result: Future[Frames], decode: Future[Frames]) -> None:
    with suppress(InvalidStateError):
        if decode.cancelled():
            result.cancel()
        elif error := decode.exception():
            result.set_exception(error)
        else:
            result.set_result(decode.result())


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
