"""Where a model's frames are decoded and its calls are made."""

import contextvars
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Protocol, TypeVar

from videoaesbench.models.base import Part, Reply, Request
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.views import View
from videoaesbench.video.frame import Frame, VideoError
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pool import FramePool

T = TypeVar("T")
Parts = tuple[Part, ...]


class Workers(Protocol):
    """In this process, or on Ray. Retries, limits and the store stay with the executor."""

    @property
    def concurrency(self) -> int:
        """Calls in flight, unless the user says otherwise."""

    @property
    def ahead(self) -> int:
        """How many views to load before their calls can start."""

    def start(self) -> None:
        """Called after the first loads have begun. Raises `InputError`."""

    def load(self, view: View) -> Future[Parts]:
        """Decode, without blocking. Empty where the frames stay with a remote model."""

    def ask(self, request: Request, view: View | None) -> Reply:
        """`request` begins with what `load` gave. Raises `CallError`."""


class LocalWorkers:
    def __init__(self, who: Respondent, pool: FramePool) -> None:
        self._who, self._pool = who, pool
        self.concurrency = who.model.concurrency
        self.ahead = max(8, 3 * pool.workers)

    def start(self) -> None:
        self._who.prepare()

    def load(self, view: View) -> Future[Parts]:
        return load_view(view, self._pool)

    def ask(self, request: Request, view: View | None) -> Reply:
        return self._who.model.ask(request)


def load_view(view: View, pool: FramePool) -> Future[Parts]:
    """Fails with `VideoError`."""
    # A video that is sent whole is decoded too, so that a broken one fails the same way.
    decoding = [pool.submit(clip.path, view.sampling) for clip in view.clips]
    return in_background(lambda: _parts(view, [clip.result() for clip in decoding]))


def _parts(view: View, decoded: Sequence[Sequence[Frame]]) -> Parts:
    for clip in view.clips:
        if content_hash(clip.path) != clip.digest:  # The reply would be stored under the old hash.
            raise VideoError(f"{clip.path}: it is not the file that this run began with")
    return view.parts(decoded)


def in_background(work: Callable[[], T]) -> Future[T]:
    """On a daemon thread, because an executor's would hold up Ctrl-C until a call returned."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future
