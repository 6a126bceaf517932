"""Making one mention of "A, B and D", and a flawed one of "A or B"."""

import re

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.context import REACH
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
_STRONG_JOINT = r"(?: and | ?[、和与及] ?)"  # It binds more tightly than a comma.
_REST_OF_LIST = {
    ",": re.compile(rf"(?:{_STRONG_JOINT}[A-Z])*+(?![,(]| ?不选)"),
    ";": re.compile(rf"(?:(?:,?{_STRONG_JOINT}|, ?)[A-Z])*+(?![,(]| ?不选)"),
}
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
    aside = text[second.start] == "(" and not second.labelled
    if _OWN_VERB.match(text, second.end) and (aside or gap.strip() not in ("and", "", "/", "&")):
        return True  # "B, and C is wrong", "B (C is close)".
    if gap == " " and first.labelled and second.flaw:
        return True  # "(C) X, then Y": the capital begins the option's words.
    if _turns_to_the_rejected(first, gap.strip(), second, text):
        return True
    if gap.startswith("."):  # "A. C." is a list, but "B. C, however, ..." is not.
        alike = second.lettered and first.worded == second.worded
        return not (alike and _ITEM_END.match(text, second.end))
    return first.lettered and second.worded and not second.lettered  # "B, the wide shot being far."


def _turns_to_the_rejected(first: Mention, stop: str, second: Mention, text: str) -> bool:
    """Whether one list ends and a denied one begins: "The answers are A, C; B and D are absent"."""
    if stop not in _REST_OF_LIST:
        return False
    rest = _REST_OF_LIST[stop].match(text, second.end, second.end + REACH)
    if not (rest and cues.DENIED.match(text[rest.end() : rest.end() + REACH].lower())):
        return False
    return bool(cues.DECLARED.search(text[max(first.start - REACH, 0) : first.start].lower()))
