"""Answering, judging, labelling and drafting all send their calls through here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.models.base import Model, Reply
from videoaesbench.models.prices import Price, find_price
from videoaesbench.runs.batch import Batch, Failure
from videoaesbench.runs.budget import Budget
from videoaesbench.runs.calls import Call, hash_calls
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.sending import Sender
from videoaesbench.runs.store import Record, ReplyStore
from videoaesbench.runs.workers import LocalWorkers, Workers
from videoaesbench.video.pool import FramePool

Outcome = Reply | Failure


@dataclass(frozen=True)
class Limits:
    """How fast and how far a run may go. Nothing here can change an answer."""

    concurrency: int | None = None
    max_cost: float | None = None
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # The user's, by spec.
    ray: str | None = None
    gpus_per_model: float | None = None


@contextmanager
def open_runner(replies: Path, limits: Limits, progress: Progress) -> Iterator["Runner"]:
    store = ReplyStore(replies)
    with ExitStack() as stack:
        stack.callback(store.sync)
        if limits.ray:
            from videoaesbench.runs.cluster import open_cluster

            workers_for = stack.enter_context(
                open_cluster(limits.ray, limits.gpus_per_model, limits.concurrency)
            )
        else:
            workers_for = partial(LocalWorkers, pool=stack.enter_context(FramePool()))
        yield Runner(store, workers_for, limits, progress)


class Runner:
    def __init__(
        self,
        store: ReplyStore,
        workers_for: Callable[[Model], Workers],
        limits: Limits,
        progress: Progress,
    ) -> None:
        self.progress = progress
        self.stopped: dict[str, str] = {}  # Why, for each model whose calls were stopped.
        self.out_of_budget: str | None = None
        self.new_calls = 0
        self._store, self._workers_for, self._limits = store, workers_for, limits
        self._budget = Budget(limits.max_cost)
        self._used: dict[str, None] = {}
        self._unusable: set[str] = set()

    @property
    def records(self) -> list[Record]:
        """Every stored reply to the calls of this run, new or reused."""
        return [record for key in self._used for record in self._store.all(key)]

    def price(self, model: Model) -> Price | None:
        price = find_price(model, self._limits.prices.get(model.spec))
        if price is None and model.billed and self._limits.max_cost is not None:
            raise InputError(
                f"--max-cost needs a price for {model.spec}. Give dollars a million input and "
                "output tokens with --price IN,OUT (--judge-price for judges); 0,0 if it is free."
            )
        return price

    def require_a_reply(self) -> None:
        """A model that was stopped before it ever replied is bad set-up, not an incomplete run."""
        replied = {record.model for record in self.records}
        for spec, why in self.stopped.items():
            if spec not in replied:
                raise InputError(why)

    def run(self, model: Model, calls: Sequence[Call], label: str) -> list[Outcome]:
        """An outcome for each call. Only those with no usable stored reply are sent."""
        keys = hash_calls(model, calls)
        outcomes: dict[str, Outcome] = {}
        missing: dict[str, Call] = {}
        for key, call in zip(keys, calls, strict=True):
            if key not in self._used:
                self._used[key] = None
                self._budget.add(self._store.all(key))
            if record := self._store.find(key, call.usable):
                outcomes[key] = record.reply
            else:
                missing[key] = call
        if missing and model.spec not in self._unusable:
            proven = bool(outcomes)
            outcomes |= self._send(model, missing, label, proven)
        cause = self.stopped.get(model.spec) or self.out_of_budget
        return [outcomes.get(key) or Failure(f"not asked: {cause}") for key in keys]

    def _send(
        self, model: Model, calls: Mapping[str, Call], label: str, proven: bool
    ) -> dict[str, Outcome]:
        workers, price = self._workers_for(model), self.price(model)
        concurrency = self._limits.concurrency or workers.concurrency
        sender = Sender(concurrency, model.access.timeout if model.timed else None, proven)
        outcomes: dict[str, Outcome] = {}

        def keep(key: str, call: Call, reply: Reply, seconds: float) -> None:
            cost = price(reply) if price else None
            record = Record(key, call.id, model.spec, reply, round(seconds, 3), cost)
            self._store.add(record)
            self._budget.add([record])
            self.new_calls += 1
            if price and cost is None and self._limits.max_cost is not None:
                sender.stop("it reports no token counts, so --max-cost can't be kept")

        def settle(key: str, outcome: Outcome) -> None:
            outcomes[key] = outcome
            advance()

        def affordable(in_flight: int) -> bool:
            return price is None or self._budget.allows(model.spec, in_flight)

        batch = Batch(workers, sender, concurrency, affordable, keep, settle, self.progress.note)
        with self.progress.stage(label, len(calls)) as advance:
            try:
                batch.run(calls)
            finally:
                reason = sender.stopped
                sender.stop("the run has ended")  # After an error here, no thread may go on.
        if sender.fatal:
            self._unusable.add(model.spec)
        if reason:
            self.stopped[model.spec] = f"{model.spec}: {reason}"
        elif len(outcomes) < len(calls):
            self.out_of_budget = (
                f"${self._budget.spent:.4g} of --max-cost {self._limits.max_cost:g} is spent. "
                "Raise it to go on."
            )
        return outcomes
