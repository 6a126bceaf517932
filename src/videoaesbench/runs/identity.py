"""Which weights have answered under one spec, so that none gets another's replies."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from videoaesbench.files import append_line
from videoaesbench.jsonfiles import from_json, to_json
from videoaesbench.models.base import Reply
from videoaesbench.runs.calls import Call, CallKey, Outcome
from videoaesbench.runs.folder import INSTANCES, holds_complete_results
from videoaesbench.runs.respondents import Respondent

State = Literal["open", "closed", "retired"]

_OPENING = 30  # Characters.


@dataclass(frozen=True)
class Instance:
    """One set of weights, as far as anyone can tell.

    It is `open` while replies are stored that nothing has yet shown to be its own, and `retired`
    when some may be another's. One that can't be probed is open until its run has finished.
    """

    model: str  # A hash of the spec, its version and its settings.
    id: str  # Empty for the first, whose replies keep the hashes of run format 1.
    state: State
    probes: tuple[Reply, ...] = ()  # What it said to its identity probes.
    pictured: bool = False  # Whether those showed a picture.


class Instances:
    """An append-only file, in which the last line about an instance holds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[tuple[str, str], Instance] = {}
        path = folder / INSTANCES
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # Torn by a kill.
                self._remember(from_json(Instance, line))

    def of(self, who: Respondent) -> list[Instance]:
        """The latest first."""
        model = model_hash(who)
        return [each for each in reversed(self._known.values()) if each.model == model]

    def recognise(self, who: Respondent, probes: Sequence[Reply], pictured: bool) -> Instance:
        """The instance that gave these replies to the probes, or a new one."""
        found = None
        for each in self.of(who):
            if each.state == "retired":
                continue
            comparable = each.probes and each.pictured == pictured
            if not found and comparable and who.model.is_same_model(each.probes, probes):
                found = each
            elif each.state == "open":  # The change may have come before that run stopped.
                self.save(replace(each, state="retired"))
        return found or self.new(who, probes, pictured)

    def resume(self, who: Respondent) -> Instance:
        """For a model that can't be probed: the one whose run is unfinished, or a new one."""
        known = self.of(who)
        vouched = who.opaque and who.config.name  # Only then is the name a part of its hash.
        if known and not known[0].probes and (known[0].state == "open" or vouched):
            return known[0]
        # Format 1 kept no instances, and only its results say that a run had finished.
        finished = who.opaque and not who.config.name and holds_complete_results(self._folder)
        return self.new(who, (), first=not finished)

    def new(
        self, who: Respondent, probes: Sequence[Reply], pictured: bool = False, first: bool = True
    ) -> Instance:
        id = "" if first and not self.of(who) else uuid.uuid4().hex[:12]
        return Instance(model_hash(who), id, "closed", tuple(probes), pictured)

    def save(self, instance: Instance) -> None:
        append_line(self._folder / INSTANCES, to_json(instance))
        self._remember(instance)

    def _remember(self, instance: Instance) -> None:
        self._known.pop((instance.model, instance.id), None)
        self._known[instance.model, instance.id] = instance


def begin_alike(before: Sequence[Reply], now: Sequence[Outcome]) -> bool:
    """Whether greedy replies start as they did. A noisy server may alter one, or any later on."""
    pairs = [(a.text, b.text) for a, b in zip(before, now, strict=True) if isinstance(b, Reply)]
    telling = [(old, new) for old, new in pairs if len(old) >= _OPENING] or pairs
    changed = sum(old[:_OPENING] != new[:_OPENING] for old, new in telling if new)
    return changed <= len(telling) / 2


def model_hash(who: Respondent) -> str:
    return CallKey(who.key, Call("", "")).digest
