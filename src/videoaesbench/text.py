"""Keeping text from users and models harmless in a terminal, a spreadsheet or a path."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey or choke on."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(text[: width * 4].split())
    return printable(line if len(line) <= width else line[: width - 1] + "…")


def inert(text: str) -> str:
    """An apostrophe stops a spreadsheet from reading text as a formula.

    Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
    """
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", one_line(text, 30_000))


def slug(text: str, width: int = 60) -> str:
    """A single, safe path component."""
    return re.sub(r"[^\w.-]+", "-", text)[:width].strip(".-") or "unnamed"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
