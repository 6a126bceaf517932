"""Queues calls, and runs them on two threads: one makes prompts, the other runs the model."""

import atexit
import threading
from collections import deque
from concurrent.futures import Future
from typing import Any

import torch

from videoaesbench.models.base import CallError, Fault, Reply, Request
from videoaesbench.models.local.choices import Choices
from videoaesbench.models.local.clips import shown_in
from videoaesbench.models.local.network import Network, empty_device_cache
from videoaesbench.models.local.prompts import Prompter
from videoaesbench.models.local.scheduler import Queued, Scheduler, failure, settle

VIDEOS_AHEAD = 4  # Their pixels wait in memory, at tens of megabytes each.


class _Closed(BaseException):
    """Unwinds the model's thread, past the handlers of ordinary errors."""


class LocalEngine:
    def __init__(self, network: Network) -> None:
        self._changed = threading.Condition()
        self._closed = False
        self._calls: set[Future[Reply]] = set()
        self._asked: deque[tuple[Request, Future[Reply]]] = deque()
        self._ready: list[Queued] = []
        self._hooks = [
            layer.register_forward_pre_hook(self._stop_if_closed)  # One pass can take minutes.
            for layers in network.model.modules()
            if isinstance(layers, torch.nn.ModuleList)
            for layer in layers
        ]
        self._threads = [
            threading.Thread(target=self._guard, args=work, name="local-model", daemon=True)
            for work in [(self._prompt, Prompter(network)), (self._run, Scheduler(network))]
        ]
        for thread in self._threads:
            thread.start()
        atexit.register(self._finish)  # Python aborts if it exits with a thread inside torch.

    def ask(self, request: Request) -> Reply:
        call: Future[Reply] = Future()
        with self._changed:
            if self._closed:
                raise _closed()
            self._calls.add(call)
            self._asked.append((request, call))
            self._changed.notify_all()
        try:
            return call.result()
        finally:
            with self._changed:
                self._calls.discard(call)

    def close(self) -> None:
        self._stop(_closed())
        for thread in self._threads:
            thread.join(1)
        if not any(thread.is_alive() for thread in self._threads):
            atexit.unregister(self._finish)
            for hook in self._hooks:
                hook.remove()
            empty_device_cache()

    def _finish(self) -> None:
        self._stop(_closed())
        for thread in self._threads:
            thread.join()

    def _stop(self, error: CallError) -> None:
        with self._changed:
            self._closed = True
            self._asked.clear()
            self._ready.clear()
            for call in self._calls:
                settle(call, error)
            self._changed.notify_all()

    def _stop_if_closed(self, *_: Any) -> None:
        if self._closed:
            raise _Closed

    def _guard(self, loop: Any, worker: Any) -> None:
        """No call may be left waiting on a thread that has died."""
        try:
            loop(worker)
        except _Closed:
            pass
        except Exception as error:
            self._stop(CallError(str(failure(error)), Fault.FATAL))

    def _prompt(self, prompter: Prompter) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._may_prompt())
                self._stop_if_closed()
                request, call = self._asked.popleft()
            try:
                prompt = prompter.prompt(request)
                queued = Queued(request, prompt, Choices(prompter.network, prompt, request), call)
            except Exception as error:
                settle(call, failure(error))
                continue
            with self._changed:
                self._stop_if_closed()
                self._ready.append(queued)
                self._changed.notify_all()

    def _may_prompt(self) -> bool:
        if not self._asked:
            return False
        videos = {queued.prompt.shown for queued in self._ready} | {shown_in(self._asked[0][0])}
        return len(videos) <= VIDEOS_AHEAD

    def _run(self, scheduler: Scheduler) -> None:
        with torch.inference_mode():
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._closed or self._ready or scheduler.busy)
                    self._stop_if_closed()
                    group = scheduler.choose(self._ready)
                    if group:
                        self._ready = [queued for queued in self._ready if queued not in group]
                        self._changed.notify_all()
                if again := scheduler.advance(group):
                    with self._changed:
                        self._asked.extendleft(reversed(again))
                        self._changed.notify_all()


def _closed() -> CallError:
    return CallError("the model was closed", Fault.FATAL)
