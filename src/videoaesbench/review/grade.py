"""Grading a run's open-ended replies, blind to the model, the judge and other people."""

from collections.abc import Iterable

from videoaesbench.grading.grade import Grade
from videoaesbench.grading.judge import SCALE
from videoaesbench.questions.question import Question
from videoaesbench.review.decisions import Reviews, fingerprint, reply_item
from videoaesbench.review.desk import Desk, Json, Refused, asked


class GradeDesk(Desk):
    mode = "grade"

    def __init__(self, replies: Iterable[tuple[Question, Grade]], reviews: Reviews) -> None:
        # Shuffled alike for everyone, so that people who stop early have graded one fair sample.
        self._replies = sorted(replies, key=lambda pair: fingerprint(pair[0].id))
        items = [reply_item(question, grade) for question, grade in self._replies]
        super().__init__([question for question, _ in self._replies], items, reviews)

    def card(self, place: int, reviewer: str) -> Json:
        question, grade = self._replies[place]
        return asked(question) | {
            "reference": question.answer,
            "reply": grade.reply,
            "scale": list(SCALE.items()),
            "points": self.own_value(place, reviewer),
        }

    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        if action != "grade" or type(value) is not int or value not in SCALE:
            raise Refused("A grade is 0, 1 or 2.")
        self.save(place, reviewer, "grade", value)
