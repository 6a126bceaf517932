"""A place where a reply names options, and what all such places come to."""

import re
from dataclasses import dataclass

from videoaesbench.grading.reading.markup import CLOSED
from videoaesbench.questions.question import Choice

CLAUSE_END = re.compile(rf" ?(?:[.,;:!?()\]|\n。、{CLOSED}]|- |$|(?:because|since|or|and)\b)")
# What may follow the letter A or I, but not the article or the pronoun.
AFTER_LETTER = re.compile(
    r"""(?x) (?!\ [A-Za-z0-9]) | \ [A-Za-z](?![A-Za-z'-])
    | \ (?: is|are|and|or|nor|but|as|because|since|for|with|over|to|through|the|seems|fits|matches
        |describes|captures|applies|does|only|here|instead|which|rather\ than|alone
        |in|based|due|given\ (?:the|its|that)|when|if|The|This|It
        |(?<=A\ )(?:would|could|should|might|was|also|best)
        |(?:in)?correct(?!\ [a-z]) )(?![\w-])"""
)


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    letters: str  # Empty for "none of them".
    lettered: bool = False  # Named by letter.
    labelled: bool = False  # And surely an option's letter: "(B)", "B) ...", "option B".
    worded: bool = False  # Named by the option's own words.
    flaw: str | None = None  # Why it can't be a choice.


@dataclass(frozen=True)
class Reading:
    chosen: Choice | None
    rule: str | None  # The rule that read the reply, or why nothing was chosen.
