"""The rules that decide what a reply chose, strongest first."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from videoaesbench.grading.reading.context import HOLE, REACH, sentence_ends
from videoaesbench.grading.reading.markup import CLOSED, first_turn, plain, plain_reply
from videoaesbench.grading.reading.mentions import find_options, join_lists, words
from videoaesbench.grading.reading.outline import Claim, Outline, outline_of
from videoaesbench.grading.reading.reading import Reading
from videoaesbench.grading.reading.truth import TRUE, find_truths
from videoaesbench.questions.question import LETTERS
from videoaesbench.questions.taxonomy import QuestionType


@dataclass(frozen=True)
class Pick:
    rule: str
    claims: list[Claim]

    @property
    def letters(self) -> set[str]:
        return {letter for claim in self.claims for letter in claim.mention.letters}


def read_prose(answer: str, kind: QuestionType, options: Sequence[str], cut_off: bool) -> Reading:
    text = plain_reply(answer)
    turn = first_turn(text)
    if (
        turn != text
        and (reading := _Reader(turn, kind, options).read(False, plainly=True)).chosen is not None
    ):
        return reading
    return _Reader(text, kind, options).read(cut_off, plainly=cut_off)


_REFUSAL = re.compile(
    r"\b(?:cannot|can't|can not|unable to|not able to|impossible to|not possible to|hard to"
    r"|difficult to) (?:\w+ ){0,2}?(?:see|view|watch|determine|tell|say|answer|choose|access|provide"
    r"|analy[sz]e|assess|judge|help|assist|know|decide)|not enough information|insufficient"
    r"|please (?:provide|upload|share)|(?:don't|do not) know|not sure|无法|不确定"
)
_RECONSIDERS = re.compile(r"\b(?:wait|hmm+|actually|reconsider|let me|let's|on second)\b|等等")
_FINISHED = re.compile(rf"[^\n{HOLE}]{{0,{REACH}}}?(?:[.!。\n{CLOSED}]|\b(?:because|since)\b|因为)")
_PROSE_FOLLOWS = re.compile(
    r"[.。\n]\s?(?:[a-z']+[ ,:]+[a-z]|[\u4e00-\u9fff]{2})|because|" + CLOSED
)
_PREAMBLE = re.compile(
    r"(?:(?:sure|ok|okay|well|hmm+|certainly|of course|definitely|probably|clearly|only|both|just|the|an?)\b|[\W\d])*+"
)


class _Reader:
    def __init__(self, text: str, kind: QuestionType, options: Sequence[str]) -> None:
        self.truth = kind is QuestionType.TRUE_FALSE
        self.many = kind is QuestionType.MULTIPLE_CHOICE
        self.options = options
        self.plain = text
        mentions = find_truths(text) if self.truth else find_options(text, options)
        outline: Outline = outline_of(text, join_lists(mentions, text), lists=not self.truth)
        self.text = outline.text
        self.claims = [claim for claim in outline.claims if not claim.context.imagined]
        self.standing = [claim for claim in self.claims if claim.verdict is not False]

    def read(self, cut_off: bool, plainly: bool) -> Reading:
        pick = self._declared() or self._opening()
        if cut_off and not (pick and self._finished(pick)):
            return Reading(None, "cut_off")
        if not (pick or plainly):
            pick = self._verdicts() or self._closing() or self._in_passing()
        if pick:
            return self._reading(pick)
        return self._part_of_option() or Reading(
            None, "refusal" if _REFUSAL.search(self.text) else "no_choice"
        )

    def _reading(self, pick: Pick) -> Reading:
        if not pick.claims:
            return Reading(None, pick.rule)
        for claim in pick.claims:
            mention = claim.mention
            if mention.flaw and not (mention.flaw == "hedge" and self._one_thing(claim)):
                return Reading(None, mention.flaw)
        if len(pick.letters) > 1 and not self.many:
            return Reading(None, "several")
        chosen = TRUE in pick.letters if self.truth else tuple(sorted(pick.letters))
        return Reading(chosen, pick.rule)

    def _one_thing(self, claim: Claim) -> bool:
        """ "B, or the wide shot" is no hedge where both are the same option."""
        return not self.truth and len(claim.mention.letters) == 1

    def _declared(self) -> Pick | None:
        """The last answer that is given as the answer."""
        for claim in reversed(self.standing):
            if not (rule := self._declaration(claim)):
                continue
            pick = Pick(rule, self._with_company(claim))
            if self._is_survey(claim, pick):
                continue
            later = [other for other in self.claims if other.at > pick.claims[-1].at]
            return self._amended(pick, later)
        return None

    def _declaration(self, claim: Claim) -> str | None:
        mention, context = claim.mention, claim.context
        whole = mention.lettered or context.ends_clause or claim.verdict
        if context.declares and (whole or not context.bullet == ""):
            return context.declares
        if not mention.letters:
            return "none" if context.concludes and claim is self.claims[-1] else None
        if claim.verdict and context.concludes and not context.added:
            summary = not self.many or (len(mention.letters) > 1 and claim is self.claims[-1])
            return "conclusion" if summary else None
        return None

    def _is_survey(self, claim: Claim, pick: Pick) -> bool:
        """Whether "Answer:" only heads a walk through the options."""
        walks = len(claim.siblings) > 1 and claim.context.bullet is not None
        if not walks:
            return False
        judged = any(item.verdict is not None for item in claim.siblings)
        return judged or (not self.many and claim.siblings[-1] is not self.claims[-1])

    def _with_company(self, claim: Claim) -> list[Claim]:
        """A claim and those that are offered along with it, in its list or its sentence."""
        listed = [item for item in claim.siblings if item.verdict is not False]
        if len(listed) > 1:
            return listed
        company = [claim]
        for other in self.standing:
            if other.sentence != claim.sentence or other is claim:
                continue
            if other.context.alternative and other.at > claim.at:
                other.mention.flaw = other.mention.flaw or _hedge(claim, other)
                company.append(other)
            elif (
                self.many
                and other.mention.lettered
                and (
                    other.verdict
                    or (
                        other.at > claim.at
                        and other.context.continues
                        and (other.mention.labelled or other.context.ends_clause)
                    )
                )
            ):
                company.append(other)
            elif self.many and other.context.declares == claim.context.declares == "box":
                company.append(other)
        return sorted(company, key=lambda member: member.at)

    def _amended(self, pick: Pick, later: list[Claim]) -> Pick:
        """Heed what a reply says after its answer: "except B", "C is also right", "B is wrong"."""
        letters = pick.letters
        claims = list(pick.claims)
        for claim in later:
            named = set(claim.mention.letters)
            if claim.verdict is False and named and named <= letters:
                if self.many and claim.sentence == claims[-1].sentence and named < letters:
                    for kept in claims:
                        kept.mention.letters = "".join(set(kept.mention.letters) - named)
                    letters -= named
                elif claim.context.called_wrong and claim.mention.lettered:
                    return Pick("withdrawn", [])
            elif claim.verdict and claim.context.added and self.many:
                claims.append(claim)
            elif (
                claim.context.alternative
                and claim.context.or_else
                and named - letters
                and claim.verdict is None
            ):
                return Pick("hedge", [])
        return Pick(pick.rule, claims)

    def _opening(self) -> Pick | None:
        """A reply that starts with its answer."""
        for claim in self.claims[:3]:
            if not (self.truth and len(claim.mention.letters) > 1):  # An echo of "True or False:".
                break
        else:
            return Pick("hedge", []) if self.claims else None
        start = self.text.rfind(HOLE, 0, claim.at) + 1 if self.truth else 0
        mention, context = claim.mention, claim.context
        if not (_PREAMBLE.fullmatch(self.text, start, claim.at) and mention.letters):
            return None
        is_sentence = not (
            context.ends_clause or mention.labelled or (self.truth and not claim.verdict)
        )
        if (
            claim.verdict is False
            or is_sentence
            or (claim.verdict and self.many and len(claim.siblings) != 1)
        ):
            return None
        if len(claim.siblings) > 1 and self._walks_through(claim.siblings):
            return None
        pick = Pick("opening", self._with_company(claim))
        if self._is_echo(pick):
            return None
        later = [other for other in self.claims if other.at > pick.claims[-1].at]
        rivals = [
            other
            for other in later
            if other.verdict
            and not other.context.added
            and not set(other.mention.letters) <= pick.letters
        ]
        if rivals and not self.truth:
            return None if claim.verdict or not context.ends_line else Pick("contradiction", [])
        return self._amended(pick, later)

    def _walks_through(self, items: list[Claim]) -> bool:
        return not self.many or any(item.verdict is not None or item.doubted for item in items)

    def _is_echo(self, pick: Pick) -> bool:
        """Whether it is the prompt's list of options again, and not the letters of all of them."""
        spelt_out = any(
            claim.mention.worded or not claim.context.ends_line for claim in pick.claims[1:]
        ) or (pick.claims[0].mention.worded and pick.claims[0].mention.lettered)
        return spelt_out and len(pick.letters) == len(self.options) > 1

    def _verdicts(self) -> Pick | None:
        """The options that are called right, by the last word on each."""
        latest = {
            letter: claim
            for claim in self.claims
            if claim.verdict is not None
            and (claim.mention.lettered or claim.verdict or claim.context.bullet is not None)
            for letter in claim.mention.letters
        }
        right = [claim for claim in latest.values() if claim.verdict]
        for claim in right:
            claim.mention.letters = "".join(k for k in claim.mention.letters if latest[k].verdict)
        return Pick("verdicts", right) if right else None

    def _closing(self) -> Pick | None:
        """A reply that ends with its answer."""
        candidates = [claim for claim in self.standing if self._stands_out(claim)]
        if not candidates:
            return None
        claim = candidates[-1]
        if len(claim.siblings) > 1 and self._walks_through(claim.siblings):
            return Pick("several", [])
        first = next(other for other in candidates if other.sentence == claim.sentence)
        pick = Pick("closing", [*self._with_company(first), claim])
        if self._is_echo(pick):
            return Pick("echo", [])
        return pick

    def _stands_out(self, claim: Claim) -> bool:
        mention, context = claim.mention, claim.context
        if not mention.letters:
            return False
        last_sentence = claim.sentence == self.claims[-1].sentence
        if context.announced and (mention.labelled or (mention.worded and context.ends_clause)):
            return True
        if context.bullet is not None and context.ends_line:
            return True
        if context.suggested and (mention.labelled or context.ends_clause) and not mention.worded:
            return last_sentence
        if context.starts_sentence and context.ends_line:
            return last_sentence
        return context.concludes and last_sentence and (mention.labelled or context.ends_line)

    def _in_passing(self) -> Pick | None:
        """Prose that names one option only, or that names it in its first sentence."""
        named = [claim for claim in self.standing if self._is_named(claim)]
        if not named or any(not claim.mention.letters for claim in self.claims):
            return None
        if not any(claim.mention.labelled for claim in named) and _REFUSAL.search(self.text):
            return None
        everything = Pick("only_mention", named)
        if self._is_echo(everything) or (
            self.many and len(everything.letters) == len(self.options)
        ):
            return Pick("echo", [])
        denied = _letters(claim for claim in self.claims if claim.context.called_wrong)
        if everything.letters & denied:
            return None
        if len(everything.letters) == 1 or (self.many and named[0].sentence == named[-1].sentence):
            return everything
        first = Pick("first_sentence", [claim for claim in named if claim.sentence == 0])
        if (
            first.claims
            and not self.truth
            and not self.many
            and len(first.letters) == 1
            and len(first.claims[0].siblings) < 2
        ):
            return first
        return Pick("several", [])

    def _is_named(self, claim: Claim) -> bool:
        mention = claim.mention
        if mention.labelled:
            return True
        if self.truth:
            return claim.context.ends_clause and len(mention.letters) == 1
        if mention.worded and not any(map(str.isalpha, self.plain[mention.start : mention.end])):
            # Prose is full of numbers, so one counts only as the reply's last word.
            return claim.context.ends_line and not sentence_ends(
                self.text, claim.at + 3, len(self.text) - 1
            )
        return mention.worded

    def _part_of_option(self) -> Reading | None:
        """A reply of a few words, all from one option and from no other."""
        if self.truth or self.claims or len(self.plain) > REACH:
            return None
        said = words(self.plain.rpartition(":")[2])
        fits = [
            (letter, wording)
            for letter, option in zip(LETTERS, self.options, strict=False)
            if set(said) <= set(wording := words(plain(option)))
        ]
        if len(fits) != 1 or 2 * len(said) < len(fits[0][1]) or len("".join(said)) < 4:
            return None
        letter, wording = fits[0]
        lost = set(wording) - set(said)
        return (
            None
            if lost & {"no", "not", "without", "non", "never", "t", "lack"}
            else Reading((letter,), "part_of_option")
        )

    def _finished(self, pick: Pick) -> bool:
        """Whether the answer was whole, and not under review, when the reply was cut off."""
        if not pick.claims:
            return False
        last = pick.claims[-1]
        rest = self.text[last.at + 1 :]
        if _RECONSIDERS.search(rest) or not _FINISHED.match(rest):
            return False
        # "A. Warm light" may be the start of a list, until ordinary prose follows it.
        may_be_list = last.context.bullet is not None and last.mention.labelled
        if may_be_list and (self.many or last.mention.letters == "A"):
            return (
                last.context.ends_line
                and bool(_PROSE_FOLLOWS.match(rest.lstrip(" ")))
                and last is self.claims[-1]
            )
        return not self.many or bool(_PROSE_FOLLOWS.search(rest)) or rest.startswith(".")


def _letters(claims: Iterable[Claim]) -> set[str]:
    return {letter for claim in claims for letter in claim.mention.letters}


def _hedge(claim: Claim, other: Claim) -> str | None:
    return None if other.mention.letters == claim.mention.letters else "hedge"
