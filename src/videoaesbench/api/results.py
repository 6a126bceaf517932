"""Results as plain objects, which show as tables and convert to data frames."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rich.console import Console

from videoaesbench.analysis import comparison
from videoaesbench.analysis.summary import Summary
from videoaesbench.jsonfiles import from_json, to_json
from videoaesbench.tasks.quiz.run import Run

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Result(Run):
    """A run: its `summary`, a grade for each of its `questions`, and its `folder`."""

    @property
    def complete(self) -> bool:
        return bool(self.summary["complete"])

    @property
    def accuracy(self) -> float | None:
        """In percent: overall, or on closed questions where nobody judged the open ones."""
        return Summary.from_json(self.summary).headline.accuracy

    @property
    def ci95(self) -> tuple[float, float] | None:
        return Summary.from_json(self.summary).headline.ci95

    def rows(self) -> list[dict[str, Any]]:
        """A row for each question, with its grade."""
        return [
            question.to_row() | json.loads(to_json(grade))
            for question, grade in zip(self.questions, self.grades, strict=True)
        ]

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows())

    def __repr__(self) -> str:
        from videoaesbench.report.terminal import print_summary

        return _as_text(print_summary, self.summary)

    def _repr_html_(self) -> str:
        from videoaesbench.report.brief import summary_html

        return summary_html(Summary.from_json(self.summary))


@dataclass(frozen=True, repr=False)
class Comparison:
    summary: dict[str, Any]  # What `compare --json` prints.

    @property
    def pairs(self) -> list[dict[str, Any]]:
        return list(self.summary["pairs"])

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.pairs)

    def __repr__(self) -> str:
        from videoaesbench.report.terminal import print_comparison

        return _as_text(print_comparison, self.summary)

    def _repr_html_(self) -> str:
        from videoaesbench.report.brief import comparison_html

        return comparison_html(from_json(comparison.Comparison, to_json(self.summary)))


def _as_text(show: Callable[[dict[str, Any], Console], None], summary: dict[str, Any]) -> str:
    console = Console(width=80, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        show(summary, console)
    return capture.get().rstrip()
