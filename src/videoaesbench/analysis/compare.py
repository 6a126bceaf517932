"""Ranking runs on their common questions, and saying which gaps are real."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from videoaesbench.analysis.findings import caveats, findings
from videoaesbench.analysis.intervals import Ints, percent
from videoaesbench.analysis.matching import Common, Scored, common_questions, differences
from videoaesbench.analysis.paired import ALPHA, Gap, holm
from videoaesbench.analysis.sheet import Sheet, model_labelled, slices_of
from videoaesbench.errors import InputError
from videoaesbench.questions.taxonomy import SLICES

__all__ = ["Scored", "compare_runs"]

Pair = dict[str, Any]
Families = Mapping[tuple[str, str], str]


def compare_runs(runs: Sequence[Scored]) -> dict[str, Any]:
    """Compare runs with distinct names, as JSON. docs/results.md describes each field."""
    if len(runs) < 2:
        raise InputError("a comparison needs at least two runs.")
    if len({run.name for run in runs}) < len(runs):
        raise InputError("the runs in a comparison need distinct names.")
    common = common_questions(runs)
    if not common.questions:
        raise InputError(_nothing_in_common(runs, common))
    sheets = {
        run.name: Sheet.of(common.questions, grades, run.control)
        for run, grades in zip(runs, common.grades, strict=True)
    }
    everything = np.arange(len(common.questions))
    controlled = _controlled(runs)
    family = _families(runs, controlled)
    pairs = _pairs(sheets, everything, family)
    for name in set(family.values()):
        _correct([pair for pair in pairs if pair["family"] == name])
    by_slice: dict[str, Any] = {
        f"by_{field}": {
            name: {
                "scores": {run: sheet.slice(rows) for run, sheet in sheets.items()},
                "pairs": _pairs(sheets, rows, family),
            }
            for name, rows in slices_of(common.questions, field).items()
        }
        for field in SLICES
    }
    # Every test of every slice is one family, since a reader will look through them all.
    _correct([p for group in by_slice.values() for own in group.values() for p in own["pairs"]])
    comparison = {
        "runs": list(sheets),
        "n": len(common.questions),
        "closed_only": all(q.closed for q in common.questions)
        and not all(q.closed for run in runs for q in run.questions),
        "left_out": {run.name: len(run.questions) - len(common.questions) for run in runs},
        "changed": common.changed,
        "model_labelled": model_labelled(common.questions),
        "ranking": _ranking(sheets, everything, pairs),
        "pairs": pairs,
        **by_slice,
        "differences": differences(runs),
        "controls": _controls(controlled, pairs),
    }
    return comparison | {"findings": findings(comparison), "caveats": caveats(comparison)}


def _nothing_in_common(runs: Sequence[Scored], common: Common) -> str:
    message = f"{', '.join(run.name for run in runs)} have no scored question in common."
    if common.changed:
        message += " The ids that they share differ in their text, options, key or video."
    return message


def _controlled(runs: Sequence[Scored]) -> list[tuple[Scored, Scored]]:
    """Each control, after the plain run of its model whose settings are nearest."""
    matches = []
    for control in (run for run in runs if run.control):
        model = control.settings.get("model")
        plain = [run for run in runs if not run.control and run.settings.get("model") == model]
        if plain:
            matches.append((min(plain, key=lambda run: len(differences([run, control]))), control))
    return matches


def _families(runs: Sequence[Scored], controlled: Sequence[tuple[Scored, Scored]]) -> Families:
    """Each question that a reader asks has a family, so adding a control can't unrank models."""
    matched = {frozenset((run.name, control.name)) for run, control in controlled}

    def family(a: Scored, b: Scored) -> str:
        if frozenset((a.name, b.name)) in matched:
            return "controls"
        return "other" if a.control or b.control else "models"

    return {(a.name, b.name): family(a, b) for a, b in combinations(runs, 2)}


def _pairs(sheets: Mapping[str, Sheet], rows: Ints, families: Families) -> list[Pair]:
    sizes = Counter(families.values())
    pairs = []
    for (a, b), family in families.items():
        gap = Gap.of(sheets[b].scores[rows] - sheets[a].scores[rows], sheets[a].units[rows])
        detectable = gap.detectable(sizes[family])
        pairs.append(
            {
                "a": a,
                "b": b,
                "n": len(rows),
                "family": family,
                "difference": percent(gap.mean),
                "ci95": [percent(bound) for bound in gap.interval()],
                "p_raw": gap.p_value(),
                "detectable": detectable and percent(detectable),
            }
        )
    return pairs


def _correct(family: list[Pair]) -> list[Pair]:
    for pair, p_value in zip(family, holm([pair["p_raw"] for pair in family]), strict=True):
        pair.update(p_value=p_value, real=p_value < ALPHA)
    return family


def _ranking(sheets: Mapping[str, Sheet], rows: Ints, pairs: Sequence[Pair]) -> list[Pair]:
    """Best first. A run shares the rank above it unless a run of that rank really beats it."""
    order = sorted(sheets, key=lambda name: -sheets[name].scores.mean())
    real = {frozenset((pair["a"], pair["b"])) for pair in pairs if pair["real"]}
    ranking: list[Pair] = []
    rank = 1
    for place, name in enumerate(order):
        tied = [other for other in order if other != name and frozenset((name, other)) not in real]
        if any(other not in tied for other in order[rank - 1 : place]):
            rank = place + 1
        ranking.append({"name": name, "rank": rank, "tied_with": tied, **sheets[name].slice(rows)})
    return ranking


def _controls(controlled: Sequence[tuple[Scored, Scored]], pairs: Sequence[Pair]) -> list[Pair]:
    """What a model loses under each of its controls."""
    by_names = {(pair["a"], pair["b"]): pair for pair in pairs}
    losses = []
    for run, control in controlled:
        pair = by_names.get((control.name, run.name)) or _reversed(by_names[run.name, control.name])
        losses.append(
            {"run": run.name, "control": control.control, "control_run": control.name}
            | {key: pair[key] for key in ("n", "difference", "ci95", "p_value", "real")}
            | {"also_differs": [name for name in differences([run, control]) if name != "control"]}
        )
    return losses


def _reversed(pair: Pair) -> Pair:
    low, high = pair["ci95"]
    return pair | {"difference": 0.0 - pair["difference"], "ci95": [0.0 - high, 0.0 - low]}
