"""Where the cache lives, and writing files so that a crash never leaves half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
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
    finally:
        scratch.unlink(missing_ok=True)


def write_atomic(path: Path, content: str | bytes) -> None:
    # A model can reply with half of a surrogate pair, which UTF-8 can't hold.
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with replacing(path) as scratch:
        scratch.write_bytes(data)
