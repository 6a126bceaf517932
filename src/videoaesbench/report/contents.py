"""Everything that a report holds, gathered once for the page and for the exports."""

from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.analysis.compare import compare_runs
from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.summary import Summary
from videoaesbench.errors import InputError
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.report.charts import comparison_charts, run_charts
from videoaesbench.report.comparison_tables import comparison_tables
from videoaesbench.report.drawing import Chart
from videoaesbench.report.run_tables import cost_table, run_tables
from videoaesbench.report.table import Column, Table
from videoaesbench.report.words import label
from videoaesbench.tasks.quiz.comparing import scored_runs
from videoaesbench.tasks.quiz.run import Run

# From arXiv:2601.21915, as others report it: single, multiple, True/False, open-ended, overall.
_PUBLISHED = {
    "Claude-Sonnet-4.5": (73.33, 64.91, 68.83, 58.43, 67.88),
    "Qwen3-VL-32B": (None, None, None, None, 66.69),
    "GPT-5.2": (None, None, None, 69.20, None),
    "Random": (25.00, None, 50.00, None, 33.59),
}


@dataclass(frozen=True)
class Section:
    """A run's summary or a comparison, with its tables and charts by key."""

    results: Summary | Comparison
    tables: dict[str, Table]
    charts: dict[str, Chart]


@dataclass(frozen=True)
class Contents:
    runs: dict[str, Run]  # By their distinct names.
    each: dict[str, Section]
    main: Section  # The comparison, or the only run.


def contents_of(runs: Sequence[Run]) -> Contents:
    if not runs:
        raise InputError("a report needs at least one run.")
    scored = scored_runs(runs)
    named = {each.name: run for each, run in zip(scored, runs, strict=True)}
    summaries = {run.name: run.summary for run in scored}
    each = {
        name: Section(summary, run_tables(summary), run_charts(summary))
        for name, summary in summaries.items()
    }
    for name, run in named.items():
        if by_model := run.summary.get("usage", {}).get("by_model"):
            each[name].tables["cost"] = cost_table(by_model)
    main = next(iter(each.values()))
    if len(runs) > 1:
        comparison = compare_runs(scored)
        charts = comparison_charts(comparison, summaries)
        main = Section(comparison, comparison_tables(comparison) | _costs(each), charts)
    if official := {name: summaries[name] for name, run in named.items() if run.info.data.official}:
        main.tables["published"] = _published(official)
    return Contents(named, each, main)


def _costs(each: dict[str, Section]) -> dict[str, Table]:
    costs = {name: part.tables["cost"] for name, part in each.items() if "cost" in part.tables}
    if not costs:
        return {}
    columns = [Column("Run"), *next(iter(costs.values())).columns]
    rows = [[name, *row] for name, table in costs.items() for row in table.rows]
    return {"cost": Table("cost", "Cost", columns, rows)}


def _published(runs: dict[str, Summary]) -> Table:
    rows: list[list[object]] = []
    for name, summary in runs.items():
        scores = [*map(summary.by_type.get, QuestionType), summary.overall]
        count = summary.headline.n
        control = f", {summary.control} control" if summary.control else ""
        origin = f"measured here, n = {count:,}{control}"
        rows.append([name, origin, *(score and score.accuracy for score in scores)])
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
