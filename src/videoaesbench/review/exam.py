"""Taking the test. Nothing here reads a key."""

from collections.abc import Mapping, Sequence

from videoaesbench.questions.question import Question
from videoaesbench.review.decisions import Reviews
from videoaesbench.review.desk import Desk, Json, Refused, as_reply, asked, asked_item
from videoaesbench.runs.views import Clip


class ExamDesk(Desk):
    mode = "test"

    def __init__(
        self, questions: Sequence[Question], clips: Mapping[str, Clip], reviews: Reviews
    ) -> None:
        super().__init__(questions, [asked_item(q, clips) for q in questions], reviews)

    def card(self, place: int, reviewer: str) -> Json:
        return asked(self.questions[place]) | {"answer": self.own_value(place, reviewer)}

    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        if action != "answer":
            raise Refused("A test takes only answers.")
        self.save(place, reviewer, "answer", as_reply(self.questions[place], value))

    def replies(self) -> dict[str, dict[str, str]]:
        """Each person's answers, by question id."""
        replies: dict[str, dict[str, str]] = {}
        for question, item in zip(self.questions, self.items, strict=True):
            for person, decision in self.reviews.latest(self.mode, item).items():
                replies.setdefault(person, {})[question.id] = str(decision.value)
        return replies
