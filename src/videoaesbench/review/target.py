"""What the user named for review, and where people's decisions on it are kept."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.videos import VideoFolders
from videoaesbench.review.decisions import Mode
from videoaesbench.runs.config import SetOptions, flag
from videoaesbench.runs.views import Clip, hash_videos
from videoaesbench.tasks.quiz.plan import find_videos
from videoaesbench.tasks.quiz.run import INFO
from videoaesbench.text import plural, slug


@dataclass(frozen=True)
class ReviewedSet:
    whole: QuestionSet
    chosen: QuestionSet  # By --where and --limit.
    clips: Mapping[str, Clip]
    left_out: Sequence[str]  # Lines for the terminal.

    @property
    def questions(self) -> dict[str, Question]:
        """Those of the whole set whose videos are there, by id."""
        return {q.id: q for q in self.whole if all(name in self.clips for name in q.videos)}

    @property
    def shown(self) -> list[str]:
        watchable = self.questions
        return [question.id for question in self.chosen if question.id in watchable]

    def locate(self, name: str) -> Path:
        return self.clips[name].path

    @property
    def test_folder(self) -> Path:
        return Path("runs", f"{slug(self.whole.name, 40)}-reviews")

    @property
    def check_folder(self) -> Path:
        path = Path(self.whole.origin)
        return path.with_name(f"{path.stem}-reviews") if path.is_absolute() else self.test_folder


@dataclass(frozen=True)
class Target:
    """A run, a set or a folder of videos, with the options that say which part, and where."""

    data: str
    mode: Mode | None = None  # None leaves it to what `data` is.
    reviews: Path | None = None
    options: SetOptions = field(default_factory=SetOptions)

    def __str__(self) -> str:
        return self.data

    @property
    def path(self) -> Path:
        return Path(self.data).expanduser()

    @property
    def is_run(self) -> bool:
        return os.path.isfile(self.path / INFO)  # noqa: PTH113 - it takes names that no file can have

    @property
    def is_for_rating(self) -> bool:
        if self.mode or self.data == "demo" or not os.path.isdir(self.path):  # noqa: PTH112
            return self.mode == "rate"
        return not self.is_run and not (self.path / "questions.jsonl").exists()

    @property
    def ratings_folder(self) -> Path:
        folder = self.path.resolve()
        return self.reviews or folder.parent / f"{folder.name}-reviews"

    def read(self) -> QuestionSet:
        return open_set(self.data, videos=self.options.videos, fields=self.options.fields)

    def select(self, questions: QuestionSet) -> QuestionSet:
        by = self.options
        return questions.select(by.where, by.limit, by.sample, by.seed, by.skip_problems)

    def open_set(self) -> ReviewedSet:
        whole = self.read()
        chosen, videos = self.select(whole), find_videos(whole)
        problems = list(filter(None, (videos.problem(q.videos) for q in chosen)))
        if len(problems) == len(chosen):
            raise InputError(problems[0])
        left_out = _leaving_out([*chosen.skipped, *problems], "question")
        return ReviewedSet(whole, chosen, videos.found, left_out)

    def open_videos(self) -> tuple[Mapping[str, Clip], list[str]]:
        """The folder's videos by their paths in it, and lines on those that can't be read."""
        if not self.path.is_dir():
            raise InputError(f"--mode rate takes a folder of videos, and {self} is none.")
        if unfit := sorted(self.options.given().keys() - {"limit"}):
            raise InputError(f"{self} is a folder to rate: drop {flag(unfit[0])}.")
        folder = self.path.absolute()
        paths = sorted(VideoFolders([folder]).videos())
        videos = hash_videos({path.relative_to(folder).as_posix(): path for path in paths})
        if not videos.found:
            raise InputError(f"{self} holds no videos, no questions.jsonl and no {INFO}.")
        return videos.found, _leaving_out(list(videos.problems.values()), "video")


def _leaving_out(causes: Sequence[str], noun: str, most: int = 5) -> list[str]:
    distinct = list(dict.fromkeys(causes))
    more = [f"... and {len(distinct) - most:,} more."] if len(distinct) > most else []
    return [f"Leaving out {plural(len(causes), noun)}:", *distinct[:most], *more] if causes else []
