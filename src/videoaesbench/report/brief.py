"""Results as HTML for a notebook, and the choice of tables for a quick look."""

import html
from collections.abc import Iterable

from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.summary import Summary
from videoaesbench.report.comparison_tables import comparison_tables
from videoaesbench.report.run_tables import run_tables
from videoaesbench.report.table import Table, to_html
from videoaesbench.report.words import headline_sentence, warnings

_STYLE = (
    "<style>.videoaesbench caption{caption-side:top;text-align:left;font-weight:600;"
    "padding:1em 0 .3em}.videoaesbench :is(th,td):not(.num){text-align:left}"
    ".videoaesbench .num{text-align:right}</style>"
)


def brief_run_tables(summary: Summary) -> list[Table]:
    return [t for key, t in run_tables(summary).items() if key not in ("rules", "probe_curves")]


def brief_comparison_tables(comparison: Comparison) -> list[Table]:
    tables = comparison_tables(comparison)
    return [
        tables[key]
        for key in ("leaderboard", "pairs", "controls", "thresholds", "differences")
        if key in tables
    ]


def summary_html(summary: Summary) -> str:
    return _notebook([headline_sentence(summary), *warnings(summary)], brief_run_tables(summary))


def comparison_html(comparison: Comparison) -> str:
    sentences = [*comparison.findings, *comparison.caveats]
    return _notebook(sentences, brief_comparison_tables(comparison))


def _notebook(sentences: Iterable[str], tables: Iterable[Table]) -> str:
    body = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in sentences)
    body += "".join(map(to_html, tables))
    # The last two classes stop a notebook from typesetting text between dollar signs.
    return f'<div class="videoaesbench tex2jax_ignore mathjax_ignore">{_STYLE}{body}</div>'
