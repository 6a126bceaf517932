"""Finding the file that a question's video name means."""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_text, listing, quoted, unpacked
from videoaesbench.text import printable

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".ts", ".mts", ".m2ts"),
    *(".mpg", ".mpeg", ".ogv", ".flv", ".wmv", ".3gp", ".y4m", ".mxf"),
)
_STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".avif")
_BASE64_STILLS = ("/9j/", "iVBORw0KGgo", "data:image/")
_Q_BENCH_PAIR = re.compile(r"(.{1,300}?\.\w{3,4})_cat_(.{1,300}\.\w{3,4})\.mp4")
MAX_FOLDERS = 100_000  # A question file in a home folder must not start a search of the disk.
MAX_DEPTH = 50

Parts = tuple[str, ...]


def videos_in(given: Iterable[str | Path]) -> list[Path]:
    """Files as they are, and in place of a folder, the videos that it holds."""
    videos = []
    for path in map(Path, given):
        if not path.is_dir():
            videos.append(path)
        elif inside := [p for p in path.glob("[!.]*") if p.suffix.lower() in VIDEO_SUFFIXES]:
            videos += sorted(inside)
        else:
            raise InputError(f"{printable(str(path))} holds no videos.")
    return videos


def video_names(cell: Any) -> tuple[str, ...]:
    """The one or more videos that a cell names. Raises ValueError with the cause."""
    value = unpacked(cell)
    names: list[str] = []
    for item in value if isinstance(value, list) else [value]:
        name = item.get("path") if isinstance(item, dict) else item  # As the Hub's sets hold media.
        if isinstance(name, list | dict | bytes):
            raise ValueError("its video is not given by a file name")
        if text := as_text(name):
            pair = _Q_BENCH_PAIR.fullmatch(text)
            names += pair.groups() if pair else [text]
    return tuple(names)


def is_still(name: str) -> bool:
    return name.lower().endswith(_STILL_SUFFIXES) or name.startswith(_BASE64_STILLS)


def file_name(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(VIDEO_SUFFIXES) else name


def is_litter(part: str) -> bool:
    return part.startswith(".") or part == "__MACOSX"


def path_parts(name: str) -> Parts:
    """A path as systems that ignore letter case and the form of accents see it."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    return tuple(part for part in plain.split("/") if part not in ("", ".", ".."))


def _tails(parts: Parts) -> Iterator[Parts]:
    """The whole path, then with one folder fewer each time, down to the file's name."""
    return (parts[start:] for start in range(len(parts)))


@dataclass(frozen=True)
class VideoFolders:
    roots: Sequence[Path] = ()
    names: Sequence[str] = ()  # All that the set uses, so that two never lead to one file.
    confined: bool = False  # The names or the files are someone else's: stay inside the roots.
    start: str = ""  # The folder, inside a root, that names are relative to.
    moved: bool = False  # The user said where the videos are, which beats a path out of it.

    def locate(self, name: str) -> Path:
        if not self.roots:
            raise InputError(f"can't find the video {quoted(name)}: no videos were loaded")
        written = name.replace("\\", "/")
        absolute = bool(PureWindowsPath(written).anchor)
        relative = posixpath.normpath(posixpath.join(self.start, written))
        if self.confined and relative.split("/")[0] == "..":
            raise InputError(f"the video name {quoted(name)} leads outside the video folder")
        exact = []
        if not (absolute and self.confined):
            # Unlike Path.is_file, this is simply false for a name that is too long.
            exact = [p for root in self.roots if os.path.isfile(p := root / relative)]  # noqa: PTH113
        if self.moved and (absolute or relative.startswith("../")):
            found = self._search(name) or exact
        else:
            found = exact or self._search(name)
        if not found:
            raise InputError(f"can't find the video {quoted(name)} in {self._where}")
        if len(found) > 1 and len({path.resolve() for path in found}) > 1:
            raise InputError(
                f"the video name {quoted(name)} fits {listing(map(self._short, found))}"
            )
        if self.confined and not any(map(found[0].resolve().is_relative_to, self._real_roots)):
            raise InputError(f"the video {quoted(name)} is a link to outside the video folder")
        return found[0]

    def videos(self) -> list[Path]:
        """Every video in the folders, at any depth."""
        return [path for parts, path in self._files if parts[-1].endswith(VIDEO_SUFFIXES)]

    def _search(self, name: str) -> list[Path]:
        """The files whose path ends most like the name, which may lack its suffix."""
        wanted = path_parts(name)
        tail = next((tail for tail in _tails(wanted[-MAX_DEPTH:]) if tail in self._index), None)
        if tail is None:
            return []
        if tail == wanted:
            return [path for _, path in self._index[tail]]
        # Part of the name is left over, so a file may be a namesake: aigc/1.mp4 for ugc/1.mp4.
        if self._claims[tail] > 1:
            return []
        folder = wanted[-len(tail) - 1]
        return [
            path
            for parts, path in self._index[tail]
            if len(parts) == len(tail) or folder in parts or folder not in self._folder_names
        ]

    @cached_property
    def _files(self) -> list[tuple[Parts, Path]]:
        return [file for root in self.roots for file in self._walk(root)]

    def _walk(self, root: Path) -> Iterator[tuple[Parts, Path]]:
        seen: set[Path] = set()
        for folder, children, files in os.walk(root, followlinks=not self.confined):
            here = Path(folder)
            real = here.resolve()
            if real in seen:  # A link that loops.
                children.clear()
                continue
            seen.add(real)
            if len(seen) > MAX_FOLDERS:
                raise InputError(f"{self._where} is too large to search. Give --videos")
            children[:] = sorted(child for child in children if not is_litter(child))
            above = path_parts(here.relative_to(root).as_posix())
            for file in sorted(files):
                if not is_litter(file):
                    yield (*above, *path_parts(file)), here / file

    @cached_property
    def _index(self) -> dict[Parts, list[tuple[Parts, Path]]]:
        index = defaultdict(list)
        for parts, path in self._files:
            for tail in _tails(parts):
                index[tail].append((parts, path))
                if tail[-1].endswith(VIDEO_SUFFIXES):
                    index[*tail[:-1], tail[-1].rpartition(".")[0]].append((parts, path))
        return dict(index)

    @cached_property
    def _folder_names(self) -> set[str]:
        return {folder for parts, _ in self._files for folder in parts[:-1]}

    @cached_property
    def _claims(self) -> Counter[Parts]:
        """How many of the set's names end in each tail, after some folder of their own."""
        names = {path_parts(name)[-MAX_DEPTH:] for name in self.names}
        return Counter(tail for parts in names for tail in _tails(parts[1:]))

    @cached_property
    def _real_roots(self) -> list[Path]:
        return [root.resolve() for root in self.roots]

    @cached_property
    def _where(self) -> str:
        where = printable(str(self.roots[-1]))
        archive = None if self.confined else next(self.roots[0].glob("*.zip"), None)
        return (
            f"{where} (is it in {printable(archive.name)}? Give that as --videos)"
            if archive
            else where
        )

    def _short(self, path: Path) -> Path:
        return next((path.relative_to(r) for r in self.roots if path.is_relative_to(r)), path)
