"""One value of a file, however a person or a spreadsheet wrote it."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from videoaesbench.text import one_line

_NOT_A_WORD = re.compile(r"[\W_]+")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,18})(?:\.0+)?")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_NUMPY_ARRAY = re.compile(rf"\[(?:{_QUOTED.pattern})(?:\s+(?:{_QUOTED.pattern}))++\]")
_PLACEHOLDERS = {"hidden", "n/a", "na", "#n/a", "<na>", "nan", "none", "null", "-"}
_TRUTHS = {
    **dict.fromkeys(["true", "yes", "t", "y", "correct", "是", "对", "正确"], True),
    **dict.fromkeys(["false", "no", "f", "n", "incorrect", "否", "错", "错误"], False),
}


@lru_cache(maxsize=4096)  # Every row has the same few names.
def fold(text: str) -> str:
    """Only the letters and digits, in lower case: what two spellings of a name share."""
    return _NOT_A_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or value == [] or value == {}


def is_placeholder(value: object) -> bool:
    """Whether it is blank, or what an export or a test split writes in place of a value."""
    return is_blank(value) or (isinstance(value, str) and value.strip().lower() in _PLACEHOLDERS)


def as_text(value: object) -> str:
    """Without what saving and pasting add, such as the point that turns 3 into 3.0."""
    if isinstance(value, str) and value.isascii():  # Nearly always, and much the quickest.
        return value.replace("\r\n", "\n").strip()
    if is_blank(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = unicodedata.normalize("NFC", str(value))
    return text.replace("\r\n", "\n").replace("\N{NO-BREAK SPACE}", " ").strip()


def as_number(value: object) -> int | None:
    match = _WHOLE_NUMBER.fullmatch(as_text(value))
    return int(match[1]) if match else None


def as_truth(value: object) -> bool | None:
    return _TRUTHS.get(fold(str(value))) if isinstance(value, str | bool) else None


def unpacked(value: Any) -> Any:
    """The list or mapping that a cell spells in JSON or Python, or else the cell itself."""
    if not isinstance(value, str) or not (text := as_text(value)).startswith(("[", "{", "(")):
        return value
    if _NUMPY_ARRAY.fullmatch(text):  # No commas, so Python would join its strings into one.
        text = f"[{','.join(_QUOTED.findall(text))}]"
    for parse in (json.loads, _python_literal):
        try:
            parsed = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(parsed, dict):
            return parsed
        if isinstance(parsed, list | tuple):
            return list(parsed)
    return value


def _python_literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Of stray backslashes.
        return ast.literal_eval(text)


def as_json(value: object) -> Any:
    """The value as strict JSON can hold it: no bytes, dates, infinities or half characters."""
    if isinstance(value, str):
        return as_text(value).encode(errors="replace").decode()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers.
        value = value.tolist()
    if isinstance(value, Mapping):
        return {as_json(str(name)): as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        return (int(value) if value.is_integer() else value) if math.isfinite(value) else None
    if value is None or isinstance(value, bytes):
        return None
    return value if isinstance(value, int) else as_json(str(value))


def quoted(value: object) -> str:
    return f"'{one_line(str(value), 80)}'"


def listing(values: Iterable[object], most: int = 12) -> str:
    shown = list(values)
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(one_line(str(value), 80) for value in shown[:most]) + more
