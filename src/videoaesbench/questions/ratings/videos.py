"""The videos to rate, from files, folders or a table."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.ratings.columns import RatingTable
from videoaesbench.questions.ratings.names import file_stem
from videoaesbench.questions.tables import SUFFIXES
from videoaesbench.questions.videos import VideoFolders
from videoaesbench.text import printable


@dataclass(frozen=True, slots=True)
class Video:
    name: str  # As the user gave it.
    path: Path  # Absolute.
    group: str = ""
    prompt: str = ""  # Videos of different groups that share one are compared as a pair.


def find_videos(
    given: Iterable[str | Path], folder: Path | None = None, fields: Mapping[str, str] | None = None
) -> list[Video]:
    """Each video once. `folder` and `fields` say where a table's videos and columns are."""
    found: list[Video] = []
    for path in (Path(each).expanduser() for each in given):
        if path.is_dir():
            if not (inside := VideoFolders([path]).videos()):
                raise InputError(f"{printable(str(path))} holds no videos.")
            found += [video_at(each.as_posix(), each) for each in inside]
        elif not path.exists():
            raise InputError(f"{printable(str(path))}: no such file or folder.")
        elif path.suffix.lower() in SUFFIXES:
            found += _listed(
                RatingTable.read(path, fields), (folder or path.parent).expanduser().absolute()
            )
        else:
            found.append(video_at(path.as_posix(), path))
    if not found:
        raise InputError("there are no videos to rate.")
    return grouped(found)


def video_at(name: str, path: Path, group: str = "", prompt: str = "") -> Video:
    # Links stay as they are, since a folder of links is a common way to make a group.
    return Video(name, Path(os.path.abspath(path)), group, prompt or file_stem(path.name))  # noqa: PTH100


def _listed(table: RatingTable, folder: Path) -> Iterator[Video]:
    sides = [table.videos(role) for role in ("video_a", "video_b", "video") if role in table.roles]
    folders = VideoFolders([folder], [name for side in sides for name in side], moved=True)
    rows = zip(table.rows, table.texts("group"), table.texts("prompt"), *sides, strict=True)
    for row, group, prompt, *names in rows:
        for name in names:
            try:
                yield video_at(name, folders.locate(name), group, prompt)
            except InputError as error:
                raise table.fault(row, f"{error}. --videos says where to look") from None


def grouped(videos: Sequence[Video]) -> list[Video]:
    """Without repeats, and with its folder as the group of each video that has none."""
    distinct: dict[Path, Video] = {}
    for video in videos:
        distinct.setdefault(video.path, video)
    groups = short_names({video.path.parent for video in distinct.values() if not video.group})
    clash = len({video.name for video in distinct.values()}) < len(distinct)  # From two tables.
    return [
        replace(v, name=str(v.path) if clash else v.name, group=v.group or groups[v.path.parent])
        for v in distinct.values()
    ]


def short_names(paths: Iterable[Path], depth: int = 1) -> dict[Path, str]:
    """Each path's last part, after as many of its folders as tell it from its namesakes."""
    namesakes = defaultdict(list)
    for path in set(paths):
        namesakes[Path(*path.parts[-depth:]).as_posix()].append(path)
    names: dict[Path, str] = {}
    for name, own in namesakes.items():
        names |= {own[0]: name} if len(own) == 1 else short_names(own, depth + 1)
    return names
