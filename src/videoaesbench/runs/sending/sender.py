"""The one retry policy, for every back end and every judge."""

import contextvars
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from tenacity import RetryCallState, Retrying

from videoaesbench.models.base import CallError, Fault, Reply

T = TypeVar("T")

TRIES = {Fault.PASSING: 8, Fault.RATE_LIMIT: 12, Fault.TIMEOUT: 3, Fault.UNREACHABLE: 5}
FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0
LONGEST_RETRY_AFTER = 600.0
# A server is dead after this many errors in a row, on this many requests, over this long.
DEAD_ERRORS, DEAD_REQUESTS, DEAD_SECONDS = 12, 3, 10.0
# A model that has never replied is no use after this many requests have failed for good.
HOPELESS_REQUESTS = 20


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


class Gate:
    """Lets fewer calls through under rate limiting, and more again afterwards."""

    def __init__(self, widest: int) -> None:
        self.width: float = widest
        self._widest = widest
        self.inside = 0
        self._narrowings = 0
        self._changed = threading.Condition()

    @contextmanager
    def passage(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self.inside < int(self.width))
            self.inside += 1
            narrowings = self._narrowings
        limited = False
        try:
            yield
        except CallError as error:
            limited = error.fault is Fault.RATE_LIMIT
            raise
        finally:
            self._leave(limited, narrowings)

    def _leave(self, limited: bool, narrowings: int) -> None:
        with self._changed:
            self.inside -= 1
            if not limited:
                self.width = min(self._widest, self.width + 2 / self.width)
            elif narrowings == self._narrowings:  # One burst of refusals narrows it once.
                self.width = max(1, self.width / 2)
                self._narrowings += 1
            self._changed.notify(max(0, int(self.width) - self.inside))


class Sender:
    """Sends one model's requests, from many threads, and decides when the model is beyond hope."""

    def __init__(self, concurrency: int, timeout: float | None, proven: bool) -> None:
        self.concurrency = concurrency
        self.stopped: str | None = None
        self.fatal = False  # Whether the stop holds for requests of any other kind too.
        self._gate = Gate(concurrency)
        self._timeout = timeout
        self._proven = proven
        self._halt = threading.Event()
        self._lock = threading.Lock()
        self._failing: Counter[object] = Counter()
        self._failing_since = 0.0
        self._given_up = 0

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason
        self._halt.set()

    def send(self, ask: Callable[[], Reply]) -> tuple[Reply, float]:
        """The reply, and the seconds that its successful try took. Raises `CallError`."""
        faults: Counter[Fault] = Counter()

        def worth_another_try(state: RetryCallState) -> bool:
            error = _error(state)
            if error is None or self.stopped:
                return False
            faults[error.fault] += 1
            self._note_failure(ask, error)
            return faults[error.fault] < TRIES.get(error.fault, 1)

        retrying = Retrying(retry=worth_another_try, wait=_pause, sleep=self._sleep)
        try:
            return retrying(self._try, ask)
        except CallError as error:
            self._give_up(error)
            raise

    def _sleep(self, seconds: float) -> None:
        self._halt.wait(seconds)

    def _try(self, ask: Callable[[], Reply]) -> tuple[Reply, float]:
        with self._gate.passage():
            if self.stopped:
                raise CallError(self.stopped, Fault.FATAL)
            start = time.monotonic()
            reply = ask() if self._timeout is None else self._in_time(ask)
        with self._lock:
            self._proven = True
            self._failing.clear()
        return reply, time.monotonic() - start

    def _in_time(self, ask: Callable[[], Reply]) -> Reply:
        """An SDK's own time-out is for each read, so a trickling server would never meet it."""
        try:
            return in_background(ask).result(self._timeout)
        except TimeoutError:
            message = f"no reply within {self._timeout:g} s; --timeout allows longer"
            raise CallError(message, Fault.TIMEOUT) from None

    def _note_failure(self, request: object, error: CallError) -> None:
        if (error.retry_after or 0) > LONGEST_RETRY_AFTER:
            self.stop(f"the service asks for a wait of {error.retry_after:.0f} s ({error})")
        if error.fault is not Fault.PASSING or error.retry_after:
            return
        with self._lock:
            if not self._failing:
                self._failing_since = time.monotonic()
            self._failing[request] += 1
            seconds = time.monotonic() - self._failing_since
            many = len(self._failing) >= DEAD_REQUESTS and self._failing.total() >= DEAD_ERRORS
            # Errors come back sooner than replies, so a call still in flight may be a healthy one.
            if many and seconds > DEAD_SECONDS and not self._gate.inside:
                self.stop(f"every call has failed for {seconds:.0f} s. Check the server ({error})")

    def _give_up(self, error: CallError) -> None:
        with self._lock:
            self._given_up += error.fault is not Fault.VIDEO
            if error.fault in (Fault.FATAL, Fault.UNREACHABLE):
                self.fatal = self.fatal or not self.stopped
                self.stop(error.message)
            elif self._given_up >= HOPELESS_REQUESTS and not self._proven:
                self.stop(f"the first {self._given_up} calls all failed: {error}")


def _error(state: RetryCallState) -> CallError | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, CallError) else None


def _pause(state: RetryCallState) -> float:
    backoff = min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** (state.attempt_number - 1))
    error = _error(state)
    asked = error.retry_after if error and error.retry_after else 0
    return max(asked + random.uniform(0, FIRST_WAIT / 2), random.uniform(backoff / 2, backoff))
