"""What the three services' batches have in common."""

import hashlib
import json
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Generic, TypeVar

from videoaesbench.errors import InputError
from videoaesbench.models.base import CallError, Fault
from videoaesbench.models.completion import Json
from videoaesbench.models.faults import explain, from_body
from videoaesbench.models.hosted import HostedModel
from videoaesbench.models.secrets import redact
from videoaesbench.text import one_line

Hosted = TypeVar("Hosted", bound=HostedModel, covariant=True)
Answer = tuple[str, Json | CallError]  # A request's id, and its response's body or its error.

CLOCK_SKEW_SECONDS = 86400  # How far this machine's clock may be ahead of the service's.


class Missing(CallError):
    """The service has no such batch, file or endpoint."""


@dataclass(frozen=True)
class RemoteBatch:
    """What it takes to find a batch at its service, even before its id is known."""

    label: str  # Ours, and random. It names the upload and the batch, and begins each request's id.
    sent_at: float
    requests: int
    size_bytes: int
    upload: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class BatchStatus:
    id: str | None  # None while a batch that may be ours can't yet be told from another's.
    ended: bool = False
    done: int = 0  # Requests, where the service counts them before the end.
    outputs: tuple[str, ...] = ()  # The files of results.
    error: CallError | None = None  # Of the requests that have no result.


class BatchService(ABC, Generic[Hosted]):
    """One model's batches, through its SDK. Call these inside `faults`, once it is prepared."""

    max_requests: int
    max_bytes: int
    uploads = True  # Whether the requests go first, as a file.

    def __init__(self, model: Hosted) -> None:
        self.model = model

    @abstractmethod
    def line(self, id: str, body: Json) -> Json:
        """One request of a batch."""

    def upload(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        """The file's id."""
        raise NotImplementedError

    @abstractmethod
    def create(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        """The batch's id. Not idempotent: after an unclear error, `find` it."""

    @abstractmethod
    def find(self, batch: RemoteBatch, others: Collection[str]) -> BatchStatus | None:
        """For a batch whose id was never learnt. `others` are ids that are known not to be its."""

    @abstractmethod
    def status(self, id: str) -> BatchStatus:
        """How far the batch has come."""

    @abstractmethod
    def download(self, output: str, file: IO[bytes]) -> None:
        """Write one of an ended batch's `outputs` to the file."""

    @abstractmethod
    def answer(self, line: Json) -> Answer:
        """What one line of the results holds."""

    @abstractmethod
    def remove(self, batch: RemoteBatch) -> None:
        """Delete the upload and the results, so far as they exist."""

    def answers(self, status: BatchStatus) -> Iterator[Answer]:
        """In any order. A request whose line can't be read has none."""
        for output in status.outputs:
            with tempfile.TemporaryFile() as file:
                with self.faults():
                    self.download(output, file)
                file.seek(0)
                for line in file:
                    with suppress(ValueError, LookupError, TypeError, AttributeError):
                        yield self.answer(json.loads(line))

    def account(self, batch: RemoteBatch) -> str:
        """Shows whether the key has changed, and is too short to say more of it."""
        return hashlib.sha256(f"{batch.label}{self.model.endpoint.key}".encode()).hexdigest()[:6]

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turns whatever the SDK raises into a `CallError`."""
        try:
            yield
        except (CallError, InputError, OSError):
            raise
        except Exception as error:
            fault, response = explain(error, self.model.endpoint), getattr(error, "response", None)
            status = getattr(response, "status_code", None)
            # Gemini says 403 of what it no longer has.
            if status in (404, 405, 501) or (status == 403 and "not exist" in fault.message):
                raise Missing(f"HTTP {status}", Fault.FATAL) from None
            if status == 413:
                raise CallError("the batch is too large (HTTP 413)", Fault.RATE_LIMIT) from None
            raise fault from None

    @contextmanager
    def unless_missing(self) -> Iterator[None]:
        with suppress(Missing), self.faults():
            yield

    def error(self, error: object, status: int | None = None) -> CallError:
        """The fault behind one request's error, by its own code or else by `status`."""
        if status and isinstance(error, dict):
            error = {"param": error.get("code"), **error, "code": status}
        return from_body(error, self.model.endpoint)

    def quoted(self, said: object) -> str:
        return one_line(redact(str(said), self.model.endpoint.secrets), 500)


def unanswered(why: str) -> CallError:
    return CallError(f"its batch {why}", Fault.PASSING)
