"""A score for each question, and the slices that they are averaged over."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from videoaesbench.analysis.clusters import Floats, Ints, units_of
from videoaesbench.analysis.intervals import Estimate, Interval, beyond_chance, estimate, percent
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import Grade
from videoaesbench.grading.rotation import rotations
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import QuestionType, in_slice_order


class Observation(NamedTuple):
    question: Question
    grade: Grade


@dataclass(frozen=True)
class Score:
    """Accuracy on some questions, in percent."""

    n: int  # Questions with a score.
    of: int
    accuracy: float | None
    ci95: Interval | None
    videos: int
    chance: float | None  # What guessing earns. None if it earns nothing.
    chance_corrected: Estimate | None

    @property
    def value(self) -> float | None:
        """The accuracy, by the name that an `Estimate` gives it."""
        return self.accuracy


@dataclass(frozen=True)
class MacroAverage(Estimate):
    slices: int = 0


@dataclass(frozen=True)
class ItemScores:
    """One entry for each question, in the set's order."""

    scores: Floats  # NaN where a question has no score.
    chances: Floats
    units: Ints

    @classmethod
    def of(
        cls, questions: Sequence[Question], grades: Sequence[Grade], control: Control | None
    ) -> Self:
        scores = np.array([grade.score for grade in grades], dtype=float)
        return cls(scores, chances_of(questions, control), units_of(questions))

    def scored(self, rows: Ints) -> Ints:
        kept: Ints = rows[~np.isnan(self.scores[rows])]
        return kept

    def score(self, rows: Ints) -> Score:
        kept = self.scored(rows)
        scores, units = self.scores[kept], self.units[kept]
        chance = float(self.chances[kept].mean()) if len(kept) else 0.0
        mean = estimate(scores, units)
        return Score(
            n=len(kept),
            of=len(rows),
            accuracy=mean.value,
            ci95=mean.ci95,
            videos=len(np.unique(units)),
            chance=percent(chance) if chance else None,
            chance_corrected=beyond_chance(scores, units, chance) if chance else None,
        )

    def macro_average(self, groups: Sequence[Ints]) -> MacroAverage:
        """The mean of the groups' scores, each group counting the same."""
        kept = [rows for group in groups if len(rows := self.scored(group))]
        if not kept:
            return MacroAverage(0)
        rows = np.concatenate(kept)
        weights = np.concatenate([np.full(len(group), 1 / len(group)) for group in kept])
        mean = estimate(self.scores[rows], self.units[rows], weights)
        return MacroAverage(**vars(mean), slices=len(kept))


def chances_of(questions: Sequence[Question], control: Control | None) -> Floats:
    """What a guess among the well-formed replies scores. It earns nothing if open-ended."""
    one_letter_keys = any(
        q.type is QuestionType.MULTIPLE_CHOICE and isinstance(q.answer, tuple) and len(q.answer) < 2
        for q in questions
    )
    chances = np.array([_chance(question, one_letter_keys) for question in questions])
    if control == Control.ROTATED:  # A guess must be lucky in every order.
        chances **= [len(rotations(question)) for question in questions]
    return chances


def _chance(question: Question, one_letter_keys: bool) -> float:
    options = len(question.options)
    if question.type is QuestionType.SINGLE_CHOICE:
        return 1 / options
    if question.type is QuestionType.MULTIPLE_CHOICE:
        return 1 / ((1 << options) - 1 - (0 if one_letter_keys else options))
    return 0.5 if question.closed else 0.0


def slices_of(questions: Sequence[Question], field: str) -> dict[str, Ints]:
    """The rows that hold each value of a field."""
    rows = defaultdict(list)
    for index, question in enumerate(questions):
        if value := getattr(question, field):
            rows[str(value)].append(index)
    order = in_slice_order(field, rows)
    return {name: np.array(rows[name], dtype=np.intp) for name in order}


def model_labelled(questions: Sequence[Question]) -> list[str]:
    """Which of "questions" and "dimensions" a model made, in any row."""
    marks = {"questions": "labelled_by", "dimensions": "dimension_labelled_by"}
    return [
        part for part, mark in marks.items() if any(q.extra.get(mark) == "model" for q in questions)
    ]
