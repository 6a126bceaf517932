"""A question's options, from a cell or from the question's own text."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from videoaesbench.questions.cells import (
    as_number,
    as_text,
    as_truth,
    fold,
    is_blank,
    quoted,
    unpacked,
)
from videoaesbench.questions.question import LETTERS

# "A. ", "(A) ", "a) ", "A: ", "A - " or "1. ", but not "A-roll", "A wide shot" or "1.5 stops".
_MARK = re.compile(
    r"[(\[（]([A-Za-z]|\d\d?)[)\]）][.:]?\s*"
    r"|([A-Za-z])(?:[.):：．、）]|\s+[-–]\s)\s*"
    r"|(\d\d?)[.)]\s+"
)
_SECOND_MARK = re.compile(r"[Bb2][)）\].:：．、]")
_NO_OPTIONS = ("", "na", "nan", "none", "null")
_FILLERS = ("N/A", "n/a", "NA", "NaN", "None", "none", "null", "-", "/")
_HEADING = re.compile(r"\b(?:options|choices|candidates|选项)[:：]$", re.IGNORECASE)
_INSTRUCTION = re.compile(r"\W*(?:please|respond|reply|only|(?:the )?(?:answer|best|correct))\b")
_INLINE_INSTRUCTION = re.compile(
    r" (?=(?:(?:The )?(?:[Bb]est|[Cc]orrect) [Aa]|The a|A)nswer(?::| is| with)"
    r"|Please (?:answer|respond|reply|select|choose|give|provide))"
)


class OptionList(NamedTuple):
    texts: tuple[str, ...] = ()
    first_number: int | None = None  # Where the file numbers its options, the first one's number.


def split_mark(text: str) -> tuple[str | None, str]:
    """An option's leading letter or number, if it has one, and the rest of its text."""
    if match := _MARK.match(text):
        return (match[1] or match[2] or match[3]).upper(), text[match.end() :]
    return None, text


def is_truth_pair(options: Sequence[str]) -> bool:
    return len(options) == 2 and {as_truth(option) for option in options} == {True, False}


def read_options(cell: Any) -> OptionList:
    """Raises ValueError with the cause."""
    value = unpacked(cell)
    if is_blank(value) or (isinstance(value, str) and fold(value) in _NO_OPTIONS):
        return OptionList()
    if isinstance(value, dict):
        marks = [re.sub("^(option|choice)", "", fold(str(name))).upper() for name in value]
        return _in_order(marks, [_option_text(item) for item in value.values()])
    if not isinstance(value, list):
        value = _split_cell(as_text(value))
    texts = _unpadded([_option_text(item) for item in value])
    marked = [split_mark(text) for text in texts]
    marks = [mark for mark, _ in marked if mark]
    if len(marks) == len(texts) and ({"A", "B"} <= set(marks) or {"1", "2"} <= set(marks)):
        return _in_order(marks, [text for _, text in marked])
    if len(texts) > 2 and [text[:2] for text in texts] == [f"{c} " for c in LETTERS[: len(texts)]]:
        texts = [text[2:].strip() for text in texts]
    return OptionList(_complete(_without_own_letters(texts)))


def _option_text(item: Any) -> str:
    if isinstance(item, dict) and len(item) == 1 and (letter := next(iter(item))) in set(LETTERS):
        return f"{letter}. {_option_text(item[letter])}"
    if isinstance(item, dict):
        item = next((item[name] for name in ("text", "content", "value") if name in item), item)
    if isinstance(item, dict | list):
        raise ValueError(f"the option {quoted(item)} is not text")
    return as_text(item)


def _split_cell(text: str) -> Sequence[str]:
    if text.startswith(("['", '["', "{", "[‘", "[“")):
        raise ValueError(f"the options {quoted(text)} are neither valid JSON nor a Python literal")
    before, options = split_question(text)
    if options and not before:
        return options
    if is_truth_pair(pair := re.split("[/,]| or ", text)):
        return pair
    separator = next((mark for mark in "\n|;" if mark in text), "\n")
    return [part for part in text.split(separator) if part.strip()]


def _in_order(marks: Sequence[str], texts: Sequence[str]) -> OptionList:
    numbers = [as_number(mark) for mark in marks]
    first = None if None in numbers else 0 if 0 in numbers else 1
    expected = list(LETTERS) if first is None else [str(first + i) for i in range(len(LETTERS))]
    if sorted(marks) != sorted(expected[: len(marks)]):
        raise ValueError(f"the options are marked {quoted(', '.join(marks))}, not A, B, C...")
    by_mark = dict(zip(marks, texts, strict=True))
    ordered = _unpadded([by_mark[mark] for mark in expected[: len(marks)]])
    return OptionList(_complete(_without_own_letters(ordered)), first)


def _unpadded(texts: list[str]) -> list[str]:
    """Drop what fills the cells that a row lacks. One "N/A" or "None" may be a real option."""
    padding = {"", "nan", *(word for word in _FILLERS if texts.count(word) > 1)}
    while texts and texts[-1] in padding:
        texts.pop()
    return texts


def _without_own_letters(texts: Sequence[str]) -> Sequence[str]:
    """Where most options start with their own letter, drop it. One alone may be an initial."""
    marked = zip(LETTERS, map(split_mark, texts), texts, strict=False)
    bare = [rest if mark == letter and rest else text for letter, (mark, rest), text in marked]
    changed = sum(new != old for new, old in zip(bare, texts, strict=False))
    return bare if len(bare) == len(texts) and changed > max(len(texts) / 2, 1) else texts


def _complete(texts: Sequence[str]) -> tuple[str, ...]:
    if len(texts) > len(LETTERS):
        raise ValueError(f"it has {len(texts)} options, and the limit is {len(LETTERS)}")
    if "" in texts:
        raise ValueError(f"option {LETTERS[texts.index('')]} is empty")
    return tuple(texts)


def split_question(text: str) -> tuple[str, tuple[str, ...]]:
    """Take lettered options out of a question, whether they have a line each or share one."""
    if not _SECOND_MARK.search(text):
        return text, ()
    for start, letters in (
        (r"^[ \t]*+(?:[-*] )?", LETTERS),
        (r"^[ \t]*+", LETTERS.lower()),
        (r"^[A-Z][a-z]+ ", LETTERS),  # "Caption A: ..."
        (r"^(?:Option|Choice) ", "123456789"),
        (r"(?<![^\s,;|?？:：])", LETTERS),
        (r"(?<!\S)", LETTERS.lower()),
    ):
        marks = _marks_in(text, start, letters)
        if len(marks) < 2:
            continue
        ends = [mark.start() for mark in marks[1:]]
        texts = [text[mark.end() : end] for mark, end in zip(marks, ends, strict=False)]
        last, *after = _INLINE_INSTRUCTION.sub("\n", text[marks[-1].end() :].strip()).split("\n")
        options = tuple(" ".join(option.split()).rstrip(",;| ") for option in (*texts, last))
        stem = _HEADING.sub("", text[: marks[0].start()].strip()).strip()
        # Our prompt says how to answer, and a line such as "Answer: B" would give the key away.
        kept = [line for line in after if line.strip() and not _INSTRUCTION.match(line.lower())]
        if stray := next((line for line in kept if re.match(r"\(?[C-H][.)] ", line)), None):
            raise ValueError(f"its options skip a letter before {quoted(stray)}")
        if all(options):
            return "\n".join([stem, *kept]), options
    return text, ()


def _marks_in(text: str, start: str, letters: str) -> list[re.Match[str]]:
    """The run of A, B, C... in the text, from the last A that comes before a B."""
    pattern = rf"{start}[(（\[]?([{letters}])(?:[)）\]][.:]?|[.:：．、])"
    run: list[re.Match[str]] = []
    for mark in re.finditer(pattern, text, re.MULTILINE):
        if letters.startswith(mark[1], len(run)):
            run.append(mark)
        elif mark[1] == letters[0] and len(run) == 1:
            run = [mark]
    return run
