"""Where a model's frames are decoded and its calls are made."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, Protocol

from videoaesbench.models.base import Model, Part, Reply
from videoaesbench.runs.calls import Call, View
from videoaesbench.video.frame import Frame
from videoaesbench.video.pool import FramePool


class Workers(Protocol):
    """In this process, or on Ray. Retries, limits and the store stay with the runner."""

    @property
    def concurrency(self) -> int:
        """Calls in flight, unless the user says otherwise."""

    @property
    def ahead(self) -> int:
        """How many views to load before their calls can start."""

    def start(self) -> None:
        """Called once, after the first loads have begun. Raises `InputError`."""

    def load(self, view: View) -> Future[Any]:
        """Decode, without blocking. The result is for `ask`. Fails with `VideoError`."""

    def ask(self, call: Call, loaded: Any) -> Reply:
        """`loaded` is None for a call with no view. Raises `CallError`."""


class LocalWorkers:
    def __init__(self, model: Model, pool: FramePool) -> None:
        self._model, self._pool = model, pool
        self.concurrency = model.concurrency
        self.ahead = max(8, 3 * pool.workers)

    def start(self) -> None:
        self._model.prepare()

    def load(self, view: View) -> Future[tuple[Part, ...]]:
        # A video that is sent whole is decoded too, so that a broken one fails the same way.
        decoding = [self._pool.submit(clip.path, view.sampling) for clip in view.clips]
        return _parts_when_decoded(view, decoding)

    def ask(self, call: Call, loaded: tuple[Part, ...] | None) -> Reply:
        return self._model.ask(call.request(loaded or ()))


def _parts_when_decoded(
    view: View, decoding: Sequence[Future[tuple[Frame, ...]]]
) -> Future[tuple[Part, ...]]:
    parts: Future[tuple[Part, ...]] = Future()
    first = threading.Lock()

    def finish(_: object) -> None:
        if all(clip.done() for clip in decoding) and first.acquire(blocking=False):
            try:
                parts.set_result(view.parts([clip.result() for clip in decoding]))
            except Exception as error:
                parts.set_exception(error)

    for clip in decoding:
        clip.add_done_callback(finish)
    return parts
