"""Which charts a run or a comparison has."""

from collections.abc import Iterator, Mapping

from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.findings import MEASURES
from videoaesbench.analysis.scores import Score
from videoaesbench.analysis.summary import Summary
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.drawing import SERIES, Chart
from videoaesbench.report.plots import DotRow, Inks, Mark, curve_plot, dot_plot
from videoaesbench.report.run_tables import AUDIT_CASES
from videoaesbench.report.words import headline_name, label, rank_labels, short_names, titled


def run_charts(summary: Summary) -> dict[str, Chart]:
    name, score = headline_name(summary), summary.headline
    charts = []
    for field in SLICES:
        slices = summary.by(field).items()
        if rows := [DotRow(label(value), own.n, [_mark(own)]) for value, own in slices if own.n]:
            title = titled(f"By {field}", summary, dimensions=field == "dimension")
            charts.append(dot_plot(f"by_{field}", title, rows, {}))
    if score.n:
        row = DotRow("", score.n, [_mark(score)])
        charts.append(dot_plot("headline", titled(name, summary), [row], {}))
    charts += _audit(summary)
    charts += _probes({"": summary}, {"": "s0"})
    return {chart.key: chart for chart in charts}


def comparison_charts(comparison: Comparison, summaries: Mapping[str, Summary]) -> dict[str, Chart]:
    inks, ranks = inks_of(comparison), rank_labels(comparison)
    short = short_names(comparison.runs)
    legend = {short[name]: ink for name, ink in inks.items()}
    board = [
        DotRow(f"{ranks[name]} · {short[name]}", score.n, [_mark(score, inks.get(name, "soft"))])
        for name, score in zip(ranks, comparison.ranking, strict=True)
    ]
    charts = [dot_plot("leaderboard", titled("Leaderboard", comparison), board, {})]
    best = f", best {len(inks)} runs" if len(inks) < len(summaries) else ""
    for field in SLICES:
        rows = [
            DotRow(label(value), own.pairs[0].n, [_mark(own.scores[n], inks[n]) for n in inks])
            for value, own in comparison.by(field).items()
        ]
        if rows:
            title = titled(f"By {field}{best}", comparison, dimensions=field == "dimension")
            charts.append(dot_plot(f"by_{field}", title, rows, legend))
    charts += _controls(comparison, inks, short)
    charts += _probes({short[name]: summaries[name] for name in inks}, legend)
    return {chart.key: chart for chart in charts}


def inks_of(comparison: Comparison) -> Inks:
    """An ink for each of the best runs. More series than this can't be told apart."""
    best = comparison.ranking[: len(SERIES)]
    return {entry.name: f"s{index}" for index, entry in enumerate(best)}


def _mark(score: Score, ink: str = "s0") -> Mark:
    return Mark(score.accuracy, score.ci95, ink, score.chance)


def _audit(summary: Summary) -> Iterator[Chart]:
    judges = [j for j in (summary.judging.each if summary.judging else ()) if j.audit][
        : len(SERIES)
    ]
    inks = {judge.judge: f"s{index}" for index, judge in enumerate(judges)}
    rows = []
    for case, words in AUDIT_CASES.items():
        rates = {j.judge: rate for j in judges if (rate := j.audit.get(case)) and rate.n}
        if rates:
            marks = [Mark(rate.value, rate.ci95, inks[name]) for name, rate in rates.items()]
            rows.append(DotRow(words, min(rate.n for rate in rates.values()), marks))
    if rows:
        yield dot_plot("audit", titled("Judge audit, % passed", summary, scores=False), rows, inks)


def _controls(comparison: Comparison, inks: Inks, short: Mapping[str, str]) -> Iterator[Chart]:
    losses = comparison.controls
    if not losses:
        return
    rows = [
        DotRow(
            MEASURES[control].capitalize(),
            own[0].n,
            [Mark(x.difference, x.ci95, inks.get(x.run, "soft"), 0) for x in own],
        )
        for control in MEASURES
        if (own := [loss for loss in losses if loss.control == control])
    ]
    widest = max(abs(bound) for loss in losses for bound in loss.ci95)
    reach = next(edge for edge in (10, 20, 40, 60, 100) if edge >= widest)
    legend = {short[loss.run]: inks.get(loss.run, "soft") for loss in losses}
    whose = f"the score of {next(iter(legend))}" if len(legend) == 1 else "each score"
    title = titled(f"Where {whose} comes from, in points", comparison)
    yield dot_plot("controls", title, rows, legend, -reach, reach)


def _probes(summaries: Mapping[str, Summary], inks: Inks) -> Iterator[Chart]:
    probed = {name: summary.probes for name, summary in summaries.items() if summary.probes}
    labelled = [summaries[name] for name in probed if "questions" in summaries[name].model_labelled]
    for edit in sorted({edit for curves in probed.values() for edit in curves}):
        curves = {name: own[edit] for name, own in probed.items() if edit in own}
        title = label(edit).replace("_", " ").capitalize() + " (model-labelled)" * bool(labelled)
        yield curve_plot(f"probe_{edit}", title, curves, inks)
