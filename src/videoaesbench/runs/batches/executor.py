"""The executor for --batch, and for any run that finds batches in its folder."""

import math
import tempfile
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import IO

from pydantic_core import to_json

from videoaesbench.errors import InputError
from videoaesbench.models.base import CallError, Fault, Reply, Request
from videoaesbench.models.batches.base import Missing, RemoteBatch
from videoaesbench.models.dropped_frames import RequestOutline
from videoaesbench.runs import retries
from videoaesbench.runs.batches.allowance import Allowance, BatchQuote
from videoaesbench.runs.batches.journal import Batch, BatchedCall
from videoaesbench.runs.batches.open_batches import CutOff, OpenBatches
from videoaesbench.runs.calls import Call, Failure, Outcome, Pending, with_media
from videoaesbench.runs.identity import model_hash
from videoaesbench.runs.ledger import Ledger
from videoaesbench.runs.live import Keyed, LiveExecutor, cache_key
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.runtime import Runtime
from videoaesbench.runs.sender import Sender
from videoaesbench.runs.workers import Parts, load_view
from videoaesbench.video.frame import VideoError

BATCH_TRIES = 3  # Each may take a day.
FEWEST_TO_CACHE = 3  # Calls on a video. A batch promises no hits, so for two a write is a poor bet.


@dataclass
class _DraftBatch:
    """A batch that is being written. Its requests wait on disk, which bounds the memory."""

    lines: IO[bytes]
    label: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    calls: dict[str, BatchedCall] = field(default_factory=dict)
    most_cost: float = 0

    def clear(self) -> None:
        self.lines.seek(0)
        self.lines.truncate()
        self.label, self.calls, self.most_cost = uuid.uuid4().hex[:12], {}, 0

    def close(self) -> None:
        self.lines.close()


class BatchExecutor:
    """A call that is in a batch is never sent again, whichever command sent that batch."""

    def __init__(
        self,
        who: Respondent,
        batches: OpenBatches,
        live: LiveExecutor,
        sender: Sender,
        ledger: Ledger,
        runtime: Runtime,
    ) -> None:
        self._who, self._batches, self._live, self._sender = who, batches, live, sender
        self._ledger, self._budget, self._runtime = ledger, ledger.budget, runtime
        self._service, self._model = batches.service, batches.service.model
        self._allowance = Allowance(who, sender.worst_case, ledger)
        self._batching = runtime.options.batch
        self._outcomes: dict[str, Outcome] = {}  # Not yet handed over.
        self._errors: Counter[tuple[str, bool]] = Counter()  # By key, and whether a full queue's.
        self._cut_at: dict[str, int] = {}
        self._settled: set[object] = set()  # The kinds of request that have had a live reply.
        self._short_of_money = False

    def run(self, calls: Iterable[Keyed]) -> Iterator[tuple[str, Outcome | Pending]]:
        waiting = dict(calls)
        self._batches.poll()
        for key in waiting.keys() & self._batches.ended.keys():
            self._take_in(key, self._batches.ended.pop(key))
        self.submit(waiting.items())
        for key in [key for key in waiting if key in self._outcomes]:
            del waiting[key]
            yield key, self._outcomes.pop(key)
        now = [keyed for keyed in self._unsent(waiting.items()) if not self._may_wait(keyed[1])]
        for key, outcome in self._live.run(now) if now else ():
            self._note_live(waiting.pop(key), outcome)
            yield key, outcome
        if waiting:
            pending = Pending(self._batches.pause())
            yield from ((key, pending) for key in waiting)

    def submit(self, calls: Iterable[Keyed], share: float = 1) -> None:
        """Send what can go in batches now, with at most that `share` of the money that is left."""
        unsent = [keyed for keyed in self._unsent(calls) if self._may_wait(keyed[1])]
        if not unsent or (self._short_of_money and self._batches):
            return  # Each batch that ends would pay for one more, and all of them small.
        if self._batches.room - self._batches.queued < min(len(unsent), self._batches.room / 2):
            return
        self._who.prepare()
        self._short_of_money = False
        others = self._budget.left * (1 - share) if share < 1 and self._is_capped else 0
        with closing(_DraftBatch(tempfile.TemporaryFile(dir=self._ledger.folder))) as draft:
            try:
                self._fill(draft, unsent, others)
                self._send(draft)
            except Missing as error:
                self._do_without_batches(error)
            except CallError as error:
                self._sender.health.stop(error.message)
        if cause := self._sender.halted:
            for key, _ in self._unsent(unsent):
                self._outcomes[key] = Failure(cause, asked=bool(self._errors[key, False]))

    @property
    def _is_capped(self) -> bool:
        return self._budget.limit is not None

    def _may_wait(self, call: Call) -> bool:
        return self._batching and not call.urgent

    def _unsent(self, calls: Iterable[Keyed]) -> list[Keyed]:
        sent = (self._batches, self._batches.ended, self._outcomes)
        return [(key, call) for key, call in calls if not any(key in each for each in sent)]

    def _take_in(self, key: str, end: CallError | CutOff | None) -> None:
        """A call that gets no outcome here is sent again."""
        if end is None:
            if reply := self._ledger.latest(key):
                self._outcomes[key] = reply
        elif isinstance(end, CutOff):
            self._cut_at[key] = end.max_tokens
        elif (full := end.fault is Fault.RATE_LIMIT) and self._batches:
            return  # Our own batches fill the queue.
        else:
            self._errors[key, full] += 1
            most = retries.most_tries(end) if full or end.fault is Fault.REJECTED else BATCH_TRIES
            if self._errors[key, full] >= most:
                self._outcomes[key] = Failure(end.message)

    def _fill(self, draft: _DraftBatch, calls: Sequence[Keyed], others: float) -> None:
        """Sends each draft that gets full. `others` are dollars to leave for other models."""
        step = self._runtime.progress.log_now_and_then("Writing batches", len(calls))
        for done, (key, call, request) in enumerate(self._requests(calls)):
            step()
            if self._sender.halted or self._batches.queued + len(draft.calls) >= self._batches.room:
                return
            if isinstance(request, Failure):
                self._outcomes[key] = request
            elif _kind(call) not in self._settled:
                # A batch would report a refused parameter hours later, and for every request.
                self._send(draft)
                self._outcomes[key] = self._live.ask((key, call), request)
                self._note_live(call, self._outcomes[key])
            elif quote := self._quote(key, request, len(calls) - done, draft, others):
                self._add(draft, key, call, request, quote)
            else:
                self._short_of_money = True
                if not (draft.calls or self._batches or others):
                    self._budget.exhausted = not self._budget.outwait()
                return

    def _note_live(self, call: Call, outcome: Outcome) -> None:
        if isinstance(outcome, Reply):
            self._settled.add(_kind(call))

    def _quote(
        self, key: str, request: Request, calls: int, draft: _DraftBatch, others: float
    ) -> BatchQuote | None:
        dollars = self._budget.left - others - draft.most_cost if self._is_capped else math.inf
        alone = not (draft.calls or any(self._budget.batches))
        return self._allowance.quote(request, dollars, calls, self._cut_at.get(key, 0), alone)

    def _add(
        self, draft: _DraftBatch, key: str, call: Call, request: Request, quote: BatchQuote
    ) -> None:
        request = replace(request, max_tokens=quote.max_tokens)
        try:
            with self._service.faults():
                self._model.check_size(request)
                body = self._model.request_body(request)
                line = to_json(self._service.line(f"{draft.label}-{key}", body)) + b"\n"
        except CallError as error:
            self._take_in(key, error)
            return
        too_large = draft.lines.tell() + len(line) > self._service.max_bytes
        if too_large or len(draft.calls) == self._service.max_requests:
            label = draft.label
            self._send(draft)
            line = line.replace(label.encode(), draft.label.encode(), 1)
        draft.lines.write(line)
        draft.most_cost += quote.cost
        draft.calls[key] = BatchedCall(
            call.id,
            replace(request, parts=("",)),
            RequestOutline.of(request),
            self._ledger.records(key),
            quote.input_tokens,
            quote.cost,
            quote.shortened,
        )

    def _send(self, draft: _DraftBatch) -> None:
        if draft.calls:
            draft.lines.flush()
            remote = RemoteBatch(draft.label, time.time(), len(draft.calls), draft.lines.tell())
            account, parameters = self._service.account(remote), self._model.parameters
            batch = Batch(model_hash(self._who), account, remote, parameters, draft.calls)
            self._batches.send(batch, draft.lines)
            draft.clear()

    def _do_without_batches(self, error: Missing) -> None:
        lack = f"{self._who.spec} offers no batches ({error})"
        if self._who not in self._runtime.live_if_need_be:
            raise InputError(f"{lack}. Leave out --batch.") from None
        self._runtime.progress.note(f"{lack}, so it judges live.")
        self._batching = False

    def _requests(self, calls: Sequence[Keyed]) -> Iterator[tuple[str, Call, Request | Failure]]:
        for members, loading in self._decoding(calls):
            try:
                media = loading.result() if loading else ()
            except VideoError as error:
                self._runtime.progress.note(str(error))
                yield from ((*each, Failure(str(error), of_video=True)) for each in members)
                continue
            shared = cache_key(members) if len(members) >= FEWEST_TO_CACHE else None
            for key, call in members:
                yield key, call, with_media(replace(call.request, cache_key=shared), media)

    def _decoding(
        self, calls: Sequence[Keyed]
    ) -> Iterator[tuple[list[Keyed], Future[Parts] | None]]:
        """The calls on each view, whose frames are decoded a little ahead."""
        pool = self._runtime.pool
        ahead: deque[tuple[list[Keyed], Future[Parts] | None]] = deque()
        groups = [(view, list(own)) for view, own in groupby(calls, lambda keyed: keyed[1].view)]
        # The live call should try the cache's marks too, so a video that has them goes first.
        marked = (place for place, (_, own) in enumerate(groups) if len(own) >= FEWEST_TO_CACHE)
        groups.insert(0, groups.pop(next(marked, 0)))
        for view, members in groups:
            ahead.append((members, view and load_view(view, pool)))
            if len(ahead) > 3 * pool.workers:
                yield ahead.popleft()
        yield from ahead


def _kind(call: Call) -> object:
    """Requests of one kind have the same parameters."""
    return call.view is not None, call.weigh or call.logprobs, call.max_tokens
