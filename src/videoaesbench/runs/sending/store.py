"""replies.jsonl: every reply, appended as it arrives."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.files import append_line, sync
from videoaesbench.jsonfiles import from_json, to_json
from videoaesbench.models.base import Reply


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
        if path.exists():
            with path.open("rb") as lines:
                for line in lines:
                    self._load(line)

    def _load(self, line: bytes) -> None:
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
        append_line(self.path, to_json(record))
        self._records[record.hash].append(record)

    def sync(self) -> None:
        """Once, at the end: doing this for each reply would slow a fast server."""
        if self.path.exists():
            sync(self.path)
