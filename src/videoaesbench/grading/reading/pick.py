"""What a rule found, and what the rules share."""

from collections.abc import Iterable
from dataclasses import dataclass

from videoaesbench.grading.reading.outline import Claim, Outline
from videoaesbench.questions.question import LETTERS


@dataclass(frozen=True)
class Pick:
    rule: str
    claims: tuple[Claim, ...] = ()  # In order. With none, the rule says why nothing was chosen.
    without: frozenset[str] = frozenset()  # Letters that the claims name but the reply rejects.

    @property
    def letters(self) -> set[str]:
        return letters_of(self.claims) - self.without


def letters_of(claims: Iterable[Claim]) -> set[str]:
    return {letter for claim in claims for letter in claim.mention.letters}


def with_company(rule: str, claim: Claim, outline: Outline) -> Pick:
    """A claim and those that are offered along with it, in its list or its sentence."""
    listed = tuple(item for item in claim.items if item.verdict is not False)
    if len(listed) > 1:
        return Pick(rule, listed)
    others = [other for other in claim.sentence if other.verdict is not False]
    guesses = (other for other in others if other.context.alternative and other.context.ends_clause)
    if any(other.letters != claim.letters for other in guesses):
        return Pick("hedge")
    if outline.many and not claim.mention.lettered and claim.context.after.startswith(" and "):
        return Pick("unfinished")  # The list goes on in words that are no option's.
    company = (
        other for other in others if other is claim or (outline.many and _goes_with(claim, other))
    )
    return Pick(rule, tuple(company))


def _goes_with(claim: Claim, other: Claim) -> bool:
    if not other.mention.lettered:
        return False
    if other.verdict:
        return True
    surely_letter = other.mention.labelled or other.context.ends_clause
    return other.at > claim.at and other.context.continues and surely_letter


def is_echo(claims: tuple[Claim, ...], outline: Outline) -> bool:
    """Whether it is the prompt's list of options again, and not just all of their letters."""
    if len(letters_of(claims)) != outline.count or outline.count < 2:
        return False
    spelt_out = any(claim.mention.lettered and claim.mention.worded for claim in claims)
    return spelt_out or any(not claim.context.ends_line for claim in claims[1:])


def walks_through(items: list[Claim], outline: Outline) -> bool:
    """Whether a list weighs the options one by one, and is not itself the choice."""
    if len(items) < 2:
        return False
    if not outline.many or any(item.verdict is not None for item in items):
        return True
    skips_none = letters_of(items) == set(LETTERS[: len(items)])
    return skips_none and any(item.doubted for item in items)
