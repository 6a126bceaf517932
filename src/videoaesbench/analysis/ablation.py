"""Runs of one model that differ only in their number of frames."""

import re
from collections.abc import Sequence

from videoaesbench.analysis.comparison import ComparisonSummary, with_marks
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.analysis.scores import Score

_FRAMES = "sampling.frames"


def frame_ablations(
    comparison: ComparisonSummary, runs: Sequence[ScoredRun]
) -> dict[str, dict[int, Score]]:
    """For each such model, best first, its score on the common questions by number of frames."""
    by_name = {run.name: run for run in runs}
    ranked = [by_name[standing.name] for standing in comparison.ranking]
    sampled = [run for run in ranked if _frames(run)]
    groups = []
    for alike in _grouped(sampled, (_FRAMES, "name", "model_instance")):
        # Where two have the same frames, several checkpoints went by one spec.
        one_model = len(set(map(_frames, alike))) == len(alike)
        groups += [alike] if one_model else _grouped(alike, (_FRAMES,))
    scores = {standing.name: standing for standing in comparison.ranking}
    ablations: dict[str, dict[int, Score]] = {}
    for group in groups:
        points = {_frames(run): scores[run.name] for run in sorted(group, key=_frames)}
        if len(points) > 1:
            name = _name(group)
            ablations[name + f" ({len(ablations) + 1})" * (name in ablations)] = {**points}
    return ablations


def _frames(run: ScoredRun) -> int:
    """0 where the run wasn't shown a fixed number."""
    frames = run.settings.get(_FRAMES)
    other = run.settings.get("sampling.fps") or run.settings.get("native_video") or run.control
    return frames if isinstance(frames, int) and not other else 0


def _grouped(runs: Sequence[ScoredRun], ignoring: Sequence[str]) -> list[list[ScoredRun]]:
    groups: dict[str, list[ScoredRun]] = {}
    for run in runs:
        rest = {key: value for key, value in run.settings.items() if key not in ignoring}
        groups.setdefault(repr(rest), []).append(run)
    return list(groups.values())


def _name(runs: Sequence[ScoredRun]) -> str:
    """What their labels share, with the marks that any of them has."""
    shared = {re.sub(r" \(\d+ frames?\)|(?<=\()\d+ frames?, ", "", run.label) for run in runs}
    marks = dict.fromkeys(mark for run in runs for mark in run.marks)
    return with_marks(shared.pop() if len(shared) == 1 else runs[0].model, list(marks))
