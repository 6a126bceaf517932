"""Running a task: reuse what is stored, send the rest, and read each item's replies."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from videoaesbench.errors import InputError
from videoaesbench.models.base import Reply
from videoaesbench.runs.batches.executor import BatchExecutor
from videoaesbench.runs.budget import Budget
from videoaesbench.runs.calls import Call, Failure, Outcome, Pending
from videoaesbench.runs.config import SendingOptions
from videoaesbench.runs.connection import Connection
from videoaesbench.runs.dry_run import DryRun
from videoaesbench.runs.folder import lock
from videoaesbench.runs.identity import Instances
from videoaesbench.runs.ledger import Ledger
from videoaesbench.runs.live import Keyed
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.runtime import Runtime, open_runtime
from videoaesbench.runs.views import View
from videoaesbench.runs.workers import load_view

Item = TypeVar("Item")
Item_contra = TypeVar("Item_contra", contravariant=True)
Observation = TypeVar("Observation")
Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

EARLY_CALLS = 64
NOT_STORED = Failure("it has no stored reply", asked=False)


class Task(Protocol[Item_contra, Observation, Result_co]):
    """What to ask about an item, how to read the replies, and how to sum up."""

    def calls(self, item: Item_contra, /) -> Sequence[Call]:
        """None, where the item can't be asked about."""

    def read(self, item: Item_contra, outcomes: Sequence[Outcome], /) -> Observation:
        """`outcomes` match `calls`. A reply among them may be one that its call can't use."""

    def summarise(self, observations: Sequence[Observation], /) -> Result_co:
        """`observations` are in the order of the items."""


class Engine:
    """Gets calls their replies for one folder, whose lock the caller holds.

    >>> with open_engine(folder, config, who) as engine:
    ...     result = engine.run(task, items, who, "Rating")
    ...     engine.confirm()
    """

    def __init__(self, folder: Path, runtime: Runtime, dry_run: DryRun | None = None) -> None:
        """With `dry_run`, calls are only counted there, and nothing is written."""
        self.runtime, self.dry_run = runtime, dry_run
        self.ledger = Ledger(folder, runtime.budget)
        self._instances = Instances(folder)
        self._connections: dict[Respondent, Connection] = {}
        self._readable: dict[View, bool] = {}
        self._finished = True

    def run(
        self,
        task: Task[Item, Observation, Result],
        items: Sequence[Item],
        who: Respondent,
        label: str,
        *,
        send: bool = True,
    ) -> Result:
        """Items on one video should come together. Without `send`, only the store answers."""
        if who not in self._connections:
            self.foresee(lambda rehearsal: rehearsal.run(task, items, who, label, send=False))
            self._connect(who, (call for item in items for call in task.calls(item)))
        if send and self.runtime.budget.limit is not None:  # What is stored counts from the start.
            self.run(task, items, who, label, send=False)
        with self.runtime.progress.stage(label, len(items), shown=send) as step:
            work = _Pass(task, items, step)
            missing = work.missing(partial(self._look_up, who))
            if not send:
                for key, _ in missing:
                    work.settle(key, NOT_STORED)
            elif first := next(missing, None):
                self._send(self._connections[who], chain([first], missing), work)
        return task.summarise(work.observations())

    def foresee(self, work: Callable[["Engine"], object]) -> None:
        """Under a cost limit, find what is stored for `work` before even a probe is paid for."""
        budget, folder = self.runtime.budget, self.ledger.folder
        if budget.limit is None or folder in budget.uncounted:
            return
        stored = Budget(None)
        if not self.ledger.is_empty:
            aside = replace(self.runtime, budget=stored, progress=Progress(quiet=True))
            work(rehearsal := Engine(folder, aside, DryRun(aside.pool)))
            for (spec, _), meter in rehearsal.ledger.by_shape.items():
                budget.longest[spec] = max(budget.longest.get(spec, 0), meter.most_output)
        budget.uncounted[folder] = stored.spent

    def submit(
        self,
        task: Task[Item, Observation, Result],
        items: Sequence[Item],
        who: Respondent,
        share: float,
    ) -> None:
        """Send the batches of a `run` to come, so that several models' can be waited for at once.

        They hold at most that `share` of the money that is left.
        """
        if not (self.runtime.options.batch and who.batches) or self.dry_run:
            return
        self.run(task, items, who, "", send=False)
        missing = list(_Pass(task, items, lambda: None).missing(partial(self._look_up, who)))
        if missing and isinstance(executor := self._connections[who].executor, BatchExecutor):
            self._connections[who].before_sending()
            executor.submit(missing, share)

    def has_sent(self, who: Respondent, call: Call) -> bool:
        """Whether the call has a stored reply or is in a batch, for a model that `run` has met."""
        return who in self._connections and self._connections[who].has_sent(call)

    def instance(self, who: Respondent) -> str | None:
        """Tells the weights that answered from others that have gone by the same spec."""
        return (self._connections[who].instance or None) if who in self._connections else None

    @property
    def stops(self) -> list[str]:
        """Why calls were left unasked."""
        halts = (connection.sender.halted for connection in self._connections.values())
        return [] if self._finished else list(dict.fromkeys(filter(None, halts)))

    @property
    def notes(self) -> list[str]:
        """What the user should know, even of a complete run."""
        others = self.ledger.answered_as.items()
        return [f"{spec} was answered by {other}, another model." for spec, other in others]

    def require_a_reply(self) -> None:
        """A model that was stopped before it ever replied is bad set-up, not an incomplete run."""
        for who, connection in self._connections.items():
            health = connection.sender.health
            if (why := health.stopped or health.refusal) and who.spec not in self.ledger.replied:
                raise InputError(f"{who.spec}: {why}")

    def confirm(self) -> None:
        """Call this before saving results. Raises `Unfinished` if a model changed meanwhile."""
        self.ledger.sync()
        for connection in self._connections.values():
            connection.confirm(self._finished)

    def copy_to(self, folder: Path) -> None:
        """Let another folder resume this run. The caller holds its lock."""
        self.ledger.copy_to(folder)
        instances = Instances(folder)
        for connection in self._connections.values():
            connection.copy_to(instances)

    def _connect(self, who: Respondent, calls: Iterator[Call]) -> None:
        """A model with nothing to answer is left alone."""
        if not (first := list(islice(calls, EARLY_CALLS))):
            return
        connection = Connection(who, self.ledger, self._instances, self.runtime)
        if self.dry_run:
            connection.executor = self.dry_run.executor(
                who, self.ledger, self.runtime.options.batch
            )
            connection.assume()
            self.dry_run.note(first)
        else:
            self._decode_early(first)
            connection.use_batches()
            connection.identify(chain(first, calls), sighted=any(call.view for call in first))
        self._connections[who] = connection

    def _decode_early(self, calls: Sequence[Call]) -> None:
        """A new run's first videos decode while the SDK loads and the server is probed."""
        if self.ledger.is_empty and not self.runtime.options.ray:
            views = list(dict.fromkeys(call.view for call in calls if call.view))
            for view in views[: 3 * self.runtime.pool.workers]:
                self.runtime.pool.submit(view.clips[0].path, view.sampling)

    def _look_up(self, who: Respondent, call: Call) -> tuple[str, Reply | None]:
        key = self._connections[who].key(call)
        record = self.ledger.find(who, key, call)
        # Format 1 was written by a decoder that took some damaged videos for whole ones.
        if record and record.format == 1 and call.view and not self._is_readable(call.view):
            return key, None
        return key, record.reply if record else None

    def _is_readable(self, view: View) -> bool:
        if view not in self._readable:
            self._readable[view] = load_view(view, self.runtime.pool).exception() is None
        return self._readable[view]

    def _send(
        self, connection: Connection, calls: Iterable[Keyed], work: "_Pass[Item, Observation]"
    ) -> None:
        if not self.dry_run:
            connection.before_sending()
        while calls:
            again: list[Keyed] = []
            wait = 0.0
            for key, outcome in connection.executor.run(calls):
                waiting = work.waiting[key]
                if isinstance(outcome, Reply) and not self.dry_run:
                    connection.watch(outcome)
                if isinstance(outcome, Pending):
                    again.append((key, waiting.call))
                    wait = outcome.seconds
                elif isinstance(outcome, Failure) or self.dry_run or waiting.call.usable(outcome):
                    self._finished &= isinstance(outcome, Reply) or outcome.of_video
                    work.settle(key, outcome)
                elif waiting.tries < waiting.call.tries:
                    waiting.tries += 1
                    again.append((key, waiting.call.after(outcome)))
                else:
                    self._finished = False
                    work.settle(key, outcome)
            time.sleep(wait)
            calls = again


@contextmanager
def open_engine(folder: Path, options: SendingOptions, *models: Respondent) -> Iterator[Engine]:
    """For a command that writes to one folder."""
    with open_runtime(options, *models) as runtime, lock(folder):
        yield Engine(folder, runtime)


@dataclass
class _Waiting:
    call: Call
    places: list[tuple[int, int]]  # Which item's which call, since two may be the same.
    tries: int = 1


class _Pass(Generic[Item, Observation]):
    """One walk over the items. An item's replies are held only until its last one comes."""

    def __init__(
        self, task: Task[Item, Observation, object], items: Sequence[Item], step: Callable[[], None]
    ) -> None:
        self.waiting: dict[str, _Waiting] = {}
        self._task, self._items, self._step = task, items, step
        self._open: dict[int, list[Outcome | None]] = {}
        self._read: dict[int, Observation] = {}

    def missing(self, look_up: Callable[[Call], tuple[str, Reply | None]]) -> Iterator[Keyed]:
        """The calls that have no stored reply."""
        for number, item in enumerate(self._items):
            found = [(call, *look_up(call)) for call in self._task.calls(item)]
            self._open[number] = [reply for _, _, reply in found]
            new = {key: call for call, key, reply in found if not reply and key not in self.waiting}
            for place, (call, key, reply) in enumerate(found):
                if not reply:
                    self.waiting.setdefault(key, _Waiting(call, [])).places.append((number, place))
            self._read_if_whole(number)
            yield from new.items()

    def settle(self, key: str, outcome: Outcome) -> None:
        for number, place in self.waiting.pop(key).places:
            self._open[number][place] = outcome
            self._read_if_whole(number)

    def observations(self) -> list[Observation]:
        return [self._read[number] for number in range(len(self._items))]

    def _read_if_whole(self, number: int) -> None:
        outcomes = [outcome for outcome in self._open[number] if outcome]
        if len(outcomes) == len(self._open[number]):
            del self._open[number]
            self._read[number] = self._task.read(self._items[number], outcomes)
            self._step()
