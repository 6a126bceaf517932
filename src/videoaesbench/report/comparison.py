"""Comparing stored runs, under names that tell them apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from videoaesbench.analysis.compare import Scored, compare_runs
from videoaesbench.report.words import doubts
from videoaesbench.tasks.quiz.naming import without_hash
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import one_line


def comparison_of(runs: Sequence[Run]) -> dict[str, Any]:
    named = dict(zip(names_of(runs), runs, strict=True))
    comparison = compare_runs([scored(run, name) for name, run in named.items()])
    doubted: dict[str, list[str]] = {}
    for name, run in named.items():
        for doubt in doubts(run.summary):
            doubted.setdefault(doubt, []).append(name)
    comparison["caveats"] += [f"{', '.join(names)}: {doubt}" for doubt, names in doubted.items()]
    comparison["thresholds"] = {
        name: {edit: curve["words"] for edit, curve in run.summary["probes"].items()}
        for name, run in named.items()
        if run.summary["probes"]
    }
    return comparison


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
    plain = [without_hash(name, run.info.settings) for name, run in zip(names, runs, strict=True)]
    return plain if len(set(plain)) == len(plain) else names
