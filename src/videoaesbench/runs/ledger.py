"""The replies that one run rests on, and what they cost."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from videoaesbench.models.base import Reply
from videoaesbench.models.prices import find_price
from videoaesbench.runs.budget import Budget
from videoaesbench.runs.calls import Call
from videoaesbench.runs.folder import FORMAT, REPLIES, SPENT
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.store import Record, ReplyStore
from videoaesbench.runs.usage import Meter, Usage

# Calls of one shape use much the same tokens: with media or not, and how free the reply is.
Shape = tuple[bool, bool, bool]


def shape_of(call: Call) -> Shape:
    return call.view is not None, bool(call.choices), call.must_choose


class Ledger:
    """What was paid for and answers nothing is stored apart, so that it can never be reused."""

    def __init__(self, folder: Path, budget: Budget) -> None:
        self.folder, self.budget = folder, budget
        self.new_calls = self.reused_calls = 0
        self.replied: set[str] = set()  # The specs of models with a reply, stored or new.
        self.served_by: set[str] = set()
        self.answered_as: dict[str, str] = {}  # By spec, where a service named another model.
        self.by_shape: dict[tuple[str, Shape], Meter] = defaultdict(Meter)
        self._replies, self._spent = ReplyStore(folder / REPLIES), ReplyStore(folder / SPENT)
        self._counted: dict[str, Shape] = {}  # The calls of this run, by key.
        self._by_model: dict[str, Meter] = defaultdict(Meter)
        self._checks: dict[str, Meter] = defaultdict(Meter)  # Of earlier commands, by spec.
        self._sent: dict[str, dict[str, Any]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._replies

    @property
    def usage(self) -> Usage:
        meters = self._by_model
        seconds = (each for meter in meters.values() for each in meter.seconds)
        return Usage.of({spec: meters[spec].totals for spec in sorted(meters)}, seconds)

    @property
    def sent(self) -> list[dict[str, Any]]:
        """Each set of generation parameters that was sent."""
        return [self._sent[key] for key in sorted(self._sent)]

    def meters(self, who: Respondent, with_media: bool) -> list[Meter]:
        shapes = self.by_shape.items()
        found = [own for (spec, shape), own in shapes if (spec, shape[0]) == (who.spec, with_media)]
        return found if with_media else [*found, self._checks[who.spec]]

    def find(self, who: Respondent, key: str, call: Call) -> Record | None:
        """Count the call as one of this run's, and give its usable stored reply, if any."""
        records = self._replies.find(key)
        if key not in self._counted:
            self._counted[key] = shape_of(call)
            self.reused_calls += len(records)
            with self.budget.counting_store(self.folder):
                for record in records:
                    self._count_reply(who, record)
                for record in self._spent.find(key):
                    self._count(who, record)
        return _first_usable(who, call, records)

    def format_1_reply(self, who: Respondent, key: str, call: Call) -> Reply | None:
        """Without counting it as this run's."""
        record = _first_usable(who, call, [r for r in self._replies.find(key) if r.format == 1])
        return record.reply if record else None

    def records(self, key: str) -> int:
        """How often this call has been paid for."""
        return len(self._replies.find(key)) + len(self._spent.find(key))

    def latest(self, key: str) -> Reply | None:
        return next((record.reply for record in reversed(self._replies.find(key))), None)

    def add(self, who: Respondent, record: Record) -> None:
        """A batch may answer a call that this run doesn't make, which is then only stored."""
        self._replies.add(replace(record, format=FORMAT))
        if record.hash in self._counted:
            self._count_reply(who, record)
            self.new_calls += 1

    def add_unusable(self, who: Respondent, record: Record) -> None:
        """A call that was billed and gave no reply: it timed out, or we rejected what came."""
        self._spent.add(record)
        if record.hash in self._counted:
            self._count(who, record)

    def add_check(self, record: Record) -> None:
        """A call that tested the server. It counts toward the cost limit, and not in `usage`."""
        if record.cost:
            self._spent.add(record)
            self.budget.spent += record.cost

    def count_checks(self, key: str) -> None:
        with self.budget.counting_store(self.folder):
            for record in self._spent.find(key):
                self.budget.spent += record.cost or 0
                self._checks[record.model].add(record.reply, 0, None)

    def copy_to(self, folder: Path) -> None:
        """Let another folder resume this run."""
        copy = ReplyStore(folder / REPLIES)
        for key in sorted(self._counted):
            for record in self._replies.find(key)[len(copy.find(key)) :]:
                copy.add(record)

    def sync(self) -> None:
        self._replies.sync()
        self._spent.sync()

    def _count_reply(self, who: Respondent, record: Record) -> None:
        reply = record.reply
        self._count(who, record)
        self.by_shape[who.spec, self._counted[record.hash]].add(reply, 0, None)
        self.replied.add(who.spec)
        self.served_by.update(filter(None, [reply.served_by]))
        if other := who.model.answers_as_another(reply):
            self.answered_as[who.spec] = other
        sent = {"model": record.model, **reply.sent}
        self._sent[json.dumps(sent, default=str)] = sent

    def _count(self, who: Respondent, record: Record) -> None:
        if who.config.price:  # A price given now holds for stored calls too.
            price = find_price(who.model, who.config.price, record.batch)
            record = replace(record, cost=price(record.reply) if price else None)
        self.budget.spent += record.cost or 0
        self._by_model[record.model].add(record.reply, record.seconds, record.cost)


def _first_usable(who: Respondent, call: Call, records: list[Record]) -> Record | None:
    read = (_sifted(each) if each.format == 1 and who.model.billed else each for each in records)
    return next((record for record in read if record and call.usable(record.reply)), None)


def _sifted(record: Record) -> Record | None:
    """Format 1 stored some of a service's faults as the model's replies."""
    reply = record.reply
    limit = reply.sent.get("max_tokens") or reply.sent.get("max_completion_tokens")
    if limit and reply.output_tokens == limit:
        return replace(record, reply=replace(reply, finish="cut_off"))
    chose_silence = reply.finish == "stop" and reply.output_tokens and not reply.reasoning
    return record if reply.text.strip() or chose_silence else None
