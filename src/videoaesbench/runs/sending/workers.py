"""Where a model's frames are decoded and its calls are made."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, Protocol

from videoaesbench.models.base import Model, Part, Reply
from videoaesbench.runs.calls import Call, View
from videoaesbench.runs.sending.sender import in_background
from videoaesbench.video.frame import Frame, VideoError
from videoaesbench.video.hashes import content_hash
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
        return load_view(view, self._pool)

    def ask(self, call: Call, loaded: tuple[Part, ...] | None) -> Reply:
        return self._model.ask(call.request(loaded or ()))


def load_view(view: View, pool: FramePool) -> Future[tuple[Part, ...]]:
    # A video that is sent whole is decoded too, so that a broken one fails the same way.
    decoding = [pool.submit(clip.path, view.sampling) for clip in view.clips]
    return in_background(lambda: _parts(view, [clip.result() for clip in decoding]))


def _parts(view: View, decoded: Sequence[Sequence[Frame]]) -> tuple[Part, ...]:
    for clip in view.clips:
        if content_hash(clip.path) != clip.digest:  # The reply would be stored under the old hash.
            raise VideoError(f"{clip.path}: it is not the file that this run began with")
    return view.parts(decoded)
