"""Finding options by their own words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from videoaesbench.grading.reading.markup import plain
from videoaesbench.grading.reading.mention import AFTER_LETTER, CLAUSE_END, Mention
from videoaesbench.questions.question import LETTERS

Words = tuple[str, ...]

# A number, a Chinese or Japanese character, a word, or a sign that changes a formula.
_TOKEN = re.compile(
    r"(?:(?<![\w)])-)?\d++(?:\.\d++)?|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fffπ]++|[/+=<>^√π]"
)
_IDLE = {"an", "the", "its", "their", "his", "her"}
_EVERYDAY = {"yes", "no", "none", "true", "false", "both", "neither", "all"}
_NEGATIVE = {"no", "not", "non", "never", "without", "lack", "t"}  # The last is from "n't".
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z][-_]|[\d^√] ?|\d\.)\Z")
_JOINED_AFTER = re.compile(r"-[A-Za-z]|\.\d")
_FORMULA_BEFORE = re.compile(r"[/+×] ?\Z")
_FORMULA_AFTER = re.compile(r"[A-Za-z]|°? ?(?:[/+^√π×=]|- \d)")


def find_wordings(text: str, options: Sequence[str]) -> Iterator[Mention]:
    """The longest option at each word, so that "close-up" is not found in "extreme close-up"."""
    letters_of = _wordings(options)
    by_first_word = defaultdict(list)
    for wording in sorted(letters_of, key=len, reverse=True):
        by_first_word[wording[0]].append(wording)
    tokens = list(_tokens(text))
    said = tuple(word for word, _, _ in tokens)
    resume = 0
    for index, word in enumerate(said):
        if index < resume:
            continue
        for wording in by_first_word.get(word, ()):
            stop = index + len(wording)
            if said[index:stop] != wording:
                continue
            start, end = tokens[index][1], tokens[stop - 1][2]
            if _is_whole(text, start, end, wording):
                yield Mention(*_widened(text, start, end), letters_of[wording], worded=True)
                resume = stop
                break


def part_of_option(text: str, options: Sequence[str]) -> str | None:
    """The one option that holds all of a reply's words, if they are at least half of it."""
    said = set(_words(text))
    fits = [
        (set(words), letter) for words, letter in _wordings(options).items() if said <= set(words)
    ]
    if len(fits) != 1 or not any(len(word) > 3 for word in said):
        return None
    words, letter = fits[0]
    enough = 2 * len(said) >= len(words) and not (words - said) & _NEGATIVE
    return letter if enough and len(letter) == 1 else None


def _wordings(options: Sequence[str]) -> dict[Words, str]:
    """Each way of writing an option, with its letter, or its letters where options read alike."""
    letters_of: dict[Words, str] = defaultdict(str)
    for letter, option in zip(LETTERS, options, strict=False):
        text = plain(option)
        closed_up = re.sub(r"(?<=[a-z])-(?=[a-z])", "", text)  # "Closeup" for "close-up".
        for words in {_words(text), _words(closed_up)}:
            if words and not re.fullmatch("[a-z]", "".join(words)):  # A letter names an option.
                letters_of[words] += letter
    return letters_of


def _words(text: str) -> Words:
    return tuple(word for word, _, _ in _tokens(text))


def _tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """Words and their places, without articles, plurals or the u of "colour"."""
    for match in _TOKEN.finditer(text):
        word, (start, end) = match[0].lower(), match.span()
        if word in _IDLE or (word == "a" and not AFTER_LETTER.match(text, end)):
            continue
        if len(word) > 4:
            word = word.replace("our", "or")
        yield (word.removesuffix("s") if len(word) > 3 else word).removesuffix(".0"), start, end


def _is_whole(text: str, start: int, end: int, wording: Words) -> bool:
    """Whether the words stand by themselves: not in a compound, a formula or "no doubt"."""
    if len(wording) == 1 and wording[0] in _EVERYDAY:
        return bool(CLAUSE_END.match(text, end))
    if len(wording) < 6 and "\n" in text[start:end]:
        return False
    before = text[max(start - 2, 0) : start]
    if _is_figure(wording[0]) and _FORMULA_BEFORE.search(before):
        return False
    if _is_figure(wording[-1]) and _FORMULA_AFTER.match(text, end):
        return False
    return not (_JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, end))


def _is_figure(word: str) -> bool:
    return word == "π" or not word.isalpha()


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """Take in the option's article, and its unit or closing bracket."""
    opened = text.count("(", start, end) > text.count(")", start, end)
    tail = text.startswith(("°", "%", ")") if opened else ("°", "%"), end)
    return start - 2 * text.endswith("A ", 0, start), end + tail
