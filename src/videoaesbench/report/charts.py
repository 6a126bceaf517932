"""Which charts a run or a comparison has."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from videoaesbench.analysis.ablation import frame_ablations
from videoaesbench.analysis.comparison import ComparisonSummary
from videoaesbench.analysis.findings import MEASURES
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.analysis.scores import Score
from videoaesbench.analysis.summary import Summary
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.drawing import SERIES, Chart
from videoaesbench.report.plots import (
    DotRow,
    Inks,
    Mark,
    curve_plot,
    dot_plot,
    frames_plot,
    series_that_fit,
)
from videoaesbench.report.run_tables import AUDIT_CASES
from videoaesbench.report.words import headline_name, label, rank_labels, titled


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


def comparison_charts(comparison: ComparisonSummary, runs: Sequence[ScoredRun]) -> dict[str, Chart]:
    inks, ranks, shown = inks_of(comparison), rank_labels(comparison), comparison.shown()
    board = [
        DotRow(
            f"{ranks[own.name]} · {own.shown}" if own.rank else own.shown,
            own.n,
            [_mark(own, inks.get(own.name, "soft"))],
        )
        for own in comparison.ranking
    ]
    charts = [dot_plot("leaderboard", titled("Leaderboard", comparison), board, {})]
    charts += (_slices(comparison, field) for field in SLICES if comparison.by(field))
    charts += _controls(comparison, inks, shown)
    if ablations := dict(islice(frame_ablations(comparison, runs).items(), len(SERIES))):
        charts.append(frames_plot(titled("Score against frames", comparison), ablations))
    summaries = {shown[run.name]: run.summary for run in runs if run.name in inks}
    charts += _probes(summaries, {shown[name]: ink for name, ink in inks.items()})
    return {chart.key: chart for chart in charts}


def _slices(comparison: ComparisonSummary, field: str) -> Chart:
    """As many of the best runs as fit a page."""
    slices, shown = comparison.by(field), comparison.shown()
    inks = dict(islice(inks_of(comparison).items(), series_that_fit(len(slices))))
    rows = [
        DotRow(label(value), own.pairs[0].n, [_mark(own.scores[name], inks[name]) for name in inks])
        for value, own in slices.items()
    ]
    best = f", best {len(inks)} of {len(shown)} runs" if len(inks) < len(shown) else ""
    title = titled(f"By {field}{best}", comparison, dimensions=field == "dimension")
    return dot_plot(f"by_{field}", title, rows, {shown[name]: ink for name, ink in inks.items()})


def inks_of(comparison: ComparisonSummary) -> Inks:
    """An ink for each of the best runs. More series than this can't be told apart."""
    best = sorted(comparison.ranking, key=lambda own: bool(own.same_replies_as))[: len(SERIES)]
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


def _controls(
    comparison: ComparisonSummary, inks: Inks, shown: Mapping[str, str]
) -> Iterator[Chart]:
    places = {name: place for place, name in enumerate(shown)}
    effects = sorted(comparison.controls, key=lambda effect: places[effect.run])
    if not effects:
        return
    rows = [
        DotRow(
            f"{MEASURES[own.control].capitalize()}: {shown[own.run]}",
            own.n,
            [Mark(own.difference, own.ci95, inks.get(own.run, "soft"), 0)],
        )
        for own in effects
    ]
    widest = max(abs(bound) for effect in effects for bound in effect.ci95)
    reach = next(edge for edge in (10, 20, 40, 60, 100) if edge >= widest)
    title = titled("Where the score comes from, in points", comparison)
    yield dot_plot("controls", title, rows, {}, -reach, reach)


def _probes(summaries: Mapping[str, Summary], inks: Inks) -> Iterator[Chart]:
    probed = {name: summary.probes for name, summary in summaries.items() if summary.probes}
    for edit in sorted({edit for curves in probed.values() for edit in curves}):
        curves = {name: own[edit] for name, own in probed.items() if edit in own}
        title = label(edit).replace("_", " ").capitalize()
        title = titled(title, summaries[next(iter(curves))], scores=len(summaries) == 1)
        yield curve_plot(f"probe_{edit}", title, curves, inks)
