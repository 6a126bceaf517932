"""Hashes of whole files, remembered so that an unchanged video is read only once."""

import hashlib
import os
import re
import stat
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from videoaesbench.files import append_line, cache_dir, write_atomic
from videoaesbench.video.errors import Unreadable, naming

_LINE = re.compile(rb"^([0-9a-f]{32}) ([0-9a-f]{64})$", re.MULTILINE)
_MOST_REMEMBERED = 200_000
_SECOND = 10**9
# Any write or replacement moves ctime, which no program can set back. Windows has no such time.
_HAS_CTIME = os.name != "nt"
_loading = threading.Lock()


def ledger() -> Path:
    return cache_dir() / "video-hashes.txt"


def content_hash(path: Path) -> str:
    """The SHA-256 of the file, in hex."""
    file_path, book = Path(path), ledger()
    with _loading:
        known = _remembered(book)
    with naming(path):
        identity, settled = _identify(file_path)
        if identity in known:
            return known[identity].decode()
        with file_path.open("rb", buffering=0) as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if settled and _identify(file_path)[0] == identity:
            known[identity] = digest.encode()
            with suppress(OSError):
                book.parent.mkdir(parents=True, exist_ok=True)
                append_line(book, b"%s %s" % (identity, known[identity]))
    return digest


def _identify(path: Path) -> tuple[bytes, bool]:
    """A name for this state of the file, and whether any later change is sure to alter it."""
    now = time.time_ns()
    try:
        info = path.stat()
    except ValueError:
        raise Unreadable("not a possible file name") from None
    if not stat.S_ISREG(info.st_mode):
        raise Unreadable("not a file")
    facts = (str(path.absolute()), info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
    identity = hashlib.sha256(ascii(facts).encode())
    if not _HAS_CTIME:
        with path.open("rb") as file:
            for offset in (0, info.st_size // 2, max(0, info.st_size - 4096)):
                file.seek(offset)
                identity.update(file.read(4096))
    # A second write within one tick of the file system's clock would leave the times as they are.
    changed = info.st_ctime_ns if _HAS_CTIME else info.st_mtime_ns
    tick = _SECOND // 20 if changed % _SECOND else 3 * _SECOND
    return identity.hexdigest()[:32].encode(), now - changed > tick


@cache
def _remembered(book: Path) -> dict[bytes, bytes]:
    entries: list[tuple[bytes, bytes]] = []
    with suppress(OSError):
        entries = _LINE.findall(book.read_bytes())
        if len(entries) > _MOST_REMEMBERED:
            entries = entries[-_MOST_REMEMBERED // 2 :]
            write_atomic(book, b"\n".join(b" ".join(entry) for entry in entries))
    return dict(entries)
