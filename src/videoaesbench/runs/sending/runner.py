"""Answering, judging, labelling and drafting all send their calls through here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.models.base import Model
from videoaesbench.runs.calls import Call, Failure, Outcome, hash_calls
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.sending.account import Account
from videoaesbench.runs.sending.batch import Batch
from videoaesbench.runs.sending.sender import Sender
from videoaesbench.runs.sending.store import ReplyStore
from videoaesbench.runs.sending.workers import LocalWorkers, Workers
from videoaesbench.runs.settings import Limits
from videoaesbench.video.pool import FramePool


@contextmanager
def open_runner(replies: Path, limits: Limits, progress: Progress) -> Iterator["Runner"]:
    store = ReplyStore(replies)
    with ExitStack() as stack:
        stack.callback(store.sync)
        if limits.ray:
            from videoaesbench.runs.on_ray.cluster import open_cluster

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
        self.account = Account(store, limits)
        self.stopped: dict[str, str] = {}  # Why, for each model whose calls were stopped.
        self.out_of_budget: str | None = None
        self._workers_for, self._limits, self._progress = workers_for, limits, progress
        self._unusable: set[str] = set()

    def require_a_reply(self) -> None:
        """A model that was stopped before it ever replied is bad set-up, not an incomplete run."""
        replied = {record.model for record in self.account.records}
        for spec, why in self.stopped.items():
            if spec not in replied:
                raise InputError(why)

    def run(self, model: Model, calls: Sequence[Call], label: str) -> list[Outcome]:
        """An outcome for each call. Only those with no usable stored reply are sent."""
        keys = hash_calls(model, calls)
        outcomes: dict[str, Outcome] = {}
        missing: dict[str, Call] = {}
        for key, call in zip(keys, calls, strict=True):
            if reply := self.account.enter(key, call):
                outcomes[key] = reply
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
        workers = self._workers_for(model)
        concurrency = self._limits.concurrency or workers.concurrency
        sender = Sender(concurrency, model.access.timeout if model.timed else None, proven)
        batch = Batch(model, workers, sender, self.account, self._progress)
        try:
            outcomes = batch.run(calls, label)
        finally:
            reason = sender.stopped
            sender.stop("the run has ended")  # After an error here, no thread may go on.
        if sender.fatal:
            self._unusable.add(model.spec)
        if reason:
            self.stopped[model.spec] = f"{model.spec}: {reason}"
        elif len(outcomes) < len(calls):
            self.out_of_budget = (
                f"${self.account.spent:.4g} of --max-cost {self.account.limit:g} is spent. "
                "Raise it to go on."
            )
        return outcomes
