"""The rotated control: each option takes each place in turn."""

import re
from dataclasses import replace

from videoaesbench.questions.question import LETTERS, Question

# Options whose meaning depends on where they stand.
_ABOUT_THE_OTHERS = re.compile(
    r"^\W*(?:all|none|any|both|neither|either)(?: of)?(?: the)?(?: options| choices| answers)?"
    r" (?:above|below|these|them|preceding)\b(?: are \w+| is \w+| options| choices)?\W*$"
    r"|\b(?:all|none|both|neither) of the (?:above|options|choices|others|previous)\b"
    r"|^\W*(?:all|none|both|neither)(?: (?:are|is) \w+)?\W*$|以上|上述",
    re.IGNORECASE,
)
_LETTER_LIST = re.compile(
    r"(?i:(?:both|neither|either|only|options?)\s+)*"
    r"(?P<letters>[A-Z](?:\s*(?:,\s*and|,|&|\+|、|和|and|n?or)\s*[A-Z])+)"
    r"(?i:\s+(?:only|are \w+))?\.?"
)


def rotations(question: Question) -> list[Question]:
    """The question in every order, the original first, each with its key moved to match."""
    if not isinstance(question.answer, tuple):
        return [question]
    pinned = _pinned(question)
    free = [place for place in range(len(question.options)) if place not in pinned]
    turned = []
    for step in range(max(len(free), 1)):
        source = dict(zip(free, free[step:] + free[:step], strict=True))
        order = [source.get(place, place) for place in range(len(question.options))]
        key = tuple(
            LETTERS[new] for new, old in enumerate(order) if LETTERS[old] in question.answer
        )
        options = tuple(question.options[old] for old in order)
        turned.append(replace(question, options=options, answer=key))
    return turned


def _pinned(question: Question) -> set[int]:
    pinned = set()
    for place, option in enumerate(question.options):
        if _ABOUT_THE_OTHERS.search(option):
            pinned.add(place)
        elif match := _LETTER_LIST.fullmatch(option.strip()):
            # "Both A and B" stays true only while A and B stay put.
            pinned |= {place, *map(LETTERS.index, re.findall("[A-Z]", match["letters"]))}
    return pinned
