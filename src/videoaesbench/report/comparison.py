"""Comparing stored runs, under names that tell them apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from videoaesbench.analysis.compare import Scored, compare_runs
from videoaesbench.runs.folder import Run
from videoaesbench.text import one_line


def comparison_of(runs: Sequence[Run]) -> dict[str, Any]:
    return compare_runs([scored(run, name) for name, run in zip(names_of(runs), runs, strict=True)])


def scored(run: Run, name: str) -> Scored:
    digests = {video: clip.digest for video, clip in run.videos.items()}
    return Scored(name, run.questions, run.grades, asdict(run.info.settings), digests)


def names_of(runs: Sequence[Run]) -> list[str]:
    """Each folder's name, with as much of its path as it takes to tell it from the others."""
    paths = [run.folder.resolve().parts for run in runs]
    names, seen = [], Counter[str]()
    for path in paths:
        depth = 1
        while any(other != path and other[-depth:] == path[-depth:] for other in paths):
            depth += 1
        name = one_line("/".join(path[-depth:]), 300)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
