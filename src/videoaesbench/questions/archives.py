"""Unpacking a zip or tar of videos into the cache, once, and never outside it."""

import glob
import hashlib
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from filelock import FileLock
from rich.console import Console
from rich.progress import track

from videoaesbench.errors import InputError
from videoaesbench.files import cache_dir
from videoaesbench.questions.cells import quoted
from videoaesbench.questions.videos import is_litter
from videoaesbench.text import one_line, printable, slug

# An archive's name, and what follows it in a piece: videos.zip.001, videos_part_aa, videos.z01.
_ARCHIVE = re.compile(
    r"(?i)(?P<whole>.+?\.(?:zip|tar(?:\.(?:gz|bz2|xz))?|tgz|(?P<foreign>7z|rar|tar\.zst|z\d\d+))"
    r"|[^.]*(?:video|clip)[^.]*?(?=[._-](?:part|chunk|split)[._-]?(?:\d+|[a-z]{2})$))"
    r"(?P<piece>[._-]?(?:part|chunk|split)[._-]?(?:\d+|[a-z]{1,3})|[._-](?:\d+|[a-z]{2}))?"
)
MAX_GROWTH = 100  # Video hardly compresses, so an archive that grows more is a bomb.
_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError, ValueError)


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def archives_among(names: Iterable[str]) -> list[list[str]]:
    """Each archive that these files make up, as its pieces in order. Most have one."""
    pieces: dict[str, list[str]] = {}
    for name in sorted(names, key=lambda name: (len(name), name)):  # So that 9 is before 10.
        if not (match := _ARCHIVE.fullmatch(name)):
            continue
        if match["foreign"]:
            raise InputError(
                f"can't unpack {quoted(name)}: only zip and tar, whole or cut with `split`, are "
                "read. Unpack it with 7-Zip, and give that folder as --videos"
            )
        pieces.setdefault(match["whole"] + ("*" if match["piece"] else ""), []).append(name)
    return [names for key, names in pieces.items() if key[-1] != "*" or key[:-1] not in pieces]


def unpack(archive: Path) -> Path:
    """The folder that holds the archive's files. A piece of an archive stands for all of them."""
    try:
        pieces = _pieces(archive)
        folder = cache_dir() / "videos" / f"{slug(pieces[0].name)}-{_fingerprint(pieces)}"
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not folder.is_dir():
                    _unpack_to(folder, pieces)
    except (OSError, *_DAMAGE) as error:
        raise InputError(
            f"can't unpack {printable(str(archive))}: {one_line(str(error))}"
        ) from None
    return folder


def _pieces(archive: Path) -> list[Path]:
    if not ((match := _ARCHIVE.fullmatch(archive.name)) and (match["piece"] or match["foreign"])):
        return [archive]
    names = (path.name for path in archive.parent.glob(f"{glob.escape(match['whole'])}*"))
    return [archive.with_name(name) for name in max(archives_among(names), key=len)]


def _is_zip(archive: Path) -> bool:
    with archive.open("rb") as file:
        return file.read(2) == b"PK" or archive.suffix.lower() == ".zip"


def _fingerprint(pieces: Sequence[Path]) -> str:
    """Changes when the archive does, without reading gigabytes."""
    facts: object
    if len(pieces) == 1 and _is_zip(pieces[0]):
        with zipfile.ZipFile(pieces[0]) as opened:
            facts = [(info.filename, info.CRC, info.file_size) for info in opened.infolist()]
    else:
        facts = tuple(
            chain(*((p.resolve(), p.stat().st_size, p.stat().st_mtime_ns) for p in pieces))
        )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _unpack_to(folder: Path, pieces: Sequence[Path]) -> None:
    scratch = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)  # What a killed run left.
    (files := scratch / "files").mkdir(parents=True)
    try:
        archive = pieces[0] if len(pieces) == 1 else _joined(pieces, scratch / pieces[0].name)
        with _members(archive) as members:
            _check_size(members, archive, files)
            console = Console(stderr=True)
            quiet = not console.is_terminal
            for member in track(members, "Unpacking", console=console, disable=quiet):
                _write(member, files)
        files.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _joined(pieces: Sequence[Path], whole: Path) -> Path:
    # A tar that lacks a piece can still open, and would then give damaged videos.
    numbers = [_piece_number(piece.name) for piece in pieces]
    if numbers[-1] - numbers[0] >= len(pieces):
        raise ValueError(f"a piece is missing before {pieces[-1].name}")
    with whole.open("wb") as file:
        for piece in pieces:
            with piece.open("rb") as source:
                shutil.copyfileobj(source, file, 2**20)
    return whole


def _piece_number(name: str) -> int:
    if digits := re.search(r"\d+$", name):
        return int(digits[0])
    return 26 * ord(name[-2]) + ord(name[-1])  # `split` counts aa, ab... az, ba.


@contextmanager
def _members(archive: Path) -> Iterator[list[_Member]]:
    """Plain files only: never a link or a device."""
    if _is_zip(archive):
        with zipfile.ZipFile(archive) as zipped:
            yield [
                _Member(_zip_name(info), info.file_size, partial(zipped.open, info))
                for info in zipped.infolist()
                if not info.filename.endswith(("/", "\\")) and info.external_attr >> 28 in (0, 0o10)
            ]
    else:
        with tarfile.open(archive) as tar:
            yield [_Member(i.name, i.size, partial(tar.extractfile, i)) for i in tar if i.isfile()]


def _zip_name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so.
            return info.filename.encode("cp437").decode()
    return info.filename


def _check_size(members: Sequence[_Member], archive: Path, folder: Path) -> None:
    total = sum(member.size for member in members)
    if total > max(MAX_GROWTH * archive.stat().st_size, 2**28):
        raise ValueError(f"it would grow over {MAX_GROWTH} times, to {total / 1e9:,.1f} GB")
    if total > shutil.disk_usage(folder).free:
        raise ValueError(
            f"it needs {total / 1e9:,.1f} GB. Set VIDEOAESBENCH_CACHE to a larger disk"
        )


def safe_parts(name: str) -> tuple[str, ...]:
    """A stranger's file name as parts to join to a folder; none if it is litter or would escape."""
    path = PureWindowsPath(name)  # Which knows both kinds of slash, and drives.
    unsafe = path.anchor or any(is_litter(p) or PureWindowsPath(p).drive for p in path.parts)
    return () if unsafe else path.parts


def _write(member: _Member, folder: Path) -> None:
    if not (parts := safe_parts(member.name)) or not (source := member.open()):
        return
    target = folder.joinpath(*parts)
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        raise ValueError(f"it holds two files named {quoted(member.name)}")
    with source, target.open("wb") as file:
        shutil.copyfileobj(source, file, 2**20)
