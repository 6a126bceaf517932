"""Grading a run's open-ended replies, blind to the model, the judge and other people."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.grading.grade import Grade
from videoaesbench.grading.judge import SCALE
from videoaesbench.questions.question import Question
from videoaesbench.review.decisions import Reviews, fingerprint, reply_item
from videoaesbench.review.queue import Card, Entry, Queue, Refused


@dataclass(frozen=True)
class GradeCard(Card):
    question: str
    reference: str
    reply: str | None
    points: object
    scale: tuple[tuple[int, str], ...] = tuple(SCALE.items())


class GradeQueue(Queue):
    mode = "grade"

    def __init__(
        self,
        replies: Iterable[tuple[Question, Grade]],
        locate: Callable[[str], Path],
        reviews: Reviews,
    ) -> None:
        # Shuffled alike for everyone, so that people who stop early have graded one fair sample.
        self._replies = sorted(replies, key=lambda pair: fingerprint(pair[0].id))
        entries = [Entry(q.id, reply_item(q, grade), q.videos) for q, grade in self._replies]
        super().__init__(entries, locate, reviews)

    def card(self, place: int, reviewer: str) -> GradeCard:
        question, grade = self._replies[place]
        points = self.own_value(place, reviewer)
        return GradeCard(question.question, str(question.answer), grade.reply, points)

    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        if action != "grade" or type(value) is not int or value not in SCALE:
            raise Refused("A grade is 0, 1 or 2.")
        self.save(place, reviewer, "grade", value)
