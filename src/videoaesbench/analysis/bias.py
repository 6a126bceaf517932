"""Response bias: how a model answers each type of question, beyond right and wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from videoaesbench.analysis.clusters import units_of
from videoaesbench.analysis.intervals import Estimate, estimate, percent
from videoaesbench.analysis.paired import ALPHA, Gap, holm
from videoaesbench.analysis.scores import Observation
from videoaesbench.questions.question import LETTERS
from videoaesbench.questions.taxonomy import QuestionType


@dataclass(frozen=True, kw_only=True)
class AnswerShare(Estimate):
    keys: float  # How often that answer is the key.


@dataclass(frozen=True, kw_only=True)
class Lean(Estimate):
    """How many points more often a letter is chosen than it is the key."""

    letter: str
    p_value: float
    real: bool


@dataclass(frozen=True)
class SingleChoiceBias:
    letters: dict[str, AnswerShare]
    lean: Lean | None  # The largest.


@dataclass(frozen=True)
class MultipleChoiceBias:
    """Over options, pooled across questions."""

    precision: Estimate
    recall: Estimate


@dataclass(frozen=True)
class TrueFalseBias:
    balanced_accuracy: Estimate
    share_true: AnswerShare


@dataclass(frozen=True)
class ResponseBias:
    """A type that has no scored question is None."""

    single_choice: SingleChoiceBias | None = None
    multiple_choice: MultipleChoiceBias | None = None
    true_false: TrueFalseBias | None = None


def response_bias(scored: Sequence[Observation]) -> ResponseBias:
    # Under the rotated control, only the first answer is to the options in the set's own order.
    as_written = [Observation(q, g.rotations[0] if g.rotations else g) for q, g in scored]
    single, multiple, true_false, _ = (
        [each for each in as_written if each.question.type is kind] for kind in QuestionType
    )
    return ResponseBias(
        _single_choice(single) if single else None,
        _multiple_choice(multiple) if multiple else None,
        _true_false(true_false) if true_false else None,
    )


def _letters(choice: object) -> tuple[str, ...]:
    return choice if isinstance(choice, tuple) else ()


def _single_choice(scored: Sequence[Observation]) -> SingleChoiceBias:
    answered = [each for each in scored if len(_letters(each.grade.chosen)) == 1]
    if not answered:
        return SingleChoiceBias({}, None)
    chosen = np.array([_letters(grade.chosen)[0] for _, grade in answered])
    keys = np.array([_letters(question.answer)[0] for question, _ in answered])
    units = units_of(question for question, _ in answered)
    letters = LETTERS[: max(len(question.options) for question, _ in answered)]
    shares = {
        x: AnswerShare(**vars(estimate(chosen == x, units)), keys=percent(np.mean(keys == x)))
        for x in letters
    }
    gaps = [Gap.of((chosen == x).astype(float) - (keys == x), units) for x in letters]
    p_values = holm([gap.p_value() for gap in gaps])
    letter, gap, p = max(zip(letters, gaps, p_values, strict=True), key=lambda each: each[1].mean)
    lean = Lean(
        len(answered), percent(gap.mean), gap.ci95(), letter=letter, p_value=p, real=p < ALPHA
    )
    return SingleChoiceBias(shares, lean)


def _multiple_choice(scored: Sequence[Observation]) -> MultipleChoiceBias:
    sets = [(set(_letters(grade.chosen)), set(_letters(q.answer))) for q, grade in scored]
    hits, picked, wanted = np.array([(len(a & b), len(a), len(b)) for a, b in sets]).T
    units = units_of(question for question, _ in scored)
    some = picked > 0
    return MultipleChoiceBias(
        precision=estimate(hits[some] / picked[some], units[some], picked[some]),
        recall=estimate(hits / wanted, units, wanted),
    )


def _true_false(scored: Sequence[Observation]) -> TrueFalseBias:
    keys = np.array([question.answer is True for question, _ in scored])
    right = np.array([grade.score for _, grade in scored], dtype=float)
    said_true = np.array([grade.chosen is True for _, grade in scored])
    answered = np.array([isinstance(grade.chosen, bool) for _, grade in scored])
    units = units_of(question for question, _ in scored)
    balanced = Estimate(0)  # It needs keys of both kinds.
    if 0 < keys.sum() < len(keys):
        balanced = estimate(right, units, np.where(keys, 1 / keys.sum(), 1 / (~keys).sum()))
    share_true = estimate(said_true[answered], units[answered])
    return TrueFalseBias(balanced, AnswerShare(**vars(share_true), keys=percent(keys.mean())))
