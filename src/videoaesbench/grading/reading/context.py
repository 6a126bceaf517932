"""What the words around a mention say about it."""

import re
from functools import cached_property, lru_cache

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.markup import BOX, JSON, TAG
from videoaesbench.grading.reading.reasoning import RECONSIDERS

REACH = 160  # Characters looked at on each side. A fixed reach keeps the time linear.
_MARK_RULES = {TAG: "tag", BOX: "box", JSON: "json"}


def _before(cue: re.Pattern[str]) -> cached_property[bool]:
    return cached_property(lambda context: bool(cue.search(context.before)))


def _sentence(cue: re.Pattern[str]) -> cached_property[bool]:
    return cached_property(lambda context: bool(cue.search(context.sentence)))


def _after(cue: re.Pattern[str]) -> cached_property[bool]:
    return cached_property(lambda context: bool(cue.match(context.after)))


class Context:
    """Each answer is worked out on first use, since most are never needed."""

    # It is somewhere in a sentence that gives the answer.
    announced = _before(cues.ANNOUNCED)
    concludes = _sentence(cues.CONCLUDES)
    alternative = _sentence(cues.ALTERNATIVE)
    continues = _sentence(cues.CONTINUES)
    excepted = _sentence(cues.EXCEPTED)
    # It follows "and so is", and shares the verdict before it.
    likewise = _sentence(cues.LIKEWISE)
    drawn_above = _before(cues.DRAWN_ABOVE)
    taken_up = _sentence(cues.TAKEN_UP)
    denied = _after(cues.DENIED)
    # It "is wrong", which is more than to be absent from the video.
    called_wrong = _after(cues.CALLED_WRONG)
    ends_clause = _after(cues.ENDS_CLAUSE)
    ends_line = _after(cues.ENDS_LINE)
    added = cached_property(lambda self: bool(cues.ADDED.search(self._around)))  # "also", "too"
    unseen = cached_property(lambda self: bool(cues.UNSEEN.search(self._around)))
    named_as_missing = _before(cues.NAMED_AS_MISSING)  # "The light that is not used is D."

    def __init__(self, before: str, after: str) -> None:
        self.before = before
        self.after = after
        self.sentence = cues.SENTENCE_END.split(before)[-1]  # As far as the mention.

    @cached_property
    def marked(self) -> str | None:
        """The kind of markup that gives it as the answer."""
        mark = cues.MARKED.search(self.before)
        if not mark and cues.ENDS_TAG.match(self.after) and not cues.NEGATED.search(self.sentence):
            return "tag" if TAG in self.before and cues.HOLE not in self.sentence else None
        return _MARK_RULES[mark[1]] if mark else None

    @cached_property
    def reservations(self) -> int:
        """How far it is from a flat statement: 1 for a remark, and 2 or more for an aside."""
        limit = cues.LIMITED.match(self.after)
        other_case = limit and limit["case"] and not self.announced
        signs = [cues.TENTATIVE.search(self.sentence), cues.SETTING.search(self.sentence), limit]
        return (
            2 if other_case or cues.ONE_OF_SEVERAL.search(self.sentence) else sum(map(bool, signs))
        )

    @cached_property
    def declares(self) -> str | None:
        """The rule by which the mention is given as the answer."""
        if self.marked:
            return self.marked
        if cues.DECLARED_AFTER.match(self.after):
            return "declared"
        if self._cue and not cues.SURVEYS.search(self.before):
            return "declared"
        alone = self.starts_sentence and self.ends_line
        if self.reconsidered and (alone or self.affirmed or self.of_statement or self.suggested):
            return "correction"
        corrected = cues.CORRECTED.search(self.before) and (self.ends_clause or self.affirmed)
        return "correction" if corrected else None

    @cached_property
    def _cue(self) -> re.Match[str] | None:
        return cues.DECLARED.search(self.before)

    @cached_property
    def reconsidered(self) -> bool:
        """It is the first mention since a "wait" or an "on second thought"."""
        return bool(RECONSIDERS.search(self.before.rpartition(cues.HOLE)[2]))

    @cached_property
    def of_statement(self) -> re.Match[str] | None:
        """The "statement is" that leads up to it."""
        return cues.OF_THE_STATEMENT.search(self.sentence)

    @cached_property
    def _lead(self) -> str:
        """Its sentence so far, less a cue: the "not" of "The option not used is" denies nothing."""
        cue = self._cue or self.of_statement
        return self.sentence[: -len(cue[0])] if cue else self.sentence

    @cached_property
    def affirmed(self) -> bool:
        after = cues.AFFIRMED.match(self.after) or cues.DECLARED_AFTER.match(self.after)
        return bool(after or cues.AFFIRMED_BEFORE.search(self.sentence))

    @cached_property
    def negated(self) -> bool:
        if self.marked:
            return False
        if self._lead != self.sentence:
            return bool(cues.NEGATED_CUE.search(self._lead))
        if cues.NEGATED.search(self._lead):
            return True
        in_list = self._lead.endswith("or ") or cues.OR_FOLLOWS.match(self.after)
        return bool(in_list and cues.NEGATED_LIST.search(self._lead))

    @cached_property
    def verdict(self) -> bool | None:
        if self.negated or self.denied:
            return False
        return self.affirmed or None

    @cached_property
    def supposed(self) -> bool:
        """It is only imagined or asked about, or its letter is part of a name such as "Plan B"."""
        if cues.NOT_OWN.search(self._lead):
            return True
        if self.marked or (self.before.endswith(": ") and not self.after.strip(". ")):
            return False
        return bool(
            cues.OTHER_NAME.search(self.sentence)
            or cues.SUPPOSED.search(self._lead)
            or cues.CONDITIONAL.match(self.after)
            or (self.verdict is None and cues.CONCEDED.search(self._lead))
        )

    @cached_property
    def suggested(self) -> bool:
        return self.ends_clause and bool(cues.SUGGESTED.search(self.sentence))

    @property
    def _around(self) -> str:
        before, after = self.sentence.rpartition(cues.HOLE)[2], self.after.partition(cues.HOLE)[0]
        return before + cues.HOLE + after

    @cached_property
    def bullet(self) -> str | None:
        """What precedes it, where it starts a line."""
        match = cues.BULLET.search(self.before)
        return match[1] if match else None

    @cached_property
    def under_rejecting_heading(self) -> bool:
        return not self.declares and bool(cues.REJECTING_HEADING.search(self.before))

    @property
    def starts_sentence(self) -> bool:
        return self.sentence.strip() in ("", "a", "an", "the")


@lru_cache(maxsize=2048)  # A reply that repeats itself repeats its contexts.
def context_of(before: str, after: str) -> Context:
    return Context(before, after)
