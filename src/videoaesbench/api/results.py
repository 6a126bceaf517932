"""Results as plain objects, which show as tables and convert to data frames."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from videoaesbench.analysis.comparison import ComparisonSummary
from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.scores import Score
from videoaesbench.files import as_bytes
from videoaesbench.jsonfiles import as_json
from videoaesbench.questions.question import spelt
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.brief import Brief, comparison_brief, run_brief
from videoaesbench.report.terminal import as_text
from videoaesbench.tasks.quiz.run import Run

if TYPE_CHECKING:
    import pandas

_Metrics = Iterable[tuple[str, float | None]]


class Shown(ABC):
    @abstractmethod
    def brief(self) -> Brief:
        """What a terminal or a notebook shows of it."""

    def __repr__(self) -> str:
        return as_text(self.brief())

    def _repr_html_(self) -> str:
        return self.brief().to_html()


@dataclass(frozen=True, repr=False)
class Result(Shown, Run):
    """A run: its `summary`, a grade for each of its `questions`, and its `folder`."""

    @property
    def complete(self) -> bool:
        return self.scores.complete

    @property
    def accuracy(self) -> float | None:
        """In percent: overall, or on closed questions where nobody judged the open ones."""
        return self.scores.headline.accuracy

    @property
    def ci95(self) -> Interval | None:
        return self.scores.headline.ci95

    def metrics(self) -> dict[str, float]:
        """A flat dictionary of numbers, for an experiment tracker. What is undefined is left out.

        >>> wandb.log(result.metrics())  # {"accuracy": 61.2, "type/true_false": 70.1, ...}
        """
        scores = self.scores
        figures = {
            **dict(_score_metrics("", scores.headline)),
            "complete": scores.complete,
            "overall": scores.overall.accuracy if scores.overall else None,
            "closed": scores.closed.accuracy,
            "exact_match": scores.exact_match.accuracy,
            "no_answer": scores.no_answer.value,
            **{f"{f}/{name}": own.accuracy for f in SLICES for name, own in scores.by(f).items()},
            **{f"status/{status}": count for status, count in scores.status.items()},
            "cost": self.usage.cost,
        }
        return _flat(figures.items())

    def rows(self) -> list[dict[str, Any]]:
        """A row for each question, with its grade."""
        pairs = zip(self.questions, self.grades, strict=True)
        return [question.to_row() | as_json(grade) for question, grade in pairs]

    def to_pandas(self) -> "pandas.DataFrame":
        """`rows()`, with one type in each column. Keys and choices are text, such as "A, C"."""
        rows = self.rows()
        for row, question, grade in zip(rows, self.questions, self.grades, strict=True):
            row["answer"] = spelt(question.answer)
            row["chosen"] = "" if grade.chosen is None else spelt(grade.chosen)
        return data_frame(rows, numbers=("score", "exact"))

    def brief(self) -> Brief:
        return run_brief(self)


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """Several runs on their common questions."""

    scores: ComparisonSummary
    complete: bool  # Whether every run is.
    folders: Sequence[Path] | None = None  # Of a sweep's runs.

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        folders = {} if self.folders is None else {"folders": list(map(str, self.folders))}
        return self.scores.to_json() | {"complete": self.complete, **folders}

    @property
    def pairs(self) -> list[dict[str, Any]]:
        return list(map(as_json, self.scores.pairs))

    def metrics(self) -> dict[str, float]:
        """Each run's score on the common questions, as a flat dictionary of numbers."""
        ranking = self.scores.ranking
        return _flat(item for own in ranking for item in _score_metrics(f"{own.name}/", own))

    def to_pandas(self) -> "pandas.DataFrame":
        """`pairs`, with one type in each column, and `ci95_low` and `ci95_high` as numbers."""
        rows = [
            as_json(pair) | {"ci95_low": pair.ci95[0], "ci95_high": pair.ci95[1]}
            for pair in self.scores.pairs
        ]
        return data_frame(rows, numbers=("detectable",))

    def brief(self) -> Brief:
        return comparison_brief(self.scores)


def _score_metrics(prefix: str, score: Score) -> _Metrics:
    low, high = score.ci95 or (None, None)
    figures = {"accuracy": score.accuracy, "ci95_low": low, "ci95_high": high, "n": score.n}
    return ((prefix + name, value) for name, value in figures.items())


def _flat(figures: _Metrics) -> dict[str, float]:
    """Under distinct keys of the letters that MLflow allows, which it also uses as paths."""
    flat: dict[str, float] = {}
    for name, value in figures:
        parts = (re.sub(r"[^\w.-]+", "_", part).strip("._") or "_" for part in name.split("/"))
        key = "/".join(parts)[:240]
        while key in flat:
            key += "_"
        if value is not None:
            flat[key] = float(value)
    return flat


def data_frame(rows: Sequence[Mapping[str, object]], numbers: Sequence[str]) -> "pandas.DataFrame":
    import pandas

    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        kinds = set(map(type, values))
        if kinds in ({bool}, {int}):
            columns[name] = pandas.Series(values)
        elif name in numbers or (kinds & {int, float} and kinds <= {int, float, type(None)}):
            columns[name] = pandas.Series(values, dtype=float)
        else:
            columns[name] = pandas.Series(list(map(_text, values)), dtype=str)
    return pandas.DataFrame(columns)


def _text(value: object) -> str:
    """A missing value is empty, and a list is its JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "" if value is None else as_bytes(text).decode()
