"""Frames on disk, by the video's content and the sampling. Trouble here never fails a run."""

import hashlib
import os
import struct
import threading
import zlib
from contextlib import suppress
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.files import cache_dir, write_atomic
from videoaesbench.video.frame import Frame, Sampling
from videoaesbench.video.hashes import ledger

FRAMES_VERSION = 1  # Raise it whenever the same video and sampling would give other pixels.
_CHECKS_VERSION = 2  # Raise it whenever a video that was read would now be refused.
DEFAULT_GB = 10
_KINDS = (".frames", ".sheet", ".playable.mp4")  # With the report's and the review page's copies.

_HEADER = struct.Struct("<dIII")  # Before each JPEG: time, width, height and length.


class FrameCache:
    """A file for each video and sampling. Past the limit, the least recently used ones go."""

    def __init__(self) -> None:
        self._folder = _folder()
        self._limit = cache_limit()
        self._room = 0.0  # What may be written before the folder is measured again.
        self._lock = threading.Lock()

    def entry(self, content: str, sampling: Sampling) -> Path:
        count = sampling.frames if sampling.fps is None else f"{float(sampling.fps)}fps"
        key = f"{FRAMES_VERSION}.{_CHECKS_VERSION} {content} {count} {sampling.max_side}"
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.frames"

    def get(self, entry: Path) -> tuple[Frame, ...] | None:
        return _unpack(_read(entry))

    def put(self, entry: Path, frames: tuple[Frame, ...]) -> None:
        self._write(entry, _pack(frames))

    def get_sheet(self, entry: Path, variant: str = "") -> bytes:
        """The contact sheet of an entry's frames, or no bytes."""
        return _read(_sheet_path(entry, variant))

    def put_sheet(self, entry: Path, sheet: bytes, variant: str = "") -> None:
        self._write(_sheet_path(entry, variant), sheet)

    def _write(self, path: Path, data: bytes) -> None:
        if len(data) > self._limit:
            return
        with suppress(OSError):
            write_atomic(path, data)
        with self._lock:
            self._room -= len(data)
            if self._room < 0:
                self.evict()

    def evict(self) -> None:
        entries = sorted(_entries(self._folder))
        size = sum(length for _, length, _ in entries)
        if size > self._limit:
            for _, length, path in entries[:-1]:
                if size <= 0.9 * self._limit:  # Some way under, so that measuring stays rare.
                    break
                size -= _remove(path, length)
        # Other runs may be writing too, so never go long without a look.
        self._room = min(self._limit - size, self._limit / 10)


def cache_path(name: str) -> Path:
    """A place for something made from frames, under the same size limit. Then call `trim_cache`."""
    return _folder() / name


def trim_cache() -> None:
    FrameCache().evict()


def cache_limit() -> float:
    """In bytes."""
    text = os.environ.get("VIDEOAESBENCH_CACHE_GB") or str(DEFAULT_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise InputError(f"VIDEOAESBENCH_CACHE_GB must be a number, 0 or more, not {text!r}")


def cache_size() -> int:
    """The bytes that cached frames take."""
    return sum(length for _, length, _ in _entries(_folder()))


def clear_cache() -> int:
    """Remove cached frames and remembered hashes. Returns the bytes of frames freed."""
    with suppress(OSError):
        ledger().unlink()
    return sum(_remove(path, length) for _, length, path in _entries(_folder()))


def _folder() -> Path:
    return cache_dir().absolute() / "frames"


def _sheet_path(entry: Path, variant: str) -> Path:
    return entry.with_name(f"{entry.stem}{variant}.sheet")


def _read(path: Path) -> bytes:
    data = b""
    with suppress(OSError):
        data = path.read_bytes()
        os.utime(path)
    return data


def _entries(folder: Path) -> list[tuple[int, int, Path]]:
    """Last use, length and path. The cache may have been moved among a user's own files."""
    entries = []
    with suppress(OSError):
        for path in (path for kind in _KINDS for path in folder.glob(f"[!.]*{kind}")):
            with suppress(OSError):
                info = path.stat()
                entries.append((info.st_mtime_ns, info.st_size, path))
    return entries


def _remove(path: Path, length: int) -> int:
    try:
        path.unlink()
    except OSError:
        return 0
    return length


def _pack(frames: tuple[Frame, ...]) -> bytes:
    body = b"".join(_HEADER.pack(f.time, f.width, f.height, len(f.jpeg)) + f.jpeg for f in frames)
    return zlib.crc32(body).to_bytes(4) + body


def _unpack(data: bytes) -> tuple[Frame, ...] | None:
    if zlib.crc32(memoryview(data)[4:]).to_bytes(4) != data[:4]:
        return None
    frames, position = [], 4
    while position < len(data):
        time, width, height, length = _HEADER.unpack_from(data, position)
        position += _HEADER.size + length
        frames.append(Frame(time, data[position - length : position], width, height))
    return tuple(frames) or None
