"""One model's outstanding calls, on their way from decoding to the store."""

import queue
from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from videoaesbench.models.base import CallError, Model, Reply
from videoaesbench.runs.calls import Call, Failure, Outcome, View
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.sending.account import Account
from videoaesbench.runs.sending.sender import Sender, in_background
from videoaesbench.runs.sending.store import Record
from videoaesbench.runs.sending.workers import Workers
from videoaesbench.video.frame import VideoError


@dataclass
class Batch:
    """Other threads only post events, so all that happens here happens on the caller's thread."""

    model: Model
    workers: Workers
    sender: Sender
    account: Account
    progress: Progress

    def __post_init__(self) -> None:
        self._price = self.account.price(self.model)
        self._outcomes: dict[str, Outcome] = {}
        self._waiting: deque[tuple[View, list[str]]] = deque()
        self._loading = 0
        self._ready: deque[tuple[str, Any]] = deque()
        self._in_flight = 0
        self._tries: Counter[str] = Counter()
        self._events: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()

    def run(self, calls: Mapping[str, Call], label: str) -> dict[str, Outcome]:
        """Calls and outcomes are keyed by hash. A call that could not start has no outcome."""
        self._calls = calls
        self._group_by_view()
        with self.progress.stage(label, len(calls)) as self._step:
            self._work()
        return self._outcomes

    def _work(self) -> None:
        # The first video decodes while an SDK or a model loads. More would take that load's core.
        self._load_ahead(1)
        self.workers.start()
        try:
            while self._advance():
                self._next_event()
        except KeyboardInterrupt:
            self.sender.stop("interrupted")
            while not self._events.empty():  # Keep the replies that have already arrived.
                self._events.get()()
            raise

    def _group_by_view(self) -> None:
        groups: dict[View, list[str]] = {}
        for key, call in self._calls.items():
            if call.view is None:
                self._ready.append((key, None))
            else:
                groups.setdefault(call.view, []).append(key)
        self._waiting.extend(groups.items())

    def _advance(self) -> bool:
        """Start what may start, and say whether there is anything to wait for."""
        if self.sender.stopped:
            return self._in_flight > 0
        while self._ready and self._in_flight < self.sender.concurrency:
            if self._price and not self.account.allows(self.model.spec, self._in_flight):
                return self._in_flight > 0
            self._send(*self._ready.popleft())
        self._load_ahead(self.workers.ahead)
        return self._in_flight + self._loading > 0

    def _next_event(self) -> None:
        try:
            event = self._events.get(timeout=1)  # On Windows, Ctrl-C can't end an endless wait.
        except queue.Empty:
            return
        event()

    def _when_done(self, future: Future[Any], handle: Callable[[Future[Any]], None]) -> None:
        future.add_done_callback(lambda done: self._events.put(partial(handle, done)))

    def _load_ahead(self, most: int) -> None:
        # This bounds memory: frames are held only for these views and for the calls in flight.
        ready_views = len({id(loaded) for _, loaded in self._ready}) if self._waiting else 0
        while self._waiting and self._loading + ready_views < most:
            view, keys = self._waiting.popleft()
            self._loading += 1
            self._when_done(self.workers.load(view), partial(self._loaded, keys))

    def _loaded(self, keys: list[str], loading: Future[Any]) -> None:
        self._loading -= 1
        try:
            loaded = loading.result()
        except VideoError as error:
            self.progress.note(str(error))
            for key in keys:
                self._settle(key, Failure(str(error)))
        else:
            self._ready.extend((key, loaded) for key in keys)

    def _send(self, key: str, loaded: Any) -> None:
        self._in_flight += 1
        ask = partial(self.workers.ask, self._calls[key], loaded)
        sending = in_background(partial(self.sender.send, ask))
        self._when_done(sending, partial(self._replied, key, loaded))

    def _replied(self, key: str, loaded: Any, sending: Future[tuple[Reply, float]]) -> None:
        self._in_flight -= 1
        call = self._calls[key]
        try:
            reply, seconds = sending.result()
        except CallError as error:
            self._settle(key, Failure(error.message))
            return
        self._keep(key, call, reply, seconds)
        self._tries[key] += 1
        if self._tries[key] < call.tries and not call.usable(reply):
            self._ready.appendleft((key, loaded))
        else:
            self._settle(key, reply)

    def _keep(self, key: str, call: Call, reply: Reply, seconds: float) -> None:
        cost = self._price(reply) if self._price else None
        self.account.add(Record(key, call.id, self.model.spec, reply, round(seconds, 3), cost))
        if self._price and cost is None and self.account.limit is not None:
            self.sender.stop("it reports no token counts, so --max-cost can't be kept")

    def _settle(self, key: str, outcome: Outcome) -> None:
        self._outcomes[key] = outcome
        self._step()
