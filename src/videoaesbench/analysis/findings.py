"""Results in words: what a comparison found, and reasons to doubt a score."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import get_args

from videoaesbench.analysis.comparison import ComparisonSummary, ControlEffect, Family, Pair
from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.analysis.names import is_named, setting_words
from videoaesbench.analysis.paired import ALPHA
from videoaesbench.analysis.summary import Summary
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import Status
from videoaesbench.questions.question_set import Subset
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.text import plural

# Where the points that are lost under each control come from.
MEASURES = {
    Control.BLIND: "seeing the video",
    Control.ONE_FRAME: "seeing it move",
    Control.SHUFFLED: "seeing the frames in order",
    Control.ROTATED: "option order and luck",
}
LEADING = 3  # The findings that the terminal and the page lead with.
_MOST_LISTED = 6


def findings(comparison: ComparisonSummary) -> list[str]:
    """The most telling come first."""
    shown = comparison.shown()
    gaps, judges = list(_gaps(comparison)), list(_judge_effects(comparison))
    controls = [_control(effect, shown) for effect in comparison.controls]
    slices, power = _slices(comparison), _power(comparison)
    general = [slices, power] if any(pair.real for pair in comparison.pairs) else [power, slices]
    leading = [*gaps[:1], *controls[:1], *gaps[1:2], *judges[:1], *general]
    return [*leading, *gaps[2:], *judges[1:], *controls[1:]]


def _evidence(ci95: Interval, p_value: float) -> str:
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"95% interval {ci95[0]:.1f} to {ci95[1]:.1f}, corrected {p}"


def verdict(pair: Pair, shown: Mapping[str, str]) -> str:
    ahead, behind = pair.order
    gap = f"{abs(pair.difference):.1f} points"
    evidence = _evidence(pair.gain(ahead)[1], pair.p_value)
    ahead, behind = shown[ahead], shown[behind]
    if pair.real:
        return f"{ahead} beats {behind} by {gap}, and the gap is real ({evidence})."
    why = f"a gap of {gap} could be noise" if pair.difference else "their scores are equal"
    return f"{ahead} and {behind} are tied: {why} ({evidence})."


def _gaps(comparison: ComparisonSummary) -> Iterator[str]:
    """The best against the next and against the first that it beats, then the other neighbours."""
    pairs, shown = {frozenset((p.a, p.b)): p for p in comparison.pairs}, comparison.shown()
    names = [own.name for own in comparison.ranking if own.rank and not own.same_replies_as]
    between = [pair for pair in comparison.pairs if pair.family == "models"]
    if len(names) > 2 and not any(pair.real for pair in between):
        yield _all_tied(len(names), max(between, key=lambda pair: abs(pair.difference)), shown)
        return
    neighbours = [pairs[frozenset(two)] for two in pairwise(names)]
    against_best = [pairs[frozenset((names[0], name))] for name in names[1:]]
    beaten = [pair for pair in against_best if pair.real][:1]
    if beaten and beaten[0] is not neighbours[0]:
        neighbours.insert(1, beaten[0])
    yield from (verdict(pair, shown) for pair in neighbours)
    wider = [
        f"{shown[ahead]} over {shown[behind]}"
        for place, ahead in enumerate(names)
        for behind in names[place + 2 :]
        if pairs[frozenset((ahead, behind))].real
    ]
    if wider:
        yield f"Real gaps across more than one place: {listed(wider)}."


def _all_tied(count: int, widest: Pair, shown: Mapping[str, str]) -> str:
    if not widest.difference:
        return f"All {count} are tied: their scores are equal."
    ahead, behind = widest.order
    return (
        f"All {count} are tied: even the {abs(widest.difference):.1f} points between "
        f"{shown[ahead]} and {shown[behind]} could be noise "
        f"({_evidence(widest.gain(ahead)[1], widest.p_value)})."
    )


def _judge_effects(comparison: ComparisonSummary) -> Iterator[str]:
    shown = comparison.shown()
    for pair in comparison.pairs:
        if pair.family == "judges":
            yield (
                f"{shown[pair.a]} and {shown[pair.b]} are the same replies. The second's judging "
                f"moves the score by {pair.difference:+.1f} points "
                f"({_evidence(pair.ci95, pair.p_value)})."
            )


def listed(items: Sequence[str], most: int = _MOST_LISTED) -> str:
    more = f"; and {len(items) - most:,} more" if len(items) > most else ""
    return "; ".join(items[:most]) + more


def _control(effect: ControlEffect, shown: Mapping[str, str]) -> str:
    sentence = (
        f"{shown[effect.run]} gets {effect.difference:+.1f} points from "
        f"{MEASURES[effect.control]}, a gap that {'is real' if effect.real else 'could be noise'} "
        f"({_evidence(effect.ci95, effect.p_value)})."
    )
    if effect.also_differs:
        others = ", ".join(map(setting_words, effect.also_differs))
        sentence += f" Its {effect.control} run also differs in {others}."
    return sentence


def _main_family(comparison: ComparisonSummary) -> Family:
    present = {pair.family for pair in comparison.pairs}
    family: Family = next(name for name in get_args(Family) if name in present)
    return family


def _slices(comparison: ComparisonSummary) -> str:
    shown, family = comparison.shown(), _main_family(comparison)
    real = [
        (abs(pair.difference), name, pair.order)
        for field in SLICES
        for name, own in comparison.by(field).items()
        for pair in own.pairs
        if pair.real and pair.family == family
    ]
    if not real:
        return "No gap within a single slice is real, given the number of slices tested."
    largest = [
        f"{name.replace('_', ' ')}, {shown[ahead]} over {shown[behind]}"
        for _, name, (ahead, behind) in sorted(real, reverse=True)
    ]
    return f"Real gaps within slices, largest first: {listed(largest, 3)}."


def _power(comparison: ComparisonSummary) -> str:
    best = comparison.ranking[0]
    videos = best.videos
    size = f"With {plural(best.n, 'question')} on {plural(videos, 'video')}"
    families = Counter(pair.family for pair in comparison.pairs)
    main = _main_family(comparison)
    gaps = sorted(p.detectable or 100 for p in comparison.pairs if p.family == main)
    if gaps[0] >= 100:
        # The smallest p that swapping runs on n videos can give is 2 / 2^n.
        needed = math.floor(math.log2(2 * families[main] * comparison.looks / ALPHA)) + 1
        advice = f" No gap can be real on fewer than {needed} videos." if videos < needed else ""
        return f"{size}, this set is too small to detect any gap reliably.{advice}"
    sentence = (
        f"{size}, this set would detect a gap of about {gaps[0]:.1f} points four times in five"
    )
    if gaps[-1] > 1.25 * gaps[0]:
        return f"{sentence}, between its most alike runs; other pairs need a larger gap."
    return f"{sentence}."


def caveats(comparison: ComparisonSummary, runs: Sequence[ScoredRun]) -> list[str]:
    """What a reader must know before trusting the ranking."""
    compared = [run for run in runs if run.name in comparison.runs]
    unscored = [run.label for run in runs if run.name in comparison.unscored]
    return [
        *(f"{label} has no score at all, and is left out." for label in unscored),
        *_doubted_runs(compared),
        *_uncounted_questions(comparison, compared),
        *_unlike_settings(comparison),
    ]


def _doubted_runs(runs: Sequence[ScoredRun]) -> Iterator[str]:
    doubted: dict[str, list[str]] = {}
    for run in runs:
        subset = run.summary.subset
        part = [f"Only {subset_words(subset)}."] if subset and run.looks == 1 else []
        for doubt in (*part, *doubts(run.summary)):
            doubted.setdefault(doubt, []).append(run.label)
    for doubt, names in doubted.items():
        yield f"{'Every run' if len(names) == len(runs) else listed(names)}: {doubt}"


def _uncounted_questions(comparison: ComparisonSummary, runs: Sequence[ScoredRun]) -> Iterator[str]:
    common = plural(comparison.n, "question")
    if comparison.looks > 1:
        yield (
            "Runs could stop early, which the gaps' tests and intervals allow for. Each gap counts "
            f"all that both runs scored, and each slice only the {common} that every run did."
        )
    elif comparison.narrowed or not all(run.summary.complete for run in runs):
        counts = {run.label: comparison.left_out[run.name] for run in runs}
        left_out = listed([f"{count:,} of {label}" for label, count in counts.items() if count])
        if len(set(counts.values())) == 1:
            left_out = f"{max(counts.values()):,} of each"
        yield f"Only the {common} that every run scored count here. Left out: {left_out}."
    if comparison.changed:
        yield (
            "Left out because the same id has another text, options, key or video in another "
            f"run: {plural(comparison.changed, 'question')}."
        )
    if comparison.closed_only:
        yield "Closed questions only: no open-ended question has a score in every run."


def _unlike_settings(comparison: ComparisonSummary) -> Iterator[str]:
    differences = comparison.differences
    settings = [name for name in differences if not name.startswith(("model", "name", "control"))]
    if other_judges := "judges" in settings and "open_ended" in comparison.by_type:
        settings.remove("judges")
    # One model under one changing setting is an ablation, and the runs' labels already name it.
    ablation = len(settings) == 1 and "model" not in differences and is_named(settings[0])
    if settings and not ablation:
        words = ", ".join(dict.fromkeys(map(setting_words, settings)))
        yield f"The runs differ in these settings: {words}."
    if other_judges:
        yield "Different judges graded the open-ended replies, so a gap may be theirs."


def subset_words(subset: Subset) -> str:
    return f"{subset.n:,} of {plural(subset.of, 'question')} ({subset.by})"


def doubts(summary: Summary) -> list[str]:
    """Reasons not to take a run's score as it stands."""
    return ([] if summary.complete else [_incomplete(summary)]) + judge_doubts(summary)


def judge_doubts(summary: Summary, called: Callable[[str], str] = str) -> list[str]:
    """`called` gives a judge's name from its spec."""
    notes = []
    for judge in summary.judging.each if summary.judging else ():
        name = called(judge.judge)
        if judge.by_claims:
            notes.append(
                f"{name} is a small judge with a simpler form, so the open-ended and "
                "overall scores are not comparable with the paper's."
            )
        if judge.is_model_under_test:
            notes.append(f"{name} judged its own replies, and may favour them.")
        if any(rate.value is not None and rate.value < 50 for rate in judge.audit.values()):
            notes.append(f"{name} failed the judge audit, so doubt the open-ended score.")
    return notes


def _incomplete(summary: Summary) -> str:
    causes = [Status.FAILED, Status.NOT_ASKED] + [Status.UNJUDGED] * (not summary.closed_only)
    counts = [f"{n:,} {c.replace('_', ' ')}" for c in causes if (n := summary.status.get(c))]
    sentence = f"Incomplete: {', '.join(counts)}."
    if reach := summary.reach:
        sentence += (
            f" {reach.coverage:g}% of the questions have a score; the final score can lie "
            f"anywhere from {reach.lowest:.2f}% to {reach.highest:.2f}%."
        )
    return sentence
