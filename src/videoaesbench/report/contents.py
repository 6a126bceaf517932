"""Everything that a report holds, gathered once for the page and for the exports."""

from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.analysis.compare import compare_runs
from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.errors import InputError
from videoaesbench.report.charts import comparison_charts, run_charts
from videoaesbench.report.comparison_tables import comparison_tables
from videoaesbench.report.drawing import Chart
from videoaesbench.report.paper import paper_tables
from videoaesbench.report.published import Reported
from videoaesbench.report.run_tables import cost_table, run_tables
from videoaesbench.report.table import Column, Table
from videoaesbench.tasks.quiz.comparing import Renames, scored_runs
from videoaesbench.tasks.quiz.run import Run


@dataclass(frozen=True)
class Section:
    """Tables and charts, by key."""

    tables: dict[str, Table]
    charts: dict[str, Chart]


@dataclass(frozen=True)
class Entry:
    run: Run
    scored: ScoredRun
    section: Section


@dataclass(frozen=True)
class Contents:
    entries: list[Entry]  # In the order given.
    comparison: Comparison | None  # None unless two runs have scores.
    lead: Entry  # The first run with a score. With no comparison, the report is about it.
    main: Section


def contents_of(
    runs: Sequence[Run], rename: Renames = (), reported: Sequence[Reported] = ()
) -> Contents:
    if not runs:
        raise InputError("a report needs at least one run.")
    scored = scored_runs(runs, rename)
    entries = [Entry(run, own, _section(run)) for run, own in zip(runs, scored, strict=True)]
    with_scores = [entry for entry in entries if entry.scored.summary.headline.n]
    lead = (with_scores or entries)[0]
    comparison, main = None, lead.section
    if len(with_scores) > 1:
        comparison = compare_runs(scored)
        main = Section(
            comparison_tables(comparison, scored) | _costs(entries),
            comparison_charts(comparison, scored),
        )
    data = {entry.scored.name: entry.run.info.data for entry in entries}
    paper = paper_tables([entry.scored for entry in with_scores], data, comparison, reported)
    return Contents(entries, comparison, lead, Section(main.tables | paper, main.charts))


def _section(run: Run) -> Section:
    cost = {"cost": cost_table(run.usage)} if run.usage.by_model else {}
    return Section(run_tables(run.scores) | cost, run_charts(run.scores))


def _costs(entries: Sequence[Entry]) -> dict[str, Table]:
    costs = {
        e.scored.label: e.section.tables["cost"] for e in entries if "cost" in e.section.tables
    }
    if not costs:
        return {}
    columns = [Column("Run"), *next(iter(costs.values())).columns]
    rows = [[name, *row] for name, table in costs.items() for row in table.rows]
    return {"cost": Table("cost", "Cost", columns, rows)}
