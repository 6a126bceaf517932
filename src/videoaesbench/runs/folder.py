"""A folder of results: one writer at a time, saved all at once, and never lost."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from videoaesbench.errors import InputError
from videoaesbench.files import as_bytes, sync

FORMAT = 2  # Only adds files, fields and a status to format 1, so that reads as it is.

REPLIES = "replies.jsonl"
SPENT = "spent.jsonl"
INSTANCES = "instances.jsonl"
SUMMARY = "summary.json"
REPORT = "report.html"
EARLIER = "earlier"

_STAGING, _SAVED = ".staging", ".saved"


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
        _move_in(folder)
        yield
    finally:
        held.release()


def save_together(folder: Path, files: Mapping[str, str]) -> None:
    """After a kill at any point, `current` gives all the old files or all the new ones."""
    staging = _empty_staging(folder)
    for name, content in files.items():
        (staging / name).write_bytes(as_bytes(content))
        sync(staging / name)
    staging.replace(folder / _SAVED)  # From here on, the new ones count.
    _move_in(folder)


def current(folder: Path, name: str) -> Path:
    """Where a file of `save_together` is now."""
    saved = folder / _SAVED / name
    return saved if saved.exists() else folder / name


def _move_in(folder: Path) -> None:
    if (saved := folder / _SAVED).is_dir():
        (folder / REPORT).unlink(missing_ok=True)  # It shows the old results.
        for path in sorted(saved.iterdir(), key=lambda path: path.name == SUMMARY):
            path.replace(folder / path.name)
        saved.rmdir()


def keep_earlier(folder: Path, names: Iterable[str], label: str) -> Path:
    """Copy these files and folders to a numbered folder under `earlier/`, and return that."""
    staging = _empty_staging(folder)
    for path in (folder / name for name in names):
        if path.is_dir():
            shutil.copytree(path, staging / path.name)
        elif path.exists():
            shutil.copy2(path, staging)
    (folder / EARLIER).mkdir(exist_ok=True)
    taken = [path.name.partition("-")[0] for path in (folder / EARLIER).iterdir()]
    number = max(map(int, filter(str.isdecimal, taken)), default=0) + 1
    return staging.replace(folder / EARLIER / f"{number}-{label}")


def copy_store(source: Path, folder: Path) -> None:
    """Give a folder that has no replies those of another, so that none is paid for again."""
    if (folder / REPLIES).exists() or (folder / INSTANCES).exists():
        return  # Its hashes may stand for other weights.
    for name in (INSTANCES, SPENT, REPLIES):
        if (source / name).is_file():
            shutil.copyfile(source / name, folder / name)


def _empty_staging(folder: Path) -> Path:
    shutil.rmtree(folder / _STAGING, ignore_errors=True)
    (folder / _STAGING).mkdir(parents=True)
    return folder / _STAGING


def holds_complete_results(folder: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return bool(json.loads(current(folder, SUMMARY).read_bytes())["complete"])
    return False
