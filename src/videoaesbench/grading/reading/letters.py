"""Finding the places where a reply names options."""

import re
from collections.abc import Iterator, Sequence

from videoaesbench.grading.reading.markup import BOX
from videoaesbench.grading.reading.mention import AFTER_LETTER, CLAUSE_END, Mention
from videoaesbench.grading.reading.wording import find_wordings
from videoaesbench.questions.question import LETTERS

_LETTER = re.compile(
    r"""(?x) (?<![A-Za-z0-9∠△⊙°_^'])
    (?P<noun> (?i:options?|choices?|letters?|statements?)\  | 选项\ ? )?
    (?P<open> [(\[]\ ? )?
    (?<![a-z][-.]) (?<![A-Z]\.)  # Not the end of "type-C" or "D.C."
    (?P<letters> [A-Z]{1,26}+ | [a-z] | (?=[a-d]{2})a?b?c?d?(?<=[a-d]{2}) )
    (?! [A-Za-z0-9_'^] | -[A-Za-z]{2} | \.[A-Za-z]\. | \ ?= )  # Nor "B-roll", "D.C." or "A = 3".
    (?P<close> \ ?[)\]] )? (?:选?项)?"""
)
_LINE_LABEL = re.compile(r"(?m)^.[.:] \S")
_ALL = re.compile(
    r"""(?ix) \ball\ (?: of\ (?:them|these|the\ above) | the\ above | four(?=\ are|[.\n]|$)
        | (?:of\ )?(?:the\ )?(?:(?:four|given|above|listed)\ ){0,2}(?:options|choices|statements) )
    | (?:^|(?<=answer:\ )) all (?=\.?$|\ except|\ but)
    | 以上都[是对] | 以上全部 | 全选 | (?:全部|所有)选项"""
)
_NONE = re.compile(
    r"""(?ix) \bnone\ of\ (?: them | these | the\ (?:(?:given|provided|above|listed|four)\ )?
        (?:above|options|choices|answers|statements) )
    | (?<=answer:\ )none\b | (?<=answer\ is\ )(?:none|unknown|not\ (?:among|listed|one\ of|in\ the))
    | \bnot\ (?:one\ of|among|in)\ the\ (?:(?:given|provided)\ )?(?:options|choices)
    | (?<=answer\ )(?:cannot|can't)\ be\ determined | 以上都不[是对]?"""
)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_POSITION = re.compile(
    rf"(?ia)\b(?<!my )(?:the )?({'|'.join(_ORDINALS)}) (?:option|choice)\b"
    r"|\b(?:option|choice) ([1-9])\b"
)
_LABEL_TO_WORDS = re.compile(r" ?[.:,、|-]? ?\(?(?:for )?(?i:an? |the )?")
_WORDS_TO_LABEL = re.compile(r",? ?(?:- )?")


def find_options(text: str, options: Sequence[str]) -> list[Mention]:
    """Every mention, in order. A letter and the words that go with it are one mention."""
    known = LETTERS[: len(options)]
    found = [*find_wordings(text, options), *_by_letter(text, known), *_by_phrase(text, options)]
    found.sort(key=lambda mention: (mention.start, -mention.end))
    mentions: list[Mention] = []
    for mention in found:
        if not mentions:
            mentions.append(mention)
        elif mention.end > mentions[-1].end:  # Else it is inside an option's words.
            mention.start = max(mention.start, mentions[-1].end)
            if not _absorb(mentions[-1], mention, text):
                mentions.append(mention)
    return mentions


def _by_letter(text: str, known: str) -> Iterator[Mention]:
    for match in _LETTER.finditer(text):
        said, (start, end) = match["letters"], match.span()
        letters = said.upper()
        if len(letters) > 1 and not _is_letter_run(letters, known):
            continue
        may_be_word = said.islower() or (said in ("A", "I") and not match["noun"])
        if may_be_word and not AFTER_LETTER.match(text, match.end("letters")):
            continue
        if said == "a" and start > 0 and end == start + 1 and text.startswith(" (", end):
            continue  # "It is a (C) close-up."
        unknown = len(letters) == 1 and letters not in known
        if unknown and (said.islower() or not CLAUSE_END.match(text, end)):
            continue
        labelled = bool(match["noun"] or match["close"] or _LINE_LABEL.match(text, start))
        flaw = "not_an_option" if unknown else None
        yield Mention(start, end, letters, lettered=True, labelled=labelled, flaw=flaw)


def _is_letter_run(letters: str, known: str) -> bool:
    """Whether capitals such as "ACD" are options, and not a word such as "BAD" or "NO"."""
    if len(set(letters)) < len(letters) or not set(letters) <= set(known):
        return False
    early = max(letters) <= "H"
    in_order = list(letters) == sorted(letters)
    return not set(letters) & set("AEIOU") or (early and (in_order or "A" not in letters[1:-1]))


def _by_phrase(text: str, options: Sequence[str]) -> Iterator[Mention]:
    known = LETTERS[: len(options)]
    for match in _ALL.finditer(text):
        yield Mention(*match.span(), known)
    for match in _NONE.finditer(text):
        yield Mention(*match.span(), "", flaw="none_of_them")
    numeric = any(option.strip().isdigit() for option in options)  # Then "option 2" is ambiguous.
    for match in _POSITION.finditer(text):
        index = _ORDINALS.index(match[1].lower()) if match[1] else int(match[2]) - 1
        if index < len(known) and (match[1] or not numeric):
            yield Mention(*match.span(), known[index])


def _absorb(first: Mention, second: Mention, text: str) -> bool:
    """Make one mention of "B. Warm light" or "Warm light (B)", if that is what these are."""
    label, wording = (first, second) if first.lettered else (second, first)
    if not (label.lettered and wording.worded) or label.worded or len(label.letters) > 1:
        return False
    gap = text[first.end : second.start].replace(BOX, "")
    agree = label.letters in wording.letters
    if first is label:
        # Another option's words may just go on with a list, or begin the next sentence.
        apart = "," in gap or text.startswith(").", first.end - 1)
        contradicts = not apart and CLAUSE_END.match(text, second.end)
        belong = _LABEL_TO_WORDS.fullmatch(gap) and (agree or contradicts)
    else:
        belong = _WORDS_TO_LABEL.fullmatch(gap) and (agree or text[second.start] == "(")
    if not belong:
        return False
    first.flaw = label.flaw or (None if agree else "contradiction")
    first.end = second.end + ("(" in gap and text.startswith(")", second.end))
    first.letters = label.letters
    first.lettered = first.labelled = first.worded = True
    return True
