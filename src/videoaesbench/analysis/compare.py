"""Ranking runs on their common questions, and saying which gaps are real."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from videoaesbench.analysis.clusters import Ints
from videoaesbench.analysis.comparison import (
    Comparison,
    ControlEffect,
    Family,
    Pair,
    SliceComparison,
    Standing,
)
from videoaesbench.analysis.findings import caveats, findings
from videoaesbench.analysis.intervals import percent
from videoaesbench.analysis.matching import Common, ScoredRun, common_questions, differences
from videoaesbench.analysis.paired import ALPHA, Gap, holm
from videoaesbench.analysis.scores import ItemScores, model_labelled, slices_of
from videoaesbench.errors import InputError
from videoaesbench.questions.taxonomy import SLICES

Families = Mapping[tuple[str, str], Family]
Controlled = Sequence[tuple[ScoredRun, ScoredRun]]


def compare_runs(runs: Sequence[ScoredRun]) -> Comparison:
    """The runs need distinct names."""
    if len(runs) < 2:
        raise InputError("a comparison needs at least two runs.")
    common = common_questions(runs)
    if not common.questions:
        raise InputError(_nothing_in_common(runs, common))
    items = {
        run.name: ItemScores.of(common.questions, grades, run.control)
        for run, grades in zip(runs, common.grades, strict=True)
    }
    everything = np.arange(len(common.questions))
    controlled = _controlled(runs)
    families = _families(runs, controlled)
    pairs = _pairs(items, everything, families)
    for name in set(families.values()):
        _correct([pair for pair in pairs if pair.family == name])
    by = {
        field: {
            name: SliceComparison(
                {run: own.score(rows) for run, own in items.items()}, _pairs(items, rows, families)
            )
            for name, rows in slices_of(common.questions, field).items()
        }
        for field in SLICES
    }
    # Every test of every slice is one family, since a reader will look through them all.
    _correct([pair for group in by.values() for own in group.values() for pair in own.pairs])
    comparison = Comparison(
        runs=list(items),
        n=len(common.questions),
        closed_only=all(q.closed for q in common.questions)
        and not all(q.closed for run in runs for q in run.questions),
        left_out={run.name: len(run.questions) - len(common.questions) for run in runs},
        changed=common.changed,
        model_labelled=model_labelled(common.questions),
        ranking=_ranking(items, everything, pairs),
        pairs=pairs,
        by_type=by["type"],
        by_aspect=by["aspect"],
        by_dimension=by["dimension"],
        by_source=by["source"],
        differences=differences(runs),
        controls=_controls(controlled, pairs),
        thresholds={
            run.name: {edit: curve.words for edit, curve in run.summary.probes.items()}
            for run in runs
            if run.summary.probes
        },
    )
    return replace(comparison, findings=findings(comparison), caveats=caveats(comparison, runs))


def _nothing_in_common(runs: Sequence[ScoredRun], common: Common) -> str:
    message = f"{', '.join(run.name for run in runs)} have no scored question in common."
    if common.changed:
        message += " The ids that they share differ in their text, options, key or video."
    return message


def _controlled(runs: Sequence[ScoredRun]) -> Controlled:
    """Each control, after the plain run of its model whose settings are nearest."""
    matches = []
    for control in (run for run in runs if run.control):
        plain = [run for run in runs if not run.control and run.model == control.model]
        if plain:
            matches.append((min(plain, key=lambda run: len(differences([run, control]))), control))
    return matches


def _families(runs: Sequence[ScoredRun], controlled: Controlled) -> Families:
    """Each question that a reader asks has a family, so adding a control can't unrank models."""
    matched = {frozenset((run.name, control.name)) for run, control in controlled}

    def family(a: ScoredRun, b: ScoredRun) -> Family:
        if frozenset((a.name, b.name)) in matched:
            return "controls"
        return "other" if a.control or b.control else "models"

    return {(a.name, b.name): family(a, b) for a, b in combinations(runs, 2)}


def _pairs(items: Mapping[str, ItemScores], rows: Ints, families: Families) -> list[Pair]:
    sizes = Counter(families.values())
    pairs = []
    for (a, b), family in families.items():
        gap = Gap.of(items[b].scores[rows] - items[a].scores[rows], items[a].units[rows])
        detectable = gap.detectable(sizes[family])
        detectable = detectable and percent(detectable)
        pairs.append(
            Pair(a, b, len(rows), family, percent(gap.mean), gap.ci95(), gap.p_value(), detectable)
        )
    return pairs


def _correct(family: Sequence[Pair]) -> None:
    for pair, p_value in zip(family, holm([pair.p_raw for pair in family]), strict=True):
        pair.p_value, pair.real = p_value, p_value < ALPHA


def _ranking(items: Mapping[str, ItemScores], rows: Ints, pairs: Sequence[Pair]) -> list[Standing]:
    """Best first. A run shares the rank above it unless a run of that rank really beats it."""
    order = sorted(items, key=lambda name: -items[name].scores.mean())
    real = {frozenset((pair.a, pair.b)) for pair in pairs if pair.real}
    ranking = []
    rank = 1
    for place, name in enumerate(order):
        tied = [other for other in order if other != name and frozenset((name, other)) not in real]
        if any(other not in tied for other in order[rank - 1 : place]):
            rank = place + 1
        score = items[name].score(rows)
        ranking.append(Standing(**vars(score), name=name, rank=rank, tied_with=tied))
    return ranking


def _controls(controlled: Controlled, pairs: Sequence[Pair]) -> list[ControlEffect]:
    by_names = {frozenset((pair.a, pair.b)): pair for pair in pairs}
    effects = []
    for run, control in controlled:
        assert control.control
        pair = by_names[frozenset((run.name, control.name))]
        others = [name for name in differences([run, control]) if name != "control"]
        effects.append(
            ControlEffect(
                run.name,
                control.control,
                control.name,
                pair.n,
                *pair.gain(run.name),
                pair.p_value,
                pair.real,
                others,
            )
        )
    return effects
