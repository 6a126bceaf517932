from videoaesbench.questions.open import open_set as read_questions
from videoaesbench.questions.question import Question

question_from_row = Question.from_row
__all__ = ["question_from_row", "read_questions"]
