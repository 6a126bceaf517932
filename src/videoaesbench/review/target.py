"""What the user named for review, and where people's decisions on it are kept."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.demo import DEMO
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.config import SetOptions
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz.plan import find_videos
from videoaesbench.tasks.quiz.run import INFO
from videoaesbench.text import plural, slug


@dataclass(frozen=True)
class ReviewedSet:
    whole: QuestionSet
    chosen: QuestionSet  # By --where and --limit.
    clips: Mapping[str, Clip]

    def watchable(self, questions: Iterable[Question]) -> list[Question]:
        return [q for q in questions if all(name in self.clips for name in q.videos)]

    @property
    def test_folder(self) -> Path:
        return Path("runs", f"{slug(self.whole.name, 40)}-reviews")

    @property
    def check_folder(self) -> Path:
        path = Path(self.whole.origin)
        return path.with_name(f"{path.stem}-reviews") if path.is_absolute() else self.test_folder


@dataclass(frozen=True)
class Target:
    """A run's folder or a set, with the options that say which part of it, and where."""

    data: str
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

    def read(self) -> QuestionSet:
        if self.data == "demo":
            return replace(open_set(DEMO), name="demo", origin="demo")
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
        if left_out := [*chosen.skipped, *problems]:
            Progress().note(f"Leaving out {plural(len(left_out), 'question')}:")
            Progress().notes(list(dict.fromkeys(left_out)), most=5)
        return ReviewedSet(whole, chosen, videos.found)
