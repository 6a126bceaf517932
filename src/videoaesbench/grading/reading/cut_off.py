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
_GOES_BACK = re.compile(r"\b(?:let me|let's|but|however|or)\b[^.\n]*\Z")


def breaks_off(pick: Pick, outline: Outline, reply: str) -> bool:
    """Whether a reply stops while it weighs the options, though no service said that it was cut."""
    if not pick.claims or pick.rule in ("tag", "box", "json", "declared", "correction"):
        return outline.many and outline.text.endswith(f"{cues.HOLE} and")
    last, line = pick.claims[-1], reply.rpartition("\n")[2]
    context = last.context
    if not context.after.strip(".") and _is_next_up(last, outline):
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


def _is_next_up(last: Claim, outline: Outline) -> bool:
    """Whether its turn has only just come, in a walk through the options."""
    mention = last.mention
    if mention.letters == "A" and not outline.truth:
        is_item = mention.labelled or bool(last.context.after)
        return is_item and bool(cues.GOES_THROUGH.search(last.context.before))
    if last.context.sentence.lstrip().startswith(("next", "now")):
        return mention.labelled and not last.context.after
    heads = [c.mention for c in outline.claims[:-1] if c.context.starts_sentence][-1:]
    follows = any(h.labelled and h.letters + mention.letters in LETTERS for h in heads)
    return (
        follows
        and last.context.starts_sentence
        and mention.labelled
        and not (mention.worded or last.context.after)
    )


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
