"""Names and sentences that the terminal, the page and the exports share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.findings import doubts
from videoaesbench.analysis.intervals import Estimate
from videoaesbench.analysis.scores import Score
from videoaesbench.analysis.summary import Summary
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.tasks.quiz.run import DataInfo
from videoaesbench.text import one_line, plural

_LABELS = {
    name: name.replace("_", " ").capitalize() for names in SLICES.values() for name in names
} | {
    "true_false": "True/False",
    "open_ended": "Open-ended",
    "ugc": "User-made",
    "aigc": "AI-made",
    "rgc": "Robot",
}


def label(name: str) -> str:
    """The benchmark's own values in plain words; anyone else's as they wrote them."""
    return _LABELS.get(name) or one_line(name, 80)


def titled(
    title: str, results: Summary | Comparison, *, dimensions: bool = False, scores: bool = True
) -> str:
    """Add what a reader of this table or chart alone must know."""
    labelled = results.model_labelled
    marks = []
    if scores and results.closed_only:
        marks.append("closed questions only")
    if "questions" in labelled or (dimensions and "dimensions" in labelled):
        marks.append("model-labelled")
    if scores and isinstance(results, Summary) and not results.complete:
        marks.append("incomplete run")
    if scores and isinstance(results, Summary) and results.control:
        marks.append(f"{results.control} control")
    return f"{title} ({', '.join(marks)})" if marks else title


def set_name(data: DataInfo) -> str:
    if data.official:
        return f"{data.name}, the official set"
    return f"{data.name}, which is not the official set"


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Long names of runs without the words that they all share, where that keeps them distinct."""
    words = {name: re.split("[-/]", name) for name in names}
    shared = set.intersection(*map(set, words.values()))
    short = {
        name: "-".join(word for word in own if word not in shared) or own[-1]
        for name, own in words.items()
    }
    worthwhile = max(map(len, names)) > 28 and len(set(short.values())) == len(names)
    return short if worthwhile else {name: name for name in names}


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


def warnings(summary: Summary) -> list[str]:
    """What qualifies a run's score, and what to do about it."""
    notes = doubts(summary)
    if summary.cut_off:
        count = plural(summary.cut_off, "question")
        notes.append(f"Not scored, since the reply was cut off: {count}. Raise --max-tokens.")
    if summary.closed_only:
        count = plural(summary.by_type["open_ended"].of, "open-ended question")
        notes.append(f"With no judge, there is no overall score. Add --judge to grade {count}.")
    return notes


def rank_labels(comparison: Comparison) -> dict[str, str]:
    """Each run's rank, with "=" where it is shared."""
    ranks = [entry.rank for entry in comparison.ranking]
    return {
        entry.name: f"{entry.rank}{'=' * (ranks.count(entry.rank) > 1)}"
        for entry in comparison.ranking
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
