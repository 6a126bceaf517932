"""Everything that a report holds, gathered once for the page and for the exports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from videoaesbench.analysis.compare import compare_runs
from videoaesbench.analysis.comparison import ComparisonSummary, with_marks
from videoaesbench.analysis.findings import listed
from videoaesbench.analysis.matching import ScoredRun, comparable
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
    entries: list[Entry]  # In the order given, with those that stand apart last.
    comparison: ComparisonSummary | None  # None unless two runs have scored the same questions.
    lead: Entry  # The first that is compared. If no other has a score, the report is about it.
    apart: list[Entry]  # With scores, but on too few of the questions that are compared.
    main: Section


def contents_of(
    runs: Sequence[Run],
    rename: Renames = (),
    reported: Sequence[Reported] = (),
    *,
    keep_apart: bool = False,
) -> Contents:
    """With `keep_apart`, only the runs that are `comparable` are ranked."""
    if not runs:
        raise InputError("a report needs at least one run.")
    scored = scored_runs(runs, rename)
    entries = [Entry(run, own, _section(run)) for run, own in zip(runs, scored, strict=True)]
    with_scores = [run for run in scored if run.summary.headline.n]
    ranked = comparable(with_scores) if keep_apart and with_scores else with_scores
    outside = {run.name for run in with_scores} - {run.name for run in ranked}
    apart = [entry for entry in entries if entry.scored.name in outside]
    lead = next(entry for entry in entries if entry.scored is (ranked or scored)[0])
    comparison, main = None, Section(_costs(entries), {}) if apart else lead.section
    if len(ranked) > 1:
        comparison = compare_runs([run for run in scored if run.name not in outside])
        tables = comparison_tables(comparison, ranked) | _costs(entries)
        if apart:
            board = tables["leaderboard"]
            tables["leaderboard"] = replace(board, note=f"{board.note} {not_ranked(apart)}")
        main = Section(tables, comparison_charts(comparison, ranked))
    official = {entry.scored.name for entry in entries if entry.run.info.data.official}
    paper = paper_tables(with_scores, official, comparison, reported)
    entries.sort(key=lambda entry: entry.scored.name in outside)
    return Contents(entries, comparison, lead, apart, Section(main.tables | paper, main.charts))


def not_ranked(apart: Sequence[Entry]) -> str:
    names = listed([with_marks(entry.scored.label, entry.scored.marks) for entry in apart])
    return f"Not ranked, since they scored too few of these questions: {names}."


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
