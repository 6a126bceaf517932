"""Unpacking a zip or tar of videos into the cache, once, and never outside it."""

import hashlib
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from filelock import FileLock

from videoaesbench.errors import InputError
from videoaesbench.files import cache_dir
from videoaesbench.questions.cells import quoted
from videoaesbench.questions.videos import is_litter
from videoaesbench.text import one_line, printable, slug

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
MAX_GROWTH = 100  # Video hardly compresses, so an archive that grows more is a bomb.
_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError, ValueError)


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def unpack(archive: Path) -> Path:
    """The folder that holds the archive's files."""
    try:
        folder = cache_dir() / "videos" / f"{slug(archive.name)}-{_fingerprint(archive)}"
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not folder.is_dir():
                    _unpack_to(folder, archive)
    except (OSError, *_DAMAGE) as error:
        raise InputError(
            f"can't unpack {printable(str(archive))}: {one_line(str(error))}"
        ) from None
    return folder


def _is_zip(archive: Path) -> bool:
    return not archive.name.lower().endswith(SUFFIXES[1:])


def _fingerprint(archive: Path) -> str:
    """Changes when the archive does, without reading gigabytes."""
    facts: object
    if _is_zip(archive):
        with zipfile.ZipFile(archive) as opened:
            facts = [(info.filename, info.CRC, info.file_size) for info in opened.infolist()]
    else:
        facts = (archive.resolve(), archive.stat().st_size, archive.stat().st_mtime_ns)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _unpack_to(folder: Path, archive: Path) -> None:
    from rich.console import Console
    from rich.progress import track

    scratch = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)  # What a killed run left.
    scratch.mkdir()
    try:
        with _members(archive) as members:
            _check_size(members, archive, scratch)
            console = Console(stderr=True)
            quiet = not console.is_terminal
            for member in track(members, "Unpacking", console=console, disable=quiet):
                _write(member, scratch)
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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
