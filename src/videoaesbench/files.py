"""Where the cache lives, and writing files so that a crash never leaves half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    moved = os.environ.get("VIDEOAESBENCH_CACHE")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("videoaesbench")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that takes `path`'s place on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.filename == str(scratch):  # Users know only the real name.
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomic(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(as_bytes(content))


def append_line(path: Path, line: str | bytes) -> int:
    """Add a line, first ending any that a crash left torn. Returns the number of bytes added."""
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        start = b"" if file.read(1) in (b"", b"\n") else b"\n"
        return file.write(start + as_bytes(line).removesuffix(b"\n") + b"\n")


def sync(path: Path) -> None:
    """Make what has been written outlast a power cut."""
    with path.open("ab") as file:
        os.fsync(file.fileno())


def as_bytes(content: str | bytes) -> bytes:
    # A model can reply with half of a surrogate pair, which UTF-8 can't hold.
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content
