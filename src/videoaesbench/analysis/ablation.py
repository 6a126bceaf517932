"""Runs of one model that differ only in their number of frames."""

import re
from collections.abc import Sequence

from videoaesbench.analysis.comparison import Comparison, with_marks
from videoaesbench.analysis.matching import ScoredRun
from videoaesbench.analysis.scores import Score

_FRAMES = "sampling.frames"


def frame_ablations(
    comparison: Comparison, runs: Sequence[ScoredRun]
) -> dict[str, dict[int, Score]]:
    """For each such model, best first, its score on the common questions by number of frames."""
    by_name = {run.name: run for run in runs}
    groups: dict[str, dict[int, ScoredRun]] = {}
    for run in (by_name[standing.name] for standing in comparison.ranking):
        frames = run.settings.get(_FRAMES)
        unsampled = run.settings.get("sampling.fps") or run.settings.get("native_video")
        if isinstance(frames, int) and not unsampled and not run.control:
            rest = {key: own for key, own in run.settings.items() if key not in (_FRAMES, "name")}
            groups.setdefault(repr(rest), {}).setdefault(frames, run)
    scores = {standing.name: standing for standing in comparison.ranking}
    ablations: dict[str, dict[int, Score]] = {}
    for group in (group for group in groups.values() if len(group) > 1):
        name = _name(group)
        name += f" ({len(ablations) + 1})" * (name in ablations)
        ablations[name] = {frames: scores[group[frames].name] for frames in sorted(group)}
    return ablations


def _name(group: dict[int, ScoredRun]) -> str:
    """What their labels share, with the marks that any of them has."""
    runs = list(group.values())
    shared = {re.sub(r" \(\d+ frames?\)|(?<=\()\d+ frames?, ", "", run.label) for run in runs}
    marks = dict.fromkeys(mark for run in runs for mark in run.marks)
    return with_marks(shared.pop() if len(shared) == 1 else runs[0].model, list(marks))
