"""A folder that one command at a time may write to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from videoaesbench.errors import InputError

REPLIES = "replies.jsonl"


@contextmanager
def lock(folder: Path) -> Iterator[None]:
    """The lock goes with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    held = FileLock(folder / ".lock", timeout=0)
    try:
        held.acquire()
    except Timeout:
        raise InputError(
            f"{folder}: another run is writing here. Wait for it, or choose another --out."
        ) from None
    try:
        yield
    finally:
        held.release()
