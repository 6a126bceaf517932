"""One model as one run reaches it: which weights answer, and who sends the calls."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NoReturn, Protocol

from videoaesbench.errors import InputError, Unfinished
from videoaesbench.models.base import Reply, Request
from videoaesbench.models.fingerprint import same_names, tells_a_story, with_a_picture
from videoaesbench.runs.batches.executor import BatchExecutor
from videoaesbench.runs.batches.open_batches import OpenBatches
from videoaesbench.runs.calls import Call, CallKey, Failure, Outcome, Pending
from videoaesbench.runs.identity import Instance, Instances, State, begin_alike
from videoaesbench.runs.ledger import Ledger
from videoaesbench.runs.live import Keyed, LiveExecutor
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.runtime import Runtime
from videoaesbench.runs.sender import Sender, checks_key

REPLAYS = 3
MOST_PROBES = 6
MOST_REPORTS = 4  # Of what serves it. A server with more has many machines.


class Executor(Protocol):
    """Sends one model's calls, and enters what they cost and return in the ledger."""

    def run(self, calls: Iterable[Keyed]) -> Iterator[tuple[str, Outcome | Pending]]:
        """One outcome for each key, in any order. A pending call is given again later."""


class Connection:
    """Makes sure which weights are answering, before any reply is reused and after the last."""

    def __init__(
        self, who: Respondent, ledger: Ledger, instances: Instances, runtime: Runtime
    ) -> None:
        self.who = who
        self.sender = Sender(who, ledger, runtime.progress)
        workers = partial(runtime.workers, who)
        self.live = LiveExecutor(self.sender, workers, runtime.progress, who.model.caches_prompts)
        self.executor: Executor = self.live
        self._ledger, self._instances, self._progress = ledger, instances, runtime.progress
        self._runtime = runtime
        self._batches: OpenBatches | None = None
        self._instance: Instance | None = None
        self._pictured = False  # Whether the probes show a picture.
        self._model_key = who.key
        self._last_check = 0.0  # The dollars that are set aside for it.
        self._unchecked = False  # The cost limit left no room to ask which model it is.
        self._reports: set[str | None] = set()
        self._restarts = 0
        self._answered_itself = False
        ledger.count_checks(checks_key(who))

    @property
    def instance(self) -> str:
        return self._model_key.instance

    def key(self, call: Call) -> str:
        return CallKey(self._model_key, call).digest

    def has_sent(self, call: Call) -> bool:
        key = self.key(call)
        return bool(self._ledger.records(key)) or key in (self._batches or ())

    def use_batches(self) -> None:
        """Where the user asks for them, or an earlier command has left some open."""
        who, runtime = self.who, self._runtime
        if who.batches is None:
            return
        self._batches = batches = OpenBatches(who, who.batches, self._ledger, self._progress)
        if batches or runtime.options.batch:
            self.executor = BatchExecutor(
                who, batches, self.live, self.sender, self._ledger, runtime
            )

    def identify(self, calls: Iterable[Call], *, sighted: bool) -> None:
        """`calls` are drawn only where replies were stored before any instance was."""
        who, known = self.who, self._instances.of(self.who)
        probes = self._first_probes([each for each in known if each.probes], sighted)
        if replies := _all_replies(probes):
            self._become(self._instances.recognise(who, replies, self._pictured))
            self._reports = {reply.served_by for reply in replies}
            if not known and not self._ledger.is_empty:
                self._adopt_format_1(calls, replies)
            if self._ledger.budget.limit is not None:
                quotes = map(self.sender.worst_case.quote, self._probes)
                self._last_check = sum(quote.cost for quote in quotes)
                self._ledger.budget.reserved += self._last_check
        elif probes and self._is_out_of_money:
            self._unchecked = True
            self.assume()
        elif probes and (self.sender.halted or any(each.probes for each in known)):
            raise self._cannot_identify(probes)
        elif probes or who.opaque:
            self._become(self._instances.resume(who))
        if known and self._instance and self._instance.id not in {each.id for each in known}:
            self._start_anew(bool(replies))

    @property
    def _is_out_of_money(self) -> bool:
        return bool(self.sender.halted and not self.sender.health.stopped)

    def _adopt_format_1(self, calls: Iterable[Call], probes: Sequence[Reply]) -> None:
        """Format 1 kept no probes, so ask again what had the longest replies."""
        stored = (
            (call, self._ledger.format_1_reply(self.who, self.key(call), call)) for call in calls
        )
        found = ((call, reply) for call, reply in stored if reply)
        if not (longest := heapq.nlargest(REPLAYS, found, lambda each: len(each[1].text))):
            return
        same = same_names([reply for _, reply in longest], probes)
        greedy = [(call, old) for call, old in longest if old.sent.get("temperature") == 0]
        if same and self.who.model.server:  # A vendor's name for its model is enough.
            requests = [(replace(call.request, max_tokens=64), call.view) for call, _ in greedy]
            same = begin_alike([old for _, old in greedy], self.live.check(requests))
        if self.sender.health.stopped:
            raise InputError(self.sender.halted)
        if self._is_out_of_money:
            self._unchecked = True
            return
        self._mark("closed" if same else "retired")
        if not same:
            self._become(self._instances.new(self.who, probes, self._pictured))
            self._start_anew(probed=True)

    def assume(self) -> None:
        """For a dry run, which can ask nothing: a server still holds what it last held."""
        sound = [each for each in self._instances.of(self.who) if each.state != "retired"]
        if self.who.opaque:
            self._become(self._instances.resume(self.who))
        elif sound:
            self._become(sound[0])

    def before_sending(self) -> None:
        if self._instance and self._instance.state != "open" and not self._unchecked:
            self._mark("open")

    def watch(self, reply: Reply) -> None:
        """Raises `Unfinished` as soon as the weights change, and before they can change back."""
        if not (self._instance and self._instance.probes):
            return
        by_another = self.who.model.is_by_another(self._instance.probes, reply)
        if by_another and self._answered_itself:  # Or it sends all questions elsewhere: a note.
            self._retire()
        self._answered_itself |= not by_another
        news = reply.served_by not in self._reports and len(self._reports) < MOST_REPORTS
        if (news and self.who.model.server) or self.sender.health.restarts > self._restarts:
            self._reports.add(reply.served_by)
            self._probe_again()

    def confirm(self, finished: bool) -> None:
        """Raises `Unfinished` if the weights have changed since `identify`."""
        instance, budget = self._instance, self._ledger.budget
        if self._batches is not None:
            self._batches.tidy()
        state: State = "open" if self._batches else "closed"  # Their replies are yet to be checked.
        budget.reserved -= self._last_check
        if self._unchecked and finished:  # Stored replies alone make no complete score.
            raise Unfinished(f"{self.who.spec} must first show that it is the same. {budget.stop}")
        if instance is None or instance.state != "open":
            return
        if not instance.probes:
            self._mark(state if finished else "open")
            return
        exhausted, budget.exhausted = budget.exhausted, False
        replies = self._probe_again()
        budget.exhausted = exhausted
        if replies:  # More samples measure a noisy server better.
            self._instance = replace(instance, probes=(*instance.probes, *replies)[:MOST_PROBES])
            self._mark(state)

    def copy_to(self, instances: Instances) -> None:
        if self._instance:
            instances.save(self._instance)

    @property
    def _probes(self) -> Sequence[Request]:
        probes = self.who.model.identity_probes()
        return with_a_picture(probes) if self._pictured else probes

    def _probe(self) -> list[Outcome]:
        return self.live.check((probe, None) for probe in self._probes) if self._probes else []

    def _first_probes(self, probed: Sequence[Instance], sighted: bool) -> list[Outcome]:
        """Probe as last time. A model that gets frames sees a picture, if it talks about one."""
        self._pictured = probed[0].pictured if probed else sighted
        outcomes = self._probe()
        replies = _all_replies(outcomes)
        # Where there is a story to compare with, a fault must not pass for another model.
        failed = outcomes and not replies and (probed or self.sender.halted)
        if self._pictured and not failed and not tells_a_story(replies):
            self._pictured = False
            return self._probe()
        return outcomes

    def _probe_again(self) -> list[Reply]:
        assert self._instance
        is_same = partial(self.who.model.is_same_model, self._instance.probes)
        outcomes: list[Outcome] = []
        replies: list[Reply] = []
        for request in self._probes:
            outcomes += self.live.check([(request, None)])
            if not (replies := _all_replies(outcomes)) or is_same(replies):
                break  # A twin only measures the noise that might excuse a difference.
        self._restarts = self.sender.health.restarts
        if replies and not is_same(replies):
            self._retire()
        return replies

    def _retire(self) -> NoReturn:
        self._mark("retired")
        raise Unfinished(
            f"the model behind {self.who.spec} changed during the run, so its replies make no "
            "score. The same command asks the new one from the start."
        )

    def _become(self, instance: Instance) -> None:
        self._instance = instance
        self._model_key = replace(self.who.key, instance=self.who.key.instance + instance.id)

    def _mark(self, state: State) -> None:
        assert self._instance
        self._instance = replace(self._instance, state=state)
        self._instances.save(self._instance)

    def _cannot_identify(self, probes: Sequence[Outcome]) -> InputError:
        cause = next(probe.cause for probe in probes if isinstance(probe, Failure))
        cause = self.sender.halted or f"{self.who.spec}: {cause}"
        if self._instances.of(self.who):
            cause = cause.rstrip(".") + (
                ". Stored replies are reused only once the model has shown that it is the same. "
                "`videoaesbench rescore` grades them again without it."
            )
        return InputError(cause)

    def _start_anew(self, probed: bool) -> None:
        self._ledger.budget.uncounted[self._ledger.folder] = 0  # That was another run's cost.
        why = "is not the model that answered here before" if probed else "may have new weights"
        hint = " A --name allows reuse." * (self.who.opaque and not probed)
        self._progress.note(f"{self.who.spec} {why}, so it starts anew.{hint}")


def _all_replies(outcomes: Sequence[Outcome]) -> list[Reply]:
    replies = [outcome for outcome in outcomes if isinstance(outcome, Reply)]
    return replies if len(replies) == len(outcomes) else []
