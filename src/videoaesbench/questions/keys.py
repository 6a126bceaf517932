"""Which options a key names."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from videoaesbench.questions.cells import as_number, as_text, as_truth, quoted, unpacked
from videoaesbench.questions.choices import OptionList, is_truth_pair, split_mark
from videoaesbench.questions.question import LETTERS

_LETTER = re.compile(r"(?:option |choice )?[(\[{'\"]*([a-z])[)\]}'\".:。]*")
_WORD_AND_MARK = re.compile(r"[A-Z][a-z]+ ([A-Z1-9])[.):] ")  # "Caption B: ..."
_SEPARATORS = (
    r"[\n;|]",
    r"(?:,| and)? (?=\(?[A-Z][.):] )|,(?=\(?[A-Z][.):])",  # Before each of "A. Warm, C. Soft".
    r",? and |[,、]",
)
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(_STRAIGHT)
    return " ".join(text.casefold().split()).rstrip(".。")


def as_letters(key: Any) -> tuple[str, ...] | None:
    """The letters of a key that is nothing but letters: "B", "(b)", "A, C", "AC" or a list."""
    key = unpacked(key)
    return _letters_in(" ".join(map(as_text, key)) if isinstance(key, list) else as_text(key))


@lru_cache(maxsize=4096)  # A file has few different keys.
def _letters_in(text: str) -> tuple[str, ...] | None:
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch("[01](?: [01]){2,25}", text):  # A flag for each option.
        return tuple(c for c, flag in zip(LETTERS, text[::2], strict=False) if flag == "1") or None
    run = text.rstrip(".")
    if re.fullmatch("[A-Z]{2,8}|[a-h]{2,8}", run):
        # Out of order, three letters are a word such as BAD.
        is_key = list(run) == sorted(set(run)) or (len(run) == 2 and run.isupper())
        return tuple(sorted(set(run.upper()))) if is_key else None
    text = re.sub(r"\b(?:option|choice)s? ", "", text.lower()).replace(")(", ") (")
    marks = [_LETTER.fullmatch(part) for part in re.split(r"\band\b|[\s,;、/|&+和]", text) if part]
    letters = {mark[1].upper() for mark in marks if mark}
    return tuple(sorted(letters)) if marks and all(marks) else None


def as_numbers(key: Any) -> list[int]:
    """The numbers of a key that is nothing but numbers, each once."""
    key = unpacked(key)
    parts = key if isinstance(key, list) else re.split(r"[,;\s]+", as_text(key))
    numbers = [number for part in parts if (number := as_number(part)) is not None]
    return numbers if len(set(numbers)) == len(parts) else []


def counting_base(keyed: Sequence[tuple[Any, OptionList]], column: str) -> tuple[bool, int | None]:
    """Whether a file's keys are positions and, if it shows that, whether they start at 0 or 1."""
    numeric = [(numbers, key, o.texts) for key, o in keyed if (numbers := as_numbers(key))]
    if 2 * len(numeric) <= len(keyed):  # A few numbers among letters are typos, or options' text.
        return False, None
    # Beside "Yes, No", a 0 shows nothing: it may be the first option, or false.
    from_zero = any(0 in numbers and not _true_then_false(texts) for numbers, _, texts in numeric)
    from_one = any(len(texts) in numbers for numbers, _, texts in numeric)
    base = None if from_zero == from_one else int(from_one)
    named_so = column.lower().endswith(("idx", "index"))
    if named_so or not all(_by_text(key, texts) for _, key, texts in numeric):
        return True, base
    # Every key is also an option's text. It is that only if it can't be another option's position.
    too_large = any(max(numbers) > len(texts) for numbers, _, texts in numeric)
    agree = base is not None and all(_by_text(k, texts) == [n[0] - base] for n, k, texts in numeric)
    return not (too_large or agree), None


def _true_then_false(texts: Sequence[str]) -> bool:
    return list(map(as_truth, texts)) == [True, False]


def read_key(key: Any, options: OptionList, positions: bool, base: int | None) -> tuple[str, ...]:
    """The sorted letters that a key names. Raises ValueError with the cause."""
    numbers = as_numbers(key)
    if numbers and (positions or not _by_text(key, options.texts)):
        first = base if options.first_number is None else options.first_number
        if first is None:
            raise ValueError(
                f"the key {quoted(as_text(key))} is a number, and the file doesn't show whether "
                "it counts options from 0 or from 1. Write keys as letters"
            )
        found = [number - first for number in numbers]
    else:
        found = _indexes(key, options.texts)
    if not found or not all(0 <= index < len(options.texts) for index in found):
        last = LETTERS[len(options.texts) - 1]
        raise ValueError(f"the key {quoted(as_text(key))} is not one of the options, A to {last}")
    return tuple(LETTERS[index] for index in sorted(set(found)))


def _indexes(key: Any, texts: Sequence[str]) -> list[int]:
    if found := _one_part(key, texts):
        return found
    listed = unpacked(key)
    if isinstance(listed, list):
        splits = [listed]
    else:  # Beside text, a bare letter may be that text's mark rather than another option.
        splits = [re.split(separator, str(key)) for separator in _SEPARATORS]
        splits = [parts for parts in splits if not any(map(as_letters, parts))]
    for parts in splits:
        each = [_one_part(part, texts) for part in parts if as_text(part)]
        if all(each):
            return [index for found in each for index in found]
    return _nearly_lettered(as_text(key), texts)


def _one_part(key: Any, texts: Sequence[str]) -> list[int]:
    text = as_text(key)
    indexes = [LETTERS.index(letter) for letter in as_letters(key) or ()]
    if len(indexes) == 1 and indexes[0] < len(texts):
        return indexes
    if found := _by_text(key, texts):
        if len(found) > 1:
            raise ValueError(f"the key {quoted(text)} is the text of {len(found)} options")
        return found
    if indexes:
        return indexes
    mark, rest = split_mark(text)
    if worded := _WORD_AND_MARK.match(text):
        mark, rest = worded[1], text[worded.end() :]
    return [index for index in _by_text(rest, texts) if mark in (LETTERS[index], str(index + 1))]


def _by_text(key: Any, texts: Sequence[str]) -> list[int]:
    text = as_text(key)
    if found := [index for index, option in enumerate(texts) if option == text]:
        return found
    if (truth := as_truth(key)) is not None and is_truth_pair(texts):
        return [index for index, option in enumerate(texts) if as_truth(option) is truth]
    return [index for index, option in enumerate(texts) if _plain(option) == _plain(text)]


def _nearly_lettered(key: str, texts: Sequence[str]) -> list[int]:
    """A letter, then its option's text with a slip in it. Any other text contradicts the letter."""
    mark, rest = split_mark(key)
    if mark is None or mark not in LETTERS[: len(texts)] or len(rest) > 1000:
        return []
    index, plain = LETTERS.index(mark), [_plain(text) for text in texts]
    more_letters = re.search(r"\b[A-Z][.):]", rest)
    if more_letters or get_close_matches(_plain(rest), plain, 1, 0.8) != [plain[index]]:
        raise ValueError(
            f"the key {quoted(key)} disagrees with option {mark}, {quoted(texts[index])}"
        )
    return [index]
