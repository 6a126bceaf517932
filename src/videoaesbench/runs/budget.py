"""Keeping to --max-cost: no call starts unless its worst case still fits."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

from videoaesbench.errors import InputError
from videoaesbench.models.base import Reply, Request
from videoaesbench.models.fingerprint import probes_weights
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.usage import Meter

FEWEST_REPLY_TOKENS = 16
# How far a count may exceed our estimate until one has been seen. A vendor's way of counting a
# frame is known, and what another server holds could be anything.
VENDOR_MARGIN, SERVER_MARGIN = 1.5, 6.0

# The tokens of one kind of request say little about another's.
_Kind = Literal["media", "text", "picture probe"]


class Batches(Protocol):
    """One model's open batches, whose worst case is reserved."""

    def __len__(self) -> int: ...

    def outwait(self) -> bool:
        """Wait until one ends. False where none is open."""


class Budget:
    """One for a whole command. Stored replies count too, so the limit is on the whole cost."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = 0.0
        self.reserved = 0.0  # For calls in flight, and for those that must still be made.
        self.uncounted: dict[Path, float] = {}  # What each folder's store has yet to add.
        self.longest: dict[str, int] = {}  # The output tokens of a stored reply, by spec.
        self.exhausted = False
        self.batches: list[Batches] = []

    @property
    def gone(self) -> float:
        return self.spent + sum(self.uncounted.values())

    @property
    def left(self) -> float:
        return math.inf if self.limit is None else self.limit - self.gone - self.reserved

    @property
    def stop(self) -> str:
        return (
            f"${self.gone:.4g} of --max-cost {self.limit:g} is spent, and another call could "
            "pass it. Raise it to go on."
        )

    @contextmanager
    def counting_store(self, folder: Path) -> Iterator[None]:
        """What is added to `spent` meanwhile was paid by an earlier command."""
        before = self.spent
        yield
        if folder in self.uncounted:
            self.uncounted[folder] = max(0, self.uncounted[folder] - (self.spent - before))

    def outwait(self) -> bool:
        """Wait for a batch to give back what it didn't use. False where none is open."""
        return any(each.outwait() for each in self.batches)

    def require_price(self, who: Respondent) -> None:
        """Refuses a limit that couldn't be kept."""
        if self.limit is not None and who.price is None and who.model.billed:
            raise InputError(
                f"--max-cost needs a price for {who.spec}. Give dollars a million input and "
                "output tokens with --price IN,OUT (--judge-price for judges); 0,0 if it is free."
            )


@dataclass(frozen=True)
class Quote:
    """The most that a request can use."""

    request: Request
    tokens: Reply
    cost: float
    shortened: bool = False  # Its token limit was lowered to make it fit.


@dataclass
class _Largest:
    input_tokens: int = 0
    estimate: int = 0  # Of the input tokens.
    ratio: float = 0  # Of the count to our estimate.
    output_tokens: int = 0


class WorstCase:
    """Quotes one model's requests, and learns from the counts that come back."""

    def __init__(
        self, who: Respondent, stored: Callable[[bool], Iterable[Meter]], longest: int = 0
    ) -> None:
        """`stored` gives the run's replies so far, to requests with media or without."""
        self._who, self._stored = who, stored
        self._largest: dict[_Kind, _Largest] = {}
        self._of_measuring = 0  # The input tokens of the largest call that measured frames.
        self._longest = longest  # Of all replies.
        self._keeps_limits: bool | None = None  # Whether it ends a reply at its token limit.

    def is_measured(self, request: Request) -> bool:
        return _kind(request) in self._largest

    def learn(self, request: Request, reply: Reply, measuring: bool = False) -> None:
        counted, written = reply.input_tokens or 0, reply.output_tokens or 0
        self._longest = max(self._longest, written)
        if request.max_tokens and written >= request.max_tokens:
            self._keeps_limits = written == request.max_tokens and self._keeps_limits is not False
        if measuring:
            self._of_measuring = max(self._of_measuring, counted)
            return
        seen = self._largest.setdefault(_kind(request), _Largest())
        estimate = self._who.model.count_input_tokens(request)
        seen.input_tokens = max(seen.input_tokens, counted)
        seen.estimate = max(seen.estimate, estimate)
        seen.ratio = max(seen.ratio, counted / max(estimate, 1))
        seen.output_tokens = max(seen.output_tokens, written)

    def quote(self, request: Request) -> Quote:
        limits = filter(None, [request.max_tokens, self._who.model.max_reply_tokens])
        limit = min(limits, default=None)
        longest = self._seen(request).output_tokens
        if limit is None:  # A function takes no limit, so what it has done is all there is.
            return self._quote(request, longest)
        return self._quote(replace(request, max_tokens=limit), max(limit, longest))

    def shortened(self, request: Request, dollars: float) -> Quote | None:
        """With the highest token limit that `dollars` cover, if that leaves room for a reply."""
        full, empty = self.quote(request), self._quote(request, 0)
        if not full.request.max_tokens or full.cost <= empty.cost:
            return None
        share = (dollars - empty.cost) / (full.cost - empty.cost)
        room = math.floor(share * (full.tokens.output_tokens or 0))
        longest = self._seen(request).output_tokens
        if room < max(FEWEST_REPLY_TOKENS, longest):
            return None
        return replace(self._quote(replace(request, max_tokens=room), room), shortened=True)

    def _seen(self, request: Request) -> _Largest:
        kind, own_server = _kind(request), self._who.model.server
        media = kind == "media"
        seen = self._largest.get(kind) or self._unseen(media)
        meters = list(self._stored(media))
        outputs = [seen.output_tokens, *(meter.most_output for meter in meters)]
        if own_server and not self._keeps_limits:  # Any request may get its longest reply.
            outputs.append(self._longest)
        inputs = [seen.input_tokens, *(meter.most_input for meter in meters)]
        return replace(seen, input_tokens=max(inputs), output_tokens=max(outputs))

    def _unseen(self, media: bool) -> _Largest:
        known = not self._who.model.server or (media and self._of_measuring)
        smaller = max((seen.input_tokens for seen in self._largest.values()), default=0)
        least = max(smaller, math.ceil(self._of_measuring * VENDOR_MARGIN)) if media else 0
        return _Largest(least, ratio=VENDOR_MARGIN if known else SERVER_MARGIN)

    def _most_input(self, request: Request) -> int:
        seen, estimate = self._seen(request), self._who.model.count_input_tokens(request)
        # A large ratio comes from what a server adds to every request, and that doesn't grow.
        ratio = min(seen.ratio, SERVER_MARGIN)
        growth = max(0, estimate - seen.estimate) if seen.estimate else 0
        return math.ceil(max(ratio * estimate, seen.input_tokens + ratio * growth))

    def _quote(self, request: Request, output_tokens: int) -> Quote:
        model, price, most = self._who.model, self._who.price, self._most_input(request)
        written = most if request.cache_key and model.caches_prompts else None
        tokens = Reply(
            "", input_tokens=most, output_tokens=output_tokens, cache_write_tokens=written
        )
        return Quote(request, tokens, (price(tokens) or 0) if price else 0)


def _kind(request: Request) -> _Kind:
    if len(request.parts) == 1:
        return "text"
    return "picture probe" if probes_weights(request) else "media"
