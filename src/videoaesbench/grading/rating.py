"""Asking a model for a rating from 1 to 5, and reading one from its reply."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from videoaesbench.grading.reading import split_reasoning
from videoaesbench.models.base import Reply
from videoaesbench.questions.ratings.criteria import LEVELS, OVERALL, Criterion
from videoaesbench.text import one_line

LEAST_MASS = 0.1  # With less probability than this on the levels, the model meant something else.
_LONGEST = 20_000  # Characters of a reply that are read.


class Method(StrEnum):
    """How a reply becomes a score. Scores by the two methods are not comparable."""

    PROBABILITIES = "probabilities"  # The mean of the five levels, weighted by their probabilities.
    NUMBER = "number"  # The number that the model wrote.


@dataclass(frozen=True)
class NoScore:
    cause: str


Score = float | NoScore

_ANSWERS = {
    Method.PROBABILITIES: "one word: bad, poor, fair, good or excellent",
    Method.NUMBER: "only a number with one decimal, from 1.0 (bad) to 5.0 (excellent)",
}


def rating_prompt(criteria: Sequence[Criterion], method: Method) -> str:
    """Short, since no cache holds it. A small model heeds the form of answer only at the end."""
    if len(criteria) == 1:
        return f"How is this video's {_subject(*criteria)}? Answer with {_ANSWERS[method]}."
    return f"Rate this video on each of these.\n{_listed(criteria)} {_ANSWERS[method]}."


def reason_prompt(criteria: Sequence[Criterion]) -> str:
    """Reasons have calls of their own, so that asking for them changes no score."""
    if len(criteria) == 1:
        return f"In one sentence, say what most helps or harms this video's {_subject(*criteria)}."
    return (
        f"Judge this video on each of these.\n{_listed(criteria)} "
        "one short sentence on what most helps or harms it."
    )


def _subject(criterion: Criterion) -> str:
    name = "aesthetic quality" if criterion.name == OVERALL else _words(criterion)
    return name if name == criterion.meaning.casefold() else f"{name} ({criterion.meaning})"


def _words(criterion: Criterion) -> str:
    return criterion.name.replace("_", " ")


def _listed(criteria: Sequence[Criterion]) -> str:
    lines = "".join(f"{_words(each)} ({each.meaning})\n" for each in criteria)
    return f"{lines}Write a line for each: its name, a colon, and"


def read_scores(reply: Reply, criteria: Sequence[Criterion], method: Method) -> list[Score]:
    """The score that a reply to `rating_prompt` gives for each criterion.

    >>> read_scores(Reply("I'd say 3.5 out of 5."), [Criterion("overall", "")], Method.NUMBER)
    [3.5]
    """
    if reply.finish == "refusal":
        return [NoScore("the model refused")] * len(criteria)
    if method is Method.PROBABILITIES and len(criteria) == 1:
        return [_weighted_level(reply.probabilities)]
    text = _answer(reply)
    if len(criteria) == 1:
        return [_number(text)]
    spans = [_entry(text, criterion, criteria) for criterion in criteria]
    if method is Method.NUMBER:
        return [_number(text[span]) if span else _not_rated(text) for span in spans]
    return [_level_in(reply, text, span) if span else _not_rated(text) for span in spans]


def read_reasons(reply: Reply, criteria: Sequence[Criterion]) -> list[str | None]:
    """The sentence that a reply to `reason_prompt` gives for each criterion."""
    text = "" if reply.finish == "refusal" else split_reasoning(reply.text)[0][:_LONGEST]
    spans = [slice(None)] if len(criteria) == 1 else [_entry(text, c, criteria) for c in criteria]
    return [one_line(text[span].strip("*_ "), 400) or None if span else None for span in spans]


def _answer(reply: Reply) -> str:
    """Without reasoning, or a last line that the token limit may have cut: 4 from 4.5."""
    text = split_reasoning(reply.text)[0]
    cut_off = reply.finish == "cut_off" or len(text) > _LONGEST
    return text[:_LONGEST].rpartition("\n")[0] if cut_off else text


def _not_rated(text: str) -> NoScore:
    said = f": '{one_line(text, 80)}'" if text.strip() else ""
    return NoScore(f"the reply gives no rating from 1 to 5{said}")


def _weighted_level(probabilities: Mapping[str, float] | None) -> Score:
    if probabilities is None:
        return NoScore("the reply came without probabilities")
    shares = [float(probabilities.get(level, 0)) for level in LEVELS]
    if not LEAST_MASS <= (mass := sum(shares)) < math.inf or min(shares) < 0:
        return NoScore(f"only {mass:.0%} of the probability is on the five levels")
    return round(sum(value * share for value, share in enumerate(shares, 1)) / mass, 4)


_BEFORE_NAME = (
    r"(?:(?:^|(?<=\n))(?:[ \t*_#>|•-]|\d{1,2}[.)]){0,12}+|(?<=[{,;])[ *]{0,3}+)" + "[\"']?"
)
_AFTER_NAME = r"""[*_"' ]{0,4}+(?:\([^()\n]{0,200}+\)[*_ ]{0,3}+)?(?:[:：|=–—]|(?<= )-)[*_ ]*+"""


def _entry(text: str, criterion: Criterion, criteria: Sequence[Criterion]) -> slice | None:
    """Where the text stands that follows a criterion's name, in a list, a table or JSON."""
    found = list(re.finditer(_heading(criterion), text, re.IGNORECASE))
    others = "|".join(map(_heading, criteria))
    ending = re.compile(rf"(?i)\n|{others}|$")
    spans = [slice(f.end(), e.start()) for f in found if (e := ending.search(text, f.end()))]
    return spans[0] if len({text[span] for span in spans}) == 1 else None


def _heading(criterion: Criterion) -> str:
    spellings = {"and": "(?:and|&)", "color": "colou?r"}
    name = "[ _-]".join(spellings.get(w) or re.escape(w) for w in criterion.name.split("_"))
    return _BEFORE_NAME + name + _AFTER_NAME


def _level_in(reply: Reply, text: str, span: slice) -> Score:
    """The weighted level at the token with which the model began this part of its reply."""
    word = re.compile(r"\w").search(text, span.start, span.stop)
    if reply.logprobs is None or word is None:
        return _weighted_level(None) if word else _not_rated(text)
    wanted, written = reply.text.rfind(text) + word.start(), ""
    for tokens in reply.logprobs:
        written += next(iter(tokens), "")
        if len(written) > wanted and reply.text.startswith(written):
            return _weighted_level({level: _share(level, tokens) for level in LEVELS})
    return _weighted_level(None)


def _share(level: str, logprobs: Mapping[str, float]) -> float:
    """A tokenizer may split a word, so "Exc" counts for "excellent"."""
    starts = ((token.strip(' *"').lower(), logprob) for token, logprob in logprobs.items())
    return sum(math.exp(p) for start, p in starts if len(start) > 1 and level.startswith(start))


_FIGURE = r"(?<![\w.,-])\d{1,3}(?:[.,]\d{1,6})?(?![\w%]|[.,]\d)"
_GLOSS = r"(?:\s?\([a-z ]{1,20}\))?"
_OUR_SCALE = re.compile(
    rf"(?<![\d.])1(?:\.0)?{_GLOSS}\s?(?:to|-|–|and)\s?5(?:\.0)?(?![.,]?\d){_GLOSS}"
    r"|(?:/|out of)\s?5(?:\.0)?(?![.,]?\d)|\b(?:5|five)[- ]point"
)
_OTHER_SCALE = re.compile(r"(?:/|out of)\s?(?:\d|ten)|\d\s?(?:to|-|–)\s?10\b|\b(?:10|ten)[- ]point")
_ALONE = re.compile(rf"[^\w-]*+({_FIGURE})(?:\W*+(?:{'|'.join(LEVELS)}|stars?))?\W*+")
_OPENING = re.compile(r"[^\w-]*+(\d\.\d{1,6})\s*+(?:[.,:;(]\s*|[-–—]\s)(?!or\b)[a-z]")
_STATED = re.compile(
    r"(?:\b(?:score|rating|answer|quality|overall|(?:rate|give)(?: [a-z']{1,12}){1,6}?|say|deserves"
    r"|earns)\b(?: is| of| would be| as| at)?(?: an?| about| around)?|评分|<answer>|boxed\{"
    rf"|^(?:about|around)\b|^\W*+(?:{'|'.join(LEVELS)})\W{{0,3}}\("
    r"|(?<=[a-z][.!]) (?=\W*+\d\.\d\W*+$))"
    r"""[\s*"':：=]{0,8}+"""
    rf"({_FIGURE})(?!\s?(?:or|to|and|[-–])\s?\d| (?!for|because|as|on|due|since|overall|star)[a-z])"
)
_OUT_OF_FIVE = re.compile(
    rf"(?<![\d–-])(?<! or )(?<! to )({_FIGURE})\s?(?:/|out of)\s?5(?![.,]?\d)"
)
_DENIED = re.compile(r"(?:n't|n’t|\bnot|\bcannot|\bunable|\bif)\b[^.\n]{0,60}$")


def _number(reply: str) -> Score:
    """The one rating that a reply states. Never a number that merely stands in its text."""
    lowered = re.sub(r"<\|\w{1,30}\|>|</s>|[_`]", " ", reply.lower())
    if (word := lowered.strip(" \n.*\"',|")) in LEVELS:
        return float(LEVELS.index(word) + 1)
    text = _OUR_SCALE.sub(";", lowered)
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]
    edges = [_ALONE.fullmatch(line) for line in lines[:1] + lines[-1:]]
    stated = [
        match
        for match in (*_STATED.finditer(text), *_OUT_OF_FIVE.finditer(lowered))
        if not _DENIED.search(match.string[max(0, match.start() - 80) : match.end()])
    ]
    found = [match[1] for match in (*edges, _OPENING.match(text), *stated) if match]
    values = {float(figure.replace(",", ".")) for figure in found}
    if len(values) != 1 or _OTHER_SCALE.search(text) or not 1 <= min(values) <= 5:
        return _not_rated(reply)
    return values.pop()
