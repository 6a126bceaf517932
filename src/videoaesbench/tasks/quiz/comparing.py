"""Stored runs as a comparison takes them, under names that tell them apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from videoaesbench.analysis.comparison import with_marks
from videoaesbench.analysis.matching import ScoredRun, flatten
from videoaesbench.analysis.names import model_names, variations
from videoaesbench.errors import InputError
from videoaesbench.grading.score import HUMAN
from videoaesbench.questions.cells import listing, quoted
from videoaesbench.tasks.quiz.naming import folder_name, without_hash
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import one_line

Renames = Mapping[str, str] | Sequence[str] | None  # The strings are OLD=NEW.


def scored_runs(runs: Sequence[Run], rename: Renames = ()) -> list[ScoredRun]:
    """A run's name is its key, and comes from its folder. Its label is for people to read.

    A new name for a run's folder, name or label is both. One for a model goes into its labels.
    """
    settings = [dict(flatten(asdict(run.info.settings))) | _graders(run) for run in runs]
    specs = [run.info.settings.model for run in runs]
    models = [r.info.settings.name or own for r, own in zip(runs, model_names(specs), strict=True)]
    names, labels = _names(runs, models, settings)
    aliases = [(names[i], labels[i], run.name, str(run.folder)) for i, run in enumerate(runs)]
    new = _renames(rename, [*(alias for own in aliases for alias in own), *models, *specs])
    for_runs = {old: name for old, name in new.items() if old not in (*models, *specs)}
    if new:
        models = [
            new.get(spec) or new.get(own, own) for spec, own in zip(specs, models, strict=True)
        ]
        names, labels = _names(runs, models, settings)
        for index, own in enumerate(aliases):
            if given := next((for_runs[alias] for alias in own if alias in for_runs), None):
                names[index] = labels[index] = given
    return [
        ScoredRun(
            name,
            label,
            model,
            run.questions,
            run.grades,
            run.scores,
            own,
            {video: clip.digest for video, clip in run.videos.items()},
            run.usage.cost,
            run.info.looks,
            "VideoAesBench" if run.info.data.official else run.info.data.name,
        )
        for run, name, label, model, own in zip(
            runs, _numbered(names), _numbered(labels), models, settings, strict=True
        )
    ]


def _graders(run: Run) -> dict[str, list[str]]:
    """The judges in any order are one panel. People who stand in for them count as judges."""
    named = set(run.info.settings.judges)
    if not named or HUMAN in named:
        people = {verdict.judge for grade in run.grades for verdict in grade.verdicts}
        named = (named | people) - {HUMAN}
    return {"judges": sorted(named)}


def _names(
    runs: Sequence[Run], models: Sequence[str], settings: Sequence[Mapping[str, object]]
) -> tuple[list[str], list[str]]:
    """The names and the labels."""
    folders = _folder_names(runs)
    ours = [folder_name(run.info.settings) in run.name for run in runs]
    labels = [
        with_marks(model, [*words, *[f"{run.scores.control} control"] * bool(run.scores.control)])
        for run, model, words in zip(runs, models, variations(models, settings), strict=True)
    ]
    labels = _told_apart(labels, [_data_words(run) for run in runs])
    labels = _told_apart(labels, [[folder] for folder in folders])
    plain = [without_hash(own, run.info.settings) for own, run in zip(folders, runs, strict=True)]
    counts = Counter(plain)
    names = [
        label if our and (counts[folder] > 1 or run.info.settings.name) else folder
        for run, folder, our, label in zip(runs, plain, ours, labels, strict=True)
    ]
    return names, labels


def _data_words(run: Run) -> list[str]:
    data = run.info.data
    return [f"on {data.name}", *([data.subset.by] if data.subset else [])]


def _told_apart(labels: Sequence[str], words: Sequence[list[str]]) -> list[str]:
    """Runs that share a label each gain those of their words that the others don't all have."""
    twins: dict[str, list[list[str]]] = {}
    for label, own in zip(labels, words, strict=True):
        twins.setdefault(label, []).append(own)
    return [
        with_marks(label, [word for word in own if any(word not in w for w in twins[label])])
        for label, own in zip(labels, words, strict=True)
    ]


def _folder_names(runs: Sequence[Run]) -> list[str]:
    """Each folder's name, with as much of its path as it takes to tell it from the others."""
    paths = [run.folder.resolve().parts for run in runs]
    names = []
    for path in paths:
        depth = 1
        while any(other != path and other[-depth:] == path[-depth:] for other in paths):
            depth += 1
        names.append("/".join(path[-depth:]))
    return names


def _numbered(names: Sequence[str]) -> list[str]:
    distinct: list[str] = []
    for name in (one_line(name, 300) for name in names):
        numbered = (f"{name} ({number})" for number in range(2, len(names) + 2))
        distinct.append(next(own for own in (name, *numbered) if own not in distinct))
    return distinct


def _renames(rename: Renames, known: Sequence[str]) -> dict[str, str]:
    """Either side of OLD=NEW may hold an equals sign, so OLD is the longest that is known."""
    if isinstance(rename, Mapping):
        rename = [f"{old}={new}" for old, new in rename.items()]
    new: dict[str, str] = {}
    for text in [rename] if isinstance(rename, str) else rename or ():
        splits = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
        found = [
            (spelling, name.strip())
            for old, name in splits
            for spelling in (str(Path(old)), old)
            if spelling in known and name.strip()
        ]
        if not found:
            raise InputError(
                f"--rename {quoted(text)} should be OLD=NEW, where OLD is a run's folder or a "
                f"model's name: {listing(dict.fromkeys(known))}"
            )
        new.update(found[-1:])
    return new
