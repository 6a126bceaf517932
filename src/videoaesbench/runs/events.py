"""A small event loop, so that waiting holds no thread and all decisions happen on one."""

import heapq
import itertools
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TypeVar

T = TypeVar("T")
Action = Callable[[], None]


class Events:
    def __init__(self) -> None:
        self._arrived: queue.SimpleQueue[Action] = queue.SimpleQueue()
        self._timers: list[tuple[float, int, Action]] = []
        self._order = itertools.count()

    def when_done(self, future: Future[T], handle: Callable[[Future[T]], None]) -> None:
        future.add_done_callback(lambda done: self._arrived.put(partial(handle, done)))

    def after(self, seconds: float, action: Action) -> None:
        heapq.heappush(self._timers, (time.monotonic() + seconds, next(self._order), action))

    def step(self, seconds: float) -> None:
        """Handle the next event, if one comes within `seconds`."""
        due_in = self._timers[0][0] - time.monotonic() if self._timers else seconds
        action = None
        with suppress(queue.Empty):
            action = self._arrived.get(timeout=min(seconds, max(0, due_in)))
        if action:
            action()
        while self._timers and self._timers[0][0] <= time.monotonic():
            heapq.heappop(self._timers)[2]()

    def drain(self) -> None:
        """Handle what has already arrived."""
        while not self._arrived.empty():
            self._arrived.get()()
