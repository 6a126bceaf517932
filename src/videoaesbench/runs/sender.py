"""Getting one model's requests their replies: retries, time-outs, outages and the cost limit."""

import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

from videoaesbench.models.base import CallError, Fault, Reply, Request
from videoaesbench.runs import retries
from videoaesbench.runs.budget import FEWEST_REPLY_TOKENS, Quote, WorstCase
from videoaesbench.runs.calls import Call, Failure, Outcome, digest
from videoaesbench.runs.events import Events
from videoaesbench.runs.ledger import Ledger
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.retries import Health, Next, Throttle
from videoaesbench.runs.store import Record
from videoaesbench.runs.views import View
from videoaesbench.runs.workers import Workers, in_background

NOTICE_SECONDS = 5  # Of an outage, before the user is told; then once a minute.
STUCK_SECONDS = 30  # The least that a function gets to return, once it has timed out.


@dataclass(eq=False)
class Ticket:
    """One request, through all its tries."""

    request: Request
    settle: Callable[[Outcome], None]
    view: View | None = None
    stored_as: tuple[str, Call] | None = None  # None for a check of the server.
    errors: Counter[Fault] = field(default_factory=Counter)
    last_error: str | None = None
    cleared: bool = False  # The server was found healthy, so the next error is its own.


@dataclass(frozen=True, eq=False)
class _Flight:
    ticket: Ticket
    quote: Quote
    sent_at: float
    measuring: bool = False  # It goes ahead of its ticket's own request.


def checks_key(who: Respondent) -> str:
    return digest(["checks", who.spec])


class Sender:
    """Only a call in flight holds a thread. Everything here happens on the caller's."""

    def __init__(self, who: Respondent, ledger: Ledger, progress: Progress) -> None:
        self.events = Events()
        self.health = Health()
        longest = ledger.budget.longest.get(who.spec, 0)
        self.worst_case = WorstCase(who, partial(ledger.meters, who), longest)
        self.ready: deque[Ticket] = deque()
        self._who, self._ledger, self._progress = who, ledger, progress
        self._budget = ledger.budget
        self._capped = self._budget.limit is not None and who.is_paid
        self._throttle = Throttle(0)
        self._flying: dict[int, _Flight] = {}  # Oldest first.
        self._resting: set[Ticket] = set()  # Until their next try.
        self._overdue: dict[int, float] = {}  # Since when each timed-out function has run on.
        self._in_doubt: list[tuple[Ticket, CallError]] = []
        self._last_good: Ticket | None = None
        self._check: Ticket | None = None
        self._alone: Ticket | None = None
        self._notice_at = NOTICE_SECONDS

    def use(self, workers: Workers) -> None:
        self._workers = workers
        widest = self._who.config.concurrency or workers.concurrency
        if widest != self._throttle.widest:
            self._throttle = Throttle(widest)

    @property
    def halted(self) -> str | None:
        """Why no more calls will start."""
        if self.health.stopped:
            return f"{self._who.spec}: {self.health.stopped}"
        return self._budget.stop if self._capped and self._budget.exhausted else None

    @property
    def busy(self) -> bool:
        return bool(self._flying or self.ready or self._resting or self._in_doubt)

    def advance(self) -> None:
        """Start what may start, and end what never will."""
        self._expire()
        while not self.halted and (ticket := self._next()) and self._has_room(ticket):
            # Under a limit, each call that measures frames is quoted and sent by itself.
            measuring = self._who.model.next_measuring(ticket.request) if self._capped else None
            if measuring and any(flight.measuring for flight in self._flying.values()):
                break
            whole = bool(measuring) or ticket is self._alone  # Or it would not compare.
            if not (quote := self._affordable(measuring or ticket.request, whole)):
                break
            self.ready.remove(ticket)
            self._send(_Flight(ticket, quote, time.monotonic(), bool(measuring)))
        if cause := self.halted:
            waiting = [*self.ready, *self._resting, *(ticket for ticket, _ in self._in_doubt)]
            self.ready, self._resting, self._in_doubt = deque(), set(), []
            for ticket in waiting:
                own = None if self.health.stopped else ticket.last_error
                ticket.settle(Failure(own or cause, asked=bool(ticket.errors)))

    def wait(self) -> None:
        """For one event, and briefly: calls time out, and on Windows Ctrl-C can't end a wait."""
        self.events.step(min(1, self._who.model.access.timeout / 4))

    def ask_alone(self, request: Request, view: View | None) -> Outcome:
        """Test the server while nothing else is in flight. The reply isn't stored."""
        outcomes: list[Outcome] = []
        self._alone = Ticket(replace(request, is_check=True), outcomes.append, view)
        self.ready.append(self._alone)
        self.advance()
        while not outcomes:
            self.wait()
            if not outcomes:
                self.advance()
        self._alone = None
        return outcomes[0]

    def _next(self) -> Ticket | None:
        if self._in_doubt:
            return self._check if self._check in self.ready else None
        if self._alone:
            return self._alone if self._alone in self.ready and not self._flying else None
        return self.ready[0] if self.ready else None

    def _has_room(self, ticket: Ticket) -> bool:
        running = len(self._flying) + len(self._overdue)
        # A request that is resting keeps its place, or an outage would use up every call's tries.
        places = running + (0 if ticket.errors or ticket is self._check else len(self._resting))
        return running < int(self._throttle.width) and places < self._throttle.widest

    def _affordable(self, request: Request, whole: bool) -> Quote | None:
        if not self._capped:
            return Quote(request, Reply(""), 0)
        if self._flying and not self.worst_case.is_measured(request):
            return None  # Learn from one what it takes, before sending many.
        quote = self.worst_case.quote(request)
        if quote.cost <= self._budget.left:
            return quote
        if self._flying:
            return None  # They will very likely leave most of what they hold.
        shortened = None if whole else self.worst_case.shortened(request, self._budget.left)
        if shortened is None and self._budget.outwait():
            return self._affordable(request, whole)
        self._budget.exhausted = shortened is None
        return shortened

    def _send(self, flight: _Flight) -> None:
        ticket, quote = flight.ticket, flight.quote
        self._flying[id(flight)] = flight
        self._budget.reserved += quote.cost
        asking = in_background(partial(self._workers.ask, quote.request, ticket.view))
        self.events.when_done(asking, partial(self._landed, flight))

    def _expire(self) -> None:
        """An SDK's own time-out is for each read, so a trickling server would never meet it."""
        model, now = self._who.model, time.monotonic()
        timeout = model.access.timeout
        while model.timed and self._flying:
            flight = next(iter(self._flying.values()))
            if now - flight.sent_at < timeout:
                break
            self._release(flight)
            late = CallError(
                f"no reply within {timeout:g} s; --timeout allows longer", Fault.TIMEOUT
            )
            if self._who.opaque:  # It can't be hung up on, so it keeps its place until it returns.
                self._overdue[id(flight)] = now
                self._give_up(flight.ticket, late)
            else:
                self._failed(flight, late)
        stuck = [since for since in self._overdue.values() if now - since > STUCK_SECONDS + timeout]
        if len(stuck) >= self._throttle.widest:
            self.health.stop("a call timed out and is still running; --timeout allows longer")

    def _release(self, flight: _Flight) -> None:
        del self._flying[id(flight)]
        self._budget.reserved -= flight.quote.cost

    def _landed(self, flight: _Flight, asking: Future[Reply]) -> None:
        if id(flight) not in self._flying:
            self._overdue.pop(id(flight), None)
            return
        self._release(flight)
        try:
            reply = asking.result()
        except CallError as error:
            self._failed(flight, error)
        else:
            self._replied(flight, reply)

    def _replied(self, flight: _Flight, reply: Reply) -> None:
        ticket = flight.ticket
        if self._notice_at > NOTICE_SECONDS:
            self._progress.note(f"{self._who.spec} is answering again.")
        self._notice_at = NOTICE_SECONDS
        self.health.note_reply()
        self._throttle.widen()
        if flight.measuring:
            self._pay(flight, reply, usable=False)
            self.ready.appendleft(ticket)
            return
        self._last_good = ticket
        if flight.quote.shortened and reply.finish == "cut_off":  # Our doing, not the model's.
            self._pay(flight, reply, usable=False)
            self._budget.exhausted = True
            ticket.settle(Failure(self._budget.stop, asked=False))
            return
        self._pay(flight, reply, usable=True)
        if self._capped and reply.input_tokens is None:
            self.health.stop("it reports no token counts, so --max-cost can't be kept")
        ticket.settle(reply)

    def _pay(self, flight: _Flight, reply: Reply, usable: bool) -> None:
        who, stored_as = self._who, None if flight.measuring else flight.ticket.stored_as
        if self._capped and reply is not flight.quote.tokens:
            self.worst_case.learn(flight.quote.request, reply, flight.measuring)
        key, id = (stored_as[0], stored_as[1].id) if stored_as else (checks_key(who), "check")
        seconds = round(time.monotonic() - flight.sent_at, 3)
        record = Record(key, id, who.spec, reply, seconds, who.price(reply) if who.price else None)
        if not stored_as:
            self._ledger.add_check(record)
        elif usable:
            self._ledger.add(who, record)
        else:
            self._ledger.add_unusable(who, record)

    def _failed(self, flight: _Flight, error: CallError) -> None:
        ticket = flight.ticket
        if error.billed or (error.fault is Fault.TIMEOUT and self._capped):
            self._pay(flight, error.billed or flight.quote.tokens, usable=False)
        if error.fault is Fault.RATE_LIMIT:
            self._throttle.narrow(flight.sent_at)
        ticket.errors[error.fault] += 1
        ticket.last_error = error.message
        self.health.note_error(error, len(self._flying))
        self._show_outage(error)
        step = self.health.decide(error, ticket.errors[error.fault])
        if ticket is self._check:
            self._check_failed(ticket, error, step)
        elif step is Next.RETRY:
            self._rest(ticket, retries.pause(ticket.errors.total(), error.retry_after))
        elif step is Next.CHECK and not ticket.cleared:
            self._doubt(ticket, error)
        else:
            self._give_up(ticket, error)

    def _rest(self, ticket: Ticket, seconds: float) -> None:
        def wake() -> None:
            if ticket in self._resting:
                self._resting.remove(ticket)
                self.ready.appendleft(ticket)

        self._resting.add(ticket)
        self.events.after(seconds, wake)

    def _give_up(self, ticket: Ticket, error: CallError) -> None:
        self.health.note_given_up(error, self._who.spec in self._ledger.replied)
        ticket.settle(Failure(error.message, of_video=error.fault is Fault.VIDEO))

    def _doubt(self, ticket: Ticket, error: CallError) -> None:
        """Hold every call back, and send again a request that worked."""
        self._in_doubt.append((ticket, error))
        if self._check is None and (good := self._last_good):
            request = replace(good.request, max_tokens=FEWEST_REPLY_TOKENS, is_check=True)
            self._check = Ticket(request, self._checked, good.view)
            self.ready.appendleft(self._check)

    def _check_failed(self, check: Ticket, error: CallError, step: Next) -> None:
        if error.fault is Fault.FATAL:
            self.health.stop(error.message)
        if self.health.stopped or (step is not Next.RETRY and not retries.is_outage(error)):
            check.settle(Failure(error.message))
        else:
            self._rest(check, retries.pause(min(check.errors.total(), 4), error.retry_after))

    def _checked(self, outcome: Outcome) -> None:
        was_down = bool(self._check and self._check.errors) and isinstance(outcome, Reply)
        doubted, self._in_doubt, self._check = self._in_doubt, [], None
        for ticket, error in doubted:
            hopeless = error.fault is Fault.FATAL and self._who.spec not in self._ledger.replied
            if hopeless and not was_down:
                self._give_up(ticket, error)
                continue
            ticket.cleared = not was_down  # One more try, in case it came back just now.
            ticket.errors[error.fault] = 1 if was_down else ticket.errors[error.fault]
            self.ready.appendleft(ticket)

    def _show_outage(self, error: CallError) -> None:
        seconds = self.health.silent_seconds
        if self.health.reached and seconds >= self._notice_at and not self.health.stopped:
            self._notice_at += 60
            self._progress.note(
                f"{self._who.spec} has not answered for {seconds:.0f} s ({error}). "
                f"Waiting up to {retries.OUTAGE_SECONDS / 60:g} minutes for it to come back."
            )
