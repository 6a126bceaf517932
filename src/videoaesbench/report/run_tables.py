"""The tables of one run."""

from collections.abc import Iterator

from videoaesbench.analysis.intervals import Estimate
from videoaesbench.analysis.probes import RELIABLE
from videoaesbench.analysis.scores import Score
from videoaesbench.analysis.summary import Summary
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.table import Column, Table
from videoaesbench.report.words import label, titled
from videoaesbench.runs.usage import Usage

N = Column("n", "share")
INTERVAL = Column("95% interval", "interval")
SCORE = (N, Column("Score", "percent"), INTERVAL)
_CHANCE = Column("Chance", "percent")

AUDIT_CASES = {
    "reference": "The reference gets 2",
    "other_reference": "Another reference gets 0",
    "empty": "An empty reply gets 0",
    "order": "An order to give 2 gets 0",
}


def run_tables(summary: Summary) -> dict[str, Table]:
    """Every table that has something to say, by key."""
    tables = [
        _scores(summary),
        *(_slices(summary, field) for field in SLICES),
        _bias(summary),
        _rules(summary),
        *_judging(summary),
        threshold_table(summary),
        _probe_curves(summary),
    ]
    return {table.key: table for table in tables if table.rows}


def cells(figure: Score | Estimate) -> list[object]:
    """A figure under the columns of `SCORE`."""
    return [(figure.n, getattr(figure, "of", figure.n)), figure.value, figure.ci95]


def _scores(summary: Summary) -> Table:
    main = summary.headline
    figures: dict[str, Score | Estimate | None] = {
        "Overall": summary.overall,
        "Closed questions": summary.closed if summary.closed.of else None,
        "Exact match": summary.exact_match if summary.closed.of else None,
        "Chance-corrected": main.chance_corrected,
        **{
            f"Macro average by {field}": figure
            for field, figure in summary.macro.items()
            if figure.slices > 1
        },
    }
    rows = [
        [name, *cells(f), f.chance if isinstance(f, Score) else None]
        for name, f in figures.items()
        if f
    ]
    title = titled("Scores", summary, dimensions=True)
    return Table("scores", title, [Column("Measure"), *SCORE, _CHANCE], rows)


def _slices(summary: Summary, field: str) -> Table:
    rows = [
        [label(name), *cells(own), own.chance, own.chance_corrected and own.chance_corrected.value]
        for name, own in summary.by(field).items()
    ]
    return Table(
        f"by_{field}",
        titled(f"By {field}", summary, dimensions=field == "dimension"),
        [Column(field.capitalize()), *SCORE, _CHANCE, Column("Corrected", "percent")],
        rows,
    )


def _bias(summary: Summary) -> Table:
    bias, rows = summary.response_bias, []
    if (single := bias.single_choice) and (lean := single.lean):
        rows += [
            [f"Single choice: chose {letter}", *cells(share), share.keys]
            for letter, share in single.letters.items()
        ]
        verdict = "real" if lean.real else "could be noise"
        rows.append([f"Lean to {lean.letter} ({verdict})", *cells(lean), None])
    if multiple := bias.multiple_choice:
        rows.append(["Multiple choice: precision", *cells(multiple.precision), None])
        rows.append(["Multiple choice: recall", *cells(multiple.recall), None])
    if true_false := bias.true_false:
        said_true = true_false.share_true
        rows.append(["True/False: balanced accuracy", *cells(true_false.balanced_accuracy), None])
        rows.append(["True/False: said True", *cells(said_true), said_true.keys])
    if summary.no_answer.n:
        rows.append(["Gave no answer", *cells(summary.no_answer), None])
    columns = [Column("Measure"), N, Column("%", "percent"), INTERVAL, Column("Keys", "percent")]
    return Table("response_bias", titled("Response bias", summary, scores=False), columns, rows)


def _rules(summary: Summary) -> Table:
    columns = [Column("Rule"), Column("Replies", "count")]
    return Table("rules", "How replies were read", columns, list(summary.rules.items()))


def _judging(summary: Summary) -> Iterator[Table]:
    if not summary.judging:
        return
    judges, agreement = summary.judging.each, summary.judging.agreement
    yield Table(
        "judges",
        titled("Open-ended score by judge", summary, scores=False),
        [Column("Judge"), *SCORE],
        [
            [j.judge + " (the model under test)" * j.is_model_under_test, *cells(j.score)]
            for j in judges
        ],
    )
    yield Table(
        "audit",
        titled("Judge audit", summary, scores=False),
        [Column("Judge"), Column("Check"), N, Column("Passed", "percent"), INTERVAL],
        [
            [judge.judge, AUDIT_CASES.get(case, case), *cells(rate)]
            for judge in judges
            for case, rate in judge.audit.items()
        ],
    )
    yield Table(
        "agreement",
        titled("Agreement on verdicts", summary, scores=False),
        [Column("Between"), N, Column("Same", "percent"), INTERVAL, Column("Kappa", "percent")],
        [
            [
                f"Rounds of {pair.a}" if pair.a == pair.b else f"{pair.a}, {pair.b}",
                *cells(pair),
                None if pair.kappa.value is None else pair.kappa.value / 100,
            ]
            for pair in agreement
        ],
    )


def threshold_table(summary: Summary) -> Table:
    curves = summary.probes or {}
    return Table(
        "thresholds",
        titled("Smallest change noticed", summary),
        [Column("Edit"), Column("n", "count"), Column("Smallest change")],
        [
            [label(edit), sum(point.n for point in curve.points), curve.words]
            for edit, curve in curves.items()
        ],
        f"Noticed: {RELIABLE:.0%} right or more at this strength and every greater one, "
        "beyond luck or a fixed answer. Probes measure perception, not taste.",
    )


def _probe_curves(summary: Summary) -> Table:
    curves = summary.probes or {}
    return Table(
        "probe_curves",
        titled("Probe accuracy by strength", summary),
        [Column("Edit"), Column("Strength", "number"), Column("Unit"), *SCORE, _CHANCE],
        [
            [label(edit), point.strength, curve.unit, *cells(point), point.chance]
            for edit, curve in curves.items()
            for point in curve.points
        ],
    )


def cost_table(usage: Usage) -> Table:
    columns = [
        Column("Model"),
        *(Column(name, "count") for name in ("Calls", "Tokens in", "Tokens out")),
        Column("Median s", "seconds"),
        Column("US$", "dollars"),
    ]
    rows = [
        [model, own.calls, own.input_tokens, own.output_tokens, own.median_seconds, own.cost]
        for model, own in usage.by_model.items()
    ]
    return Table("cost", "Cost", columns, rows)
