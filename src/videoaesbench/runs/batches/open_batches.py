"""One model's batches, from their upload to their removal.

Each step is noted before it is taken, and each can be repeated, but for the creation. A batch that
may or may not have been created is looked for, and its calls are sent again only if it isn't there.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import IO, TypeVar

from videoaesbench.errors import InputError, Unfinished
from videoaesbench.models.base import CallError, Fault, Reply
from videoaesbench.models.batches.base import BatchService, BatchStatus, Missing, unanswered
from videoaesbench.models.completion import Json
from videoaesbench.models.hosted import HostedModel
from videoaesbench.runs import retries
from videoaesbench.runs.batches.journal import Batch, Journal
from videoaesbench.runs.identity import model_hash
from videoaesbench.runs.ledger import Ledger
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.store import Record
from videoaesbench.text import plural

T = TypeVar("T")

FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.2, 60.0
LISTING_SECONDS = 5.0  # How long a new batch may take to be listed; and a second more for each MB.
NEWS_SECONDS = 600  # Between notes, while nothing changes.
STEP_TRIES = 4


@dataclass(frozen=True)
class CutOff:
    """A reply that reached a token limit which we had lowered. It is paid for, and no answer."""

    max_tokens: int


class OpenBatches:
    """Holds each batch's worst case in the budget, until its replies are in the ledger."""

    def __init__(
        self, who: Respondent, service: BatchService[HostedModel], ledger: Ledger, news: Progress
    ) -> None:
        self.service, self.journal = service, Journal(ledger.folder)
        # What became of the calls of batches that have ended. None where a reply is stored.
        self.ended: dict[str, CallError | CutOff | None] = {}
        self.room: float = service.max_requests * 100  # The calls that the service will queue.
        self._who, self._ledger, self._progress = who, ledger, news
        self._open: dict[str, Batch] = {}  # By label.
        self._keys: set[str] = set()
        self._done: dict[str, int] = {}
        self._doubts: dict[str, CallError] = {}  # What a creation met, that may yet have worked.
        self._unseen_since: dict[str, float] = {}
        self._answered_at: float | None = None
        self._pause = FIRST_POLL_SECONDS
        self._news, self._news_at = "", 0.0
        self._to_remove: list[Batch] = []
        for batch in self.journal.load(model_hash(who)):
            if batch.calls:
                self._hold(batch)
            else:
                self._to_remove.append(batch)
        ledger.budget.batches.append(self)

    def __len__(self) -> int:
        return len(self._open)

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    @property
    def queued(self) -> int:
        return len(self._keys)

    def send(self, batch: Batch, lines: IO[bytes]) -> None:
        """Raises `CallError` where no batch can be sent. Other errors go to its calls."""
        self.journal.save(batch)
        self._hold(batch)
        self._pause, creating = FIRST_POLL_SECONDS, False
        try:
            if self.service.uploads:
                batch = self._note(batch, upload=self._step(self._upload, batch, lines))
            creating = True
            batch = self._note(batch, id=self._step(self._create, batch, lines, repeatable=False))
        except CallError as error:
            if creating and error.fault in (Fault.PASSING, Fault.TIMEOUT):
                self._doubts[batch.remote.label] = error
                return  # It may have been created all the same, which `poll` finds out.
            if error.fault in (Fault.FATAL, Fault.UNREACHABLE):
                self._close(batch)
                raise
            self._end(batch, BatchStatus(None, True, error=error))
        else:
            calls = plural(len(batch.calls), "call")
            self._progress.note(f"Sent {calls} to {self._who.spec} as batch {batch.remote.id}.")

    def poll(self) -> None:
        """Take in the batches that have ended. Raises `Unfinished` after a long outage."""
        self._answered_at = self._answered_at or time.monotonic()
        errors = []
        for batch in list(self._open.values()):
            self._who.prepare()
            try:
                self._advance(batch)
            except CallError as error:
                errors.append(error)
        while self._to_remove:
            self._remove(self._to_remove.pop())
        if not errors:
            self._answered_at = None
        elif errors[0].fault is Fault.FATAL or _since(self._answered_at) > retries.OUTAGE_SECONDS:
            raise Unfinished(
                f"{self._who.spec}: its batches can't be checked: {errors[0]}. They go on at the "
                "service, and the same command picks them up."
            )

    def tidy(self) -> None:
        """At the end of a command, for the batches that it had no need to wait for."""
        with suppress(InputError):
            self.poll()
        if self._open:
            self._progress.note(
                f"{self._who.spec} is still at work on {_count(len(self))} that this command "
                "doesn't need. The next one on this folder takes in the replies."
            )

    def pause(self) -> float:
        """How long to wait before the next poll. Tells the user what the wait is for."""
        done, first = sum(self._done.values()), not self._news
        news = f"Waiting for {_count(len(self))} of {self._who.spec}, with {self.queued:,} calls"
        news += f" ({done:,} done)" if done else ""
        if self._open and (
            first or _since(self._news_at) > (20 if news != self._news else NEWS_SECONDS)
        ):
            oldest = min(batch.remote.sent_at for batch in self._open.values())
            waited = timedelta(seconds=max(0, round(time.time() - oldest)))
            leave = " It can take a day. You may leave with Ctrl-C: the same command picks it up."
            self._progress.note(f"{news}, for {waited} so far.{leave if first else ''}")
            self._news, self._news_at = news, time.monotonic()
        seconds, self._pause = self._pause, min(self._pause * 1.4, LONGEST_POLL_SECONDS)
        return seconds

    def outwait(self) -> bool:
        """Wait until a batch ends and gives back its money. False where none is open."""
        if not (before := len(self)):
            return False
        self.poll()
        while len(self) == before:
            time.sleep(self.pause())
            self.poll()
        return True

    def _upload(self, batch: Batch, lines: IO[bytes]) -> str:
        lines.seek(0)
        try:
            return self.service.upload(batch.remote, lines)
        except Exception:
            with suppress(CallError):  # A try that seemed to fail may have left a file.
                self.service.remove(batch.remote)
            raise

    def _create(self, batch: Batch, lines: IO[bytes]) -> str:
        lines.seek(0)
        return self.service.create(batch.remote, lines)

    def _step(self, step: Callable[..., T], *arguments: object, repeatable: bool = True) -> T:
        """A step that isn't `repeatable` is tried again only where it surely wasn't taken."""
        passing = [Fault.RATE_LIMIT, Fault.UNREACHABLE] + [Fault.PASSING] * repeatable
        tries = 1
        while True:
            try:
                with self.service.faults():
                    return step(*arguments)
            except CallError as error:
                too_long = (error.retry_after or 0) > retries.LONGEST_RETRY_AFTER
                if error.fault not in passing or tries == STEP_TRIES or too_long:
                    raise
                time.sleep(retries.pause(tries, error.retry_after))
                tries += 1

    def _advance(self, batch: Batch) -> None:
        if not self.journal.path(batch).exists():  # Taken in as a judge's, or given up by the user.
            self._close(batch)
            return
        try:
            with self.service.faults():
                status = self._status(batch)
            if status and status.id and not batch.remote.id:
                batch = self._note(batch, id=status.id)
            if status is None:
                self._not_created(batch)
            elif status.ended:
                self._end(batch, status)
            else:
                self._done[batch.remote.label] = status.done
                self._unseen_since.pop(batch.remote.label, None)
        except Missing:
            self._lost(batch)

    def _status(self, batch: Batch) -> BatchStatus | None:
        remote = batch.remote
        if remote.id:
            return self.service.status(remote.id)
        if self.service.uploads and not remote.upload:
            return None
        return self.service.find(remote, {each.remote.id or "" for each in self._open.values()})

    def _not_created(self, batch: Batch) -> None:
        remote = batch.remote
        if (remote.upload or not self.service.uploads) and self._may_yet_appear(batch):
            return
        cause = self._doubts.get(remote.label, "the command was stopped")
        self._end(batch, BatchStatus(None, True, error=unanswered(f"was not created ({cause})")))

    def _lost(self, batch: Batch) -> None:
        """Deleted, or kept for its month. Like a call that timed out, it may have been billed."""
        if self._may_yet_appear(batch):
            return
        self._progress.note(f"{self._who.spec} no longer has a batch, so its calls are sent again.")
        for key, call in batch.calls.items() if self._ledger.budget.limit is not None else ():
            if self._ledger.records(key) == call.records:
                most = Reply(
                    "", input_tokens=call.most_input, output_tokens=call.request.max_tokens
                )
                self._pay(batch, key, most, usable=False)
        self._end(batch, BatchStatus(None, True, error=unanswered("is gone")))

    def _may_yet_appear(self, batch: Batch) -> bool:
        """For a batch that the service doesn't show. To give up too soon would pay for it twice."""
        remote = batch.remote
        if batch.account != self.service.account(remote):
            raise InputError(
                f"{self._who.spec} has a batch that was sent with another key, and this key can't "
                f"see it. Use that key, or delete {self.journal.path(batch)} to pay for its calls "
                "again."
            )
        since = self._unseen_since.setdefault(remote.label, time.monotonic())
        recent = time.time() - remote.sent_at < 3600
        return recent and _since(since) < LISTING_SECONDS + remote.size_bytes / 1e6

    def _end(self, batch: Batch, status: BatchStatus) -> None:
        # A kill may have come part-way through these results.
        calls = batch.calls.items()
        unread = {key for key, call in calls if self._ledger.records(key) == call.records}
        self.ended = dict.fromkeys(batch.calls.keys() - unread) | self.ended
        for id, response in self.service.answers(status):
            if (key := id.removeprefix(f"{batch.remote.label}-")) in unread:
                unread.remove(key)
                self.ended[key] = self._read(batch, key, response)
        error = status.error or unanswered("gave no result for it")
        self.ended.update(dict.fromkeys(unread, error))
        if error.fault is Fault.RATE_LIMIT:  # The queue is full, or the batch too large for it.
            others = self.queued - len(batch.calls)
            self.room = min(self.room, max(1, others, len(batch.calls) // 2))
        elif status.outputs:
            self.room += len(batch.calls) / 4
        self._ledger.sync()
        self._close(batch)

    def _read(
        self, batch: Batch, key: str, response: Json | CallError
    ) -> CallError | CutOff | None:
        if isinstance(response, CallError):
            return response
        call, model = batch.calls[key], self.service.model
        try:
            reply = model.read_reply(
                call.request, response, model.fit(batch.parameters, call.request)
            )
        except CallError as error:
            return self._unusable(batch, key, error)
        try:
            reply = model.check_frames(call.outline, reply)
        except CallError as error:
            if error.fault is not Fault.REJECTED:
                raise  # Only the check has failed, so the next poll reads the reply again.
            return self._unusable(batch, key, error)
        cut_off = call.shortened and reply.finish == "cut_off"
        self._pay(batch, key, reply, usable=not cut_off)
        return CutOff(call.request.max_tokens or 0) if cut_off else None

    def _unusable(self, batch: Batch, key: str, error: CallError) -> CallError:
        if error.billed:
            self._pay(batch, key, error.billed, usable=False)
        return error

    def _pay(self, batch: Batch, key: str, reply: Reply, usable: bool) -> None:
        seconds = max(0, round(time.time() - batch.remote.sent_at, 3))
        cost = self._who.batch_price(reply) if self._who.batch_price else None
        record = Record(key, batch.calls[key].id, self._who.spec, reply, seconds, cost, batch=True)
        (self._ledger.add if usable else self._ledger.add_unusable)(self._who, record)

    def _hold(self, batch: Batch) -> None:
        self._open[batch.remote.label] = batch
        self._keys |= batch.calls.keys()
        self._ledger.budget.reserved += batch.most_cost

    def _note(self, batch: Batch, upload: str | None = None, id: str | None = None) -> Batch:
        remote = replace(batch.remote, upload=upload or batch.remote.upload, id=id)
        self._open[remote.label] = batch = replace(batch, remote=remote)
        self.journal.save(batch)
        return batch

    def _close(self, batch: Batch) -> None:
        del self._open[batch.remote.label]
        self._done.pop(batch.remote.label, None)
        self._keys -= batch.calls.keys()
        self._ledger.budget.reserved -= batch.most_cost
        self.journal.save(replace(batch, calls={}))
        self._remove(batch)

    def _remove(self, batch: Batch) -> None:
        self._who.prepare()
        try:
            self._step(self.service.remove, batch.remote)
        except CallError as error:
            self._progress.note(
                f"{self._who.spec} still holds the files of a batch ({error}). "
                "The same command tries again to remove them."
            )
        else:
            self.journal.forget(batch)


def _since(moment: float) -> float:
    return time.monotonic() - moment


def _count(batches: int) -> str:
    return "1 batch" if batches == 1 else f"{batches} batches"
