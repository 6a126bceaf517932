"""An append-only file of replies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.files import append_line, as_bytes, sync
from videoaesbench.jsonfiles import from_json, to_json
from videoaesbench.models.base import Reply

_HASH = re.compile(rb'"hash": ?"(\w+)"')


@dataclass(frozen=True)
class Record:
    hash: str
    id: str
    model: str
    reply: Reply
    seconds: float
    cost: float | None  # In US dollars. None where no price is known.
    batch: bool = False  # Whether it was billed at a batch's rates.
    format: int = 1  # Of the run, when it was stored.


class ReplyStore:
    """Only each line's place stays in memory. The caller holds the folder's lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offsets: dict[str, list[int]] = defaultdict(list)
        if path.exists():
            offset = 0
            with path.open("rb") as lines:
                for line in lines:
                    if found := _HASH.search(line):
                        self._offsets[found[1].decode()].append(offset)
                    offset += len(line)

    def __bool__(self) -> bool:
        return bool(self._offsets)

    def find(self, hash: str) -> list[Record]:
        """Oldest first."""
        return list(self._read(self._offsets[hash])) if hash in self._offsets else []

    def _read(self, offsets: list[int]) -> Iterator[Record]:
        with self.path.open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                try:
                    yield from_json(Record, file.readline())
                except ValueError:
                    continue  # Torn by a kill or a full disk, so that call is made again.

    def add(self, record: Record) -> None:
        line = as_bytes(to_json(record))
        append_line(self.path, line)
        self._offsets[record.hash].append(self.path.stat().st_size - len(line))

    def sync(self) -> None:
        """Once, at the end: doing this for each reply would slow a fast server."""
        if self.path.exists():
            sync(self.path)
