"""Making one mention of "A, B and D", and a flawed one of "A or B"."""

import re

from videoaesbench.grading.reading.markup import BOX
from videoaesbench.grading.reading.mention import Mention
from videoaesbench.questions.question import LETTERS

_AND = (
    rf"[ ,;/&+、|{BOX}-]|以及|[和与及]"
    r"|\b(?:and|as well as|along with|together with|plus|also|both|an?|the)\b"
    r"|(?:(?<=,)|(?<=and))\n(?![A-Z][.)])"  # A list that wraps.
)
_OR = r"\b(?:n?or|maybe|perhaps|possibly|either)\b|或者?是?|还是"
_JOINT = re.compile(rf"(?i)\.?(?:{_AND}|\(?(?:{_OR}))*+")
_HEDGE = re.compile(rf"(?i){_OR}")
_RANGE = re.compile(r" (?:to|through) |[到至]|(?<=A)-")
_OWN_VERB = re.compile(r" (?:is|isn't|does|doesn't|would|seems|has|was)\b")
_ARE_WRONG = re.compile(r"(?:,? (?:and )?[A-Z]){0,25} are (?:wrong|incorrect|not)\b")
_ITEM_END = re.compile(r"[.\n]|$")


def join_mentions(mentions: list[Mention], text: str) -> list[Mention]:
    joined: list[Mention] = []
    for mention in mentions:
        if not (joined and _extend(joined[-1], mention, text)):
            joined.append(mention)
    return joined


def _extend(first: Mention, second: Mention, text: str) -> bool:
    if not (first.letters and second.letters):
        return False
    gap = text[first.end : second.start]
    between = ""
    chained = text.startswith("-", second.end)  # "A-C-D" is a list.
    is_range = _RANGE.fullmatch(text, first.end, second.start) and not chained
    if is_range and first.lettered and second.lettered:
        between = LETTERS[LETTERS.index(first.letters[-1]) : LETTERS.index(second.letters[0])]
    elif not _JOINT.fullmatch(gap):
        return False
    elif _HEDGE.search(gap):
        first.flaw = first.flaw or (None if first.letters == second.letters else "hedge")
    elif _starts_afresh(first, gap, second, text):
        return False
    first.end = second.end
    first.letters = "".join(dict.fromkeys(first.letters + between + second.letters))
    first.labelled = first.labelled or second.labelled
    first.flaw = first.flaw or second.flaw
    return True


def _starts_afresh(first: Mention, gap: str, second: Mention, text: str) -> bool:
    """Whether the second mention begins a new thought, though only a stop or comma parts them."""
    if _OWN_VERB.match(text, second.end) and gap.strip() not in ("and", "", "/", "&"):
        return True  # "B, and C is wrong."
    if gap == " " and first.labelled and second.flaw:
        return True  # "(C) X, then Y": the capital begins the option's words.
    given = text.endswith(("nswer is ", "nswer: "), 0, first.start)
    if given and gap[:1] in (",", ";") and _ARE_WRONG.match(text, second.end):
        return True  # "The answer is B; A and C are wrong."
    if gap.startswith("."):  # "A. C." is a list, but "B. C, however, ..." is not.
        alike = second.lettered and first.worded == second.worded
        return not (alike and _ITEM_END.match(text, second.end))
    return first.lettered and second.worded and not second.lettered  # "B, the wide shot being far."
