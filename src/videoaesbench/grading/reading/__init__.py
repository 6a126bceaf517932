"""Reading the choice from a reply, without ever seeing the key. docs/replies.md has the rules."""

from collections.abc import Sequence

from videoaesbench.grading.reading.mention import Reading
from videoaesbench.grading.reading.reasoning import split_reasoning
from videoaesbench.questions.question import LETTERS
from videoaesbench.questions.taxonomy import QuestionType

__all__ = ["Reading", "read_choice", "split_reasoning"]


def read_choice(
    reply: str,
    kind: QuestionType,
    options: Sequence[str],
    *,
    question: str | None = None,
    cut_off: bool = False,
) -> Reading:
    """What a reply to a closed question chose.

    The `question` tells whether "D is not used" gives an answer or rules one out. `cut_off` says
    that the reply hit the token limit.

    >>> read_choice("Not B, so A.", QuestionType.SINGLE_CHOICE, ["Warm", "Cold"]).chosen
    ('A',)
    """
    if kind is QuestionType.OPEN_ENDED:
        raise ValueError("An open-ended question has no choice to read.")
    answer, reasoning = split_reasoning(reply)
    if not answer:
        return Reading(None, "only_reasoning" if reasoning else "empty")
    if not cut_off and (bare := _bare(answer, kind, len(options))):
        return bare
    # Most runs have only bare replies, and needn't wait for the patterns to compile.
    from videoaesbench.grading.reading.rules import read_prose

    return read_prose(answer, kind, options, question, cut_off)


def _bare(answer: str, kind: QuestionType, count: int) -> Reading | None:
    """Read a reply that is just what the prompt asked for."""
    word = answer.removesuffix(".")
    if kind is QuestionType.TRUE_FALSE:
        truth = {"true": True, "false": False}.get(word.lower())
        return None if truth is None else Reading(truth, "bare")
    letters = {part.strip() for part in word.split(",")}
    if len(letters) > 1 and kind is QuestionType.SINGLE_CHOICE:
        return None
    return Reading(tuple(sorted(letters)), "bare") if letters <= set(LETTERS[:count]) else None
