"""What a video is rated on, and the scale of a rating."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import fold, quoted
from videoaesbench.questions.labels import known_label
from videoaesbench.questions.taxonomy import DIMENSIONS, MEANINGS

LEVELS = ("bad", "poor", "fair", "good", "excellent")  # The ratings 1 to 5.
OVERALL = "overall"
MOST_CRITERIA = 50

_OVERALL_NAME = re.compile(
    r"(?:gt|human|mean|avg|average|final|pred|predicted|model|total(?=score))?"
    r"(?:overall|a?esthetics?(?:quality)?)?(?:score|rating|mos)?"
)
_TAKEN = re.compile(r"video|group|prompt|n|rank|.*reason")  # In ratings.csv and the summary.


@dataclass(frozen=True)
class Criterion:
    """Something to rate: the whole video, one of the twelve dimensions, or a user's own."""

    name: str  # Heads its column.
    meaning: str  # Tells the model what to look at.


WHOLE_VIDEO = Criterion(OVERALL, "how beautiful and well made it looks")


def criterion_name(label: str) -> str:
    """Our name for a column or an aspect: `MOS` is overall, and `shotsize` is shot_size."""
    bare = re.sub(r"\s*[(\[][^()\[\]]*\d[^()\[\]]*[)\]]\s*$", "", label[:200])  # "Score (1-5)".
    if fold(bare) and _OVERALL_NAME.fullmatch(fold(bare)):
        return OVERALL
    stem = re.sub(r"(?i)[\W_]*(score|rating|mos)$", "", bare)
    dimension = known_label("dimension", stem) if len(stem) > 2 or not stem.isascii() else None
    return dimension or re.sub(r"[\W_]+", "_", bare.casefold()).strip("_")


def choose_criteria(dimensions: Iterable[str], own: Iterable[str]) -> tuple[Criterion, ...]:
    """The overall rating, then the dimensions in the benchmark's order, then a user's own."""
    names = {name for given in dimensions for name in _dimensions(given)}
    chosen = [WHOLE_VIDEO, *(Criterion(n, MEANINGS[n]) for n in DIMENSIONS if n in names)]
    for criterion in dict.fromkeys(map(_own_criterion, own)):
        if any(criterion.name == other.name for other in chosen):
            raise InputError(f"--criterion: two criteria are named {quoted(criterion.name)}.")
        chosen.append(criterion)
    if len(chosen) > MOST_CRITERIA:
        raise InputError(f"--criterion: the limit is {MOST_CRITERIA} criteria in a run.")
    return tuple(chosen)


def _dimensions(given: str) -> tuple[str, ...]:
    if fold(given) == "all":
        return DIMENSIONS
    if (name := criterion_name(given)) in (OVERALL, *DIMENSIONS):
        return (name,)
    if "," in given:
        return tuple(name for part in given.split(",") for name in _dimensions(part))
    raise InputError(
        f"--dimension {quoted(given)}: choose all, or from {', '.join(DIMENSIONS)}. "
        'For your own, give --criterion "NAME=what to look at".'
    )


def _own_criterion(given: str) -> Criterion:
    label, _, meaning = given.partition("=")
    name = criterion_name(label)[:60]
    if not name:
        raise InputError(f'--criterion {quoted(given)}: write it as "NAME=what to look at".')
    if name in (OVERALL, *DIMENSIONS) or _TAKEN.fullmatch(name):
        raise InputError(f"--criterion {quoted(given)}: the name {name} is taken. Choose another.")
    return Criterion(name, " ".join((meaning.strip() or label).split()).rstrip("."))
