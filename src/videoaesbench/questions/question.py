"""One question, whatever file it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, Self

from videoaesbench.questions.cells import quoted
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.questions.videos import VideoFolders

LETTERS = ascii_uppercase
QUESTION_FIELDS = (
    *("id", "video", "type", "question", "options", "answer"),
    *("aspect", "dimension", "source"),
)

# Sorted option letters, or True or False.
Choice = tuple[str, ...] | bool


@dataclass(frozen=True)
class Question:
    """A question about a video, with its key."""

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
            "type": str(self.type),
            "question": self.question,
            "options": list(self.options) or None,
            "answer": answer,
            "aspect": self.aspect,
            "dimension": self.dimension,
            "source": self.source,
        }
        known = {name: value for name, value in row.items() if value is not None}
        return known | {name: value for name, value in self.extra.items() if name not in row}

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """The exact inverse of `to_row`, which tidies nothing. Raises ValueError with the cause."""
        if row.get("type") not in list(QuestionType):
            kinds = ", ".join(QuestionType)
            raise ValueError(f"the type {quoted(row.get('type'))} is not one of {kinds}")
        kind, options = QuestionType(row["type"]), _texts("options", row.get("options") or [])
        given = [name for name in ("aspect", "dimension", "source") if row.get(name) is not None]
        texts: dict[str, Any] = {
            name: _texts(name, [row.get(name)])[0] for name in ("id", "question", *given)
        }
        return cls(
            videos=_texts("video", row.get("video", [])),
            type=kind,
            answer=_exact_answer(kind, row.get("answer"), len(options)),
            options=options,
            extra={name: value for name, value in row.items() if name not in QUESTION_FIELDS},
            **texts,
        )


def spelt(answer: Choice | str) -> str:
    """A key as people write it: "B", "A, C" or "True"."""
    return ", ".join(answer) if isinstance(answer, tuple) else str(answer)


def _texts(name: str, value: object) -> tuple[str, ...]:
    """One text, or a list of them."""
    texts = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError(f"the {name} must be text, not {quoted(value)}")
    return texts


def _exact_answer(kind: QuestionType, answer: Any, options: int) -> Choice | str:
    if kind in (QuestionType.OPEN_ENDED, QuestionType.TRUE_FALSE):
        if options:
            raise ValueError(f"a question of type {kind} has no options")
        if kind is QuestionType.OPEN_ENDED:
            return _texts("answer", [answer])[0]
        if not isinstance(answer, bool):
            raise ValueError(f"the key {quoted(answer)} is neither true nor false")
        return answer
    if not 2 <= options <= len(LETTERS):
        raise ValueError(f"a {kind} question needs 2 to {len(LETTERS)} options, not {options}")
    letters = set(_texts("key", [answer] if kind is QuestionType.SINGLE_CHOICE else answer))
    if not letters or not letters <= set(LETTERS[:options]):
        last = LETTERS[options - 1]
        raise ValueError(f"the key {quoted(answer)} is not one of the options, A to {last}")
    return tuple(sorted(letters))
