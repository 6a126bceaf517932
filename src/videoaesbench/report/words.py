"""Names and sentences that the terminal, the page and the exports share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from videoaesbench.analysis.comparison import ComparisonSummary, with_marks
from videoaesbench.analysis.findings import doubts, subset_words
from videoaesbench.analysis.intervals import Estimate
from videoaesbench.analysis.names import model_names
from videoaesbench.analysis.scores import Score
from videoaesbench.analysis.summary import Summary
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.table import Column
from videoaesbench.runs.usage import Usage
from videoaesbench.tasks.quiz.run import DataInfo, Run
from videoaesbench.text import one_line, plural

_FREE = ("local:", "baseline:")
_LABELS = {
    name: name.replace("_", " ").capitalize() for names in SLICES.values() for name in names
} | {
    "true_false": "True/False",
    "open_ended": "Open-ended",
    "ugc": "User-made",
    "aigc": "AI-made",
    "rgc": "Robot",
}
SHORT_LABELS = {
    "single_choice": "Single",
    "multiple_choice": "Multi",
    "true_false": "T/F",
    "open_ended": "Open",
    "visual_form": "Form",
    "visual_style": "Style",
    "visual_affectiveness": "Affect",
    "composition": "Comp.",
    "elements_and_structure": "Elem.",
    "shot_size": "Shot",
    "depth_of_field": "Depth",
    "visual_subject": "Subj.",
    "lighting": "Light",
    "visual_tone": "Tone",
    "creativity": "Creat.",
    "emotion": "Emot.",
    "theme_and_communication": "Theme",
    "viewer_interest": "Inter.",
}


def label(name: str) -> str:
    """The benchmark's own values in plain words; anyone else's as they wrote them."""
    return _LABELS.get(name) or one_line(name, 80)


def titled(
    title: str,
    results: Summary | ComparisonSummary,
    *,
    dimensions: bool = False,
    scores: bool = True,
    subset: bool = True,
    common: bool = True,
) -> str:
    """Add what a reader of this table or chart alone must know."""
    labelled, run = results.model_labelled, results if isinstance(results, Summary) else None
    marks = [
        subset
        and results.subset
        and f"subset, {results.subset.n:,} of {results.subset.of:,}: {results.subset.by}",
        common
        and isinstance(results, ComparisonSummary)
        and results.narrowed
        and f"on {plural(results.n, 'question')} common to all runs",
        scores and results.closed_only and "closed questions only",
        ("questions" in labelled or (dimensions and "dimensions" in labelled)) and "model-labelled",
        scores and run and not run.complete and "incomplete run",
        scores and run and run.control and f"{run.control} control",
    ]
    return with_marks(title, [mark for mark in marks if isinstance(mark, str)])


def set_name(data: DataInfo) -> str:
    if data.subset:
        return f"a subset of {data.name}: {subset_words(data.subset)}"
    if data.official:
        return f"{data.name}, the official set"
    return f"{data.name}, which is not the official set"


def set_names(sets: Iterable[DataInfo]) -> str:
    return " · ".join(dict.fromkeys(map(set_name, sets)))


def interval(score: Score | Estimate) -> str:
    return f"{score.ci95[0]:.1f} to {score.ci95[1]:.1f}" if score.ci95 else "undefined"


def headline_name(summary: Summary) -> str:
    return "Closed questions" if summary.closed_only else "Overall"


def headline_sentence(summary: Summary) -> str:
    name, score = headline_name(summary), summary.headline
    if score.accuracy is None:
        return "No question has a score."
    chance = f", chance {score.chance:.1f}%" if score.chance else ""
    unanswered = summary.no_answer.value
    silent = f", no answer {unanswered:.1f}%" if unanswered else ""
    return (
        f"{name}: {score.accuracy:.2f}% (95% interval {interval(score)}), "
        f"n = {score.n:,}{chance}{silent}."
    )


def cost_sentence(usage: Usage) -> str:
    facts = [plural(usage.calls, "call")]
    if usage.input_tokens is not None:
        facts.append(f"{usage.input_tokens:,} tokens in and {usage.output_tokens or 0:,} out")
    paid = [spec for spec in usage.by_model if not spec.startswith(_FREE)]
    unpriced = [spec for spec in paid if usage.by_model[spec].cost is None]
    if usage.cost is None:
        return f"Cost: {'no price is known' if unpriced else 'free'}, for {', '.join(facts)}."
    dollars = Column("", "dollars").show(usage.cost)
    without = f" That leaves out {', '.join(model_names(unpriced))}, with no known price."
    return f"Cost: US${dollars}, for {', '.join(facts)}.{without * bool(unpriced)}"


def warnings(run: Run) -> list[str]:
    """What qualifies a run's score, and what to do about it."""
    summary = run.scores
    notes = doubts(summary)
    notes[1:1] = run.notes  # Why it is incomplete matters more than a doubtful judge.
    if summary.cut_off:
        count = plural(summary.cut_off, "question")
        notes.append(f"Not scored, since the reply was cut off: {count}. Raise --max-tokens.")
    if summary.closed_only:
        count = plural(summary.by_type["open_ended"].of, "open-ended question")
        notes.append(f"With no judge, there is no overall score. Add --judge to grade {count}.")
    return notes


def rank_labels(comparison: ComparisonSummary) -> dict[str, str]:
    """Each run's rank, with "=" where it is shared. A control has none."""
    counts = Counter(own.rank for own in comparison.ranking if not own.same_replies_as)
    return {
        own.name: f"{own.rank}{'=' * (counts[own.rank] > 1)}" if own.rank else "–"
        for own in comparison.ranking
    }


@dataclass(frozen=True)
class Extremes:
    strongest: dict[str, Score]  # By the dimension's label.
    weakest: dict[str, Score]
    overlap: bool  # Whether the intervals of the two ends do.


def extremes(summary: Summary) -> Extremes | None:
    """The strongest and weakest dimensions, up to three of each. None if no two differ."""
    scores = {label(name): own for name, own in summary.by_dimension.items() if own.n}
    value = {name: own.accuracy or 0 for name, own in scores.items()}
    if len(set(value.values())) < 2:
        return None
    # Among equal scores, the better attested comes nearer to its end of the list.
    best = sorted(scores, key=lambda name: (-value[name], -scores[name].n))
    worst = sorted(scores, key=lambda name: (value[name], -scores[name].n))
    count = min(3, len(scores) // 2)
    weakest = [name for name in worst[:count] if value[name] < value[best[0]]]
    top, bottom = scores[best[0]].ci95, scores[worst[0]].ci95
    return Extremes(
        {name: scores[name] for name in best[:count] if value[name] > value[weakest[-1]]},
        {name: scores[name] for name in weakest},
        overlap=bool(top and bottom and top[0] <= bottom[1]),
    )
