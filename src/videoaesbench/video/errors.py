"""Failures inside this package know their cause; `naming` adds the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from videoaesbench.text import printable
from videoaesbench.video.frame import VideoError


class Unreadable(Exception):
    """Why a video can't be read."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (Unreadable, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise VideoError(printable(f"{path}: {cause}")) from None
