"""A reply as a row of claims about options, some of them gathered into lists."""

import re
from dataclasses import dataclass, field

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.context import REACH, Context, context_of
from videoaesbench.grading.reading.mention import Mention
from videoaesbench.questions.taxonomy import QuestionType


@dataclass(slots=True, eq=False)
class Claim:
    """A mention, and what the reply says about it."""

    mention: Mention
    context: Context
    at: int  # Its place in the outline's text.
    sentence: list["Claim"]  # The claims of its sentence, itself included.
    verdict: bool | None
    doubted: bool = False  # It is an item whose text speaks against it, though with no verdict.
    items: list["Claim"] = field(default_factory=list)  # The list that it is in, if any.

    @property
    def letters(self) -> set[str]:
        return set(self.mention.letters)

    @property
    def starts_line(self) -> bool:
        return self.context.bullet is not None


class Outline:
    def __init__(
        self, plain: str, mentions: list[Mention], kind: QuestionType, count: int, negative: bool
    ) -> None:
        """A `negative` question asks for what is missing or false."""
        self.plain = plain
        self.negative = negative
        self.count = count  # Of the question's options.
        self.truth = kind is QuestionType.TRUE_FALSE
        self.many = kind is QuestionType.MULTIPLE_CHOICE
        ends = [0, *(mention.end for mention in mentions)]
        starts = [*(mention.start for mention in mentions), len(plain)]
        gaps = [plain[end:start].lower() for end, start in zip(ends, starts, strict=True)]
        self.text = cues.HOLE.join(gaps)  # What the cues see.
        self.claims = self._claims(mentions, gaps)
        if not self.truth:
            self._judge_items()
            (self._favour_the_missing if negative else self._excuse_the_missing_thing)()
        self._gather_lists()
        self.standing = [claim for claim in self.claims if claim.verdict is not False]

    def _claims(self, mentions: list[Mention], gaps: list[str]) -> list[Claim]:
        claims: list[Claim] = []
        sentence: list[Claim] = []
        at = -1
        for mention, gap in zip(mentions, gaps, strict=False):
            at += len(gap) + 1
            before, after = self.text[max(at - REACH, 0) : at], self.text[at + 1 : at + REACH]
            context = context_of(before, after)
            stop_of_label = bool(sentence) and _is_label(sentence[-1], gap, context)
            if cues.SENTENCE_END.search(gap, stop_of_label):
                sentence = []
            spelt_out = mention.lettered and mention.worded and context.bullet is not None
            if spelt_out or not context.supposed:
                verdict = claims[-1].verdict if claims and context.likewise else context.verdict
                claims.append(Claim(mention, context, at, sentence, verdict))
                sentence.append(claims[-1])
        return claims

    def _judge_items(self) -> None:
        """Give each item, such as "B. Soft light: incorrect", the verdict that its text holds."""
        items = [
            claim
            for claim in self.claims
            if claim.starts_line
            or (claim.mention.lettered and cues.ITEM_START.match(claim.context.after))
        ]
        stops = [item.at - len(item.context.bullet or "") for item in items[1:]]
        for item, stop in zip(items, [*stops, None], strict=False):
            body = self.text[item.at + 1 : stop]
            if stop is None:  # What follows the last item is about the whole list.
                body = "\n".join(body.split("\n", 2)[: 2 if item.context.ends_line else 1])
            elif body.endswith(":\n"):  # The next list's heading.
                body = body[:-1].rpartition("\n")[0]
            if item.verdict is None:
                item.verdict = _last_verdict(item.context.bullet or "")
            if item.verdict is None and len(items) > 1:
                item.verdict = _last_verdict(body)
            item.doubted = bool(cues.ITEM_DOUBT.search(body.partition("\n")[0]))

    def _favour_the_missing(self) -> None:
        """Turn verdicts on the video ("D is not used") into verdicts on the options."""
        denied = {c.mention.letters for c in self.claims if c.verdict is False}
        ticked = {c.mention.letters for c in self.claims if c.verdict}
        if not self.many and len(ticked) == 1 and len(denied) == self.count - 1 > 1:
            return  # They are verdicts on the options already.
        all_but_one = len(denied) == 1 < len(ticked) and not self.many
        for claim in self.claims:
            context = claim.context
            odd_one = not self.many and len(denied) == 1 and "answer" not in context.after[:25]
            of_video = odd_one or not cues.AS_AN_ANSWER.match(context.after)
            absent = claim.verdict is False and not context.negated and of_video
            if absent or context.named_as_missing or context.unseen:
                claim.verdict = True
            elif (all_but_one or cues.SEEN.match(context.after)) and not context.declares:
                claim.verdict = False

    def _excuse_the_missing_thing(self) -> None:
        """Let "B. Symmetry is not used" answer "Which is not used?", if no other letter vies."""
        lettered = [claim for claim in self.claims if claim.mention.lettered]
        only_letter = len({claim.mention.letters for claim in lettered}) == 1
        none_right = not any(claim.verdict for claim in lettered)
        for claim in lettered:
            context, worded = claim.context, claim.mention.worded
            if not context.denied or context.negated or context.called_wrong:
                continue
            declared = context.declares and (only_letter or (worded and none_right))
            if declared or (only_letter and worded and claim is self.claims[0]):
                claim.verdict = None

    def _gather_lists(self) -> None:
        """Link lines that start alike, with one option after another."""
        items: list[Claim] = []
        for claim in self.claims:
            context = claim.context
            if not (claim.starts_line or (context.ends_line and context.declares)):
                continue
            sums_up = context.drawn_above and claim is self.claims[-1]
            afresh = not items or sums_up or context.under_rejecting_heading
            if afresh or not self._follows(items, claim):
                items = []
            items.append(claim)
            claim.items = items
            rejected = not self.truth and items[0].context.under_rejecting_heading
            if rejected and claim.verdict is None:
                claim.verdict = False

    def _follows(self, items: list[Claim], claim: Claim) -> bool:
        last = items[-1]
        if not claim.starts_line or claim.mention.lettered != last.mention.lettered:
            return False
        if claim.context.declares or any(item.letters & claim.letters for item in items):
            return False
        if len(claim.letters) != 1 or len(last.letters) != 1:
            return False
        alone, last_alone = claim.context.ends_line, last.context.ends_line
        if alone and last_alone and self.text.count("\n", last.at, claim.at) == 1:
            return True
        if self.truth or not last.starts_line or _style(last) != _style(claim):
            return False
        # An answer on a line of its own is no item among the remarks before it or after it.
        if alone and not (last_alone or claim.mention.worded or claim.context.bullet):
            return claim.context.after[:1] == last.context.after[:1] == "."
        alike = self.many or alone or not last_alone
        named = claim.mention.lettered or claim.context.ends_clause
        return alike and named and last.mention.letters < claim.mention.letters


def _is_label(claim: Claim, gap: str, following: Context) -> bool:
    """Whether the stop after a letter is that of "B. Some paraphrase", which ends no sentence."""
    if not (gap.startswith(".") and claim.mention.lettered) or claim.mention.worded:
        return False
    return claim.starts_line or (following.continues and following.after.startswith(". "))


def _style(claim: Claim) -> str:
    """A bullet without its number or tick."""
    return re.sub(r"[^-|.)]", "", claim.context.bullet or "")


def _last_verdict(text: str) -> bool | None:
    verdict = None
    for match in cues.ITEM_VERDICT.finditer(text):
        verdict = bool(match["tick"] or match["good"])
    return verdict
