"""The rules for a reply that never declares an answer, but leaves no doubt of it."""

import re

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.context import REACH
from videoaesbench.grading.reading.outline import Claim, Outline
from videoaesbench.grading.reading.pick import (
    Pick,
    is_echo,
    letters_of,
    walks_through,
    with_company,
)

# A number or a formula, with no word longer than a unit's name.
_FIGURE = re.compile(r"(?=.*[\dπ])(?:[^A-Za-z]|[A-Za-z]{1,3}+(?![A-Za-z]))++")


def implied(outline: Outline) -> Pick | None:
    if not outline.claims:
        return None
    last = outline.claims[-1]
    if last.verdict is None and last.mention.labelled and last.context.announced:
        return _closing(outline)  # "Final answer: the mood comes from (D)" outranks verdicts.
    return _verdicts(outline) or _closing(outline) or _in_passing(outline)


def _verdicts(outline: Outline) -> Pick | None:
    """The options that are called right, by the last word on each."""
    latest = {
        letter: claim
        for claim in outline.claims
        if claim.verdict
        or (claim.verdict is False and (claim.mention.lettered or claim.starts_line))
        for letter in claim.mention.letters
    }
    right = sorted({claim for claim in latest.values() if claim.verdict}, key=lambda c: c.at)
    if not right:
        return None
    if _concludes_with_the_false(outline.claims[-1]):
        return Pick("inverted")
    if outline.many and cues.REFUSES.search(outline.text, right[-1].at):
        return Pick("refusal")
    if outline.many and _leaves_some_open(outline, set(latest)):
        return _closing(outline, alone=True) or Pick("unfinished")
    wrong = frozenset(letter for letter, claim in latest.items() if not claim.verdict)
    return Pick("verdicts", tuple(right), wrong)


def _concludes_with_the_false(last: Claim) -> bool:
    """Whether the question may have asked for the false options, which turns every verdict."""
    context = last.context
    if context.declares:
        return last.verdict is False and not last.starts_line
    return context.concludes and bool(cues.FALSE_ONES.search(context.sentence))


def _leaves_some_open(outline: Outline, judged: set[str]) -> bool:
    """Whether a walk through the options takes one up and gives no verdict on it."""
    return any(
        claim.starts_line
        and claim.mention.labelled
        and not (claim.doubted or claim.letters <= judged)
        for claim in outline.claims
        if not claim.context.ends_line
    )


def _closing(outline: Outline, *, alone: bool = False) -> Pick | None:
    """A reply that ends with its answer. With `alone`, only one on a line of its own will do."""
    candidates = [claim for claim in outline.standing if _stands_out(claim, outline)]
    if not candidates or (alone and not candidates[-1].starts_line):
        return None
    last = candidates[-1]
    first = next(
        claim
        for claim in candidates
        if claim.sentence is last.sentence and (claim.mention.lettered or not last.mention.lettered)
    )
    pick = with_company("closing", first, outline)
    if is_echo(pick.claims, outline):
        return Pick("echo")
    if walks_through(last.items, outline) or not last.letters <= pick.letters:
        return Pick("several")
    return pick


def _stands_out(claim: Claim, outline: Outline) -> bool:
    mention, context = claim.mention, claim.context
    if not mention.letters:
        return False
    if claim.starts_line and context.ends_line:
        return True
    if (mention.labelled or (mention.worded and context.ends_clause)) and context.announced:
        return True
    if claim.sentence is not outline.claims[-1].sentence:
        return False
    if mention.labelled and context.drawn_above:
        return True
    if context.suggested and not mention.worded:
        return True
    if context.ends_line:
        return context.starts_sentence or context.concludes
    return context.concludes and mention.labelled


def _in_passing(outline: Outline) -> Pick | None:
    """Prose that names one option only, or one only by its letter or in its first sentence."""
    named = tuple(claim for claim in outline.standing if _is_named(claim, outline))
    if not named or not all(claim.letters for claim in outline.claims):
        return None
    lettered = tuple(claim for claim in named if claim.mention.lettered)
    spelt_out = any(claim.mention.worded for claim in lettered)
    if (outline.many or not spelt_out) and cues.REFUSES.search(outline.text):
        return None
    letters = letters_of(named)
    if letters & letters_of(claim for claim in outline.claims if claim.context.called_wrong):
        return None
    if is_echo(lettered, outline) or (outline.many and len(letters) == outline.count):
        return Pick("echo")
    first = named[0]
    together = all(claim.sentence is first.sentence or claim.context.added for claim in named)
    if len(letters) == 1 or (outline.many and together):
        return _unless_hedged(Pick("only_mention", named))
    leads = not cues.SENTENCE_END.search(outline.text, 0, first.at) and len(first.items) < 2
    opening = tuple(claim for claim in named if claim.sentence is first.sentence)
    if leads and not (outline.truth or outline.many) and letters_of(lettered) <= first.letters:
        return _unless_hedged(Pick("first_sentence", opening))
    return Pick("several")


def _unless_hedged(pick: Pick) -> Pick:
    """Refuse "some haze, or perhaps soft light", where the other guess is no option."""
    hedged = any(claim.context.after.lstrip(" ,").startswith("or ") for claim in pick.claims)
    return Pick("hedge") if hedged else pick


def _is_named(claim: Claim, outline: Outline) -> bool:
    mention, context = claim.mention, claim.context
    if mention.labelled:
        return mention.worded or not _is_explained(claim)
    if outline.truth:
        said = (
            context.sentence.endswith(("is ", "is", "'s ", ", ", ": ")) or context.starts_sentence
        )
        return said and len(mention.letters) == 1
    if mention.worded and _FIGURE.fullmatch(outline.plain, mention.start, mention.end):
        # Prose is full of numbers, so one counts only as the point of the last sentence.
        rest = context.after.rstrip(". ")
        in_last = len(rest) < REACH / 2 and not cues.SENTENCE_END.search(rest)
        return in_last and (not rest or context.sentence.endswith((" is ", " are ")))
    # To "Which is not used?", prose names what is used as readily as what is not.
    return mention.worded and not (outline.negative and _describes(claim))


def _describes(claim: Claim) -> bool:
    context = claim.context
    return not (context.suggested or context.concludes or cues.ITEM_DOUBT.search(context.after))


def _is_explained(claim: Claim) -> bool:
    """Whether it is the subject of "Option A means ...", which chooses nothing."""
    return claim.context.starts_sentence and not claim.context.ends_clause
