"""replies.jsonl: every reply, appended as it arrives."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.models.base import Reply
from videoaesbench.runs.folder import from_json, to_json


@dataclass(frozen=True)
class Record:
    hash: str
    id: str
    model: str
    reply: Reply
    seconds: float
    cost: float | None  # In US dollars. None where no price is known.


class ReplyStore:
    """The caller holds the folder's lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._records: dict[str, list[Record]] = defaultdict(list)
        self._torn = False
        if path.exists():
            with path.open("rb") as lines:
                for line in lines:
                    self._load(line)

    def _load(self, line: bytes) -> None:
        self._torn = not line.endswith(b"\n")
        try:
            record = from_json(Record, line)
        except ValueError:
            return  # Torn by a kill or a full disk, so that call is made again.
        self._records[record.hash].append(record)

    def find(self, hash: str, usable: Callable[[Reply], bool]) -> Record | None:
        return next((record for record in self.all(hash) if usable(record.reply)), None)

    def all(self, hash: str) -> list[Record]:
        return self._records.get(hash, [])

    def add(self, record: Record) -> None:
        line = to_json(record).encode(errors="backslashreplace")
        start, self._torn = b"\n" if self._torn else b"", True
        with self.path.open("ab") as file:
            file.write(start + line)
        self._torn = False
        self._records[record.hash].append(record)

    def sync(self) -> None:
        """Outlast a power cut too. Doing this for each reply would slow a fast server."""
        if self.path.exists():
            with self.path.open("ab") as file:
                os.fsync(file.fileno())
