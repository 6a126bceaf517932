"""The driver's side of a model's replicas: placing them, routing calls and replacing the dead."""

import math
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from videoaesbench.errors import InputError
from videoaesbench.models.base import CallError, Fault, Model, Reply, Request
from videoaesbench.runs.calls import with_media
from videoaesbench.runs.on_ray.replica import Blueprint, Replica
from videoaesbench.runs.views import View
from videoaesbench.runs.workers import Parts, in_background
from videoaesbench.text import one_line

START_SECONDS = 1800  # A replica may have to download its weights.
MOST_CORES = 16


@dataclass(eq=False)
class Slot:
    """The place of one replica. Its actor changes when the replica is replaced."""

    node: str
    cores: int
    actor: Any = None
    ready: bool = False
    lost: bool = False
    load: int = 0


class RayWorkers:
    """A service's calls stay on the driver, and so does its key; the replicas only decode."""

    def __init__(
        self,
        model: Model,
        gpus: float | None,
        concurrency: int | None,
        environment: Mapping[str, str],
    ) -> None:
        self._model = model
        self._gpus = _gpus_each(model, gpus)
        self._slots = _slots(self._gpus)
        count = len(self._slots)
        self.concurrency = concurrency or model.concurrency * (1 if model.billed else count)
        self.ahead = 2 * sum(slot.cores for slot in self._slots)
        self._blueprint = Blueprint(
            model=None if model.billed else model.spec if model.from_spec else model,
            version=model.version,
            generation=replace(model.generation, extra={}) if model.billed else model.generation,
            access=model.access,
            concurrency=math.ceil(self.concurrency / count),
            folder=str(Path.cwd()),
            import_path=list(sys.path),
            environment=environment,
        )
        self._homes: dict[View, Slot] = {}  # So that one replica gets all of a video's calls.
        self._changed = threading.Condition()
        self._trouble = "no replica became ready. Are the cluster's GPUs free?"
        self._closed = False
        for slot in self._slots:
            self._launch(slot)

    def start(self) -> None:
        if self._model.billed:
            self._model.prepare()
        try:
            self._choose(None)
        except CallError as error:
            raise InputError(error.message) from None

    def load(self, view: View) -> Future[Parts]:
        return in_background(partial(self._prefetch, view))

    def ask(self, request: Request, view: View | None) -> Reply:
        if not self._model.billed:
            reply: Reply = self._run(view, "ask", request, view)
            return reply
        if view and len(request.parts) == 1:
            request = with_media(request, self._run(view, "media", view))
        return self._model.ask(request)

    def close(self) -> None:
        with self._changed:
            self._closed, self._trouble = True, "the run has ended"
            for slot in self._slots:
                slot.ready, slot.lost = False, True
                ray.kill(slot.actor)
            self._changed.notify_all()

    def _prefetch(self, view: View) -> Parts:
        with self._changed, suppress(CallError):
            self._homes[view] = self._choose(view)
            if len(self._homes) > self.concurrency + 2 * self.ahead:
                del self._homes[next(iter(self._homes))]
        try:
            media: Parts = self._run(view, "media" if self._model.billed else "prefetch", view)
        except CallError:
            return ()  # `ask` decodes for itself, under the retry policy.
        return media or ()

    def _run(self, view: View | None, method: str, *arguments: object) -> Any:
        with self._changed:
            home = self._homes.get(view) if view else None
            slot = home if home and home.ready else self._choose(view)
            slot.load += 1
            actor = slot.actor
        try:
            return ray.get(getattr(actor, method).remote(*arguments))
        except RayTaskError as error:
            if isinstance(error.cause, CallError):
                raise error.cause from None
            raise CallError(one_line(repr(error.cause)), Fault.REJECTED) from None
        except RayError:
            self._replace(slot, actor)
            raise CallError("a Ray worker died", Fault.PASSING) from None
        finally:
            with self._changed:
                slot.load -= 1

    def _choose(self, view: View | None) -> Slot:
        """The idlest replica on the node that has this video cached, if any run has decoded it."""
        with self._changed:
            self._changed.wait_for(self._settled, START_SECONDS)
            ready = [slot for slot in self._slots if slot.ready]
            if not ready:
                raise CallError(self._trouble, Fault.FATAL)
            if view:
                home = self._slots[int(view.clips[0].digest[:8], 16) % len(self._slots)].node
                ready = [slot for slot in ready if slot.node == home] or ready
            return min(ready, key=lambda slot: slot.load)

    def _settled(self) -> bool:
        return any(slot.ready for slot in self._slots) or all(slot.lost for slot in self._slots)

    def _replace(self, slot: Slot, dead: Any) -> None:
        with self._changed:
            if slot.actor is dead and not self._closed:
                ray.kill(dead)
                self._launch(slot)

    def _launch(self, slot: Slot) -> None:
        slot.ready = False
        remote: Any = ray.remote(Replica)
        slot.actor = remote.options(
            num_cpus=0,
            num_gpus=self._gpus,
            max_concurrency=self.concurrency + self.ahead,
            scheduling_strategy=NodeAffinitySchedulingStrategy(slot.node, soft=True),
        ).remote()
        try:
            starting = slot.actor.start.remote(self._blueprint, slot.cores)
        except TypeError as error:
            raise InputError(
                f"{self._model.spec} can't be sent to Ray ({one_line(str(error))}). "
                "Name it as python:module:function."
            ) from None
        in_background(partial(self._await_start, slot, starting))

    def _await_start(self, slot: Slot, starting: Any) -> None:
        trouble = None
        try:
            ray.get(starting)
        except RayError as error:
            trouble = one_line(str(getattr(error, "cause", None) or error), 400)
        with self._changed:
            if not self._closed:
                slot.ready, slot.lost = trouble is None, trouble is not None
                self._trouble = trouble or self._trouble
                self._changed.notify_all()


def _gpus_each(model: Model, asked: float | None) -> float:
    if model.billed or model.kind == "baseline" or model.access.device == "cpu":
        return 0
    if asked is not None:
        return asked
    return 1 if ray.cluster_resources().get("GPU") else 0


def _slots(gpus: float) -> list[Slot]:
    """A replica for each group of GPUs, or without GPUs, for each node."""
    slots = []
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    for node in sorted(nodes, key=lambda node: node["NodeID"]):
        has = node["Resources"] if node["Alive"] else {}
        count = int(has.get("GPU", 0) / gpus) if gpus else int(has.get("CPU", 0) > 0)
        for _ in range(count):
            cores = max(1, min(MOST_CORES, int(has.get("CPU", 0) / count)))
            slots.append(Slot(node["NodeID"], cores))
    if not slots:
        need = f"{gpus:g} GPUs" if gpus else "a CPU"
        raise InputError(f"no node of this Ray cluster has {need} for a replica.")
    return slots
