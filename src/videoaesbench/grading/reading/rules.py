"""Reading any reply that is more than a bare answer: the rules, strongest first."""

from collections.abc import Sequence

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.context import REACH
from videoaesbench.grading.reading.cut_off import breaks_off, had_finished
from videoaesbench.grading.reading.implied import implied
from videoaesbench.grading.reading.joining import join_mentions
from videoaesbench.grading.reading.letters import find_options
from videoaesbench.grading.reading.markup import GAP, first_turn, plain_reply
from videoaesbench.grading.reading.mention import Reading
from videoaesbench.grading.reading.outline import Outline
from videoaesbench.grading.reading.pick import Pick
from videoaesbench.grading.reading.stated import stated
from videoaesbench.grading.reading.truth import TRUE, find_lettered_truths, find_truths
from videoaesbench.grading.reading.wording import part_of_option
from videoaesbench.questions.taxonomy import QuestionType


def read_prose(
    answer: str, kind: QuestionType, options: Sequence[str], question: str | None, cut_off: bool
) -> Reading:
    text = plain_reply(answer)
    negative = bool(question and cues.NEGATIVE_QUESTION.search(question.lower()))
    if (turn := first_turn(text)) != text:
        outline = _outline(turn, kind, options, negative)
        if pick := stated(outline):
            return _reading(pick, outline)
    outline = _outline(text, kind, options, negative)
    if question is None and not outline.standing and _names_the_missing(outline):
        outline = _outline(text, kind, options, negative=True)
    pick = stated(outline)
    if cut_off and not (pick and had_finished(pick, outline, answer)):
        return Reading(None, "cut_off")
    if pick := pick or (None if GAP in text else implied(outline)):
        broke = not cut_off and breaks_off(pick, outline, answer)
        return Reading(None, "unfinished") if broke else _reading(pick, outline)
    is_fragment = not (outline.truth or outline.claims) and len(text) < REACH
    if is_fragment and (letter := part_of_option(text.rpartition(":")[2], options)):
        return Reading((letter,), "part_of_option")
    return Reading(None, "refusal" if cues.REFUSES.search(outline.text) else "no_choice")


def _names_the_missing(outline: Outline) -> bool:
    return any(claim.context.named_as_missing for claim in outline.claims)


def _outline(text: str, kind: QuestionType, options: Sequence[str], negative: bool) -> Outline:
    if kind is not QuestionType.TRUE_FALSE:
        mentions = find_options(text, options)
    else:
        mentions = find_lettered_truths(text, options) if options else find_truths(text)
    return Outline(text, join_mentions(mentions, text), kind, len(options), negative)


def _reading(pick: Pick, outline: Outline) -> Reading:
    for claim in pick.claims:
        if claim.mention.flaw:
            return Reading(None, claim.mention.flaw)
    letters = pick.letters
    if not letters:
        return Reading(None, "withdrawn" if pick.claims else pick.rule)
    if len(letters) > 1 and not outline.many:
        return Reading(None, "several")
    return Reading(TRUE in letters if outline.truth else tuple(sorted(letters)), pick.rule)
