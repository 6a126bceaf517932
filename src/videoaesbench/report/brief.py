"""Results at a glance, for a terminal or a notebook."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.analysis.comparison import ComparisonSummary
from videoaesbench.analysis.findings import LEADING
from videoaesbench.report.run_tables import SCORE, cells, threshold_table
from videoaesbench.report.table import Column, Table, to_html
from videoaesbench.report.words import (
    SHORT_LABELS,
    cost_sentence,
    headline_sentence,
    label,
    rank_labels,
    set_name,
    titled,
    warnings,
)
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import plural

_STYLE = (
    "<style>.videoaesbench caption{caption-side:top;text-align:left;font-weight:600;"
    "padding:1em 0 .3em}.videoaesbench :is(th,td):not(.num){text-align:left}"
    ".videoaesbench .num{text-align:right}</style>"
)


@dataclass(frozen=True)
class Brief:
    headline: Sequence[str]
    tables: Sequence[Table]
    findings: Sequence[str]
    warnings: Sequence[str]

    def to_html(self) -> str:
        def paragraphs(*sentences: str) -> str:
            return "".join(f"<p>{html.escape(sentence)}</p>" for sentence in sentences)

        body = paragraphs(*self.headline) + "".join(map(to_html, self.tables))
        body += paragraphs(*self.findings, *self.warnings)
        # The last two classes stop a notebook from typesetting text between dollar signs.
        return f'<div class="videoaesbench tex2jax_ignore mathjax_ignore">{_STYLE}{body}</div>'


def run_brief(run: Run) -> Brief:
    summary, settings = run.scores, run.info.settings
    rows = [
        [label(name), *cells(score), score.chance]
        for name, score in (*summary.by_type.items(), *summary.by_aspect.items())
    ]
    columns = [Column(""), *SCORE, Column("Chance", "percent")]
    tables = [Table("slices", "By type and aspect", columns, rows), threshold_table(summary)]
    heading = f"{settings.name or settings.model} on {set_name(run.info.data)}"
    return Brief(
        [titled(heading, summary, dimensions=True, subset=False), headline_sentence(summary)],
        [table for table in tables if table.rows],
        [cost_sentence(run.usage)] * bool(run.usage.calls),
        warnings(run),
    )


def comparison_brief(comparison: ComparisonSummary) -> Brief:
    ranks, types = rank_labels(comparison), comparison.by_type
    uneven = comparison.looks > 1
    priced = any(standing.cost is not None for standing in comparison.ranking)
    columns = [
        Column("Rank", short="#"),
        Column("Run"),
        *[Column("n", "count")] * uneven,
        *(Column(label(kind), "percent", short=SHORT_LABELS[kind]) for kind in types),
        Column("Closed" if comparison.closed_only else "Overall", "percent"),
        Column("95% interval", "interval"),
        *[Column("US$", "dollars")] * priced,
    ]
    rows = [
        [
            ranks[own.name],
            own.shown,
            *[own.n] * uneven,
            *(kind.scores[own.name].accuracy for kind in types.values()),
            own.accuracy,
            own.ci95,
            *[own.cost] * priced,
        ]
        for own in comparison.ranking
    ]
    heading = f"{len(comparison.runs)} runs on {plural(comparison.n, 'common question')}"
    costs = [own.cost for own in comparison.ranking if not own.same_replies_as]
    whose = "for those with a price" if None in costs else "in all"
    heading = titled(heading, comparison, common=False)
    return Brief(
        [heading + f", US${sum(filter(None, costs)):,.2f} {whose}" * priced],
        [Table("leaderboard", "Leaderboard", columns, rows)],
        comparison.findings[:LEADING],
        comparison.caveats,
    )
