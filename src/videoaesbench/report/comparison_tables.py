"""The tables of a comparison."""

import json

from videoaesbench.analysis.comparison import Comparison, ControlEffect, Pair
from videoaesbench.analysis.findings import MEASURES
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.run_tables import INTERVAL, SCORE, cells
from videoaesbench.report.table import Column, Table
from videoaesbench.report.words import label, rank_labels, short_names, titled

_GAP = (Column("Gap", "points"), INTERVAL, Column("p", "p"), Column("Real"))


def comparison_tables(comparison: Comparison) -> dict[str, Table]:
    """Every table that has something to say, by key."""
    tables = [
        _leaderboard(comparison),
        _pairs(comparison),
        _controls(comparison),
        _thresholds(comparison),
        *(_slices(comparison, field) for field in SLICES),
        *(_slice_gaps(comparison, field) for field in SLICES),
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


def _leaderboard(comparison: Comparison) -> Table:
    ranks = rank_labels(comparison)
    return Table(
        "leaderboard",
        titled("Leaderboard", comparison),
        [Column("Rank"), Column("Run"), *SCORE],
        [[ranks[entry.name], entry.name, *cells(entry)] for entry in comparison.ranking],
        "Runs marked = are tied." if any("=" in rank for rank in ranks.values()) else "",
    )


def _pairs(comparison: Comparison) -> Table:
    return Table(
        "pairs",
        titled("Gaps between runs", comparison),
        [Column("A"), Column("B"), *_GAP],
        [[pair.a, pair.b, *_gap(pair)] for pair in comparison.pairs],
        "Gap is B minus A, in points. p is corrected for many comparisons; the interval is not.",
    )


def _controls(comparison: Comparison) -> Table:
    return Table(
        "controls",
        titled("Where the score comes from", comparison),
        [Column("Run"), Column("Points from"), *_GAP],
        [[loss.run, MEASURES[loss.control], *_gap(loss)] for loss in comparison.controls],
    )


def _thresholds(comparison: Comparison) -> Table:
    by_run = comparison.thresholds
    edits = dict.fromkeys(edit for own in by_run.values() for edit in own)
    return Table(
        "thresholds",
        "Smallest change noticed",
        [Column("Edit"), Column("Run"), Column("Smallest change")],
        [[label(e), run, own[e]] for e in edits for run, own in by_run.items() if e in own],
    )


def _slices(comparison: Comparison, field: str) -> Table:
    """A row for each slice and run, so that it stays narrow however many runs there are."""
    return Table(
        f"by_{field}",
        titled(f"By {field}", comparison, dimensions=field == "dimension"),
        [Column(field.capitalize()), Column("Run"), *SCORE],
        [
            [label(name), entry.name, *cells(own.scores[entry.name])]
            for name, own in comparison.by(field).items()
            for entry in comparison.ranking
        ],
    )


def _slice_gaps(comparison: Comparison, field: str) -> Table:
    return Table(
        f"gaps_by_{field}",
        titled(f"Gaps by {field}", comparison, dimensions=field == "dimension"),
        [Column(field.capitalize()), Column("A"), Column("B"), Column("n", "count"), *_GAP],
        [
            [label(name), pair.a, pair.b, pair.n, *_gap(pair)]
            for name, own in comparison.by(field).items()
            for pair in own.pairs
        ],
        "Gap is B minus A, in points. p is corrected for every pair in every slice.",
    )


def score_grid(comparison: Comparison, field: str) -> Table:
    """A column for each run, as papers print their results."""
    names = [entry.name for entry in comparison.ranking]
    headers = short_names(names).values()
    return Table(
        f"grid_by_{field}",
        titled(f"Scores by {field}", comparison, dimensions=field == "dimension"),
        [
            Column(field.capitalize()),
            Column("n", "count"),
            *(Column(h, "percent") for h in headers),
        ],
        [
            [label(name), own.pairs[0].n, *(own.scores[n].accuracy for n in names)]
            for name, own in comparison.by(field).items()
        ],
    )


def _differences(comparison: Comparison) -> Table:
    return Table(
        "differences",
        "Settings that differ",
        [Column("Setting"), Column("Run"), Column("Value")],
        [
            [setting, run, setting_text(value)]
            for setting, values in comparison.differences.items()
            for run, value in values.items()
        ],
    )
