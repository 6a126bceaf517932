"""The page that `agree` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from videoaesbench.analysis.ratings.agreement import Scores, margin, mean_opinions, panel_mean
from videoaesbench.analysis.ratings.correlation import mid_ranks
from videoaesbench.questions.ratings.criteria import OVERALL
from videoaesbench.questions.ratings.labels import FIRST, TIE, Vote
from videoaesbench.report.drawing import Chart
from videoaesbench.report.ratings import plots, words
from videoaesbench.report.ratings.pictures import Pictured, pictures_of
from videoaesbench.report.ratings.plots import Point
from videoaesbench.report.templates import asset, template
from videoaesbench.tasks.rating.agreement import Agreement
from videoaesbench.video.frame import Sampling

_MOST_MODELS = 6  # With a plot and clips of their own.
_EACH_WAY = 4
_PREVIEW = Sampling(frames=9)


@dataclass(frozen=True)
class DisputedClip:
    video: str
    facts: Mapping[str, str]


@dataclass(frozen=True)
class Evidence:
    """One model's scatter plot, and under each heading, clips on which it differs from people."""

    plot: Chart
    clips: Mapping[str, Sequence[DisputedClip]]


def agreement_page(agreement: Agreement, files: Mapping[str, Path], folder: Path) -> str:
    """A clip's frames come from `files`, from a model's ratings, or from its name in `folder`."""
    evidence = _evidence(agreement) if agreement.main.n else {}
    shown = {c.video for own in evidence.values() for clips in own.clips.values() for c in clips}
    pictured = {video: Pictured(files.get(video, folder / video), _PREVIEW) for video in shown}
    for rated in agreement.rated.values():
        for video in shown.intersection(rated).difference(files):
            pictured[video] = Pictured(Path(rated[video].path), _PREVIEW, rated[video].digest)
    return template("agreement.html", words=words, plots=plots, asset=asset).render(
        agreement=agreement,
        evidence=evidence,
        pictures=pictures_of(dict(sorted(pictured.items()))),
        criterion=agreement.dimension,
        overall=OVERALL,
    )


def _evidence(agreement: Agreement) -> dict[str, Evidence]:
    scores = agreement.scores[agreement.dimension]
    common = set.intersection(*map(set, scores.values())) if scores else set()
    inks = plots.inks([model.name for model in agreement.main.models[:_MOST_MODELS]])
    if votes := agreement.labels.votes.get(agreement.dimension):
        chosen = [v for v in votes if v.choice != TIE and v.first in common and v.second in common]
        return {name: _on_votes(name, chosen, scores[name]) for name in inks}
    panels = mean_opinions(agreement.labels.opinions[agreement.dimension])
    people = {video: panel_mean(panel) for video, panel in panels.items() if video in common}
    return {name: _on_scores(name, people, scores[name], ink) for name, ink in inks.items()}


def _on_scores(name: str, people: Scores, model: Scores, ink: str) -> Evidence:
    """Differences are in rank, since a model may be a point stricter and still agree."""
    videos = list(people)
    theirs, its = (mid_ranks(np.array([side[v] for v in videos])) for side in (people, model))
    gaps = (its - theirs) / len(videos)

    def clips(sign: int) -> list[DisputedClip]:
        widest = [at for at in np.argsort(-sign * gaps)[:_EACH_WAY] if sign * gaps[at] > 0]
        return [
            DisputedClip(
                videos[at],
                {
                    "People": f"{people[videos[at]]:.3g} · #{len(videos) - int(theirs[at]):,}",
                    "Model": f"{model[videos[at]]:.3g} · #{len(videos) - int(its[at]):,}",
                },
            )
            for at in widest
        ]

    points = [Point(people[video], model[video], ink) for video in videos]
    return Evidence(
        plots.scatter(name, points, "People's mean score", "The model's score"),
        {"It likes these more than people do": clips(1), "It likes these less": clips(-1)},
    )


def _on_votes(name: str, votes: Sequence[Vote], model: Scores) -> Evidence:
    def sides(vote: Vote) -> tuple[str, str]:
        return (vote.first, vote.second) if vote.choice == FIRST else (vote.second, vote.first)

    wrong = sorted((v for v in votes if margin(v, model) <= 0), key=lambda v: margin(v, model))
    clips = [
        DisputedClip(video, {"People": verdict, "Model": f"{model[video]:.3g}"})
        for pair in list(dict.fromkeys(map(sides, wrong)))[:_EACH_WAY]
        for video, verdict in zip(pair, ("chose this", "passed this over"), strict=True)
    ]
    points = [
        Point(model[sides(v)[1]], model[sides(v)[0]], "s2" if margin(v, model) > 0 else "s1")
        for v in votes
    ]
    plot = plots.scatter(
        f"{name}: green where it agrees",
        points,
        "Its score for the other video",
        "Its score for the one that people chose",
    )
    return Evidence(plot, {"The pairs that it gets most wrong": clips})
