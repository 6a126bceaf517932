"""Accuracy against the strength of an edit, and the smallest change that a model notices."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal

import numpy as np

from videoaesbench.analysis.clusters import Ints
from videoaesbench.analysis.scores import ItemScores, Score
from videoaesbench.questions.question import LETTERS, Question

RELIABLE = 0.75  # The usual criterion for a threshold of perception.
_FALSE_ALARMS = 0.01  # The share of thresholds that may be luck, and of guessers who earn one.
_LUCKY_RUNG = 0.1  # A strength is named only if a guesser would do as well there more rarely.
_FEWEST_CATCHES = 4

Outcome = Literal["noticed", "none", "too_few"]


@dataclass(frozen=True)
class CurvePoint(Score):
    strength: float


@dataclass(frozen=True)
class Curve:
    """Accuracy against the strength of one edit."""

    unit: str
    points: list[CurvePoint]
    outcome: Outcome
    threshold: float | None  # The smallest strength that is reliably noticed.
    words: str


def probe_curves(questions: Sequence[Question], items: ItemScores) -> dict[str, Curve] | None:
    """A curve for each edit, from its closed questions. None if the set holds no probes."""
    rows: dict[str, dict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, question in enumerate(questions):
        if place := _place(question):
            rows[place[0]][place[1]].append(index)
    ladders = {
        edit: _Ladder(questions, items, {s: np.array(own[s]) for s in sorted(own)})
        for edit, own in sorted(rows.items())
        if max(own) > 0
    }
    # Benjamini and Hochberg's rule, since every edit is one more try at being lucky.
    lucks = sorted(ladder.luck for ladder in ladders.values())
    passed = [luck for n, luck in enumerate(lucks, 1) if luck <= _FALSE_ALARMS * n / len(lucks)]
    bar = max(passed, default=-1)
    return {edit: ladder.describe(ladder.luck <= bar) for edit, ladder in ladders.items()} or None


def _place(question: Question) -> tuple[str, float] | None:
    """The curve that a question lies on, and where. An unchanged clip lies at 0."""
    edit = question.extra.get("edit")
    about = question.extra.get("asks_about", edit)
    if not question.closed or not isinstance(about, str):
        return None
    if edit == "none":
        return about, 0.0
    try:
        strength = abs(float(question.extra["strength"]))
    except (KeyError, TypeError, ValueError, OverflowError):
        return None  # Several edits at once, or a set with its own use for these fields.
    return (about, strength) if about == edit and 0 < strength < math.inf else None


@dataclass
class _Ladder:
    """The questions on one edit."""

    questions: Sequence[Question]
    items: ItemScores
    rungs: dict[float, Ints]  # By strength, weakest first.

    def describe(self, beyond_luck: bool) -> Curve:
        unit = str(self.questions[self.rungs[max(self.rungs)][0]].extra.get("unit") or "")
        outcome: Outcome = "none"
        threshold, words = None, "none reliably noticed"
        if beyond_luck:
            shown = [s for s in self.reliable if self._luck(self._rows([s])) < _LUCKY_RUNG]
            threshold, outcome = min(shown, default=self.reliable[0]), "noticed"
            unproven = " or less" * (threshold > self.reliable[-1])
            words = f"{threshold:g} {unit}".strip() + unproven
        elif self.luck < _LUCKY_RUNG or self.reliable == self.tested:
            outcome, words = "too_few", "none shown: too few questions"
        points = [
            CurvePoint(**vars(self.items.score(r)), strength=s) for s, r in self.rungs.items()
        ]
        return Curve(unit, points, outcome, threshold, words)

    @cached_property
    def tested(self) -> list[float]:
        """The strengths that have scores, strongest first."""
        return [s for s in reversed(self.rungs) if s and len(self._rows([s]))]

    @cached_property
    def reliable(self) -> list[float]:
        """The strengths that are answered reliably, as are all stronger ones."""
        unchanged = self._rows([0.0])
        if len(unchanged) >= _FEWEST_CATCHES and self._right(unchanged) <= len(unchanged) / 2:
            return []  # It sees changes where there are none.
        scores = self.items.scores
        return list(takewhile(lambda s: scores[self._rows([s])].mean() >= RELIABLE, self.tested))

    @cached_property
    def luck(self) -> float:
        """The chance of doing as well without seeing. Certain, if one fixed answer would."""
        everything = self._rows([0.0, *self.reliable])
        if not self.reliable or self._right(everything) <= self._best_fixed_answer(everything):
            return 1.0
        return self._luck(self._rows(self.reliable))

    def _rows(self, strengths: Sequence[float]) -> Ints:
        rows = [self.rungs[strength] for strength in strengths if strength in self.rungs]
        return self.items.scored(np.concatenate([np.empty(0, np.intp), *rows]))

    def _right(self, rows: Ints) -> int:
        return round(float(self.items.scores[rows].sum()))

    def _luck(self, rows: Ints) -> float:
        """Keys are drawn at random, so a guesser's hits are independent even within a video."""
        hits = np.ones(1)
        for chance in self.items.chances[rows]:
            hits = np.convolve(hits, [1 - chance, chance])
        return float(hits[self._right(rows) :].sum())

    def _best_fixed_answer(self, rows: Ints) -> int:
        """The most that one fixed answer to each type of question gets right."""
        counts = Counter[tuple[str, str, object]]()
        for question in (self.questions[index] for index in rows):
            counts[question.type, "key", question.answer] += 1
            if isinstance(question.answer, tuple):
                texts = frozenset(question.options[LETTERS.index(key)] for key in question.answer)
                counts[question.type, "text", texts] += 1
        best = Counter[str]()
        for (kind, _, _), count in counts.items():
            best[kind] = max(best[kind], count)
        return best.total()
