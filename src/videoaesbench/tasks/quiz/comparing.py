"""Stored runs as a comparison takes them, under names that tell them apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from videoaesbench.analysis.matching import ScoredRun, flatten
from videoaesbench.analysis.summary import Summary
from videoaesbench.grading.score import HUMAN
from videoaesbench.tasks.quiz.naming import without_hash
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import one_line


def scored_runs(runs: Sequence[Run]) -> list[ScoredRun]:
    return [
        ScoredRun(
            name,
            run.info.settings.model,
            run.questions,
            run.grades,
            Summary.from_json(run.summary),
            dict(flatten(asdict(run.info.settings))) | {"judges": _graders(run)},
            {video: clip.digest for video, clip in run.videos.items()},
        )
        for name, run in zip(names_of(runs), runs, strict=True)
    ]


def _graders(run: Run) -> list[str]:
    """The judges in any order are one panel. People who stand in for them count as judges."""
    named = set(run.info.settings.judges)
    if not named or HUMAN in named:
        people = {verdict.judge for grade in run.grades for verdict in grade.verdicts}
        named = (named | people) - {HUMAN}
    return sorted(named)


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
