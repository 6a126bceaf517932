"""People's notes on videos: a row for each video and writer, or for each note."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_text, fold, is_blank, quoted
from videoaesbench.questions.columns import NAMES, named
from videoaesbench.questions.labels import known_label
from videoaesbench.questions.tables import TableRow, read_table

# The dimension, or None for a general remark, and what was written.
Note = tuple[str | None, str]

_FREE_TEXT = ("note", "notes", "comment", "comments", "description", "text")


def read_notes(path: Path, videos: Sequence[Path]) -> dict[Path, list[Note]]:
    table = read_table(path, {*map(fold, NAMES["video"]), *_FREE_TEXT})
    video_columns = named(table.columns, NAMES["video"])
    if not video_columns:
        raise table.puzzled("no column names the video", "Call one column video.")
    by_name: dict[str, list[Path]] = defaultdict(list)
    for video in videos:
        for name in {video.name, video.stem}:
            by_name[name.casefold()].append(video)
    notes: dict[Path, list[Note]] = defaultdict(list)
    for row in table.rows:
        try:
            name = as_text(row.first(video_columns))
            if row.fault or not name:
                raise ValueError(row.fault or "it names no video")
            notes[_video(name, by_name)] += _notes_in(row)
        except ValueError as error:
            raise InputError(f"{table.name}, {row.place}: {error}") from None
    if not any(notes.values()):
        fix = "Name a column after a dimension, such as lighting, or call it notes."
        raise table.puzzled("no column holds notes", fix)
    return notes


def _video(name: str, by_name: dict[str, list[Path]]) -> Path:
    typed = PureWindowsPath(name)  # It understands both kinds of slash.
    found = by_name.get(typed.name.casefold(), [])
    if len(found) > 1:
        found = [video for video in found if PureWindowsPath(video).match(str(typed))] or found
    if len(found) != 1:
        how_many = "more than one" if found else "none"
        raise ValueError(f"{quoted(name)} is {how_many} of the videos that were given")
    return found[0]


def _notes_in(row: TableRow) -> Iterator[Note]:
    about = as_text(row.first(named(list(row.cells), NAMES["dimension"])))
    for column, value in row.cells.items():
        if is_blank(value):
            continue
        if fold(column) in _FREE_TEXT and isinstance(value, dict):
            yield from _notes_in(TableRow(row.place, value))
        elif fold(column) in _FREE_TEXT:
            yield known_label("dimension", about), _written(value)
        elif dimension := known_label("dimension", column):
            yield dimension, _written(value)


def _written(value: object) -> str:
    return " / ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
