"""A stored run's replies, read again."""

from dataclasses import replace

from videoaesbench.grading.grade import Grade, Status
from videoaesbench.grading.rotation import rotations
from videoaesbench.grading.score import combine_rotations, grade_reply
from videoaesbench.models.base import Finish, Reply
from videoaesbench.questions.question import Question


def regrade(question: Question, grade: Grade, keep_verdicts: bool) -> Grade:
    """What failed or was never asked stays so."""
    if grade.rotations:
        forms = zip(rotations(question), grade.rotations, strict=True)
        return combine_rotations([regrade(form, own, keep_verdicts) for form, own in forms])
    unscored = grade.reply is None or grade.status in (Status.FAILED, Status.NOT_ASKED)
    if unscored or (keep_verdicts and not question.closed):
        return grade
    finish: Finish = "cut_off" if grade.cut_off else "stop"
    reply = Reply(grade.reply or "", "refusal" if grade.rule == "refusal" else finish)
    again = grade_reply(question, reply)
    # The stored reply has lost its reasoning, which the literal comparison saw.
    return replace(again, prompt=grade.prompt, reasoning=grade.reasoning, exact=grade.exact)
