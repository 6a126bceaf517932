"""What the three modes share: cards to decide on, and the decisions so far."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.review.decisions import Mode, Reviews, fingerprint
from videoaesbench.runs.views import Clip

LONGEST_TEXT = 20_000

Json = dict[str, Any]


class Refused(Exception):
    """Why a decision can't be taken, in words that the page may show."""


class Desk(ABC):
    """A card for each question, found by its place. `card` is all that the page learns of one."""

    mode: ClassVar[Mode]

    def __init__(self, questions: Sequence[Question], items: Sequence[str], reviews: Reviews):
        self.questions = questions
        self.items = items  # What each card's decisions are filed under.
        self.reviews = reviews

    @abstractmethod
    def card(self, place: int, reviewer: str) -> Json: ...

    @abstractmethod
    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        """Save a decision, or raise Refused."""

    def done(self, place: int, reviewer: str) -> bool:
        return reviewer in self.reviews.latest(self.mode, self.items[place])

    def own_value(self, place: int, reviewer: str) -> object:
        decision = self.reviews.latest(self.mode, self.items[place]).get(reviewer)
        return decision.value if decision else None

    def save(
        self, place: int, reviewer: str, action: str, value: object, version: str | None = None
    ) -> None:
        self.reviews.add(
            reviewer,
            mode=self.mode,
            id=self.questions[place].id,
            item=self.items[place],
            action=action,
            value=value,
            version=version,
        )


@dataclass(frozen=True)
class Review:
    desk: Desk
    locate: Callable[[str], Path]
    update: Callable[[], None]  # Brings results up to date with the decisions.
    name: str | None  # None where the page asks.


def asked(question: Question) -> Json:
    """A question without its key. Its id and other fields could give that away too."""
    return {"type": question.type, "question": question.question, "options": question.options}


def asked_item(question: Question, clips: Mapping[str, Clip]) -> str:
    """Videos count by their content: a folder can move, and a new set can reuse a name."""
    return fingerprint(question.id, asked(question), [clips[v].digest for v in question.videos])


def as_reply(question: Question, value: object) -> str:
    """A person's answer, written as a model is asked to write it."""
    if not question.closed:
        if isinstance(value, str) and 0 < len(value.strip()) <= LONGEST_TEXT:
            return value.strip()
        raise Refused(f"Write an answer, of at most {LONGEST_TEXT:,} characters.")
    allowed = question.letters or ("True", "False")
    most = len(allowed) if question.type is QuestionType.MULTIPLE_CHOICE else 1
    chosen = value.split(", ") if isinstance(value, str) else []
    if not 0 < len(chosen) <= most or not set(chosen) <= set(allowed):
        raise Refused("Choose an answer.")
    return ", ".join(sorted(set(chosen)))


def key_as_reply(question: Question) -> str:
    key = question.answer
    return ", ".join(key) if isinstance(key, tuple) else str(key)
