"""Whether a reply that hit the token limit had finished giving its answer."""

import re

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.context import REACH
from videoaesbench.grading.reading.markup import CLOSED
from videoaesbench.grading.reading.outline import Outline
from videoaesbench.grading.reading.pick import Pick

_STOPS = re.compile(rf"[^\n{cues.HOLE}]{{0,{REACH}}}?(?:[.!。\n]|\b(?:because|since)\b|因为)")
_PROSE = re.compile(r"[.。\n]\s?(?:[a-z']+[ ,:]+[a-z]|[\u4e00-\u9fff]{2})|,? (?:because|since) ")
_EXPLAINS = re.compile(r", \w+ \w")
_GOES_BACK = re.compile(r"\b(?:let me|let's|but|however|or)\b[^.\n]*\Z")


def had_finished(pick: Pick, outline: Outline, reply: str) -> bool:
    if not pick.claims:
        return False
    last = pick.claims[-1]
    rest = outline.text[last.at + 1 :]
    ending = rest[-REACH:]
    if cues.RECONSIDERS.search(rest) or cues.DECLARED.search(ending) or _GOES_BACK.search(ending):
        return False
    if pick.rule == "tag":
        return CLOSED in rest
    if pick.rule == "json" or (pick.rule == "box" and reply.rstrip("$\\]). ").endswith("}")):
        return True
    if not (_STOPS.match(rest) or (outline.truth and _EXPLAINS.match(rest))):
        return False
    if outline.many:  # Another item may have been about to follow.
        is_item = len(last.letters) == 1 and (last.starts_line or last.mention.worded)
        return not is_item and (rest[0] in ".。" or bool(_PROSE.match(rest)))
    if last.starts_line and last.mention.letters == "A" and not outline.truth:
        # It may be the first item of a survey, until ordinary prose follows it.
        return last.context.ends_line and bool(_PROSE.match(rest)) and last is outline.claims[-1]
    return True
