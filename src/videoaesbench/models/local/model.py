"""The back end that the runner sees. Nothing here imports torch before it is needed."""

import threading
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from videoaesbench.errors import InputError, needs_extra
from videoaesbench.models.base import (
    Access,
    CallError,
    Fault,
    Generation,
    Media,
    Model,
    Reply,
    Request,
)
from videoaesbench.models.local.checkpoint import Checkpoint, find_checkpoint

if TYPE_CHECKING:
    from videoaesbench.models.local.engine import LocalEngine


class LocalModel(Model):
    """A transformers model, named by a folder or a Hub id with an optional @revision."""

    concurrency = 40  # A full batch, and the calls that are made ready behind it.
    timed = False

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        super().__init__(name, generation, access)
        with needs_extra("local"):
            for package in ("torch", "torchvision", "transformers", "accelerate"):
                if find_spec(package) is None:
                    raise ModuleNotFoundError(name=package)
        self._loading = threading.Lock()
        self._engine: LocalEngine | None = None
        self._refusal: str | None = None  # Why `ask` must not load the weights.

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.name)

    @property
    def version(self) -> str:
        return self._checkpoint.version

    @property
    def media(self) -> frozenset[Media]:  # type: ignore[override]
        return self._checkpoint.media

    @cached_property
    def parameter_count(self) -> int:
        """The model's size, from its config. No weights are downloaded or loaded."""
        with needs_extra("local"):
            from videoaesbench.models.local.loading import count_parameters
        return count_parameters(self._checkpoint)

    def prepare(self) -> None:
        self._refusal = None
        self._started()

    def ask(self, request: Request) -> Reply:
        try:
            engine = self._started()
        except InputError as error:
            raise CallError(str(error), Fault.FATAL) from None
        return engine.ask(request)

    def close(self) -> None:
        self._refusal = f"local:{self.name} is closed"
        engine, self._engine = self._engine, None
        if engine:
            engine.close()

    def _started(self) -> "LocalEngine":
        with self._loading:
            if not self._engine and not self._refusal:
                self._load()
            if self._engine and not self._refusal:
                return self._engine
            self._engine, unwanted = None, self._engine
            if unwanted:  # It was closed while it loaded.
                unwanted.close()
            raise InputError(self._refusal)

    def _load(self) -> None:
        with needs_extra("local"):
            from videoaesbench.models.local.engine import LocalEngine
            from videoaesbench.models.local.loading import load
        try:
            self._engine = LocalEngine(load(self._checkpoint, self.generation, self.access.device))
        except InputError as error:
            self._refusal = str(error)
