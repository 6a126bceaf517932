"""Everything that a report holds, gathered once for the page and for the exports."""

from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.report.charts import comparison_charts, run_charts
from videoaesbench.report.comparison import comparison_of, names_of
from videoaesbench.report.comparison_tables import comparison_tables
from videoaesbench.report.drawing import Chart
from videoaesbench.report.run_tables import run_tables
from videoaesbench.report.table import Column, Table
from videoaesbench.report.words import Json, headline, label
from videoaesbench.tasks.quiz.run import Run

# From arXiv:2601.21915, as others report it: single, multiple, True/False, open-ended, overall.
_PUBLISHED = {
    "Claude-Sonnet-4.5": (73.33, 64.91, 68.83, 58.43, 67.88),
    "Qwen3-VL-32B": (None, None, None, None, 66.69),
    "GPT-5.2": (None, None, None, 69.20, None),
    "Random": (25.00, None, 50.00, None, 33.59),
}


@dataclass(frozen=True)
class Part:
    """A run's summary or a comparison, with its tables and charts by key."""

    results: Json
    tables: dict[str, Table]
    charts: dict[str, Chart]


@dataclass(frozen=True)
class Contents:
    runs: dict[str, Run]  # By their distinct names.
    each: dict[str, Part]
    main: Part  # The comparison, or the only run.


def contents_of(runs: Sequence[Run]) -> Contents:
    if not runs:
        raise InputError("a report needs at least one run.")
    named = dict(zip(names_of(runs), runs, strict=True))
    each = {
        name: Part(run.summary, run_tables(run.summary), run_charts(run.summary))
        for name, run in named.items()
    }
    main = next(iter(each.values()))
    if len(runs) > 1:
        comparison = comparison_of(runs)
        charts = comparison_charts(comparison, {name: run.summary for name, run in named.items()})
        main = Part(comparison, comparison_tables(comparison) | _costs(each), charts)
    if official := {name: run for name, run in named.items() if run.info.data.official}:
        main.tables["published"] = _published(official)
    return Contents(named, each, main)


def _costs(each: dict[str, Part]) -> dict[str, Table]:
    costs = {name: part.tables["cost"] for name, part in each.items() if "cost" in part.tables}
    if not costs:
        return {}
    columns = [Column("Run"), *next(iter(costs.values())).columns]
    rows = [[name, *row] for name, table in costs.items() for row in table.rows]
    return {"cost": Table("cost", "Cost", columns, rows)}


def _published(runs: dict[str, Run]) -> Table:
    rows: list[list[object]] = []
    for name, run in runs.items():
        scores = [*map(run.summary["by_type"].get, QuestionType), run.summary["overall"]]
        count = headline(run.summary)[1]["n"]
        control = f", {run.summary['control']} control" if run.summary["control"] else ""
        origin = f"measured here, n = {count:,}{control}"
        rows.append([name, origin, *(score and score["accuracy"] for score in scores)])
    return Table(
        "published",
        "Beside the published results (reported, and made under settings that we don't know)",
        [
            Column("Model"),
            Column("Origin"),
            *(Column(label(kind), "percent") for kind in QuestionType),
            Column("Overall", "percent"),
        ],
        rows + [[model, "reported", *scores] for model, scores in _PUBLISHED.items()],
        "The paper's prompts, frames and decoding are unknown, so a gap may be theirs. Its random "
        "overall works out as the mean over only single choice and True/False.",
    )
