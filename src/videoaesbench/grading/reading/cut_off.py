"""Whether a reply that stops short had finished giving its answer."""

import re

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.context import REACH
from videoaesbench.grading.reading.markup import CLOSED
from videoaesbench.grading.reading.outline import Claim, Outline
from videoaesbench.grading.reading.pick import Pick
from videoaesbench.grading.reading.reasoning import RECONSIDERS
from videoaesbench.questions.question import LETTERS

_STOPS = re.compile(rf"[^\n{cues.HOLE}]{{0,{REACH}}}?(?:[.!。\n]|\b(?:because|since)\b|因为)")
_PROSE = re.compile(r"[.。\n]\s?(?:[a-z']+[ ,:]+[a-z]|[\u4e00-\u9fff]{2})|,? (?:because|since) ")
_EXPLAINS = re.compile(r", \w+ \w")
_HEADING = re.compile(r"(?::|\boptions?\.)\n.{0,4}\Z")
_UNSETTLED = re.compile(r"(?:[a-z,]|\bno[.!])\Z")
_GOES_BACK = re.compile(r"\b(?:let me|let's|but|however|or)\b[^.\n]*\Z")


def breaks_off(pick: Pick, outline: Outline, reply: str) -> bool:
    """Whether a reply stops while it weighs the options, though no service said that it was cut."""
    if not pick.claims or pick.rule in ("tag", "box", "json"):
        return False
    last, line = pick.claims[-1], reply.rpartition("\n")[2]
    context = last.context
    if _leaves_hanging(last, outline):
        return True
    if pick.rule in ("declared", "correction"):
        return False
    if _stops_mid_survey(pick, outline) or _stops_in_first_item(pick, outline):
        return True
    unclosed = line.count("**") % 2 or line.count("(") > line.count(")")
    if not (unclosed or cues.TRAILS_OFF.search(outline.text[-2 * REACH :])):
        return False
    if pick.rule == "opening":
        return last.mention.worded and context.after[:1] in (":", " ")
    if last.starts_line and context.ends_line:
        return outline.many or (last.mention.letters == "A" and last.mention.labelled)
    weighed = last.starts_line or context.starts_sentence or not _STOPS.match(context.after)
    return outline.many or (weighed and not last.verdict)


def _leaves_hanging(last: Claim, outline: Outline) -> bool:
    """Whether an answer is followed by no more than "or", or by second thoughts that stop short."""
    rest = outline.text[last.at + 1 :]
    if rest in (" or", " and") or (outline.many and rest == "," and len(last.letters) == 1):
        return True
    if not rest and outline.plain.endswith(" is a"):  # The article, after sentences with capitals.
        return ". " in outline.text and not outline.plain.islower()
    _, *thoughts = RECONSIDERS.split(rest[-REACH:])
    return bool(thoughts and _UNSETTLED.search(thoughts[-1]) and "yes" not in thoughts[-1])


def _stops_in_first_item(pick: Pick, outline: Outline) -> bool:
    """Whether it opens with "Option A: ...", as a survey does, and never ends that sentence."""
    first = pick.claims[-1]
    heads = pick.rule == "opening" and first.mention.letters == "A" and first.mention.labelled
    rest = outline.text[first.at + 1 :]
    unended = len(rest) < REACH and not (first.verdict or _STOPS.match(rest))
    return heads and unended and bool(cues.STILL_WEIGHS.search(rest))


def _stops_mid_survey(pick: Pick, outline: Outline) -> bool:
    """Whether a reply sets out to go through the options, and ends before the last of them."""
    last = outline.claims[-1]
    if outline.truth or (last.verdict and not outline.many):
        return False
    if last.verdict is None and last.context.taken_up:
        return pick.rule == "only_mention" or not last.context.after.strip(".")
    if not last.context.after and _follows_in_turn(last, outline):
        return True
    heads = [c for c in outline.claims if c.starts_line or c.context.starts_sentence]
    firsts = [claim for claim in heads if claim.mention.letters == "A"]
    if not firsts or last not in heads or last.mention.letters == LETTERS[outline.count - 1]:
        return False
    if last.mention.worded and last.context.ends_line and not _HEADING.search(last.context.before):
        return False  # An answer on a line of its own, and not the first item under a heading.
    rest = outline.text[last.at :]
    ends_there = "\n" not in rest and not cues.CONCLUDES.search(rest)
    in_turn = last is firsts[-1] or heads[-2].mention.letters + last.mention.letters in LETTERS
    return ends_there and in_turn and bool(cues.GOES_THROUGH.search(firsts[-1].context.before))


def _follows_in_turn(last: Claim, outline: Outline) -> bool:
    """Whether it is the bare "Option C" after a sentence on "Option B"."""
    mention = last.mention
    heads = [c.mention for c in outline.claims[:-1] if c.context.starts_sentence][-1:]
    follows = any(h.labelled and h.letters + mention.letters in LETTERS for h in heads)
    return follows and last.context.starts_sentence and mention.labelled and not mention.worded


def had_finished(pick: Pick, outline: Outline, reply: str) -> bool:
    if not pick.claims:
        return False
    last = pick.claims[-1]
    rest = outline.text[last.at + 1 :]
    ending = rest[-REACH:]
    if RECONSIDERS.search(rest) or cues.DECLARED.search(ending) or _GOES_BACK.search(ending):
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
