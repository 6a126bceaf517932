"""How well models agree with people on one criterion, and people with each other."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from videoaesbench.analysis.clusters import Ints, number_videos
from videoaesbench.analysis.intervals import Estimate, estimate, percent
from videoaesbench.analysis.paired import Gap
from videoaesbench.analysis.ratings.correlation import CORRELATIONS, Correlation
from videoaesbench.analysis.ratings.influence import Influenced, Spread, spread_by_unit
from videoaesbench.analysis.ratings.ranking import GapTest, corrected, rank_of, rounded
from videoaesbench.questions.ratings.labels import FIRST, TIE, Opinion, Vote

Scores = Mapping[str, float]  # By video.
Figures = Mapping[str, Estimate]  # srcc, plcc and krcc, or pair_accuracy. The first ranks models.
ENOUGH_TO_STAND_ALONE = 10  # Videos. A correlation on fewer says little, so such raters are pooled.
POOLED = "(pooled)"


@dataclass(frozen=True)
class ModelAgreement:
    name: str
    rank: int | None  # Shared by models that no test tells apart. None without a figure.
    figures: Figures

    @property
    def main(self) -> Estimate:
        return next(iter(self.figures.values()))


@dataclass(frozen=True)
class RaterAgreement:
    figures: Figures
    raters: Mapping[str, Figures] = field(default_factory=dict)  # Each against the others.


@dataclass(frozen=True)
class CriterionAgreement:
    n: int  # The videos, or the votes for one side, on which every model is measured.
    models: Sequence[ModelAgreement]  # Best first.
    people: RaterAgreement | None  # None unless two people labelled the same videos.
    pairs: Sequence[GapTest]
    ties: int | None = None  # Votes for neither side, which no figure counts.


def mean_opinions(opinions: Sequence[Opinion]) -> dict[str, dict[str, float]]:
    """By video, each rater's score. One who rated a video twice counts once, at their mean."""
    panels: dict[str, dict[str, float]] = defaultdict(dict)
    repeats: Counter[tuple[str, str]] = Counter()
    for video, rater, score in opinions:
        panel = panels[video]
        if rater in panel:
            repeats[video, rater] += 1
            panel[rater] += (score - panel[rater]) / (repeats[video, rater] + 1)
        else:
            panel[rater or f"{POOLED}{len(panel)}"] = score
    return dict(panels)


def panel_mean(panel: Mapping[str, float]) -> float:
    # An exact sum, so that the order of the raters can't break a tie between two videos.
    return math.fsum(panel.values()) / len(panel)


def agree_on_scores(
    opinions: Sequence[Opinion], models: Mapping[str, Scores], units: Mapping[str, int]
) -> CriterionAgreement:
    """On the videos that people and every model have scored."""
    panels = {
        video: panel
        for video, panel in mean_opinions(opinions).items()
        if all(video in scores for scores in models.values())
    }
    people = np.array([panel_mean(panel) for panel in panels.values()])
    unit = np.array([units[video] for video in panels], dtype=np.intp)
    found, figures = {}, {}
    for name, scores in models.items():
        own = np.array([scores[video] for video in panels])
        measured = {key: kind.measure(own, people) for key, kind in CORRELATIONS.items()}
        figures[name] = {k: _correlation(CORRELATIONS[k], m, unit) for k, m in measured.items()}
        if srcc := measured["srcc"]:
            found[name] = srcc
    tests = [
        GapTest.of(a, b, len(unit), found[b].value - found[a].value, spread, widest=2)
        for a, b in combinations(_best_first(figures), 2)
        if (spread := _spread_of_correlations(found[b] - found[a], unit))
    ]
    return _ranked(len(unit), figures, tests, _between_raters(panels, unit))


def _correlation(kind: Correlation, found: Influenced | None, units: Ints) -> Estimate:
    if found is None:
        return Estimate(len(units))
    bounds = kind.interval(found, units)
    return Estimate(
        len(units), rounded(found.value), bounds and (rounded(bounds[0]), rounded(bounds[1]))
    )


def _spread_of_correlations(gap: Influenced, units: Ints) -> Spread | None:
    """Influences understate a correlation's variance on few videos, by about Fisher's n - 3."""
    spread, count = spread_by_unit(gap.influence, units), len(units)
    if spread is None or count < 5:
        return None
    swap = 12 / (
        count**3 - count
    )  # What Spearman's figure loses when two neighbours change places.
    return Spread(math.hypot(spread.error * math.sqrt(count / (count - 3)), swap), spread.freedom)


def _between_raters(panels: Mapping[str, Scores], units: Ints) -> RaterAgreement | None:
    """Each rater against the mean of the others, and the average of that over the raters."""
    shared = [(at, panel) for at, panel in enumerate(panels.values()) if len(panel) > 1]
    if not shared:
        return None
    counts = Counter(rater for _, panel in shared for rater in panel)
    least = max(3, min(ENOUGH_TO_STAND_ALONE, len(shared) / 2))
    alone = {r for r, count in counts.items() if count >= least and not r.startswith(POOLED)}
    rows = defaultdict(list)
    for at, panel in shared:
        total = math.fsum(panel.values())
        for rater, score in panel.items():
            others = round((total - score) / (len(panel) - 1), 10)
            rows[rater if rater in alone else POOLED].append((at, score, others))
    columns = {rater: np.array(own).T for rater, own in rows.items()}
    videos = np.array([at for at, _ in shared])
    figures: dict[str, Estimate] = {}
    each: dict[str, dict[str, Estimate]] = defaultdict(dict)
    for key, kind in CORRELATIONS.items():
        parts = []
        for rater, (at, own, others) in columns.items():
            found, places = kind.measure(own, others), at.astype(np.intp)
            each[rater][key] = _correlation(kind, found, units[places])
            parts += [(found, places)] if found else []
        figures[key] = _correlation(kind, _averaged(parts, videos), units[videos])
    return RaterAgreement(figures, dict(each))


def _averaged(parts: Sequence[tuple[Influenced, Ints]], videos: Ints) -> Influenced | None:
    """The mean of statistics on some of the videos each, weighted by how many."""
    if not (total := sum(len(places) for _, places in parts)):
        return None
    value, influence = 0.0, np.zeros(videos.max() + 1)
    for found, places in parts:
        value += found.value * len(places) / total
        np.add.at(influence, places, found.influence * len(places) / total)
    return Influenced(value, influence[videos])


def agree_on_votes(
    votes: Sequence[Vote], models: Mapping[str, Scores], units: Mapping[str, int]
) -> CriterionAgreement:
    """On the votes for one of two videos that every model has scored. A model's tie is wrong."""
    usable = [v for v in votes if all(v.first in s and v.second in s for s in models.values())]
    chosen = [vote for vote in usable if vote.choice != TIE]
    unit = _units_of(chosen, units)
    right = {
        name: np.array([margin(vote, scores) > 0 for vote in chosen], dtype=float)
        for name, scores in models.items()
    }
    figures = {name: {"pair_accuracy": estimate(own, unit)} for name, own in right.items()}
    tests = []
    for a, b in combinations(_best_first(figures), 2):
        gap = Gap.of(right[b] - right[a], unit)
        tests.append(GapTest(a, b, len(chosen), True, percent(gap.mean), gap.ci95(), gap.p_value()))
    people = _between_voters(chosen, units)
    return _ranked(len(chosen), figures, tests, people, len(usable) - len(chosen))


def margin(vote: Vote, scores: Scores) -> float:
    """How much higher a model scores the video that a person chose."""
    return vote.choice * (scores[vote.first] - scores[vote.second])


def _units_of(votes: Sequence[Vote], units: Mapping[str, int]) -> Ints:
    return number_videos([list({units[vote.first], units[vote.second]}) for vote in votes])


def _between_voters(votes: Sequence[Vote], units: Mapping[str, int]) -> RaterAgreement | None:
    """How often another person who chose between the same two videos chose the same one."""
    panels = defaultdict(list)
    for vote in votes:
        panels[frozenset(vote[:2])].append(vote)
    shares, counted = [], []
    for panel in (own for own in panels.values() if len(own) > 1):
        winners = [vote.first if vote.choice == FIRST else vote.second for vote in panel]
        voters = [vote.rater or place for place, vote in enumerate(panel)]
        wins, casts, own = (
            Counter(winners),
            Counter(voters),
            Counter(zip(voters, winners, strict=True)),
        )
        for vote, voter, winner in zip(panel, voters, winners, strict=True):
            if others := len(panel) - casts[voter]:
                shares.append((wins[winner] - own[voter, winner]) / others)
                counted.append(vote)
    accuracy = estimate(shares, _units_of(counted, units))
    return RaterAgreement({"pair_accuracy": accuracy}) if counted else None


def _best_first(figures: Mapping[str, Figures]) -> list[str]:
    """The models that have a figure."""
    mains = {name: next(iter(own.values())).value for name, own in figures.items()}
    values = {name: value for name, value in mains.items() if value is not None}
    return sorted(values, key=lambda name: -values[name])


def _ranked(
    count: int,
    figures: Mapping[str, Figures],
    tests: Sequence[GapTest],
    people: RaterAgreement | None,
    ties: int | None = None,
) -> CriterionAgreement:
    tests = corrected(tests)
    ranks = {name: rank_of(name, tests) for name in _best_first(figures)}
    models = [ModelAgreement(name, ranks.get(name), figures[name]) for name in {**ranks, **figures}]
    return CriterionAgreement(count, models, people, tests, ties)
