"""The Gemini API's batch mode, with the requests in a file."""

from collections.abc import Collection
from typing import IO

from videoaesbench.models.batches.base import (
    Answer,
    BatchService,
    BatchStatus,
    RemoteBatch,
    unanswered,
)
from videoaesbench.models.completion import Json, dig
from videoaesbench.models.gemini import GeminiModel

_ENDS = {
    "SUCCEEDED": "gave no result for it",
    "FAILED": "failed",
    "CANCELLED": "was cancelled",
    "EXPIRED": "expired",
}
_STATUSES = {3: 400, 5: 404, 7: 403, 9: 400, 16: 401}  # By gRPC's codes, which results use.
_PAGES = {"page_size": 100}


class GeminiBatches(BatchService[GeminiModel]):
    max_requests = 200_000
    max_bytes = 1_000_000_000  # The service takes 2 GB, which would first sit on the user's disk.

    def line(self, id: str, body: Json) -> Json:
        return {"key": id, "request": body}

    def upload(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        config = {"mime_type": "application/jsonl", "display_name": _name(batch)}
        # The SDK takes only a real file object, and on Windows a temporary file is a wrapper.
        with open(lines.fileno(), "rb", closefd=False) as file:
            file.seek(0)
            return str(self.model.client.files.upload(file=file, config=config).name)

    def create(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        created = self.model.client.batches.create(
            model=self.model.name, src=batch.upload, config={"display_name": _name(batch)}
        )
        return str(created.name)

    def find(self, batch: RemoteBatch, others: Collection[str]) -> BatchStatus | None:
        listed = self.model.client.batches.list(config=_PAGES)
        ours = next((each for each in listed if each.display_name == _name(batch)), None)
        return self.status(ours.name) if ours else None

    def status(self, id: str) -> BatchStatus:
        batch = self.model.client.batches.get(name=id)
        end = _ENDS.get(batch.state.name.rpartition("_")[2]) if batch.state else None
        if end is None:
            return BatchStatus(id)
        outputs = (batch.dest.file_name,) if batch.dest and batch.dest.file_name else ()
        return BatchStatus(id, True, outputs=outputs, error=unanswered(end))

    def download(self, output: str, file: IO[bytes]) -> None:
        from google.genai.errors import APIError

        try:
            self.model.client.files.download(file=output, destination=file)
        except APIError as error:
            if not 300 <= error.code < 400:
                raise
            # Google redirects to this address. To follow any redirect could give the key away.
            direct = {
                "http_options": {"base_url": f"{self.model.endpoint.url.rstrip('/')}/download"}
            }
            self.model.client.files.download(file=output, destination=file, config=direct)

    def answer(self, line: Json) -> Answer:
        if isinstance(line.get("response"), dict):
            return line["key"], line["response"]
        status = line.get("error") or line.get("status")
        return line["key"], self.error(status, _STATUSES.get(dig(status, "code")))

    def remove(self, batch: RemoteBatch) -> None:
        client = self.model.client
        files = [batch.upload] if batch.upload else []
        if not batch.upload:
            with self.unless_missing():
                listed = client.files.list(config=_PAGES)
                files += [each.name for each in listed if each.display_name == _name(batch)]
        for file in files:
            with self.unless_missing():
                client.files.delete(name=file)
        if batch.id:
            with self.unless_missing():
                client.batches.delete(name=batch.id)  # Its results go with it.


def _name(batch: RemoteBatch) -> str:
    return f"videoaesbench-{batch.label}"
