"""The tables of a comparison."""

import json
from collections.abc import Sequence

from videoaesbench.analysis.ablation import frame_ablations
from videoaesbench.analysis.comparison import ComparisonSummary, ControlEffect, Pair
from videoaesbench.analysis.findings import MEASURES
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.run_tables import INTERVAL, SCORE, cells
from videoaesbench.report.table import Column, Table
from videoaesbench.report.words import label, rank_labels, titled

_MOST_RUNS = 8  # With more, the gaps within slices are too many to list.
_GAP = (Column("Gap", "points"), INTERVAL, Column("p", "p"), Column("Real"))


def comparison_tables(comparison: ComparisonSummary, runs: Sequence[ScoredRun]) -> dict[str, Table]:
    """Every table that has something to say, by key."""
    tables = [
        _leaderboard(comparison),
        _pairs(comparison),
        _controls(comparison),
        _thresholds(comparison),
        _frames(comparison, runs),
        *(_slices(comparison, field) for field in SLICES),
        *(_slice_gaps(comparison, f) for f in SLICES if len(comparison.runs) <= _MOST_RUNS),
        _differences(comparison),
    ]
    return {table.key: table for table in tables if table.rows}


def setting_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(setting_text, value)) or "none"
    if value is None:
        return "unset"
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _gap(pair: Pair | ControlEffect) -> list[object]:
    return [pair.difference, pair.ci95, pair.p_value, "yes" if pair.real else "no"]


def _leaderboard(comparison: ComparisonSummary) -> Table:
    ranks, ranking = rank_labels(comparison), comparison.ranking
    whose = "each" if comparison.looks > 1 else "every"
    tied = " Runs marked = are tied." * any("=" in rank for rank in ranks.values())
    return Table(
        "leaderboard",
        titled("Leaderboard", comparison),
        [Column("Rank"), Column("Run"), *SCORE],
        [[ranks[own.name], own.shown, *cells(own)] for own in ranking],
        f"Accuracy in percent on the questions that {whose} run scored.{tied}",
        breaks=[row for row, own in enumerate(ranking) if not own.rank][:1],
    )


def _pairs(comparison: ComparisonSummary) -> Table:
    shown = comparison.shown()
    return Table(
        "pairs",
        titled("Gaps between runs", comparison),
        [Column("A"), Column("B"), *_GAP],
        [[shown[pair.a], shown[pair.b], *_gap(pair)] for pair in comparison.pairs],
        "Gap is B minus A, in points. p is corrected for many comparisons; the interval is not.",
    )


def _controls(comparison: ComparisonSummary) -> Table:
    shown = comparison.shown()
    return Table(
        "controls",
        titled("Where the score comes from", comparison),
        [Column("Run"), Column("Points from"), *_GAP],
        [[shown[own.run], MEASURES[own.control], *_gap(own)] for own in comparison.controls],
        "Each model against itself under a control, in points.",
    )


def _thresholds(comparison: ComparisonSummary) -> Table:
    by_run, shown = comparison.thresholds, comparison.shown()
    edits = dict.fromkeys(edit for own in by_run.values() for edit in own)
    return Table(
        "thresholds",
        titled("Smallest change noticed", comparison, common=False),
        [Column("Edit"), Column("Run"), Column("Smallest change")],
        [[label(e), shown[run], own[e]] for e in edits for run, own in by_run.items() if e in own],
    )


def _frames(comparison: ComparisonSummary, runs: Sequence[ScoredRun]) -> Table:
    return Table(
        "frames",
        titled("Score against frames", comparison),
        [Column("Model"), Column("Frames", "count"), *SCORE],
        [
            [name, frames, *cells(score)]
            for name, scores in frame_ablations(comparison, runs).items()
            for frames, score in scores.items()
        ],
    )


def _slices(comparison: ComparisonSummary, field: str) -> Table:
    """A row for each slice and run, so that it stays narrow however many runs there are."""
    return Table(
        f"by_{field}",
        titled(f"By {field}", comparison, dimensions=field == "dimension"),
        [Column(field.capitalize()), Column("Run"), *SCORE],
        [
            [label(name), entry.shown, *cells(own.scores[entry.name])]
            for name, own in comparison.by(field).items()
            for entry in comparison.ranking
        ],
    )


def _slice_gaps(comparison: ComparisonSummary, field: str) -> Table:
    shown = comparison.shown()
    return Table(
        f"gaps_by_{field}",
        titled(f"Gaps by {field}", comparison, dimensions=field == "dimension"),
        [Column(field.capitalize()), Column("A"), Column("B"), Column("n", "count"), *_GAP],
        [
            [label(name), shown[pair.a], shown[pair.b], pair.n, *_gap(pair)]
            for name, own in comparison.by(field).items()
            for pair in own.pairs
        ],
        "Gap is B minus A, in points. p is corrected for every pair in every slice.",
    )


def _differences(comparison: ComparisonSummary) -> Table:
    shown = comparison.shown()
    return Table(
        "differences",
        "Settings that differ",
        [Column("Setting"), Column("Run"), Column("Value")],
        [
            [setting, shown[run], setting_text(value)]
            for setting, values in comparison.differences.items()
            for run, value in values.items()
        ],
    )
