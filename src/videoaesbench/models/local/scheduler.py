"""What the model does next: read a new prompt, or write a token of every running reply."""

import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import torch

from videoaesbench.models.base import CallError, Fault, Reply, Request
from videoaesbench.models.local import fast, plain, prefixes, ranking
from videoaesbench.models.local.batch import RunningBatch
from videoaesbench.models.local.completions import Completion
from videoaesbench.models.local.network import Network, empty_device_cache, out_of_memory, overflow
from videoaesbench.models.local.prefixes import Prefill, Prefixes
from videoaesbench.models.local.prompts import Prompt
from videoaesbench.text import one_line

MOST_ROWS = 32
Asked = tuple[Request, Future[Reply]]


@dataclass(eq=False)
class Queued:
    request: Request
    prompt: Prompt
    call: Future[Reply]


@dataclass
class _Running:
    """A reply in the batch. It holds no prompt, so that the pixels can be freed."""

    request: Request
    call: Future[Reply]
    completion: Completion
    picker: fast.Picker


class Scheduler:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._shares = fast.may_share(network)
        self._tried: set[bool] = set()  # Whether with frames, for each trial of the fast path.
        self._budget = fast.memory_budget(network)
        self._prefixes = Prefixes(network, self._budget // 2)
        self._batch = RunningBatch(network)
        self._rows: list[_Running] = []
        self._most_rows = MOST_ROWS
        self._step_until = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._rows)

    def choose(self, ready: list[Queued]) -> Queued | None:
        """The call to start now, if any."""
        if not self._shares:  # Replies are written one by one, so the short ones go first.
            return min(ready, key=lambda queued: not queued.request.choices, default=None)
        if time.monotonic() < self._step_until and any(row.request.choices for row in self._rows):
            return None
        for queued in ready:
            if self._fits(queued):
                return queued
            self._prefixes.hold(queued.prompt)
        return None

    def advance(self, queued: Queued | None) -> list[Asked]:
        """Start the call, and step the batch. Returns the calls that must start again."""
        holds_other_videos = len(self._prefixes) > (0 if queued else 1)
        try:
            if queued:
                self._start(queued)
            if self._rows:
                self._step()
            return []
        except Exception as error:
            full, reason = out_of_memory(error), failure(error)
        # Out here the traceback is gone, and with it the tensors of the failed pass.
        calls = {row.call: row.request for row in self._rows}
        calls |= {queued.call: queued.request} if queued else {}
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

    def _fits(self, queued: Queued) -> bool:
        """Open-ended replies are long, so they leave the last place to closed ones."""
        if not self._rows:
            return True
        places = 1 if queued.request.choices else 2
        size = self._batch.size_with(len(queued.prompt.ids))
        size += (places - 1) * size // (len(self._rows) + 1)
        return len(self._rows) + places <= self._most_rows and size <= self._budget

    def _start(self, queued: Queued) -> None:
        began = time.monotonic()
        try:
            started = self._read(queued)
        except Exception as error:
            if out_of_memory(error):
                raise
            settle(queued.call, failure(error))  # The batch is untouched, and carries on.
            return
        if started:
            self._batch.add(started[1])
            self._rows.append(started[0])
        # Where reading is slow, a little of its time lets closed answers finish before the next.
        now = time.monotonic()
        self._step_until = now + (now - began) / 5

    def _read(self, queued: Queued) -> tuple[_Running, Prefill] | None:
        """Read the prompt, and either reply or return what joins the batch."""
        network, request, prompt = self._network, queued.request, queued.prompt
        completion = Completion(network, prompt, request.draw)
        prefill = self._read_shared(prompt) if self._shares else None
        completion.batched = prefill is not None
        if request.must_choose and request.choices:
            follow = partial(plain.follow, network, prompt)
            if prefill:
                follow = partial(prefixes.follow, network, prefill)
            spellings = ranking.spell(network, prompt, request.choices, completion.opened)
            best = ranking.likeliest(spellings, follow)
            completion.tokens = spellings[best]
            settle(queued.call, completion.reply(request.choices[best]))
        elif prefill:
            row = _Running(
                request, queued.call, completion, fast.Picker(network, prompt, completion)
            )
            if not _take_tokens([row], prefill.logits)[0]:
                return row, prefill
        else:
            plain.write(network, prompt, completion)
            settle(queued.call, completion.reply())
        return None

    def _read_shared(self, prompt: Prompt) -> Prefill | None:
        """None if the model fails its trial of the fast path, which is then given up."""
        if bool(prompt.frames) in self._tried:
            return self._prefixes.read(prompt)
        try:
            prefill = self._prefixes.read(prompt)
            if fast.agrees(self._network, prompt, prefill):
                self._tried.add(bool(prompt.frames))
                return prefill
        except Exception as error:  # If the fault is the request's, the plain path will raise it.
            if out_of_memory(error):
                raise
        self._shares = False
        self._prefixes.clear()
        return None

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
    picks = [row.picker.pick(scores) for row, scores in zip(rows, logits, strict=True)]
    for row, token, failed in zip(rows, torch.cat(picks)[:, 0].tolist(), broken, strict=True):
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
