"""How a model answers each type of question, beyond right and wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from videoaesbench.analysis.intervals import Figure, figure, percent
from videoaesbench.analysis.paired import ALPHA, Gap, holm
from videoaesbench.analysis.sheet import Row
from videoaesbench.grading.grade import Grade
from videoaesbench.questions.question import LETTERS
from videoaesbench.questions.taxonomy import QuestionType


def habits(rows: Sequence[Row]) -> dict[str, Any]:
    """A section for each closed type among these scored rows."""
    sections = {
        QuestionType.SINGLE_CHOICE: _single_choice,
        QuestionType.MULTIPLE_CHOICE: _multiple_choice,
        QuestionType.TRUE_FALSE: _true_false,
    }
    return {
        kind.value: describe(own)
        for kind, describe in sections.items()
        if (own := [(q, _as_written(grade), unit) for q, grade, unit in rows if q.type is kind])
    }


def _as_written(grade: Grade) -> Grade:
    """The answer to the options in the set's own order."""
    return grade.rotations[0] if grade.rotations else grade


def _letters(choice: object) -> tuple[str, ...]:
    return choice if isinstance(choice, tuple) else ()


def _single_choice(rows: Sequence[Row]) -> dict[str, Any]:
    """How much more often each letter is chosen than it is the key."""
    answered = [row for row in rows if len(_letters(row[1].chosen)) == 1]
    if not answered:
        return {"letters": {}, "lean": None}
    chosen = np.array([_letters(grade.chosen)[0] for _, grade, _ in answered])
    keys = np.array([_letters(question.answer)[0] for question, _, _ in answered])
    units = np.array([unit for _, _, unit in answered], dtype=np.intp)
    gaps = {
        letter: Gap.of((chosen == letter).astype(float) - (keys == letter), units)
        for letter in LETTERS[: max(len(question.options) for question, _, _ in answered)]
    }
    letter = max(gaps, key=lambda letter: gaps[letter].mean)
    p_value = dict(zip(gaps, holm([gap.p_value() for gap in gaps.values()]), strict=True))[letter]
    return {
        "letters": {
            letter: figure(chosen == letter, units) | {"keys": percent(np.mean(keys == letter))}
            for letter in gaps
        },
        "lean": {
            "letter": letter,
            "n": len(answered),
            "value": percent(gaps[letter].mean),
            "ci95": [percent(bound) for bound in gaps[letter].interval()],
            "p_value": p_value,
            "real": p_value < ALPHA,
        },
    }


def _multiple_choice(rows: Sequence[Row]) -> dict[str, Figure]:
    """Precision and recall over options, pooled across questions."""
    sets = [(set(_letters(grade.chosen)), set(_letters(q.answer))) for q, grade, _ in rows]
    hits, picked, wanted = np.array([(len(a & b), len(a), len(b)) for a, b in sets]).T
    units = np.array([unit for _, _, unit in rows])
    some = picked > 0
    return {
        "precision": figure(hits[some] / picked[some], units[some], picked[some]),
        "recall": figure(hits / wanted, units, wanted),
    }


def _true_false(rows: Sequence[Row]) -> dict[str, Figure]:
    keys = np.array([question.answer is True for question, _, _ in rows])
    right = np.array([grade.score for _, grade, _ in rows], dtype=float)
    said_true = np.array([grade.chosen is True for _, grade, _ in rows])
    answered = np.array([isinstance(grade.chosen, bool) for _, grade, _ in rows])
    units = np.array([unit for _, _, unit in rows])
    balanced = figure([], [])  # It needs keys of both kinds.
    if 0 < keys.sum() < len(keys):
        balanced = figure(right, units, np.where(keys, 1 / keys.sum(), 1 / (~keys).sum()))
    return {
        "balanced_accuracy": balanced,
        "share_true": figure(said_true[answered], units[answered]) | {"keys": percent(keys.mean())},
    }
