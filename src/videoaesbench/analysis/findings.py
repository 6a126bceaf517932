"""Results in words: what a comparison found, and reasons to doubt a score."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import get_args

from videoaesbench.analysis.comparison import Comparison, ControlEffect, Family
from videoaesbench.analysis.intervals import Interval
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.analysis.paired import ALPHA
from videoaesbench.analysis.summary import Summary
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import Status
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.text import plural

# Where the points that are lost under each control come from.
MEASURES = {
    Control.BLIND: "seeing the video",
    Control.ONE_FRAME: "seeing it move",
    Control.SHUFFLED: "seeing the frames in order",
    Control.ROTATED: "option order and luck",
}
_MOST_LISTED = 6


def findings(comparison: Comparison) -> list[str]:
    return [
        *_gaps(comparison),
        *map(_control, comparison.controls),
        _slices(comparison),
        _power(comparison),
    ]


def _evidence(ci95: Interval, p_value: float) -> str:
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"95% interval {ci95[0]:.1f} to {ci95[1]:.1f}, corrected {p}"


def _gaps(comparison: Comparison) -> Iterator[str]:
    """Each run against the next in the ranking, then the real gaps that span more places."""
    pairs = {frozenset((pair.a, pair.b)): pair for pair in comparison.pairs}
    names = [entry.name for entry in comparison.ranking]
    for ahead, behind in pairwise(names):
        pair = pairs[frozenset((ahead, behind))]
        gap = f"{abs(pair.difference):.1f} points"
        evidence = _evidence(pair.gain(ahead)[1], pair.p_value)
        if pair.real:
            yield f"{ahead} beats {behind} by {gap}, and the gap is real ({evidence})."
        else:
            yield f"{ahead} and {behind} are tied: a gap of {gap} could be noise ({evidence})."
    wider = [
        f"{ahead} over {behind}"
        for place, ahead in enumerate(names)
        for behind in names[place + 2 :]
        if pairs[frozenset((ahead, behind))].real
    ]
    if wider:
        yield f"Real gaps across more than one place: {_listed(wider)}."


def _listed(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return "; ".join(items[:_MOST_LISTED]) + more


def _control(loss: ControlEffect) -> str:
    sentence = (
        f"{loss.run} gets {loss.difference:+.1f} points from {MEASURES[loss.control]}, "
        f"a gap that {'is real' if loss.real else 'could be noise'} "
        f"({_evidence(loss.ci95, loss.p_value)})."
    )
    if loss.also_differs:
        sentence += f" Its {loss.control} run also differs in {', '.join(loss.also_differs)}."
    return sentence


def _slices(comparison: Comparison) -> str:
    real = [
        f"{name.replace('_', ' ')} ({pair.b if pair.difference > 0 else pair.a} over "
        f"{pair.a if pair.difference > 0 else pair.b})"
        for field in SLICES
        for name, own in comparison.by(field).items()
        for pair in own.pairs
        if pair.real
    ]
    if not real:
        return "No gap within a single slice is real, given the number of slices tested."
    return f"Real gaps within slices: {_listed(real)}."


def _power(comparison: Comparison) -> str:
    videos = comparison.ranking[0].videos
    size = f"With {plural(comparison.n, 'question')} on {plural(videos, 'video')}"
    families = Counter(pair.family for pair in comparison.pairs)
    main = next(name for name in get_args(Family) if name in families)
    gaps = sorted(p.detectable or 100 for p in comparison.pairs if p.family == main)
    if gaps[0] >= 100:
        # The smallest p that swapping runs on n videos can give is 2 / 2^n.
        needed = math.floor(math.log2(2 * families[main] / ALPHA)) + 1
        advice = f" No gap can be real on fewer than {needed} videos." if videos < needed else ""
        return f"{size}, this set is too small to detect any gap reliably.{advice}"
    sentence = (
        f"{size}, this set would detect a gap of about {gaps[0]:.1f} points four times in five"
    )
    if gaps[-1] > 1.25 * gaps[0]:
        return f"{sentence}, between its most alike runs; other pairs need a larger gap."
    return f"{sentence}."


def caveats(comparison: Comparison, runs: Sequence[ScoredRun]) -> list[str]:
    """What a reader must know before trusting the ranking."""
    notes = []
    if left_out := [f"{n:,} of {name}" for name, n in comparison.left_out.items() if n]:
        notes.append(
            f"Only the {plural(comparison.n, 'question')} that every run scored count here. "
            f"Left out: {', '.join(left_out)}."
        )
    if comparison.changed:
        notes.append(
            f"Left out because the same id has another text, options, key or video in another "
            f"run: {plural(comparison.changed, 'question')}."
        )
    if comparison.closed_only:
        notes.append("Closed questions only: no open-ended question has a score in every run.")
    settings = [name for name in comparison.differences if name not in ("model", "model_version")]
    if settings:
        notes.append(f"The runs differ in these settings: {', '.join(settings)}.")
    if "judges" in settings and "open_ended" in comparison.by_type:
        notes.append("Different judges graded the open-ended replies, so a gap may be theirs.")
    doubted: dict[str, list[str]] = {}
    for run in runs:
        for doubt in doubts(run.summary):
            doubted.setdefault(doubt, []).append(run.name)
    return notes + [f"{', '.join(names)}: {doubt}" for doubt, names in doubted.items()]


def doubts(summary: Summary) -> list[str]:
    """Reasons not to take a run's score as it stands."""
    notes = [] if summary.complete else [_incomplete(summary)]
    for judge in summary.judging.each if summary.judging else ():
        if judge.is_model_under_test:
            notes.append(f"{judge.judge} judged its own replies, and may favour them.")
        if any(rate.value is not None and rate.value < 50 for rate in judge.audit.values()):
            notes.append(f"{judge.judge} failed the judge audit, so doubt the open-ended score.")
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
