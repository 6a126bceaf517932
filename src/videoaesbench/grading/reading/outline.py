"""A reply as a row of claims about options, some of them gathered into lists."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from videoaesbench.grading.reading import context as around
from videoaesbench.grading.reading.context import HOLE, REACH, Context
from videoaesbench.grading.reading.mentions import Mention


@dataclass(slots=True)
class Claim:
    mention: Mention
    context: Context
    at: int  # Its place in the outline's text.
    sentence: int  # Equal for the claims of one sentence.
    verdict: bool | None
    doubted: bool = False  # A list's item speaks against it, though with no verdict.
    siblings: list["Claim"] = field(
        default_factory=list
    )  # The list that it is in, itself included.


@dataclass(frozen=True)
class Outline:
    text: str  # Lower case, with a HOLE for each claim.
    claims: list[Claim]


def outline_of(text: str, mentions: list[Mention], *, lists: bool) -> Outline:
    ends = [0, *(mention.end for mention in mentions)]
    starts = [*(mention.start for mention in mentions), len(text)]
    gaps = [text[end:start].lower() for end, start in zip(ends, starts, strict=True)]
    holed = HOLE.join(gaps)
    claims = []
    at, sentence = -1, 0
    for mention, gap in zip(mentions, gaps, strict=False):
        # The full stop of "B. Some paraphrase" ends no sentence.
        after_label = bool(claims) and _is_bare_label(claims[-1])
        sentence += around.sentence_ends(gap, int(after_label and gap[:1] == "."), len(gap))
        at += len(gap) + 1
        context = around.context_of(holed[max(at - REACH, 0) : at], holed[at + 1 : at + REACH])
        claims.append(Claim(mention, context, at, sentence, context.verdict))
    if lists:
        _judge_items(holed, claims)
        _gather_lists(holed, claims)
    return Outline(holed, claims)


def _is_bare_label(claim: Claim) -> bool:
    return claim.mention.lettered and not claim.mention.worded and claim.context.bullet is not None


_ITEM_START = re.compile(r" ?[:|(✓✔✅✗✘❌-]")


def _judge_items(text: str, claims: list[Claim]) -> None:
    """Give each item, such as "B. Soft light: incorrect", the verdict that its text holds."""
    items = [
        claim
        for claim in claims
        if claim.context.bullet is not None
        or (claim.mention.lettered and _ITEM_START.match(text, claim.at + 1))
    ]
    stops = [*(item.at - len(item.context.bullet or "") for item in items[1:]), len(text)]
    for item, stop in zip(items, stops, strict=False):
        body = text[item.at + 1 : stop]
        if stop == len(text):  # What follows the last item's line is about the whole list.
            body = "\n".join(body.split("\n", 2)[: 2 if item.context.ends_line else 1])
        elif body.endswith(":\n"):
            body = body[:-1].rpartition("\n")[0]  # The next list's heading.
        if item.verdict is None:
            item.verdict = around.item_verdict(item.context.bullet or "")
        if item.verdict is None and len(items) > 1:
            item.verdict = around.item_verdict(body)
        item.doubted = around.item_doubted(body.partition("\n")[0])


def _gather_lists(text: str, claims: list[Claim]) -> None:
    """Link lines that start alike, with one option after another."""
    lines = [
        claim
        for claim in claims
        if claim.context.bullet is not None or (claim.context.declares and claim.context.ends_line)
    ]
    for previous, line in pairwise([None, *lines]):
        rejected = around.rejects_list(text[max(line.at - REACH, 0) : line.at])
        if previous and not rejected and _follows(previous, line, text):
            line.siblings = previous.siblings
            rejected = around.rejects_list(
                text[max(line.siblings[0].at - REACH, 0) : line.siblings[0].at]
            )
        line.siblings.append(line)
        if rejected and line.context.bullet is not None and not line.context.declares:
            line.verdict = False if line.verdict is None else line.verdict


def _follows(previous: Claim, line: Claim, text: str) -> bool:
    first, second = previous.mention, line.mention
    if line.context.bullet is None or line.context.declares or first.lettered != second.lettered:
        return False
    if any(item.mention.letters == second.letters for item in previous.siblings):
        return False
    adjacent = text.count("\n", previous.at, line.at) == 1
    if adjacent and previous.context.ends_line and line.context.ends_line:
        return True
    if previous.context.bullet is None or len(first.letters) > 1:
        return False
    alike = previous.context.ends_line == line.context.ends_line
    same_bullet = previous.context.bullet.strip("✓✔✅✗✘❌ ") == line.context.bullet.strip(
        "✓✔✅✗✘❌ "
    )
    in_order = first.letters < second.letters
    return (
        same_bullet
        and in_order
        and (alike or adjacent or not previous.context.ends_line)
        and (second.lettered or line.context.ends_clause)
    )
