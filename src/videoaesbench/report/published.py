"""Results that others report, to stand beside measured ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_text, fold, is_blank, quoted
from videoaesbench.questions.labels import SOME_CHOICE, known_label
from videoaesbench.questions.tables import read_table
from videoaesbench.questions.taxonomy import SLICES, QuestionType

OVERALL = ("overall", "")
MOST_ROWS = 500

Measure = tuple[str, str]  # A field and one of its values, or `OVERALL`.


@dataclass(frozen=True)
class Reported:
    model: str
    scores: Mapping[Measure, float]


def _row(model: str, *scores: float | None) -> Reported:
    measures = [*(("type", kind.value) for kind in QuestionType), OVERALL]
    return Reported(model, {m: s for m, s in zip(measures, scores, strict=True) if s is not None})


# From arXiv:2601.21915, as others report it.
PUBLISHED = (
    _row("Claude-Sonnet-4.5", 73.33, 64.91, 68.83, 58.43, 67.88),
    _row("Qwen3-VL-32B", None, None, None, None, 66.69),
    _row("GPT-5.2", None, None, None, 69.20, None),
    _row("Random", 25.00, None, 50.00, None, 33.59),
)

_NAMES = ("model", "name", "method")
_MEANS = ("avg", "average", "mean", "total", "all", "accuracy", "acc", "score")


def read_reported(path: Path) -> list[Reported]:
    """A table with a row for each model, and its scores in percent."""
    table = read_table(path, {*_NAMES, "overall"})
    if len(table.rows) > MOST_ROWS:
        raise InputError(f"{table.name} is over the limit of {MOST_ROWS} rows.")
    for row in table.rows:
        if row.fault:
            raise InputError(f"{table.name}, {row.place}: {row.fault}")
    names = [column for column in table.columns if fold(column) in _NAMES]
    measures = {column: measure for column in table.columns if (measure := _measure(column))}
    if not names or not measures:
        raise table.puzzled(
            "it needs a column of models and a column of scores",
            "Name them model, and overall or a type, aspect, dimension or source.",
        )
    if len(set(measures.values())) < len(measures):
        raise table.puzzled("two columns hold the same score", "Remove one of them.")
    means = [column for column in table.columns if fold(column) in _MEANS]
    if means and OVERALL not in measures.values():
        raise table.puzzled(
            f"{quoted(means[0])} could be a mean over the questions or over the columns",
            "If it is over the questions, name it overall. If not, remove it.",
        )
    rows = []
    for row in table.rows:
        place = f"{table.name}, {row.place}"
        if is_blank(model := row.first(names)):
            raise InputError(f"{place}: it names no model.")
        scores = {m: _percent(row.cells.get(c), f"{place}, {c}") for c, m in measures.items()}
        rows.append(Reported(as_text(model), {m: s for m, s in scores.items() if s is not None}))
    if 0 < max((score for row in rows for score in row.scores.values()), default=0) <= 1:
        raise InputError(f"{table.name}: no score is over 1. Give them in percent, such as 67.88.")
    return rows


def _measure(column: str) -> Measure | None:
    if fold(column) == "overall":
        return OVERALL
    for field in SLICES:
        if value := known_label(field, column):
            return field, QuestionType.MULTIPLE_CHOICE.value if value == SOME_CHOICE else value
    return None


def _percent(cell: object, place: str) -> float | None:
    if is_blank(cell) or (text := as_text(cell)).casefold() in ("-", "--", "–", "—", "n/a"):
        return None
    try:
        if 0 <= (score := float(text.removesuffix("%").replace(",", "."))) <= 100:
            return score
    except ValueError:
        pass
    raise InputError(f"{place}: {quoted(cell)} is not a score from 0 to 100.")
