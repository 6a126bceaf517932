"""From a reply to a grade."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from videoaesbench.grading.grade import Grade, Status, Verdict
from videoaesbench.grading.reading import read_choice, split_reasoning
from videoaesbench.models.base import Reply
from videoaesbench.questions.question import Question

HUMAN = "human"  # As a judge: the people who graded the run on the review page.
CUT_OFF = "the reply was cut off before it answered; raise --max-tokens"


def grade_reply(question: Question, reply: Reply) -> Grade:
    """An open-ended answer comes back unjudged, for `apply_verdicts`."""
    answer, thoughts = split_reasoning(reply.text)
    unfinished = is_unfinished(reply)
    grade = Grade(
        question.id,
        Status.NO_ANSWER,
        reply=reply.text if thoughts is None else answer,
        score=0.0,
        exact=_is_exact(question, reply.text) if question.closed else None,
        cut_off=reply.finish == "cut_off",
        reasoning=reply.reasoning or thoughts,
    )
    if reply.finish == "refusal":
        return replace(grade, rule="refusal", exact=False if question.closed else None)
    if question.closed:
        reading = read_choice(
            reply.text,
            question.type,
            question.options,
            question=question.question,
            cut_off=grade.cut_off,
        )
        grade = replace(grade, rule=reading.rule, chosen=reading.chosen)
        if reading.chosen is not None:
            right = reading.chosen == question.answer
            return replace(grade, status=Status.GRADED, score=float(right))
    elif answer.strip() and not unfinished:
        return replace(grade, status=Status.UNJUDGED, score=None)
    if unfinished:  # Our limit stopped the model, so this says nothing about what it sees.
        return replace(grade, status=Status.FAILED, score=None, exact=None, error=CUT_OFF)
    return grade


def is_unfinished(reply: Reply) -> bool:
    """Cut off while it still had something to say. More room wouldn't end a loop."""
    if reply.finish != "cut_off":
        return False
    answer = split_reasoning(reply.text)[0]
    return not answer or answer.count(answer[-40:]) < 3


def failed(question: Question, cause: str) -> Grade:
    return Grade(question.id, Status.FAILED, error=cause)


def _is_exact(question: Question, text: str) -> bool:
    key = question.answer
    spellings = [gap.join(key) for gap in (",", ", ", "")] if isinstance(key, tuple) else [str(key)]
    return text.strip().lower() in map(str.lower, spellings)


def combine_rotations(grades: Sequence[Grade]) -> Grade:
    """Right only if right in every order."""
    if len(grades) == 1:
        return grades[0]
    if broken := next((grade for grade in grades if grade.score is None), None):
        return replace(broken, rotations=tuple(grades))
    silent = all(grade.status is Status.NO_ANSWER for grade in grades)
    return replace(
        grades[0],
        status=Status.NO_ANSWER if silent else Status.GRADED,
        score=float(all(grade.score for grade in grades)),
        exact=all(grade.exact for grade in grades),
        rotations=tuple(grades),
    )


def is_human(judge: str) -> bool:
    return judge.startswith(f"{HUMAN}:")


def apply_verdicts(grade: Grade, verdicts: Sequence[Verdict], judges: Sequence[str]) -> Grade:
    """Half the mean of the judges' points. People stand in when named, or when no judge is."""
    panel = [
        [v for v in verdicts if (is_human(v.judge) if judge == HUMAN else v.judge == judge)]
        for judge in judges or [HUMAN]
    ]
    grade = replace(grade, status=Status.UNJUDGED, score=None, error=None, verdicts=tuple(verdicts))
    if not all(panel):
        return grade
    # A mean over whichever judges happened to answer would be a different measure for each row.
    if broken := next((v for own in panel for v in own if v.points is None), None):
        return replace(grade, error=f"no valid verdict from {broken.judge}: {broken.reason[:200]}")
    points = statistics.fmean(statistics.fmean(v.points or 0 for v in own) for own in panel)
    return replace(grade, status=Status.GRADED, score=points / 2)
