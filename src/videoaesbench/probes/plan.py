"""Choosing what to ask, and only then what the clip will show, so that words never tell the key.

"No change" always makes one answer right, so questions that allow for it can't be at chance
within one edit and strength. They are kept apart as catch trials, whose other answers come from
clips with two edits. That leaves every point on a curve a forced choice.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle
from typing import Any

from videoaesbench.probes.edits import Change, Edit, distinct
from videoaesbench.probes.visibility import Visible
from videoaesbench.questions import counterbalance
from videoaesbench.questions.counterbalance import MULTIPLE_KEYS, Counterbalancer, KeyedQuestion
from videoaesbench.questions.question import Question

_PREAMBLE = "The clip shows the same moment twice, once in each half."
_STATEMENT = "Compared with the first half, in the second half {}."
_WHICH = "Compared with the first half, what is true of the second half?"
_DESCRIBE = "Compared with the first half, what changes in the second half, if anything?"
_NOTHING = "Nothing changes"
_BOTH = (True, False)


@dataclass(frozen=True)
class Probe:
    keyed: KeyedQuestion
    asks_about: Edit
    changes: tuple[Change, ...]

    def question(self, id: str, clip: str, source_video: str) -> Question:
        tags: dict[str, Any] = {"edit": "combined"}
        if not self.changes:
            tags = {"edit": "none", "strength": 0, "unit": self.asks_about.unit}
        elif len(self.changes) == 1:
            edit, strength = self.changes[0].edit, self.changes[0].strength
            tags = {"edit": edit.name, "strength": strength, "unit": edit.unit}
        return self.keyed.after(_PREAMBLE).about(
            clip,
            id=id,
            dimension=self.asks_about.dimension,
            source="probe",
            **tags,
            asks_about=self.asks_about.name,
            changes={change.edit.name: list(change.amounts) for change in self.changes},
            source_video=source_video,
        )


def foursomes(edits: Sequence[Edit]) -> list[tuple[Edit, ...]]:
    """The sets of four edits that can share a question."""
    fours = combinations(edits, 4)
    return [four for four in fours if all(distinct(a, b) for a, b in combinations(four, 2))]


class Planner:
    """Keeps types, edits, strengths and keys even across all the footage that it is given."""

    def __init__(self, balancer: Counterbalancer) -> None:
        self._balancer = balancer
        self._choose = balancer.choose
        self._seen: Mapping[Edit, Visible] = {}
        self._kinds: Iterator[Callable[[], Probe | None]] = cycle(
            (
                self._true_false,
                self._single_choice,
                self._multiple_choice,
                self._open_ended,
                self._catch_true_false,
                self._true_false,
                self._catch_single_choice,
                self._single_choice,
                self._catch_true_false,
                self._true_false,
            )
        )

    def plan(self, seen: Mapping[Edit, Visible], count: int) -> list[Probe]:
        """Probes of one moment. A kind that needs more edits than it shows is passed over."""
        self._seen = seen
        probes: list[Probe] = []
        while len(probes) < count:
            if probe := next(self._kinds)():
                probes.append(probe)
        return probes

    def _true_false(self) -> Probe:
        edit = self._choose(self._seen, "true_false")
        strength = self._strength(edit, "true_false")
        true = self._choose(_BOTH, ("truth", edit, strength), ("truth", edit), "truth")
        up = self._choose(_BOTH, ("up", edit, strength, true), ("up", edit, true))
        statement = _STATEMENT.format(Change(edit, strength, up == true))
        return Probe(
            counterbalance.true_false(statement, true), edit, (Change(edit, strength, up),)
        )

    def _single_choice(self) -> Probe:
        """Both directions of two edits, or of one where no other can stand beside it."""
        paired = [edit for edit in self._seen if self._partners(edit)]
        offered = [self._choose(paired or self._seen, "offered")]
        if paired:
            offered.append(self._choose(self._partners(offered[0]), "offered"))
        choices = [(edit, up) for edit in offered for up in _BOTH]
        edit, up = self._choose(choices, frozenset(offered))
        change = Change(edit, self._strength(edit, "single_choice"), up)
        options = [_option(Change(other, 0, way)) for other, way in choices]
        group = (edit, change.strength)
        keyed = counterbalance.single_choice(
            self._balancer, _WHICH, options, _option(change), group
        )
        return Probe(keyed, edit, (change,))

    def _multiple_choice(self) -> Probe | None:
        if not (four := self._four_changes()):
            return None
        made = len(self._choose(MULTIPLE_KEYS, "how many"))
        options = [_option(change) for change in four]
        keyed = counterbalance.multiple_choice(
            self._balancer, _WHICH, options[:made], options[made:]
        )
        return Probe(keyed, four[0].edit, tuple(four[:made]))

    def _open_ended(self) -> Probe:
        edit = self._choose(self._seen, "open_ended")
        if self._choose(range(8), "unchanged") == 0:
            return Probe(counterbalance.open_ended(_DESCRIBE, f"{_NOTHING}."), edit, ())
        up = self._choose(_BOTH, ("described", edit))
        change = Change(edit, self._strength(edit, "open_ended"), up)
        return Probe(
            counterbalance.open_ended(_DESCRIBE, f"In the second half {change}."), edit, (change,)
        )

    def _catch_true_false(self) -> Probe:
        edit = self._choose(self._seen, "catch")
        partners = self._partners(edit)
        cases = [(changed, true) for changed in (_BOTH if partners else (False,)) for true in _BOTH]
        changed, true = self._choose(cases, ("catch case", edit), "catch case")
        change = self._plain(edit)
        claim = change if changed == true else f"the {edit.quality} is the same"
        changes = (change, self._plain(self._choose(partners, "beside"))) if changed else ()
        return Probe(counterbalance.true_false(_STATEMENT.format(claim), true), edit, changes)

    def _catch_single_choice(self) -> Probe | None:
        if not (four := self._four_changes()):
            return None
        *offered, beside = four
        options = [*map(_option, offered), _NOTHING]
        changed = self._choose(range(4), "catch option") > 0
        right = options[0] if changed else _NOTHING
        keyed = counterbalance.single_choice(self._balancer, _WHICH, options, right, changed)
        return Probe(keyed, offered[0].edit, (offered[0], beside) if changed else ())

    def _strength(self, edit: Edit, kind: str) -> float:
        return self._choose(self._seen[edit].strengths, ("rung", edit, kind), ("rung", edit))

    def _partners(self, edit: Edit) -> list[Edit]:
        return [other for other in self._seen if distinct(edit, other)]

    def _plain(self, edit: Edit) -> Change:
        return Change(edit, self._seen[edit].plain, self._balancer.random.choice(_BOTH))

    def _four_changes(self) -> list[Change]:
        """In a random order, or none if this footage has no four that can share a question."""
        if not (fours := foursomes(list(self._seen))):
            return []
        return [self._plain(edit) for edit in self._balancer.shuffled(self._choose(fours, "four"))]


def _option(change: Change) -> str:
    return str(change).capitalize()
