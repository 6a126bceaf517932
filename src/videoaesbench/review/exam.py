"""Taking the test. Nothing here reads a key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.review.decisions import Reviews, fingerprint
from videoaesbench.review.queue import Card, Entry, Queue, Refused
from videoaesbench.runs.views import Clip

LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class Wording(Card):
    """A question without its key. Its id and other fields could give that away too."""

    type: QuestionType
    question: str
    options: tuple[str, ...]

    @classmethod
    def of(cls, question: Question) -> "Wording":
        return cls(question.type, question.question, question.options)


@dataclass(frozen=True)
class ExamCard(Wording):
    answer: object


class ExamQueue(Queue):
    mode = "test"

    def __init__(
        self, questions: Sequence[Question], clips: Mapping[str, Clip], reviews: Reviews
    ) -> None:
        self._questions = questions
        entries = [Entry(q.id, asked_item(q, clips), q.videos) for q in questions]
        super().__init__(entries, lambda name: clips[name].path, reviews)

    def card(self, place: int, reviewer: str) -> ExamCard:
        asked = self._questions[place]
        return ExamCard(asked.type, asked.question, asked.options, self.own_value(place, reviewer))

    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        if action != "answer":
            raise Refused("A test takes only answers.")
        self.save(place, reviewer, "answer", as_reply(self._questions[place], value))

    def replies(self) -> dict[str, dict[str, str]]:
        """Each person's answers, by question id."""
        replies: dict[str, dict[str, str]] = {}
        for entry in self.entries:
            for person, decision in self.reviews.latest(self.mode, entry.item).items():
                replies.setdefault(person, {})[entry.id] = str(decision.value)
        return replies


def asked_item(question: Question, clips: Mapping[str, Clip]) -> str:
    """Videos count by their content: a folder can move, and a new set can reuse a name."""
    digests = [clips[name].digest for name in question.videos]
    return fingerprint(question.id, Wording.of(question), digests)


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
