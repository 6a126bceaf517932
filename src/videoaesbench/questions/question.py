"""One question, whatever file it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.questions.videos import VideoFolders

LETTERS = ascii_uppercase

# Sorted option letters, or True or False.
Choice = tuple[str, ...] | bool


@dataclass(frozen=True)
class Question:
    id: str
    videos: tuple[str, ...]  # As the file names them. Two where a question compares a pair.
    type: QuestionType
    question: str
    answer: Choice | str  # The key, or an open-ended question's reference text.
    options: tuple[str, ...] = ()  # Without their letters. Empty for True/False and open-ended.
    aspect: str | None = None
    dimension: str | None = None
    source: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)  # The file's other fields, as JSON.
    # Where its set found its videos, so that a plain list of questions finds them too.
    folders: VideoFolders | None = field(default=None, compare=False, repr=False)

    @property
    def footage(self) -> tuple[str, ...]:
        """The recordings that it is about: its videos, or the one that they are edits of.

        Questions that share any of it aren't independent. It is empty where there is no video.
        """
        source = self.extra.get("source_video")
        return (str(source),) if source else tuple(sorted(self.videos))

    @property
    def closed(self) -> bool:
        return self.type is not QuestionType.OPEN_ENDED

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(LETTERS[: len(self.options)])

    def to_row(self) -> dict[str, Any]:
        """The question in our own layout."""
        answer: object = self.answer
        if isinstance(answer, tuple):
            answer = answer[0] if self.type is QuestionType.SINGLE_CHOICE else list(answer)
        row = {
            "id": self.id,
            "video": self.videos[0] if len(self.videos) == 1 else list(self.videos),
            "type": self.type.value,
            "question": self.question,
            "options": list(self.options) or None,
            "answer": answer,
            "aspect": self.aspect,
            "dimension": self.dimension,
            "source": self.source,
        }
        known = {name: value for name, value in row.items() if value is not None}
        return known | {name: value for name, value in self.extra.items() if name not in row}


def spelt(answer: Choice | str) -> str:
    return ", ".join(answer) if isinstance(answer, tuple) else str(answer)
