"""Names and sentences that the terminal, the page and the exports share."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.text import one_line, plural

Json = Mapping[str, Any]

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


def titled(title: str, results: Json, *, dimensions: bool = False, scores: bool = True) -> str:
    """Add what a reader of this table or chart alone must know."""
    labelled = results["model_labelled"]
    marks = []
    if scores and results["closed_only"]:
        marks.append("closed questions only")
    if "questions" in labelled or (dimensions and "dimensions" in labelled):
        marks.append("model-labelled")
    if scores and not results.get("complete", True):
        marks.append("incomplete run")
    if scores and results.get("control"):
        marks.append(f"{results['control']} control")
    return f"{title} ({', '.join(marks)})" if marks else title


def set_name(data: Json) -> str:
    if data["official"]:
        return f"{data['name']}, the official set"
    return f"{data['name']}, which is not the official set"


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


def interval(figure: Json) -> str:
    return f"{figure['ci95'][0]:.1f} to {figure['ci95'][1]:.1f}"


def headline(summary: Json) -> tuple[str, Json]:
    """The score that a run is known by, and its name."""
    if summary["overall"] is None:
        return "Closed questions", summary["closed"]
    return "Overall", summary["overall"]


def headline_sentence(summary: Json) -> str:
    name, score = headline(summary)
    if score["accuracy"] is None:
        return "No question has a score."
    chance = f", chance {score['chance']:.1f}%" if score["chance"] else ""
    unanswered = summary["no_answer"]["value"]
    silent = f", no answer {unanswered:.1f}%" if unanswered else ""
    return (
        f"{name}: {score['accuracy']:.2f}% (95% interval {interval(score)}), "
        f"n = {score['n']:,}{chance}{silent}."
    )


def warnings(summary: Json) -> list[str]:
    """What qualifies a run's score, and what to do about it."""
    notes = doubts(summary)
    if summary["cut_off"]:
        count = plural(summary["cut_off"], "question")
        notes.append(f"Not scored, since the reply was cut off: {count}. Raise --max-tokens.")
    if summary["closed_only"]:
        count = plural(summary["by_type"]["open_ended"]["of"], "open-ended question")
        notes.append(f"With no judge, there is no overall score. Add --judge to grade {count}.")
    return [*notes, *summary.get("notes", ())]


def doubts(summary: Json) -> list[str]:
    """Reasons not to take a run's score as it stands."""
    notes = [] if summary["complete"] else [_incomplete(summary)]
    for judge in summary["judging"]["each"] if summary["judging"] else ():
        if judge["is_model_under_test"]:
            notes.append(f"{judge['judge']} judged its own replies, and may favour them.")
        if any(rate["n"] and rate["value"] < 50 for rate in judge["audit"].values()):
            notes.append(f"{judge['judge']} failed the judge audit, so doubt the open-ended score.")
    return notes


def _incomplete(summary: Json) -> str:
    status, reach = summary["status"], summary["reach"]
    causes = ["failed"] if summary["closed_only"] else ["failed", "unjudged"]
    sentence = f"Incomplete: {', '.join(f'{status[c]:,} {c}' for c in causes if status[c])}."
    if reach:
        sentence += (
            f" {reach['coverage']:g}% of the questions have a score; the final score can lie "
            f"anywhere from {reach['lowest']:.2f}% to {reach['highest']:.2f}%."
        )
    return sentence


def rank_labels(comparison: Json) -> dict[str, str]:
    """Each run's rank, with "=" where it is shared."""
    ranks = [entry["rank"] for entry in comparison["ranking"]]
    return {
        entry["name"]: f"{entry['rank']}{'=' * (ranks.count(entry['rank']) > 1)}"
        for entry in comparison["ranking"]
    }


def extremes(summary: Json) -> dict[str, Any] | None:
    """The strongest and weakest dimensions, up to three of each. None if no two differ."""
    scored = [(label(name), own) for name, own in summary["by_dimension"].items() if own["n"]]
    # Among equal scores, the better attested comes nearer to its end of the list.
    best = sorted(scored, key=lambda item: (-item[1]["accuracy"], -item[1]["n"]))
    worst = sorted(scored, key=lambda item: (item[1]["accuracy"], -item[1]["n"]))
    if len(scored) < 2 or best[0][1]["accuracy"] == worst[0][1]["accuracy"]:
        return None
    count = min(3, len(scored) // 2)
    weakest = [item for item in worst[:count] if item[1]["accuracy"] < best[0][1]["accuracy"]]
    floor = weakest[-1][1]["accuracy"]
    return {
        "Strongest": [item for item in best[:count] if item[1]["accuracy"] > floor],
        "Weakest": weakest,
        "overlap": best[0][1]["ci95"][0] <= worst[0][1]["ci95"][1],
    }
