"""Accuracy against the strength of an edit, and the smallest change that a model notices."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from videoaesbench.analysis.intervals import Ints
from videoaesbench.analysis.paired import ALPHA
from videoaesbench.analysis.sheet import Sheet
from videoaesbench.questions.question import LETTERS, Question

RELIABLE = 0.75  # The usual criterion for a threshold of perception.
_FALSE_ALARMS = 0.01  # The chance that a guesser earns any threshold in a run.


def probe_curves(questions: Sequence[Question], sheet: Sheet) -> dict[str, Any] | None:
    """A curve for each edit, from its closed questions. None if the set holds no probes."""
    edited: dict[str, dict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
    unchanged: dict[str, list[int]] = defaultdict(list)
    for index, question in enumerate(questions):
        edit, strength = question.extra.get("edit"), _strength(question)
        if not question.closed or not isinstance(edit, str):
            continue
        if edit == "none":
            unchanged[str(question.extra.get("asks_about"))].append(index)
        elif strength and question.extra.get("asks_about", edit) == edit:
            edited[edit][strength].append(index)
    return {
        edit: _curve(
            questions,
            sheet,
            {strength: np.array(rows) for strength, rows in sorted(edited[edit].items())},
            np.array(unchanged[edit], dtype=np.intp),
            _FALSE_ALARMS / len(edited),
        )
        for edit in sorted(edited)
    } or None


def _strength(question: Question) -> float | None:
    try:
        strength = abs(float(question.extra["strength"]))
    except (KeyError, TypeError, ValueError, OverflowError):
        return None  # Another set may use these field names in its own way.
    return strength if math.isfinite(strength) else None


def _curve(
    questions: Sequence[Question],
    sheet: Sheet,
    levels: dict[float, Ints],
    unchanged: Ints,
    level: float,
) -> dict[str, Any]:
    unit = str(questions[next(iter(levels.values()))[0]].extra.get("unit") or "")
    points = [{"strength": 0.0, **sheet.slice(unchanged)}] if len(unchanged) else []
    points += [{"strength": strength, **sheet.slice(rows)} for strength, rows in levels.items()]
    scored = {s: kept for s, rows in levels.items() if len(kept := sheet.scored(rows))}
    outcome, threshold = _threshold(questions, sheet, scored, sheet.scored(unchanged), level)
    words = {
        "noticed": f"{threshold or 0:g} {unit}".strip(),
        "none": "none reliably noticed",
        "too_few": "too few questions to tell",
    }
    return {
        "unit": unit,
        "points": points,
        "outcome": outcome,
        "threshold": threshold,
        "words": words[outcome],
    }


def _threshold(
    questions: Sequence[Question],
    sheet: Sheet,
    levels: dict[float, Ints],
    unchanged: Ints,
    level: float,
) -> tuple[str, float | None]:
    """The weakest strength from which every stronger one is answered reliably, and not by luck."""
    reliable: list[float] = []  # Strongest first.
    for strength in reversed(levels):
        if sheet.scores[levels[strength]].mean() < RELIABLE:
            break
        reliable.append(strength)
    # A model that always sees a change is right about every edit, and wrong about these.
    cries_wolf = len(unchanged) > 0 and sheet.scores[unchanged].mean() <= 0.5
    if levels and (not reliable or cries_wolf):
        return "none", None
    pooled = np.concatenate([unchanged, *(levels[strength] for strength in reliable)])
    if not reliable or _luck(sheet, pooled, _best_habit(questions, sheet, pooled)) > level:
        return "too_few", None
    shown = [
        s for s in reliable if _luck(sheet, levels[s], sheet.chances[levels[s]].mean()) < ALPHA
    ]
    return "noticed", min(shown, default=reliable[0])


def _best_habit(questions: Sequence[Question], sheet: Sheet, rows: Ints) -> float:
    """The most that guessing earns here, or giving one fixed answer to each type of question."""
    by_letter, by_text = Counter[Any](), Counter[Any]()
    for question in (questions[index] for index in rows):
        key = question.answer
        by_letter[question.type, key] += 1
        if isinstance(key, tuple):
            key = tuple(sorted(question.options[LETTERS.index(letter)] for letter in key))
        by_text[question.type, key] += 1
    best = Counter[Any]()
    for (kind, _), count in (by_letter | by_text).items():
        best[kind] = max(best[kind], count)
    return max(best.total() / len(rows), float(sheet.chances[rows].mean()))


def _luck(sheet: Sheet, rows: Ints, rate: float) -> float:
    """The chance of this many right or more, at a guesser's rate.

    Keys are drawn at random, so a guesser's hits are independent even within a video.
    """
    if rate >= 1:
        return 1.0
    count, right = len(rows), round(float(sheet.scores[rows].sum()))
    return sum(
        math.exp(
            math.lgamma(count + 1)
            - math.lgamma(hits + 1)
            - math.lgamma(count - hits + 1)
            + hits * math.log(rate)
            + (count - hits) * math.log1p(-rate)
        )
        for hits in range(right, count + 1)
    )
