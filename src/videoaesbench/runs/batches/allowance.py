"""Fitting many calls under --max-cost at once, by lowering their token limits."""

import math
from dataclasses import dataclass, replace

from videoaesbench.models.base import Request
from videoaesbench.models.parameters import LEAST_ROOM
from videoaesbench.runs.budget import FEWEST_REPLY_TOKENS, WorstCase
from videoaesbench.runs.ledger import Ledger
from videoaesbench.runs.respondents import Respondent

INPUT_MARGIN = 1.1  # A batch is quoted from few counts, and learns no more until it ends.
GROWTH = 4  # Of a call's token limit, after its reply was cut off by ours.


@dataclass(frozen=True)
class BatchQuote:
    """The most that one request of a batch can use."""

    max_tokens: int
    input_tokens: int
    cost: float
    shortened: bool


class Allowance:
    """A reply rarely needs a hundredth of the usual limit, and a batch holds its worst case for
    hours. So each call gets an equal share of the money, but never less room than replies have
    needed. What doesn't fit waits for the money that the batch gives back.
    """

    def __init__(self, who: Respondent, worst_case: WorstCase, ledger: Ledger) -> None:
        self._who, self._worst_case, self._ledger = who, worst_case, ledger
        self._price = who.batch_price

    def quote(
        self, request: Request, dollars: float, calls: int, cut_at: int = 0, alone: bool = False
    ) -> BatchQuote | None:
        """For one of `calls` that share `dollars`. None where it doesn't fit.

        `cut_at` is a limit that was too low for it. One that is `alone` has nothing to wait for.
        """
        full = self._worst_case.quote(request)
        limit, counted = full.request.max_tokens or 0, full.tokens.input_tokens or 0
        most_input = math.ceil(counted * INPUT_MARGIN)
        written = most_input if full.tokens.cache_write_tokens else None
        tokens = replace(full.tokens, input_tokens=most_input, cache_write_tokens=written)
        base, whole = (
            (self._price(replace(tokens, output_tokens=output)) or 0) if self._price else 0
            for output in (0, limit)
        )
        each = (whole - base) / limit

        def room(amount: float) -> int:
            """Rounded down, so that a run records few different limits."""
            if amount >= whole:
                return limit
            tokens = int((amount - base) / each) if amount > base else 0
            return tokens - tokens % (1 << max(0, tokens.bit_length() - 3))

        usual, longest = self._lengths(request)
        chosen = min(limit, max(room(dollars / calls), LEAST_ROOM, usual, cut_at * GROWTH))
        if base + chosen * each > dollars:
            chosen = room(dollars)
            if not alone or chosen < min(limit, max(FEWEST_REPLY_TOKENS, longest, cut_at + 1)):
                return None
        return BatchQuote(chosen, most_input, base + chosen * each, chosen < limit)

    def _lengths(self, request: Request) -> tuple[int, int]:
        """The tokens that would do for most replies, and those of the longest so far."""
        meters = self._ledger.meters(self._who, len(request.parts) > 1)
        longest = max((meter.most_output for meter in meters), default=0)
        means = (mean.output_tokens or 0 for meter in meters if (mean := meter.mean))
        return max(longest + 1, 2 * max(means, default=0)), longest
