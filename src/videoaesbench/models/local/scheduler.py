"""What the model does next: read a new prompt, or write a token of every running reply."""

import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import torch

from videoaesbench.models.base import CallError, Fault, Reply, Request
from videoaesbench.models.local import fast, plain
from videoaesbench.models.local.batch import RunningBatch
from videoaesbench.models.local.choices import Choices, Lookahead
from videoaesbench.models.local.completions import Continuation
from videoaesbench.models.local.kernels import attention_for_any_length
from videoaesbench.models.local.network import Network, empty_device_cache, out_of_memory, overflow
from videoaesbench.models.local.prefixes import Prefill, Prefixes, unread
from videoaesbench.models.local.prompts import Prompt
from videoaesbench.text import one_line

MOST_ROWS = 32
MOST_PACKED = 2048  # Tokens of several prompts in one pass, where attention grows as their square.
Asked = tuple[Request, Future[Reply]]


@dataclass(eq=False)
class Queued:
    request: Request
    prompt: Prompt
    choices: Choices
    call: Future[Reply]

    @property
    def needs_steps(self) -> bool:
        """Whether reading the prompt may leave some of the reply to write."""
        return not self.choices.whole_replies and self.request.max_tokens != 1


@dataclass
class _Running:
    """A reply in the batch. It holds no prompt, so that the pixels can be freed."""

    request: Request
    call: Future[Reply]
    completion: Continuation
    picker: fast.Picker | None  # None where the likeliest token is simply taken.


class Scheduler:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._shares = fast.may_share(network)
        self._tried: set[frozenset[type]] = set()  # The media of each trial of the fast path.
        self._budget = fast.memory_budget(network)
        self._prefixes = Prefixes(network, self._budget // 2)
        self._batch = RunningBatch(network)
        self._rows: list[_Running] = []
        self._most_rows = MOST_ROWS
        self._step_until = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._rows)

    def choose(self, ready: list[Queued]) -> list[Queued]:
        """The calls to start now: none, one, or several that go on from one prefix."""
        if not self._shares:  # Replies are written one by one, so the short ones go first.
            return sorted(ready, key=lambda queued: not queued.request.choices)[:1]
        if time.monotonic() < self._step_until and any(row.request.choices for row in self._rows):
            return []
        for index, queued in enumerate(ready):
            if self._fits([queued]):
                return self._group(queued, ready[index + 1 :])
            self._prefixes.hold(queued.prompt)
        return []

    def advance(self, group: list[Queued]) -> list[Asked]:
        """Start the calls, and step the batch. Returns the calls that must start again."""
        holds_other_videos = len(self._prefixes) > (0 if group else 1)
        try:
            with attention_for_any_length(self._network.model.device):
                if group:
                    self._start(group)
                if self._rows:
                    self._step()
            return []
        except Exception as error:
            full, reason = out_of_memory(error), failure(error)
        # Out here the traceback is gone, and with it the tensors of the failed pass.
        calls = {row.call: row.request for row in self._rows}
        calls |= {queued.call: queued.request for queued in group}
        again = [(request, call) for call, request in calls.items() if not call.done()]
        self._rows, self._batch = [], RunningBatch(self._network)
        self._prefixes.clear()
        empty_device_cache()
        if full and len(again) > 1:
            self._most_rows = max(1, min(self._most_rows, len(again)) // 2)
            return again
        if full and holds_other_videos:
            self._prefixes.budget //= 2
            return again
        self._most_rows = MOST_ROWS  # Smaller batches didn't help, so the rest needn't suffer them.
        for _, call in again:
            settle(call, reason)
        return []

    def _group(self, first: Queued, others: list[Queued]) -> list[Queued]:
        """`first`, and the calls whose own tokens can be read in one pass with its own."""
        prompt = first.prompt
        known = self._prefixes.known(prompt)
        if not known and not (prompt.shown and first.choices.lookahead):
            return [first]  # One pass answers it, and leaves a prefix for the others.
        group, packed = [first], unread(known or prompt.ids, prompt)
        for other in others:
            if packed and other.prompt.shown == prompt.shown:
                more = unread(known or prompt.ids, other.prompt)
                if more and packed + more <= MOST_PACKED and self._fits([*group, other]):
                    group.append(other)
                    packed += more
        return group

    def _fits(self, group: list[Queued]) -> bool:
        """Open-ended replies are long, so they leave the last place to closed ones."""
        if not self._rows and len(group) == 1:
            return True
        rows = len(self._rows) + len(group) + (not group[-1].request.choices)
        joining = [len(queued.prompt.ids) for queued in group if queued.needs_steps]
        row_size = self._prefixes.token_size * self._batch.width_with(joining)
        size = row_size * (rows - len(group) + len(joining)) if joining else 0
        return rows <= self._most_rows and size <= self._budget

    def _start(self, group: list[Queued]) -> None:
        began = time.monotonic()
        try:
            prefills = self._read_shared(group)
        except Exception as error:
            if out_of_memory(error):
                raise
            if len(group) == 1:
                settle(group[0].call, failure(error))  # The batch is untouched, and carries on.
                return
            for queued in group:  # The fault may be one request's.
                self._start([queued])
            return
        for queued, prefill in zip_longest(group, prefills):
            try:
                row = self._answer(queued, prefill)
            except Exception as error:
                if out_of_memory(error):
                    raise
                settle(queued.call, failure(error))
                continue
            if row and prefill:
                self._batch.add(prefill)
                self._rows.append(row)
        # Where reading is slow, a little of its time lets closed answers finish before the next.
        now = time.monotonic()
        self._step_until = now + (now - began) / 5

    def _answer(self, queued: Queued, prefill: Prefill | None) -> _Running | None:
        """Reply, or return what joins the batch. With no prefill, take the plain path."""
        network, request, prompt = self._network, queued.request, queued.prompt
        choices, completion = queued.choices, Continuation(network, prompt, request)
        completion.batched = prefill is not None
        logits = prefill.logits if prefill else {}
        if not prefill and not choices.whole_replies:
            logits = plain.write(network, prompt, completion)
        ahead = Lookahead(logits, partial(plain.follow, network, prompt))
        completion.probabilities = choices.probabilities(ahead)
        if choices.whole_replies:
            best = choices.likeliest(ahead)
            completion.tokens = list(choices.whole_replies[best])
            settle(queued.call, completion.reply(best))
        elif prefill:
            picker = None if network.takes_the_top else fast.Picker(network, prompt, completion)
            row = _Running(request, queued.call, completion, picker)
            if not _take_tokens([row], logits[()][None])[0]:
                return row
        else:
            settle(queued.call, completion.reply())
        return None

    def _read_shared(self, group: list[Queued]) -> list[Prefill]:
        """Empty if the model can't take the fast path, or fails its trial of it."""
        if not self._shares:
            return []
        prompt = group[0].prompt
        prompts = [(queued.prompt, queued.choices.lookahead) for queued in group]
        media = frozenset(map(type, prompt.shown))
        if media in self._tried:
            return self._prefixes.read(prompts)
        try:
            prefills = self._prefixes.read(prompts)
            if fast.agrees(self._network, prompt, prefills[0]):
                self._tried.add(media)
                return prefills
        except Exception as error:  # If the fault is the request's, the plain path will raise it.
            if out_of_memory(error):
                raise
        self._shares = False
        self._prefixes.clear()
        return []

    def _step(self) -> None:
        logits = self._batch.step([row.completion.tokens[-1] for row in self._rows])
        for index, over in reversed(list(enumerate(_take_tokens(self._rows, logits)))):
            if over:
                self._batch.remove(index)
                self._rows[index] = self._rows[-1]
                self._rows.pop()


def _take_tokens(rows: list[_Running], logits: torch.Tensor) -> list[bool]:
    """Add a token to each reply, send those that are over, and say which they are."""
    broken = (~logits.amax(-1).isfinite()).tolist()
    logits = logits.nan_to_num(posinf=0)  # So that one broken row can't fail the others.
    picks = [row.picker.pick(logits[n]) for n, row in enumerate(rows) if row.picker]
    tokens = torch.cat(picks)[:, 0] if picks else logits.argmax(-1)
    for row, token, failed in zip(rows, tokens.tolist(), broken, strict=True):
        if failed:
            settle(row.call, overflow())
        elif row.completion.add(token):
            settle(row.call, row.completion.reply())
    return [row.call.done() for row in rows]


def settle(call: Future[Reply], outcome: Reply | CallError) -> None:
    with suppress(InvalidStateError):  # Closing has failed the call already.
        if isinstance(outcome, Reply):
            call.set_result(outcome)
        else:
            call.set_exception(outcome)


def failure(error: Exception) -> CallError:
    """A new error, with no traceback to keep tensors alive."""
    if isinstance(error, CallError):
        return CallError(error.message, error.fault)
    if out_of_memory(error):
        return CallError(
            "out of memory on one request; use fewer or smaller frames", Fault.REJECTED
        )
    return CallError(one_line(f"{type(error).__name__}: {error}", 300), Fault.REJECTED)
