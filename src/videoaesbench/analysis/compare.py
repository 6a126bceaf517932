"""Ranking runs on their common questions, and saying which gaps are real."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, groupby

import numpy as np

from videoaesbench.analysis.clusters import Clusters, Ints
from videoaesbench.analysis.comparison import (
    ComparisonSummary,
    ControlEffect,
    Family,
    Pair,
    SliceComparison,
    Standing,
)
from videoaesbench.analysis.findings import caveats, findings
from videoaesbench.analysis.intervals import percent
from videoaesbench.analysis.matching import (
    Common,
    ScoredRun,
    common_questions,
    comparable,
    differences,
)
from videoaesbench.analysis.paired import ALPHA, Gap, gaps, holm
from videoaesbench.analysis.scores import ItemScores, model_labelled, slices_of
from videoaesbench.errors import InputError
from videoaesbench.questions.cells import listing
from videoaesbench.questions.question_set import Subset
from videoaesbench.questions.taxonomy import SLICES

Families = Mapping[tuple[str, str], Family]
Controlled = Sequence[tuple[ScoredRun, ScoredRun]]


def compare_runs(given: Sequence[ScoredRun]) -> ComparisonSummary:
    """The runs need distinct names. One with no score at all is left out, and named."""
    runs = [run for run in given if run.summary.headline.n]
    unscored = [run for run in given if not run.summary.headline.n]
    if len(runs) < 2:
        which = "".join(f" {run.name} has none." for run in unscored)
        raise InputError(f"a comparison needs two runs or more with scores.{which}")
    common = common_questions(runs)
    if not common.questions:
        raise InputError(_nothing_in_common(runs, common))
    items = _item_scores(runs, common)
    everything = np.arange(len(common.questions))
    controlled, rejudged = _controlled(runs), _rejudged(runs, common)
    tests = _Tests(_families(runs, controlled, rejudged), {run.name: run.looks for run in runs})
    stopped_early = any(run.looks > 1 for run in runs)
    overall = (
        _compare_by_pair(runs, tests) if stopped_early else _compare_slice(items, everything, tests)
    )
    for name in tests.sizes:
        _correct([pair for pair in overall.pairs if pair.family == name])
    by = {
        field: {
            name: _compare_slice(items, rows, tests)
            for name, rows in slices_of(common.questions, field).items()
        }
        for field in SLICES
    }
    # Every test of every slice is one family, since a reader will look through them all.
    _correct([pair for group in by.values() for own in group.values() for pair in own.pairs])
    comparison = ComparisonSummary(
        runs=list(items),
        n=len(common.questions),
        subset=_subset(runs),
        looks=max(run.looks for run in runs),
        closed_only=all(q.closed for q in common.questions)
        and not all(q.closed for run in runs for q in run.questions),
        left_out={run.name: len(run.questions) - len(common.questions) for run in runs},
        narrowed=not stopped_early and any(len(run.scores) > len(everything) for run in runs),
        changed=common.changed,
        unscored=[run.name for run in unscored],
        model_labelled=model_labelled(common.questions),
        ranking=_ranking(runs, overall, rejudged),
        pairs=overall.pairs,
        worse=_worse(runs, overall.pairs),
        by_type=by["type"],
        by_aspect=by["aspect"],
        by_dimension=by["dimension"],
        by_source=by["source"],
        differences=differences(runs),
        controls=_controls(controlled, overall.pairs),
        thresholds={
            run.name: {edit: curve.words for edit, curve in run.summary.probes.items()}
            for run in runs
            if run.summary.probes
        },
    )
    return replace(comparison, findings=findings(comparison), caveats=caveats(comparison, given))


def _nothing_in_common(runs: Sequence[ScoredRun], common: Common) -> str:
    message = f"{listing([run.name for run in runs])} have no scored question in common."
    if len(kept := {run.name for run in comparable(runs)}) > 1:
        others = listing([run.name for run in runs if run.name not in kept])
        message = f"the runs have no scored question in common. Leave out {others}."
    if common.changed:
        message += " The ids that they share differ in their text, options, key or video."
    return f"{message} `report` takes any runs."


def _subset(runs: Sequence[ScoredRun]) -> Subset | None:
    """The common questions lie within each run's part, so the smallest one says the most."""
    parts = (run.summary.subset for run in runs if run.summary.subset)
    return min(parts, key=lambda part: part.n, default=None)


def _item_scores(runs: Sequence[ScoredRun], common: Common) -> dict[str, ItemScores]:
    controls = {run.control for run in runs}
    blank = {control: ItemScores.of(common.questions, [], control) for control in controls}
    return {
        run.name: replace(blank[run.control], scores=np.array([g.score for g in grades], float))
        for run, grades in zip(runs, common.grades, strict=True)
    }


def _controlled(runs: Sequence[ScoredRun]) -> Controlled:
    """Each control, after the plain run of its model whose settings are nearest."""
    matches = []
    for control in (run for run in runs if run.control):
        plain = [run for run in runs if not run.control and _same_model(run, control)]
        if plain:
            matches.append((min(plain, key=lambda run: _distance(run, control)), control))
    return matches


def _same_model(a: ScoredRun, b: ScoredRun) -> bool:
    return a.settings.get("model") == b.settings.get("model")


def _distance(a: ScoredRun, b: ScoredRun) -> int:
    return len(differences([a, b]))


def _rejudged(runs: Sequence[ScoredRun], common: Common) -> dict[str, str]:
    """Runs that hold another's replies under other judges, each with that other.

    Of such runs, the one that competes has the judges that most runs have.
    """
    panels = {
        run.name: json.dumps({k: v for k, v in run.settings.items() if "judge" in k})
        for run in runs
    }
    counts = Counter(panels.values())
    order = {panel: place for place, (panel, _) in enumerate(counts.most_common())}
    # Two models can give the same letters by chance, but not the same sentences.
    sentences = not all(question.closed for question in common.questions)
    alike: dict[object, list[str]] = {}
    for run, grades in zip(runs, common.grades, strict=True):
        replies = tuple(grade.reply for grade in grades)
        alike.setdefault((sentences or run.settings.get("model"), run.control, replies), []).append(
            run.name
        )
    rejudged: dict[str, str] = {}
    for names in alike.values():
        first = min(names, key=lambda name: order[panels[name]])
        rejudged |= {name: first for name in names if panels[name] != panels[first]}
    return rejudged


def _families(
    runs: Sequence[ScoredRun], controlled: Controlled, rejudged: Mapping[str, str]
) -> Families:
    """Each question that a reader asks has a family, so adding a control can't unrank models."""
    matched = {frozenset((run.name, control.name)) for run, control in controlled}
    contestants = set(_contestants(runs, rejudged))

    def family(a: str, b: str) -> Family:
        if rejudged.get(a, a) == rejudged.get(b, b):
            return "judges"
        if frozenset((a, b)) in matched:
            return "controls"
        return "models" if {a, b} <= contestants else "other"

    return {(a.name, b.name): family(a.name, b.name) for a, b in combinations(runs, 2)}


def _contestants(runs: Sequence[ScoredRun], rejudged: Mapping[str, str]) -> list[str]:
    """Controls compete only where every run is one."""
    plain = [run for run in runs if not run.control] or runs
    return [run.name for run in plain if run.name not in rejudged]


@dataclass(frozen=True)
class _Tests:
    """How each pair of runs is tested."""

    families: Families
    looks: Mapping[str, int]  # By run.

    @cached_property
    def sizes(self) -> Counter[Family]:
        return Counter(self.families.values())

    def pair(self, a: str, b: str, gap: Gap) -> Pair:
        family, looks = self.families[a, b], max(self.looks[a], self.looks[b])
        detectable = gap.detectable(self.sizes[family] * looks)
        figures = percent(gap.mean), gap.ci95(looks), min(1.0, looks * gap.p_value())
        return Pair(a, b, int(gap.count), family, *figures, detectable and percent(detectable))


def _compare_slice(items: Mapping[str, ItemScores], rows: Ints, tests: _Tests) -> SliceComparison:
    names = list(items)
    clusters = Clusters(items[names[0]].units[rows])
    sums = clusters.totals(np.array([own.scores[rows] for own in items.values()]))
    pairs = [
        tests.pair(a, b, gap)
        for place, a in enumerate(names[:-1], 1)
        for b, gap in zip(
            names[place:], gaps(sums[place:] - sums[place - 1], clusters), strict=True
        )
    ]
    return SliceComparison({name: own.score(rows) for name, own in items.items()}, pairs)


def _compare_by_pair(runs: Sequence[ScoredRun], tests: _Tests) -> SliceComparison:
    """Each pair on all that both scored, so that a run that stopped early costs others nothing."""
    pairs = []
    for two in combinations(runs, 2):
        common = common_questions(two)
        pairs += _compare_slice(
            _item_scores(two, common), np.arange(len(common.questions)), tests
        ).pairs
    return SliceComparison({run.name: run.summary.headline for run in runs}, pairs)


def _correct(family: Sequence[Pair]) -> None:
    for pair, p_value in zip(family, holm([pair.p_raw for pair in family]), strict=True):
        pair.p_value, pair.real = p_value, p_value < ALPHA and pair.family != "judges"


def _ranking(
    runs: Sequence[ScoredRun], overall: SliceComparison, rejudged: Mapping[str, str]
) -> list[Standing]:
    """Contestants first, each followed by its replies under other judges. Then the controls."""
    scores = overall.scores
    real = {frozenset((pair.a, pair.b)) for pair in overall.pairs if pair.real}
    # Scores on different questions can't be ordered by themselves, so gaps come first.
    wins = Counter(
        pair.order[0]
        for pair in overall.pairs
        if pair.family == "models" and pair.difference and any(run.looks > 1 for run in runs)
    )
    merit = {
        name: (wins[name], scores[name].accuracy or 0) for name in _contestants(runs, rejudged)
    }
    ranks = _ranks(merit, real)
    places = {name: place for place, name in enumerate(ranks)}

    def place(run: ScoredRun) -> tuple[int, bool, float]:
        own = places.get(rejudged.get(run.name, run.name), len(places))
        return own, run.name in rejudged, -(scores[run.name].accuracy or 0)

    ordered = sorted(runs, key=place)
    shared = {"subset"} if len({run.summary.subset for run in runs}) == 1 else ()  # In each title.
    return [
        Standing(
            **vars(scores[run.name]),
            name=run.name,
            label=run.label,
            marks=[mark for mark in run.marks if mark not in shared],
            rank=ranks.get(rejudged.get(run.name, run.name)),
            tied_with=[
                other.name
                for other in ordered
                if other is not run and frozenset((run.name, other.name)) not in real
            ],
            same_replies_as=rejudged.get(run.name),
            cost=run.cost,
        )
        for run in ordered
    ]


def _ranks(merit: Mapping[str, tuple[int, float]], real: set[frozenset[str]]) -> dict[str, int]:
    """Best first. A score shares the rank above it unless a run of that rank really beats it."""
    ranks: dict[str, int] = {}
    rank = 1
    for _, group in groupby(sorted(merit, key=merit.__getitem__, reverse=True), merit.get):
        equals, above = list(group), list(ranks)[rank - 1 :]
        if any(frozenset((name, other)) in real for name in equals for other in above):
            rank = len(ranks) + 1
        ranks |= dict.fromkeys(equals, rank)
    return ranks


def _worse(runs: Sequence[ScoredRun], pairs: Sequence[Pair]) -> list[str]:
    """The runs that really lose to the first. Its controls are meant to."""
    alike = {run.name for run in runs if run.control in (None, runs[0].control)}
    against_first = (pair for pair in pairs if pair.a == runs[0].name and pair.b in alike)
    return [pair.b for pair in against_first if pair.real and pair.difference < 0]


def _controls(controlled: Controlled, pairs: Sequence[Pair]) -> list[ControlEffect]:
    by_names = {frozenset((pair.a, pair.b)): pair for pair in pairs}
    effects = []
    for run, control in controlled:
        assert control.control
        pair = by_names[frozenset((run.name, control.name))]
        others = [name for name in differences([run, control]) if name not in ("control", "name")]
        figures = pair.n, *pair.gain(run.name), pair.p_value, pair.real
        effects.append(ControlEffect(run.name, control.control, control.name, *figures, others))
    return effects
