"""The one retry policy, for every back end and every judge."""

import random
import time
from collections import Counter
from enum import Enum, auto

from videoaesbench.models.base import CallError, Fault

TRIES = {Fault.PASSING: 8, Fault.RATE_LIMIT: 12, Fault.TIMEOUT: 3, Fault.UNREACHABLE: 5}
BILLED_TRIES = 3
FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0
LONGEST_RETRY_AFTER = 600.0
DEAD_SECONDS, DEAD_ERRORS = 10.0, 5  # Of nothing but errors, from a server that never answered.
OUTAGE_SECONDS = 600.0  # How long to wait for one that has.
RESTART_SECONDS = 2.0  # A server that was silent for so long may have loaded other weights.
HOPELESS_REQUESTS = 20  # A model with no reply is no use after this many have failed for good.
HOPELESS_REFUSALS = 3  # Or after this many errors that claim that nothing can work.


class Next(Enum):
    """What to do about a failed try."""

    RETRY = auto()
    CHECK = auto()  # The fault may be the server's or this request's, so ask what once worked.
    GIVE_UP = auto()


def most_tries(error: CallError) -> int:
    most = TRIES.get(error.fault, 1)
    return min(most, BILLED_TRIES) if error.billed else most


def pause(tries: int, retry_after: float | None = None) -> float:
    backoff = min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** (tries - 1))
    asked = (retry_after or 0) + random.uniform(0, FIRST_WAIT / 2)
    return max(asked, random.uniform(backoff / 2, backoff))


class Throttle:
    """Lets fewer calls through under rate limiting, and more again afterwards."""

    def __init__(self, widest: int) -> None:
        self.widest = widest
        self.width: float = widest
        self._narrowed_at = 0.0

    def widen(self) -> None:
        self.width = min(self.widest, self.width + 2 / self.width)

    def narrow(self, sent_at: float) -> None:
        if sent_at >= self._narrowed_at:  # One burst of refusals narrows it once.
            self.width = max(1, self.width / 2)
            self._narrowed_at = time.monotonic()


class Health:
    """What one model's replies and errors say about going on."""

    def __init__(self) -> None:
        self.stopped: str | None = None
        self.reached = False  # Whether anything has come back since the command began.
        self.refusal: str | None = None  # The last error that said that no request can work.
        self.restarts = 0
        self._errors = 0  # Since the last reply.
        self._silent_since = 0.0
        self._given_up: Counter[bool] = Counter()  # By whether the error was fatal.

    @property
    def silent_seconds(self) -> float:
        """For how long there have been only errors."""
        return time.monotonic() - self._silent_since if self._errors else 0

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason

    def note_reply(self) -> None:
        self.restarts += self.silent_seconds >= RESTART_SECONDS
        self.reached, self._errors = True, 0

    def note_error(self, error: CallError, others_in_flight: int) -> None:
        if (error.retry_after or 0) > LONGEST_RETRY_AFTER:
            self.stop(f"the service asks for a wait of {error.retry_after:.0f} s ({error})")
        if not is_outage(error):
            return
        self._silent_since = self._silent_since if self._errors else time.monotonic()
        self._errors += 1
        patience = OUTAGE_SECONDS if self.reached else DEAD_SECONDS
        # Errors come back sooner than replies, so a call still in flight may be a healthy one.
        if self.silent_seconds > patience and self._errors >= DEAD_ERRORS and not others_in_flight:
            seconds = self.silent_seconds
            self.stop(f"every call has failed for {seconds:.0f} s. Check the server ({error})")

    def decide(self, error: CallError, tries: int) -> Next:
        """`tries` counts this request's errors of this kind."""
        if self.stopped:
            return Next.GIVE_UP
        most = most_tries(error)
        server_down = is_outage(error) and self._errors > 1 and tries >= most - 1
        if self.reached and (server_down or error.fault is Fault.FATAL):
            return Next.CHECK
        return Next.RETRY if tries < most else Next.GIVE_UP

    def note_given_up(self, error: CallError, ever_answered: bool) -> None:
        if error.fault in (Fault.FATAL, Fault.UNREACHABLE) and not self.reached:
            self.stop(error.message)
        if ever_answered or error.fault is Fault.VIDEO:
            return
        self.refusal = error.message if error.fault is Fault.FATAL else self.refusal
        self._given_up[error.fault is Fault.FATAL] += 1
        if self._given_up[True] >= HOPELESS_REFUSALS:
            self.stop(error.message)
        elif self._given_up.total() >= HOPELESS_REQUESTS:
            self.stop(f"the first {self._given_up.total()} calls all failed: {error}")


def is_outage(error: CallError) -> bool:
    """Whether a server that is down would give this error."""
    down = error.fault in (Fault.PASSING, Fault.UNREACHABLE)
    return down and not error.billed and not error.retry_after
