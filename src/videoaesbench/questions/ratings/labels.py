"""People's scores of videos, or their preferences between two."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from videoaesbench.questions.cells import as_text, fold, listing, quoted
from videoaesbench.questions.ratings.columns import PEOPLES, RatingTable, is_gap
from videoaesbench.questions.ratings.criteria import OVERALL, criterion_name
from videoaesbench.questions.taxonomy import DIMENSIONS

FIRST, TIE, SECOND = 1, 0, -1

_SIDE = r"(?:video|model|clip)?(?:{})(?:vote|wins|(?:is)?better)?"
_CHOICES = {
    re.compile(_SIDE.format("a|left|first")): FIRST,
    re.compile(_SIDE.format("b|right|second")): SECOND,
    re.compile(r"(?:tied?|(?:about)?(?:the)?same|equal(?:ly)?|both|neither|draw|nopreference)(?:both)?"
               r"(?:good|bad)?(?:vote)?"): TIE,
}  # fmt: skip
_A_CRITERION = re.compile(
    r"quality|align|consisten|smooth|motion|sharp|realis|technical|fidelity|coheren|artifact"
    r"|natural|relevance|appeal|beauty|exposure|noise|stabil|dynamic|^(?:vq|mq|ta)$"
)
_A_RATER = re.compile(r"(?:r|rater|annotator|judge|person|user|reviewer|score|rating)_?(?:\d+|_.+)")
_A_MEAN = re.compile(r"mean|av(?:era)?g|mos")


class Opinion(NamedTuple):
    video: str
    rater: str  # Empty where the file doesn't say.
    score: float


class Vote(NamedTuple):
    first: str
    second: str
    rater: str
    choice: int  # FIRST, SECOND or TIE.


@dataclass(frozen=True)
class Labels:
    """Either `opinions` or `votes`, by criterion."""

    name: str
    videos: Sequence[str]
    prompts: Mapping[str, str]  # Of the videos for which the file gives one.
    opinions: Mapping[str, Sequence[Opinion]] = field(default_factory=dict)
    votes: Mapping[str, Sequence[Vote]] = field(default_factory=dict)
    notes: Sequence[str] = ()  # How the file was understood, where it could be meant otherwise.

    @property
    def criteria(self) -> list[str]:
        return sorted(self.opinions or self.votes, key=lambda name: name != OVERALL)


def read_labels(
    path: Path, fields: Mapping[str, str] | None = None, rated: Collection[str] = ()
) -> Labels:
    """`rated` holds the criteria that models have scored, whose columns can't be raters."""
    table = RatingTable.read(path, fields)
    sides = _spelled_alike(table)
    prompts = {
        video: prompt
        for side in sides
        for video, prompt in zip(side, table.texts("prompt"), strict=True)
        if prompt
    }
    videos = list(dict.fromkeys(video for row in zip(*sides, strict=True) for video in row))
    labels = Labels(table.table.name, videos, prompts)
    if table.paired:
        labels = replace(labels, votes=_votes(table, *sides))
    else:
        labels = _with_opinions(labels, table, sides[0], rated)
    if not labels.criteria:
        what = "preference" if table.paired else "score"
        raise table.table.puzzled(f"no column holds a {what}", f"Give --field {what}=COLUMN.")
    return labels


def _spelled_alike(table: RatingTable) -> list[list[str]]:
    """The videos of each side, with one spelling for a name that was typed in several cases."""
    spelling: dict[str, str] = {}
    return [
        [spelling.setdefault(name.casefold(), name) for name in table.videos(role)]
        for role in (("video_a", "video_b") if table.paired else ("video",))
    ]


def _raters(table: RatingTable) -> list[str]:
    """Each row's rater, as their name was first spelled."""
    names, first = table.texts("rater"), dict[str, str]()
    spelling = {name: first.setdefault(fold(name) or name, name) for name in dict.fromkeys(names)}
    return [spelling[name] for name in names]


def _chosen(table: RatingTable, columns: Mapping[str, str]) -> dict[str, list[str]]:
    """By column, the criterion of each row. `--field score` names a column, or a dimension."""
    wanted = table.fields.get("score")
    aspect = criterion_name(wanted or "")
    by_row = aspect in table.criterion_of_rows(OVERALL) and "dimension" in table.roles
    if wanted and not by_row:
        others = {column: name for column, name in columns.items() if name != OVERALL}
        columns = others | {table.named(wanted, "score"): OVERALL}
    chosen = table.one_each(columns, favoured=PEOPLES)
    swap = {aspect: OVERALL, OVERALL: aspect if aspect == OVERALL else ""} if by_row else {}
    return {
        column: [swap.get(own, own) for own in table.criterion_of_rows(name)]
        for name, column in chosen.items()
    }


def _with_opinions(
    labels: Labels, table: RatingTable, videos: Sequence[str], rated: Collection[str]
) -> Labels:
    columns = table.score_columns()
    if raters := _rater_columns(table, columns, rated):
        criteria = dict.fromkeys(raters, table.criterion_of_rows(OVERALL))
        note = f"The columns {listing(raters)} of {labels.name} were read as one rater each."
        labels = replace(labels, notes=[note])
    else:
        lone = len(columns) == 1 and "dimension" in table.roles
        criteria = _chosen(table, dict.fromkeys(columns, OVERALL) if lone else columns)
    opinions, named = defaultdict(list), _raters(table)
    for column, of_rows in criteria.items():
        for video, rater, name, score in zip(
            videos, named, of_rows, table.scores(column), strict=True
        ):
            if name and score is not None:
                opinions[name].append(Opinion(video, column if raters else rater, score))
    return replace(labels, opinions=dict(opinions))


def _rater_columns(
    table: RatingTable, columns: Mapping[str, str], rated: Collection[str]
) -> list[str]:
    """The columns of a sheet that has one for each rater. Otherwise none."""
    if given := table.fields.get("raters"):
        return [table.named(name, "raters") for name in given.split(",")]
    numbered = [column for column, name in columns.items() if _A_RATER.fullmatch(name)]
    rest = [column for column, name in columns.items() if name != OVERALL]
    overall = [column for column in columns if column not in rest]
    about_videos = len(numbered) < 2 and any(
        name in DIMENSIONS or name in rated or _A_CRITERION.search(name)
        for name in map(columns.__getitem__, rest)
    )
    raters = numbered if len(numbered) > 1 else rest
    if "rater" in table.roles or "score" in table.fields or about_videos or len(raters) < 2:
        return []
    if overall:
        summary = raters is numbered or _A_MEAN.search(fold(overall[0]))
        return raters if summary and _is_their_mean(table, overall[0], raters) else []
    tops = [max(abs(s) for s in table.scores(column) if s is not None) for column in raters]
    if max(tops) > 3 * min(tops) and raters is not numbered:
        raise table.table.puzzled(
            f"the columns {listing(raters)} are on different scales, so they are not all raters",
            "Give --field score=COLUMN, or --field raters=COLUMN,COLUMN.",
        )
    return raters


def _is_their_mean(table: RatingTable, column: str, raters: Sequence[str]) -> bool:
    for mean, *scores in zip(*map(table.scores, [column, *raters]), strict=True):
        given = [score for score in scores if score is not None]
        if mean is not None and (not given or abs(sum(given) / len(given) - mean) > 0.051):
            return False
    return True


def _votes(
    table: RatingTable, firsts: Sequence[str], seconds: Sequence[str]
) -> dict[str, list[Vote]]:
    columns = {c: name for c, name in table.criteria.items() if table.share_read(c, _choice) >= 0.5}
    if main := table.roles.get("preference"):
        columns = {c: name for c, name in columns.items() if name != OVERALL} | {main: OVERALL}
    votes, named = defaultdict(list), _raters(table)
    raters = _voter_columns(table, columns)
    criteria = dict.fromkeys(raters, table.criterion_of_rows(OVERALL)) or _chosen(table, columns)
    for column, of_rows in criteria.items():
        choices = _choices(table, column, firsts, seconds)
        for a, b, rater, name, choice in zip(firsts, seconds, named, of_rows, choices, strict=True):
            if name and choice is not None:
                votes[name].append(Vote(a, b, column if raters else rater, choice))
    return dict(votes)


def _voter_columns(table: RatingTable, columns: Mapping[str, str]) -> list[str]:
    if given := table.fields.get("raters"):
        return [table.named(name, "raters") for name in given.split(",")]
    about_videos = any(
        n in (OVERALL, *DIMENSIONS) or _A_CRITERION.search(n) for n in columns.values()
    )
    return (
        [] if about_videos or "rater" in table.roles or "score" in table.fields else list(columns)
    )


def _choice(value: object) -> int | None:
    text = as_text(value)[:100]
    signs = {"=": TIE, "A=B": TIE, "A>B": FIRST, "B<A": FIRST, "B>A": SECOND, "A<B": SECOND}
    sign = signs.get(text.upper().replace(" ", ""))
    return next((c for form, c in _CHOICES.items() if form.fullmatch(fold(text))), sign)


def _choices(
    table: RatingTable, column: str, firsts: Sequence[str], seconds: Sequence[str]
) -> Iterator[int | None]:
    """A cell may name the winner or its column. Numbers are refused: sets disagree on 0 and 1."""
    cells = [as_text(row.cells.get(column)) for row in table.rows]
    known = {cell: _choice(cell) for cell in set(cells)}
    headings = [fold(table.roles[side]) for side in ("video_a", "video_b")]
    for row, cell, *sides in zip(table.rows, cells, firsts, seconds, strict=True):
        if known[cell] is not None or is_gap(cell):
            yield known[cell]
            continue
        named = [cell in (side, PurePosixPath(side).name) for side in sides]
        named = named if any(named) else [fold(cell) == heading for heading in headings]
        if sum(named) != 1 or cell.isdigit():
            raise table.fault(row, f"{quoted(cell)} in column {quoted(column)} is not A, B or tie")
        yield FIRST if named[0] else SECOND
