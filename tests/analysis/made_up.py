"""Questions, grades and runs with chosen scores."""

import random

from videoaesbench import Result
from videoaesbench.analysis import summary
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import ASPECT_OF, DIMENSIONS, SOURCES, QuestionType
from videoaesbench.tasks.quiz.run import DataInfo, RunInfo
from videoaesbench.tasks.quiz.settings import Settings

SINGLE, MULTIPLE, TRUE_FALSE, OPEN = QuestionType
KEYS = {SINGLE: ("A",), MULTIPLE: ("A", "B"), TRUE_FALSE: True, OPEN: "Warm, low light."}


def question(id, type=SINGLE, **fields):
    options = ("Warm", "Cool", "Grey", "Neon") if type in (SINGLE, MULTIPLE) else ()
    usual = {"videos": (f"{id}.mp4",), "question": f"What of {id}?", "answer": KEYS[type]}
    return Question(id=str(id), type=type, **(usual | {"options": options} | fields))


def graded(questions, scores):
    return [
        Grade(q.id, Status.FAILED if score is None else Status.GRADED, reply="A", score=score)
        for q, score in zip(questions, scores, strict=True)
    ]


def answered(questions, choices):
    return [
        Grade(
            q.id, Status.GRADED, reply=str(choice), chosen=choice, score=float(choice == q.answer)
        )
        for q, choice in zip(questions, choices, strict=True)
    ]


def varied(count):
    """Questions of every type, dimension and source."""
    return [
        question(
            f"q{n}",
            list(QuestionType)[n // 12 % 4],
            dimension=DIMENSIONS[n % 12],
            aspect=ASPECT_OF[DIMENSIONS[n % 12]],
            source=SOURCES[n % 5],
        )
        for n in range(count)
    ]


def by_luck(questions, accuracy, seed=0):
    dice = random.Random(seed)
    return graded(questions, [float(dice.random() < accuracy) for _ in questions])


def make_run(
    folder, questions, grades, *, videos=None, official=False, subset=None, audit=(), **settings
):
    settings = Settings(**({"model": "openai:m", "judges": ("openai:j",)} | settings))
    data = DataInfo("set", "set.jsonl", "0" * 64, official=official, subset=subset)
    info = RunInfo(2, settings, data, "videoaesbench run set.jsonl", {"python": "3.11"})
    return Result(folder, info, questions, grades, videos or {}, audit)


def summarise(*arguments, **keywords):
    """As JSON, whose fields users rely on."""
    return summary.summarise(*arguments, **keywords).to_json()
