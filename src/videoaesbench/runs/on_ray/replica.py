"""What runs on a Ray actor: a copy of the model, and decoders of its own."""

import os
import socket
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.models.base import (
    Access,
    CallError,
    Fault,
    Generation,
    Model,
    Part,
    Reply,
    Request,
)
from videoaesbench.models.registry import open_model
from videoaesbench.runs.calls import with_media
from videoaesbench.runs.views import View
from videoaesbench.runs.workers import load_view
from videoaesbench.video.frame import VideoError
from videoaesbench.video.pool import FramePool


@dataclass(frozen=True)
class Blueprint:
    """What a replica takes over from the driver. Never a key."""

    model: str | Model | None  # None where the driver makes the calls.
    version: str | None
    generation: Generation
    access: Access
    concurrency: int
    folder: str
    import_path: Sequence[str]
    environment: Mapping[str, str]


class Replica:
    def start(self, blueprint: Blueprint, cores: int) -> None:
        os.environ.update(blueprint.environment, OMP_NUM_THREADS=str(cores))
        with suppress(OSError):  # A run that names nothing by a relative path can do without.
            os.chdir(blueprint.folder)
        sys.path += [entry for entry in blueprint.import_path if entry not in sys.path]
        self._pool = FramePool(cores)
        self._turns = threading.Semaphore(blueprint.concurrency)
        if blueprint.model is None:
            return
        try:
            self._model = open_model(blueprint.model, blueprint.generation, blueprint.access)
            if self._model.version != blueprint.version:
                raise InputError(f"{self._model.spec} is not the version that the driver has.")
            self._model.prepare()
        except InputError as error:
            raise InputError(f"on Ray node {socket.gethostname()}: {error}") from None

    def prefetch(self, view: View) -> None:
        """Fill this node's frame cache. `media` reports any trouble."""
        with suppress(CallError):
            self.media(view)

    def media(self, view: View) -> tuple[Part, ...]:
        for clip in view.clips:
            if not os.access(clip.path, os.R_OK):
                raise CallError(
                    f"Ray node {socket.gethostname()} can't read {clip.path}. "
                    "Put the videos on storage that every node has at the same path.",
                    Fault.FATAL,
                )
        try:
            return load_view(view, self._pool).result()
        except VideoError as error:
            raise CallError(str(error), Fault.VIDEO) from None

    def ask(self, request: Request, view: View | None) -> Reply:
        request = with_media(request, self.media(view) if view else ())
        with self._turns:
            return self._model.ask(request)
