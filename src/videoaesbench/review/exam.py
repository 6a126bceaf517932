"""Taking the test. Nothing here reads a key."""

from collections.abc import Mapping
from dataclasses import dataclass

from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.review.decisions import Reviews, fingerprint
from videoaesbench.review.queue import Card, Queue, QueueEntry, Refused
from videoaesbench.review.target import ReviewedSet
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

    def __init__(self, found: ReviewedSet, reviews: Reviews) -> None:
        self._questions = found.questions
        entries = {
            id: QueueEntry(id, asked_item(question, found.clips), question.videos)
            for id, question in self._questions.items()
        }
        shown = [entries[id] for id in found.shown]
        super().__init__(reviews, list(entries.values()), shown, found.locate, found.left_out)

    def card(self, entry: QueueEntry, reviewer: str) -> ExamCard:
        asked = self._questions[entry.id]
        return ExamCard(asked.type, asked.question, asked.options, self.own_value(entry, reviewer))

    def decide(self, entry: QueueEntry, reviewer: str, action: str, value: object) -> None:
        if action != "answer":
            raise Refused("A test takes only answers.")
        self.save(entry, reviewer, "answer", as_reply(self._questions[entry.id], value))

    def replies(self) -> dict[str, dict[str, str]]:
        """Each person's answers, by question id."""
        replies: dict[str, dict[str, str]] = {}
        for entry in self.everything:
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
