"""Lining up people's labels with models' scores, video by video and criterion by criterion."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from videoaesbench.analysis.ratings.agreement import (
    CriterionAgreement,
    Figures,
    Scores,
    agree_on_scores,
    agree_on_votes,
)
from videoaesbench.errors import InputError
from videoaesbench.jsonfiles import as_json
from videoaesbench.questions.cells import listing
from videoaesbench.questions.ratings.criteria import OVERALL
from videoaesbench.questions.ratings.labels import Labels
from videoaesbench.questions.ratings.names import match_names, prompt_units
from videoaesbench.questions.ratings.scores import ModelScores
from videoaesbench.questions.taxonomy import DIMENSIONS
from videoaesbench.tasks.rating.ratings import RatedVideo, Ratings
from videoaesbench.text import plural


@dataclass(frozen=True)
class Candidate:
    """A model's scores, with the rest of its ratings where `rate` made them."""

    scores: ModelScores
    ratings: Ratings | None = None

    @classmethod
    def of(cls, ratings: Ratings, name: str) -> "Candidate":
        scores = {
            criterion: {v.video: s for v in ratings.videos if (s := v[criterion]) is not None}
            for criterion in ratings.criteria
        }
        return cls(ModelScores(name, [video.video for video in ratings.videos], scores), ratings)

    @cached_property
    def rated(self) -> dict[str, RatedVideo]:
        return {video.video: video for video in self.ratings.videos} if self.ratings else {}

    def is_part_of(self, other: "Candidate") -> bool:
        """Whether the other holds these very ratings and more, as after a trial on a few clips."""
        ours, theirs = self._by_file, other._by_file
        return bool(ours) and ours < theirs

    @cached_property
    def _by_file(self) -> set[tuple[object, ...]]:
        if not self.ratings:
            return set()
        info = self.ratings.info
        made = (info.model, info.name, info.method, info.sampling)
        scores = ((v.path, *score) for v in self.ratings.videos for score in v.scores.items())
        return {(made, *score) for score in scores if score[-1] is not None}

    def match(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """Its name for each labelled video. `wanted` holds the fullest path of each."""
        own = {self.rated[n].path if self.rated else n: n for n in self.scores.videos}
        found = match_names(list(wanted.values()), list(own))
        matches = {video: own[found[path]] for video, path in wanted.items() if path in found}
        same = set(wanted).intersection(self.scores.videos).difference(matches, matches.values())
        return matches | {video: video for video in same}


@dataclass(frozen=True)
class Unmatched:
    """The videos that one model and the labels don't share."""

    not_rated: Sequence[str]  # Labelled, and with no one video of the model's that fits the name.
    no_score: Sequence[str]  # Labelled, and the model failed on it.
    not_labelled: Sequence[str]

    @property
    def videos(self) -> list[str]:
        return [*self.not_rated, *self.no_score, *self.not_labelled]


@dataclass(frozen=True)
class Agreement:
    """The result of `agree`.

    >>> result = videoaesbench.agree("people.csv", ["runs/ratings-small", "dover.csv"])
    >>> best = result.main.models[0]
    >>> best.name, best.figures["srcc"].value
    """

    labels: Labels = field(repr=False)
    by_dimension: Mapping[str, CriterionAgreement]  # The main one is first.
    unmatched: Mapping[str, Unmatched] = field(repr=False)  # By model.
    notes: Sequence[str]
    # By criterion, then by model, under the labels' names for the videos.
    scores: Mapping[str, Mapping[str, Scores]] = field(repr=False)
    rated: Mapping[str, Mapping[str, RatedVideo]] = field(repr=False)  # By model, likewise.
    complete: bool = True  # False where a model that was asked to rate left a video out.
    report: Path | None = None

    @property
    def dimension(self) -> str:
        return next(iter(self.by_dimension))

    @property
    def main(self) -> CriterionAgreement:
        return self.by_dimension[self.dimension]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `agree --json` prints."""
        return {
            "complete": self.complete,
            "labels": self.labels.name,
            "kind": "preferences" if self.labels.votes else "scores",
            "dimension": self.dimension,
            **_as_json(self.main),
            "by_dimension": {name: _as_json(own) for name, own in self.by_dimension.items()},
            "unmatched": as_json(self.unmatched),
            "notes": list(self.notes),
            "report": self.report and str(self.report),
        }


def _as_json(found: CriterionAgreement) -> dict[str, Any]:
    def entry(figures: Figures, **about: object) -> dict[str, Any]:
        return about | as_json(figures)

    people = found.people and entry(
        found.people.figures,
        raters=[entry(figures, name=name) for name, figures in found.people.raters.items()],
    )
    return {
        "n": found.n,
        "ties": found.ties,
        "models": [entry(m.figures, name=m.name, rank=m.rank) for m in found.models],
        "people": people,
        "pairs": list(map(as_json, found.pairs)),
    }


def measure_agreement(
    labels: Labels, candidates: Sequence[Candidate], files: Mapping[str, Path]
) -> Agreement:
    """`files` holds the labelled videos that were found in the folder that the user named."""
    wanted = {
        video: files[video].as_posix() if video in files else video for video in labels.videos
    }
    scores: dict[str, dict[str, Scores]] = {criterion: {} for criterion in labels.criteria}
    notes, unmatched, rated = [*labels.notes], {}, {}
    for candidate in (each for given in candidates for each in _one_per_model(given, labels)):
        name, matches = candidate.scores.name, candidate.match(wanted)
        if not matches:
            raise _nothing_in_common(labels, candidate.scores)
        shared = _shared_criteria(labels, candidate.scores)
        for criterion, own in shared.items():
            theirs = candidate.scores.scores[own]
            scores[criterion][name] = {v: theirs[m] for v, m in matches.items() if m in theirs}
        unmatched[name] = _unmatched(labels, candidate.scores, matches, list(shared.values()))
        rated[name] = {v: candidate.rated[m] for v, m in matches.items() if candidate.rated}
        notes += _notes(candidate, matches, shared)
    notes += _left_out(unmatched)
    if candidates:
        by_models = sorted(scores.items(), key=lambda item: -len(item[1]))
        scores = {criterion: models for criterion, models in by_models if models}
    units = prompt_units(labels.videos, labels.prompts)
    by_dimension = {
        criterion: agree_on_votes(labels.votes[criterion], models, units)
        if labels.votes
        else agree_on_scores(labels.opinions[criterion], models, units)
        for criterion, models in scores.items()
    }
    if len(unmatched) > 1 and any(own.not_rated or own.no_score for own in unmatched.values()):
        notes.append("Every figure is on the videos that all of the models have scored.")
    return Agreement(labels, by_dimension, unmatched, notes, scores, rated)


def _one_per_model(candidate: Candidate, labels: Labels) -> list[Candidate]:
    """Columns that name no criterion, such as CLIPScore and DOVER, are a model each."""
    table = candidate.scores
    if set(table.scores) & {OVERALL, *DIMENSIONS, *labels.criteria}:
        return [candidate]
    names = {c: f"{table.name}:{c}" if len(table.scores) > 1 else table.name for c in table.scores}
    return [
        Candidate(replace(table, name=names[column], scores={OVERALL: own}))
        for column, own in table.scores.items()
    ]


def _shared_criteria(labels: Labels, model: ModelScores) -> dict[str, str]:
    """The model's criterion for each of the labels'. Failing any, overall stands for their own."""
    shared = {name: name for name in labels.criteria if name in model.scores}
    if not shared and OVERALL in model.scores:
        shared = {name: OVERALL for name in labels.criteria if name not in DIMENSIONS}
    if not shared:
        raise InputError(
            f"{labels.name} has labels for {listing(labels.criteria)}, but {model.name} has scores "
            f"for {listing(model.scores)}. Rate the same dimensions, or give --field score=COLUMN "
            "to set one column of labels against the overall score."
        )
    return shared


def _unmatched(
    labels: Labels, model: ModelScores, matches: Mapping[str, str], criteria: Sequence[str]
) -> Unmatched:
    labelled = set(matches.values())
    return Unmatched(
        not_rated=[video for video in labels.videos if video not in matches],
        no_score=[v for v, m in matches.items() if any(m not in model.scores[c] for c in criteria)],
        not_labelled=[video for video in model.videos if video not in labelled],
    )


def _nothing_in_common(labels: Labels, model: ModelScores) -> InputError:
    return InputError(
        f"no video of {labels.name} ({listing(labels.videos, 3)}) is clearly one of {model.name} "
        f"({listing(model.videos, 3)}). A name must end like just one of the others, with its "
        "folder. Give --videos DIR to say where the labelled files are."
    )


def _notes(
    candidate: Candidate, matches: Mapping[str, str], shared: Mapping[str, str]
) -> Iterator[str]:
    name = candidate.scores.name
    if stand_ins := [criterion for criterion, own in shared.items() if criterion != own]:
        yield f"{name} has no {listing(stand_ins)}, so its overall score stands in."
    for video, own in matches.items():
        ours, theirs = (PurePosixPath(path).parent.name for path in (video, own))
        if ours and theirs and ours.casefold() != theirs.casefold():
            yield f"Names were matched across folders: {video} is taken to be {own} of {name}."
            break


def _left_out(unmatched: Mapping[str, Unmatched]) -> Iterator[str]:
    """Models that lack the same videos share a sentence."""
    models: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for name, left in unmatched.items():
        for videos, what in (
            (left.not_rated, "labelled, with no single match in {}"),
            (left.no_score, "labelled, but without a score from {}"),
            (left.not_labelled, "in {}, with no label"),
        ):
            if videos:
                models.setdefault((what, tuple(videos)), []).append(name)
    for (what, videos), names in models.items():
        count = plural(len(videos), "video")
        yield f"Left out, {count} {what.format(listing(names))}: {listing(videos, 5)}."
