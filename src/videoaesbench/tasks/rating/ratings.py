"""What `rate` gives: each video's rating, their summary, and the files that hold them."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from videoaesbench.analysis.intervals import Estimate
from videoaesbench.analysis.ratings.groups import GroupScores, compare_groups, crowding
from videoaesbench.analysis.ratings.ranking import GapTest, rank_of
from videoaesbench.errors import InputError
from videoaesbench.grading.rating import Method
from videoaesbench.jsonfiles import as_json, from_json, read_lines, reading
from videoaesbench.questions.ratings.criteria import OVERALL, Criterion
from videoaesbench.runs.folder import current
from videoaesbench.text import plural
from videoaesbench.video.frame import Sampling

INFO, LINES, TABLE = "rating.json", "ratings.jsonl", "ratings.csv"
FORMAT = 1


@dataclass(frozen=True)
class Rating:
    """One video's scores, each from 1 to 5, or None where the model gave none.

    >>> rating = Rating({"overall": 3.4, "lighting": 4.1})
    >>> rating.overall, rating["lighting"]
    (3.4, 4.1)
    """

    scores: Mapping[str, float | None]
    reasons: Mapping[str, str] = field(default_factory=dict)
    problems: Mapping[str, str] = field(default_factory=dict)  # Why a score or a reason is missing.

    @property
    def overall(self) -> float | None:
        return self.scores[OVERALL]

    def __getitem__(self, criterion: str) -> float | None:
        return self.scores[criterion]


@dataclass(frozen=True, kw_only=True)
class RatedVideo(Rating):
    video: str
    group: str
    prompt: str
    path: str
    digest: str | None  # Of the file's content. None where it couldn't be read.


@dataclass(frozen=True)
class RatingInfo:
    """How the ratings were made."""

    model: str  # Its spec.
    name: str  # What to call it.
    method: Method | None  # None where no call was answered.
    together: bool  # Whether the criteria after the overall one shared a call.
    criteria: Sequence[Criterion]
    reasons: bool
    sampling: Sampling
    command: str = ""
    format: int = FORMAT


@dataclass(frozen=True)
class Group:
    n: int
    rank: int | None  # Shared by groups that no test tells apart. None without a score.
    means: Mapping[str, Estimate]  # By criterion.


@dataclass(frozen=True)
class Ratings:
    """The result of `rate`.

    >>> ratings = videoaesbench.rate("clips", "local:HuggingFaceTB/SmolVLM2-500M-Video-Instruct")
    >>> keep = [each.video for each in ratings.videos if (each.overall or 0) > 3.5]
    """

    folder: Path
    info: RatingInfo
    videos: Sequence[RatedVideo] = field(repr=False)
    usage: Mapping[str, Any] = field(default_factory=dict, repr=False)
    notes: Sequence[str] = ()

    @property
    def complete(self) -> bool:
        return not any(video.problems for video in self.videos)

    @property
    def criteria(self) -> list[str]:
        return [criterion.name for criterion in self.info.criteria]

    @cached_property
    def _members(self) -> dict[str, list[RatedVideo]]:
        members = defaultdict(list)
        for video in self.videos:
            members[video.group].append(video)
        return members

    def _scores(self, criterion: str) -> dict[str, GroupScores]:
        return {
            group: GroupScores.of((v.prompt, s) for v in own if (s := v[criterion]) is not None)
            for group, own in self._members.items()
        }

    @cached_property
    def _means(self) -> dict[str, dict[str, Estimate]]:
        """By group, best first, and then by criterion."""
        scores = {criterion: self._scores(criterion) for criterion in self.criteria}
        means = {g: {c: own[g].estimate() for c, own in scores.items()} for g in self._members}
        return dict(sorted(means.items(), key=lambda item: -(item[1][OVERALL].value or 0)))

    @cached_property
    def pairs(self) -> list[GapTest]:
        """The tests between groups, on the overall rating."""
        scores = self._scores(OVERALL)
        return compare_groups({group: scores[group] for group in self._means})

    @cached_property
    def groups(self) -> dict[str, Group]:
        """Best first."""
        return {
            name: Group(
                len(self._members[name]),
                rank_of(name, self.pairs) if means[OVERALL].n else None,
                means,
            )
            for name, means in self._means.items()
        }

    @cached_property
    def warnings(self) -> list[str]:
        """What a reader must know before any figure."""
        scored = [video.overall for video in self.videos if video.overall is not None]
        warnings = []
        if crowd := crowding(scored):
            warnings.append(
                f"The model gives nearly every video the same score: {crowd[1]:,} of "
                f"{len(scored):,} are within 0.1 of {crowd[0]:.2f}. Don't rely on their order "
                "until `videoaesbench agree` has checked it against people."
            )
        if lacking := [video for video in self.videos if video.problems]:
            causes = Counter(next(iter(video.problems.values())) for video in lacking)
            cause = causes.most_common(1)[0][0]
            example = next(video for video in lacking if cause in video.problems.values())
            warnings.append(
                f"Incomplete: something is missing for {len(lacking):,} of "
                f"{plural(len(self.videos), 'video')}, such as {example.video}: "
                f"{cause.rstrip('.')}. The same command asks again for what is missing."
            )
        return warnings

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `rate --json` prints."""
        return {
            "warnings": self.warnings,
            "complete": self.complete,
            "model": self.info.model,
            "name": self.info.name,
            "method": self.info.method,
            "together": self.info.together,
            "n": len(self.videos),
            "scored": sum(video.overall is not None for video in self.videos),
            "groups": {
                name: {"n": group.n, "rank": group.rank} | as_json(group.means)
                for name, group in self.groups.items()
            },
            "pairs": list(map(as_json, self.pairs)),
            "usage": self.usage,
            "notes": list(self.notes),
            "folder": str(self.folder),
        }


def read_ratings(folder: Path) -> Ratings:
    with reading(folder / INFO):
        stated = json.loads(current(folder, INFO).read_bytes())["format"]
        if stated > FORMAT:
            raise InputError(f"{folder} was written by a newer videoaesbench. Upgrade to read it.")
        info = from_json(RatingInfo, current(folder, INFO).read_bytes())
    return Ratings(folder, info, read_lines(current(folder, LINES), partial(from_json, RatedVideo)))
