"""Finding the places where a reply names options, by letter or by their words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from videoaesbench.grading.reading.markup import BOX, CLOSED, plain
from videoaesbench.questions.question import LETTERS


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    letters: str  # Empty for "none of them".
    lettered: bool = False
    labelled: bool = False  # Surely an option's letter: "(B)", "B) ...", "option B".
    worded: bool = False
    flaw: str | None = None  # Why it can't be a choice.


_TOKEN = re.compile(
    r"(?<![\w)])-?\d++(?:\.\d++)?|\d++|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]++|[/+=<>^√π]"
)
_ARTICLES = {"a", "an", "the", "The", "An"}
_LETTER = re.compile(
    r"""(?x) (?<![A-Za-z0-9\\∠△⊙°_^'])
    (?P<noun> (?i:options?|choices?|letters?|statements?) \ | 选项\ ? )?
    (?P<open> [(\[] \ ? )?
    (?<![A-Za-z][-.]) (?P<letters> [A-Z]{1,26}+ | [a-z] | a?b?c?d?(?<=[a-d]{2}) )
    (?! [A-Za-z0-9_'^] | -[A-Za-z]{2} | \.[A-Za-z]\. | \ ?= | &[A-Z]\ [a-z] )
    (?P<close> \ ?[)\]] )? (?:选项)?"""
)
# Words that may follow the letter A or I, but not the article or the pronoun.
_AFTER_LETTER = re.compile(
    r"""(?x) (?! \ [A-Za-z0-9] ) | \ [A-Za-z] (?![A-Za-z'-]) | \ (?: is|are|and|or|nor|but|as|because
    |since|for|with|over|to|through|seems|fits|matches|describes|captures|applies|does|only|here
    |instead|which|rather|alone|(?<=A\ )(?:would|could|should|might|was|also|best)
    |(?:in)?correct(?!\ [a-z]) ) (?![\w-])"""
)
_WHOLE = re.compile(
    r"""(?ix) (?P<all> \ball \ (?: of\ (?:them|these|the\ above) | the\ above
        | (?:of\ )?(?:the\ )?(?:(?:four|given|above|listed)\ ){0,2}(?:options|choices|statements)
        | four(?=\ are|[.\n]|$) ) | ^all(?=\.?$) | (?<=answer:\ )all(?=\.?$)
        | 以上都?全部|以上都是|以上都对|全选|全部选项|所有选项 )
    | \bnone\ of\ (?:them|these|the\ (?:\w+\ ){0,2}(?:above|options|choices|answers|statements))
    | (?<=answer:\ )none\b | (?<=answer\ is\ )(?:none|unknown|not\ (?:among|listed|one\ of|in\ the))
    | (?:cannot|can't)\ be\ determined | 以上都不[是对]? | 无法确定 | 无法判断"""
)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_ORDINAL = re.compile(rf"(?i)\b(?:the )?({'|'.join(_ORDINALS)}) (?:option|choice)\b")
_CLAUSE_END = re.compile(rf" ?(?:[.,;:!?()\]|\n。、{CLOSED}]|- |$|because\b|since\b|or\b|and\b)")
_LABEL_TO_WORDS = re.compile(r" ?[.:,、|-]? ?\(?(?:for )?(?i:an? |the )?")
_WORDS_TO_LABEL = re.compile(r"°?,? ?(?:- )?")
_LABEL_END = re.compile(r"[.:] \S")
_PLAIN_WORDS = {"yes", "no", "none", "true", "false", "both", "neither", "all"}


def find_options(text: str, options: Sequence[str]) -> list[Mention]:
    """Every mention, in order. A letter and its own words are one mention."""
    letters = LETTERS[: len(options)]
    found = [*_by_words(text, options), *_by_letter(text, letters), *_by_phrase(text, letters)]
    found.sort(key=lambda mention: (mention.start, -mention.end))
    mentions: list[Mention] = []
    for mention in found:
        if mentions and mention.start < mentions[-1].end:
            continue  # A letter inside an option's words.
        if not (mentions and _absorb(mentions[-1], mention, text)):
            mentions.append(mention)
    return mentions


def words(text: str) -> list[str]:
    """The words that tell one option from another."""
    return [word for word, _, _ in _tokens(text)]


def _tokens(text: str) -> Iterator[tuple[str, int, int]]:
    for match in _TOKEN.finditer(text):
        word, (start, end) = match[0], match.span()
        if word in _ARTICLES or (word == "A" and not _AFTER_LETTER.match(text, end)):
            continue
        word = word.lower().replace("our", "or")  # Colour and color.
        yield word.removesuffix("s") if len(word) > 3 else word.removesuffix(".0"), start, end


def _by_words(text: str, options: Sequence[str]) -> Iterator[Mention]:
    """The longest option that starts at each word, so "close-up" isn't in "extreme close-up"."""
    by_first_word: dict[str, list[tuple[list[str], str]]] = {}
    wordings = [words(plain(option)) for option in options]
    for wording, letter in sorted(zip(wordings, LETTERS, strict=False), key=lambda o: -len(o[0])):
        if wording and not (len(wording) == 1 and wording[0].upper() in set(LETTERS)):
            twins = (
                other for other, same in zip(LETTERS, wordings, strict=False) if same == wording
            )
            by_first_word.setdefault(wording[0], []).append((wording, letter + "".join(twins)))
    tokens = list(_tokens(text))
    said = [word for word, _, _ in tokens]
    resume = 0
    for index, word in enumerate(said):
        for wording, letters in by_first_word.get(word, ()) if index >= resume else ():
            stop = index + len(wording)
            if said[index:stop] != wording:
                continue
            start, end = tokens[index][1], tokens[stop - 1][2]
            if _stands_alone(text, start, end, wording):
                resume = stop
                start -= 2 if text[max(start - 2, 0) : start] == "A " else 0
                end += _unclosed(text, start, end)
                yield Mention(start, end, "".join(dict.fromkeys(letters)), worded=True)
                break


_TOUCHING_BEFORE = re.compile(r"(?:[\d/+^√]|[/+^√×] |[A-Za-z][-_]|\d\.)\Z")
_TOUCHING_AFTER = re.compile(r"-[A-Za-z]|\.\d|(?<=\d)(?:[A-Za-z]|°? ?[/+^√π×=]|°? - \d)")


def _stands_alone(text: str, start: int, end: int, wording: list[str]) -> bool:
    """Whether the words are whole: not part of a compound, a formula or "no doubt"."""
    if len(wording) == 1 and wording[0] in _PLAIN_WORDS:
        return bool(_CLAUSE_END.match(text, end))
    if "\n" in text[start:end].strip() and len(wording) < 6:
        return False
    before = text[max(start - 2, 0) : start]
    in_list = not text[start].isdigit() and before.rstrip()[-1:] in ("/", "+")
    return (in_list or not _TOUCHING_BEFORE.search(before)) and not _TOUCHING_AFTER.match(text, end)


def _unclosed(text: str, start: int, end: int) -> bool:
    """Whether the next character belongs to the option: its unit or its closing bracket."""
    opened = text.count("(", start, end) > text.count(")", start, end)
    return text.startswith(("°", "%", ")") if opened else ("°", "%"), end)


def _by_letter(text: str, known: str) -> Iterator[Mention]:
    for match in _LETTER.finditer(text):
        said, end = match["letters"], match.end()
        letters = said.upper()
        labelled = bool(match["noun"] or match["close"])
        if not letters or (len(letters) > 1 and not _is_letter_run(letters, known)):
            continue
        is_word = letters in ("A", "I") or said.islower()
        if is_word and not _AFTER_LETTER.match(text, match.end("letters")):
            if not (match["noun"] and said == "A"):
                continue
        unknown = len(letters) == 1 and letters not in known
        if unknown and (said.islower() or not _CLAUSE_END.match(text, end)):
            continue
        labelled = labelled or bool(_LABEL_END.match(text, end) and text[end - 2 : end - 1] in "\n")
        flaw = "not_an_option" if unknown else None
        yield Mention(match.start(), end, letters, lettered=True, labelled=labelled, flaw=flaw)


def _is_letter_run(letters: str, known: str) -> bool:
    """Whether capitals such as "ACD" are options, and not a word such as "BAD" or "NO"."""
    if len(set(letters)) < len(letters) or not set(letters) <= set(known):
        return False
    return (
        not set(letters[1:]) & set("AEIOU")
        or letters == "".join(sorted(set(letters) & set("ABCDEFGH")))
        or (len(letters) == 2 and letters[0] in "BCD" and letters[1] == "A")
    )


def _by_phrase(text: str, known: str) -> Iterator[Mention]:
    for match in _WHOLE.finditer(text):
        if match["all"]:
            yield Mention(*match.span(), known)
        else:
            yield Mention(*match.span(), "", flaw="none_of_them")
    for match in _ORDINAL.finditer(text):
        if letter := known[_ORDINALS.index(match[1].lower()) :][:1]:
            yield Mention(*match.span(), letter)


def _absorb(first: Mention, second: Mention, text: str) -> bool:
    """Make one mention of "B. Warm light" or "Warm light (B)", if that is what these are."""
    if first.lettered == first.worded or second.lettered == second.worded:
        return False
    if first.lettered == second.lettered or second.start - first.end > 12:
        return False
    label, wording = (first, second) if first.lettered else (second, first)
    gap = text[first.end : second.start].replace(BOX, "")
    agree = label.letters in wording.letters
    if len(label.letters) > 1:
        return False
    if first.lettered:
        # Another option's words may just begin the next sentence, or go on with a list.
        contradicts = "," not in gap and _CLAUSE_END.match(text, second.end)
        if not (_LABEL_TO_WORDS.fullmatch(gap) and (agree or contradicts)):
            return False
    elif not (_WORDS_TO_LABEL.fullmatch(gap) and (agree or text[second.start] == "(")):
        return False
    first.flaw = label.flaw or (None if agree else "contradiction")
    first.end = second.end + ("(" in gap and text.startswith(")", second.end))
    first.letters = label.letters
    first.lettered = first.labelled = first.worded = True
    return True


_AND = rf"(?:[ ,;/&+、|{BOX}-]|\b(?:and|as well as|plus|also|both|an?|the)\b|以及|[和与及])"
_OR = r"(?:\b(?:n?or|maybe|perhaps|possibly|either)\b|或者?是?|还是)"
_JOINT = re.compile(rf"(?i)\.?(?:{_AND}|\(?(?P<or>{_OR}))*+")
_RANGE = re.compile(r"-| (?:to|through) |[到至]")
_OWN_VERB = re.compile(r" (?:is|isn't|does|doesn't|would|seems|has|was)\b")


def join_lists(mentions: list[Mention], text: str) -> list[Mention]:
    """Make one mention of "A, B and D", and a flawed one of "A or B"."""
    joined: list[Mention] = []
    for mention in mentions:
        if not (joined and _extend(joined[-1], mention, text)):
            joined.append(mention)
    return joined


def _extend(first: Mention, second: Mention, text: str) -> bool:
    gap = text[first.end : second.start]
    if _RANGE.fullmatch(gap) and first.letters and first.lettered and second.lettered:
        span = LETTERS[LETTERS.index(first.letters[-1]) : LETTERS.index(second.letters[0])]
        first.letters += span if first.letters[-1] == "A" or gap != "-" else ""
    else:
        joint = _JOINT.fullmatch(gap)
        if not joint or not (first.letters and second.letters):
            return False
        if joint["or"]:
            first.flaw = first.flaw or "hedge"
        elif _OWN_VERB.match(text, second.end) and gap.strip() not in ("and", "", "/", "&"):
            return False  # "B, and C is wrong."
        elif gap.startswith(".") and not (
            second.lettered
            and first.worded == second.worded
            and _CLAUSE_END.match(text, second.end)
            and not text.startswith((",", " and", ":", " -", " ("), second.end)
        ):
            return False
        elif first.lettered and second.worded and not second.lettered:
            return False  # "B, the wide shot being too far."
    first.end = second.end
    first.letters = "".join(dict.fromkeys(first.letters + second.letters))
    first.labelled = first.labelled or second.labelled
    first.flaw = first.flaw or second.flaw
    return True
