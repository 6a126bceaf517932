"""Which column of a table of ratings holds what, and the values in its cells."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_text, fold, is_placeholder, quoted
from videoaesbench.questions.ratings.criteria import LEVELS, OVERALL, criterion_name
from videoaesbench.questions.tables import DataTable, TableRow, read_table
from videoaesbench.questions.taxonomy import DIMENSIONS
from videoaesbench.questions.videos import video_names

# The folded names of each role's column, best first.
ROLES = {
    "video_a": "videoa patha videoapath filea clipa videoleft leftvideo video1 clip1 left first a",
    "video_b": "videob pathb videobpath fileb clipb videoright rightvideo video2 clip2 right "
    "second b",
    "video": "video videopath videofile videofilename videoname imgpath imagepath filepath "
    "filename path file clip clippath clipname videoid clipid vid 视频 name id",
    "preference": "preference votetype vote winner preferred choice better label",
    "rater": "rater raterid ratername annotator annotatorid worker workerid user userid subjectid "
    "participant reviewer judge evaluator labeler labeller person 评分人",
    "prompt": "promptid prompt caption sourcevideo",
    "group": "group generator model modelname method system folder",
    "dimension": "dimension criterion aspect",
}
PEOPLES = "gt|human|mos"  # How the name of a column of people's scores starts.
_HEADINGS = {name for names in ROLES.values() for name in names.split() if len(name) > 1} | {
    *("score", "gtscore", "rating", "mos", OVERALL),
    *map(fold, DIMENSIONS),
}
_ABOUT_THE_VIDEO = re.compile(
    r"(?:.*_)?(?:id|idx|index|no|nr|n|num|number|count|row|seed|step|fps|frames|width|height|size"
    r"|duration|length|seconds|time|timestamp|date|year|bitrate|order|rank|split|fold|age|votes"
    r"|std|sd|stdev|var|variance|ci|se|min|max|median|sum|total)(?:_.*)?|unnamed_\d+|"
)
_FOOTERS = {"mean", "average", "total", "sum", "median", "count"}
_NO_VALUE = {"na", "#n/a", "#div/0!", "n.a.", "–", "—", "?", "skip", "skipped"}
_SCORE = re.compile(
    r"(?P<number>[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)"
    r"(?: ?/ ?(?:5|10|100)| stars?|[ :=(–-]+(?:bad|poor|fair|good|excellent)\)?)?"
)
_BEFORE_NAME = re.compile(r"^(?:\./|'(?=[-+=@]))")  # An apostrophe guards against a formula.
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def is_gap(value: object) -> bool:
    return is_placeholder(value) or (isinstance(value, str) and value.strip().lower() in _NO_VALUE)


def as_score(value: object) -> float | None:
    """A number as people write one: 3.5, 3,5, 4/5, "good" or "4 - good"."""
    text = normalize("NFKC", as_text(value)[:100]).lower().replace("\N{MINUS SIGN}", "-")
    if text in LEVELS:
        return LEVELS.index(text) + 1
    match = _SCORE.fullmatch(text)
    score = float(match["number"].replace(",", ".")) if match else math.inf
    return score if math.isfinite(score) else None


@dataclass(frozen=True)
class RatingTable:
    """A table with a video, or a pair of videos, in each row."""

    table: DataTable
    fields: Mapping[str, str] = field(default_factory=dict)  # The user's own choice of columns.

    @classmethod
    def read(cls, path: Path, fields: Mapping[str, str] | None = None) -> "RatingTable":
        fields = fields or {}
        if unknown := set(fields) - {*ROLES, "score", "raters"}:
            raise InputError(
                f"--field {min(unknown)}: choose from score, raters, {', '.join(ROLES)}."
            )
        table = read_table(path, _HEADINGS | set(map(fold, fields.values())))
        if broken := next((row for row in table.rows if row.fault), None):
            raise InputError(f"{table.name}, {broken.place}: {broken.fault}.")
        return cls(table, fields)

    def named(self, name: str, role: str) -> str:
        """The column that a user means."""
        for column in sorted(self.table.columns, key=lambda column: column != name):
            if fold(column) == fold(name):
                return column
        raise self.table.puzzled(f"it has no column {quoted(name)}", f"Correct --field {role}.")

    @cached_property
    def roles(self) -> dict[str, str]:
        """The column of each role that the table has: `video`, or `video_a` and `video_b`."""
        filled = {fold(c): c for c in self.table.columns if self.table.values(c)}
        found = {
            role: self.named(name, role) for role, name in self.fields.items() if role in ROLES
        }
        for role, names in ROLES.items():
            own = (filled[name] for name in names.split() if name in filled)
            if column := next((c for c in own if c not in self.fields.values()), None):
                found.setdefault(role, column)
        sides = [found[side] for side in ("video_a", "video_b") if side in found]
        # Beside a column of videos, "A" and "B" are raters.
        lettered = "video" in found and fold(found["video"]) != "id" and "a" in map(fold, sides)
        paired = len(sides) == 2 and not lettered and "video" not in self.fields
        if not paired and "video" not in found:
            fix = "Name it video. For pairs, name theirs video_a and video_b."
            raise self.table.puzzled("no column names the videos", fix)
        unused = ("video", "group") if paired else ("video_a", "video_b", "preference")
        return {role: column for role, column in found.items() if role not in unused}

    @property
    def paired(self) -> bool:
        return "video_a" in self.roles

    @cached_property
    def rows(self) -> list[TableRow]:
        """Without a spreadsheet's last lines of means and totals."""
        key, rows = self.roles.get("video") or self.roles["video_a"], list(self.table.rows)
        while rows and fold(as_text(rows[-1].cells.get(key))) in _FOOTERS:
            rows.pop()
        return rows

    def fault(self, row: TableRow, cause: str) -> InputError:
        return InputError(f"{self.table.name}, {row.place}: {cause}.")

    def texts(self, role: str) -> list[str]:
        """Each row's text for a role, which is empty where it has none."""
        column = self.roles.get(role)
        return [as_text(row.cells.get(column)) if column else "" for row in self.rows]

    def videos(self, role: str = "video") -> list[str]:
        """Each row's video. Where groups share file names, the group stands as its folder."""
        names = [self._video(row, self.roles[role]) for row in self.rows]
        groups, groups_of = self.texts("group"), defaultdict(set)
        for name, group in zip(names, groups, strict=True):
            groups_of[name].add(fold(group))
        if all(len(own - {""}) < 2 for own in groups_of.values()):
            return names
        return [f"{g}/{name}" if g else name for name, g in zip(names, groups, strict=True)]

    def _video(self, row: TableRow, column: str) -> str:
        try:
            names = video_names(row.cells.get(column))
        except ValueError as error:
            raise self.fault(row, str(error)) from None
        if len(names) != 1:
            raise self.fault(row, f"{quoted(column)} must name one video")
        return _BEFORE_NAME.sub("", names[0].replace("\\", "/"))

    @cached_property
    def criteria(self) -> dict[str, str]:
        """The criterion that each column might be, for those with no other role."""
        rest = (column for column in self.table.columns if column not in self.roles.values())
        named = {column: criterion_name(column) for column in rest if self.table.values(column)}
        return {
            column: name
            for column, name in named.items()
            if name in DIMENSIONS
            or not _ABOUT_THE_VIDEO.fullmatch(name)
            or {"min", "max"} & set(named.values()) == {name}  # Alone, each is a person's name.
        }

    def share_read(self, column: str, read: Callable[[object], object]) -> float:
        """The share of a column's distinct values that can be read in some way."""
        values = {as_text(value) for value in self.table.values(column) if not is_gap(value)}
        return sum(read(value) is not None for value in values) / max(1, len(values))

    def scores(self, column: str) -> list[float | None]:
        """Each row's score, or None for a gap."""
        cells = [as_text(row.cells.get(column)) for row in self.rows]
        known = {cell: as_score(cell) for cell in dict.fromkeys(cells) if not is_gap(cell)}
        commas = [cell for cell in known if "," in cell]
        unclear = commas if all(map(_THOUSANDS.fullmatch, commas)) else []
        for cell, score in known.items():
            if score is None or cell in unclear[:1]:
                cause = "is not a score" if score is None else "needs a decimal point, or no comma"
                row = self.rows[cells.index(cell)]
                raise self.fault(row, f"{quoted(cell)} in column {quoted(column)} {cause}")
        return [known.get(cell) for cell in cells]

    def score_columns(self) -> dict[str, str]:
        """The criterion in each column of scores. A typing slip doesn't hide one of ours."""
        ours = {c for c, name in self.criteria.items() if name in (OVERALL, *DIMENSIONS)}
        shares = {column: self.share_read(column, as_score) for column in self.criteria}
        return {
            column: name
            for column, name in self.criteria.items()
            if shares[column] == 1
            or (shares[column] > 0 if column in ours else not ours and shares[column] >= 0.5)
        }

    def one_each(self, columns: Mapping[str, str], favoured: str) -> dict[str, str]:
        """The column of each criterion. Of two, the one whose name starts as `favoured` says."""
        rivals = defaultdict(list)
        for column, name in columns.items():
            rivals[name].append(column)
        chosen = {}
        for name, own in rivals.items():
            best = [column for column in own if re.match(favoured, fold(column))] or own
            if len(best) > 1:
                cause = f"{' and '.join(map(quoted, best))} could each be the {name} score"
                raise self.table.puzzled(
                    cause, "Keep one, or for labels give --field score=COLUMN."
                )
            chosen[name] = best[0]
        return chosen

    def criterion_of_rows(self, name: str) -> list[str]:
        """What each row's value in a criterion's column is about: a row may name a dimension."""
        named = self.texts("dimension") if name == OVERALL else [""] * len(self.rows)
        known = {label: criterion_name(label) or name for label in set(named)}
        return [known[label] for label in named]
