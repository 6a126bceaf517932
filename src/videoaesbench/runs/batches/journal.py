"""The batches that a folder's runs have sent and not yet cleared away, each in a file."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from videoaesbench.files import as_bytes, replacing, sync
from videoaesbench.jsonfiles import from_json, plain, reading
from videoaesbench.models.base import Request
from videoaesbench.models.batches.base import RemoteBatch
from videoaesbench.models.dropped_frames import RequestOutline
from videoaesbench.models.parameters import Parameters

BATCHES = "batches"


@dataclass(frozen=True)
class BatchedCall:
    """Enough to store its reply, even in a command that doesn't make this call."""

    id: str
    request: Request  # Without its media and its prompt.
    outline: RequestOutline
    records: int  # How many the store had for it. One more means that its result is in.
    most_input: int
    most_cost: float
    shortened: bool  # Its token limit was lowered to fit the cost limit.


@dataclass(frozen=True)
class Batch:
    model: str  # A hash of the spec, its version and its settings.
    account: str
    remote: RemoteBatch
    parameters: Parameters
    calls: Mapping[str, BatchedCall]  # By key. Empty once only the removal is left to do.

    @property
    def most_cost(self) -> float:
        return sum(call.most_cost for call in self.calls.values())


class Journal:
    """The caller holds the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, batch: Batch) -> Path:
        return self.folder / BATCHES / f"{batch.model}-{batch.remote.label}.json"

    def load(self, model: str) -> list[Batch]:
        """Oldest first."""
        batches = []
        for path in (self.folder / BATCHES).glob(f"{model}-*.json"):
            with reading(path):
                batches.append(from_json(Batch, path.read_bytes()))
        return sorted(batches, key=lambda batch: batch.remote.sent_at)

    def save(self, batch: Batch) -> None:
        with replacing(self.path(batch)) as scratch:
            scratch.write_bytes(as_bytes(json.dumps(batch, default=_plain)))
            sync(scratch)

    def forget(self, batch: Batch) -> None:
        self.path(batch).unlink(missing_ok=True)
        with suppress(OSError):
            (self.folder / BATCHES).rmdir()


def _plain(value: object) -> object:
    if isinstance(value, Enum):
        return value.value
    return list(value) if isinstance(value, frozenset) else plain(value)
