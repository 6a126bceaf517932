"""The replies that a run uses, what they cost, and whether it can pay for another."""

from collections import defaultdict
from dataclasses import replace

from videoaesbench.errors import InputError
from videoaesbench.models.base import Model, Reply
from videoaesbench.models.prices import Price, find_price, own_price
from videoaesbench.runs.calls import Call
from videoaesbench.runs.sending.store import Record, ReplyStore
from videoaesbench.runs.settings import Limits


class Account:
    """Counts the stored replies that a run reuses too, so the limit is on the run's whole cost."""

    def __init__(self, store: ReplyStore, limits: Limits) -> None:
        self.limit = limits.max_cost
        self.spent = 0.0
        self.new_calls = 0
        self._store, self._prices = store, limits.prices
        self._used: dict[str, None] = {}
        self._dearest: dict[str, float] = defaultdict(float)

    @property
    def records(self) -> list[Record]:
        """Every stored reply to the calls of this run, new or reused."""
        return [record for key in self._used for record in self._stored(key)]

    def _stored(self, key: str) -> list[Record]:
        """A price that the user gives now also applies to the replies stored before."""
        return [
            replace(record, cost=own_price(record.reply, *self._prices[record.model]))
            if record.model in self._prices
            else record
            for record in self._store.all(key)
        ]

    def price(self, model: Model) -> Price | None:
        """Refuses a limit that couldn't be kept."""
        price = find_price(model, self._prices.get(model.spec))
        if price is None and model.billed and self.limit is not None:
            raise InputError(
                f"--max-cost needs a price for {model.spec}. Give dollars a million input and "
                "output tokens with --price IN,OUT (--judge-price for judges); 0,0 if it is free."
            )
        return price

    def enter(self, key: str, call: Call) -> Reply | None:
        """Count the call as one of this run's, and give its usable stored reply, if any."""
        if key not in self._used:
            self._used[key] = None
            for earlier in self._stored(key):
                self._charge(earlier)
        record = self._store.find(key, call.usable)
        return record.reply if record else None

    def add(self, record: Record) -> None:
        self._store.add(record)
        self._charge(record)
        self.new_calls += 1

    def allows(self, model: str, in_flight: int) -> bool:
        """Whether one more call fits, if it and those in flight cost the most seen so far."""
        if self.limit is None:
            return True
        if model not in self._dearest:  # Learn a call's cost from one, before sending many.
            return in_flight == 0 and self.spent < self.limit
        return self.spent + (in_flight + 1) * self._dearest[model] <= self.limit

    def _charge(self, record: Record) -> None:
        self.spent += record.cost or 0
        self._dearest[record.model] = max(self._dearest[record.model], record.cost or 0)
