"""OpenAI's Batch API, and any server that offers the same files and batches."""

import json
from collections.abc import Collection
from itertools import takewhile
from typing import IO, Any

from videoaesbench.models.base import CallError, Fault
from videoaesbench.models.batches.base import (
    CLOCK_SKEW_SECONDS,
    Answer,
    BatchService,
    BatchStatus,
    RemoteBatch,
    unanswered,
)
from videoaesbench.models.completion import Json, dig
from videoaesbench.models.openai import OpenAIModel, path_for

_ENDS = {
    "completed": "gave no result for it",
    "failed": "failed",
    "expired": "expired",
    "cancelled": "was cancelled",
}
_QUEUE_IS_FULL = ("token_limit_exceeded", "request_limit_exceeded")


class OpenAIBatches(BatchService[OpenAIModel]):
    max_requests = 50_000
    max_bytes = 200_000_000

    @property
    def _headers(self) -> dict[str, Any]:
        return {"extra_headers": self.model.headers}

    def line(self, id: str, body: Json) -> Json:
        return {"custom_id": id, "method": "POST", "url": f"/v1{path_for(body)}", "body": body}

    def upload(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        file = (_file_name(batch), lines, "application/jsonl")
        return str(self.model.sdk.files.create(file=file, purpose="batch", **self._headers).id)

    def create(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        created = self.model.sdk.batches.create(
            input_file_id=batch.upload,
            endpoint=json.loads(lines.readline())["url"],
            completion_window="24h",
            metadata={"videoaesbench": batch.label},
            **self._headers,
        )
        return str(created.id)

    def find(self, batch: RemoteBatch, others: Collection[str]) -> BatchStatus | None:
        newest_first = self.model.sdk.batches.list(limit=100, **self._headers)
        since = batch.sent_at - CLOCK_SKEW_SECONDS
        recent = takewhile(lambda each: (each.created_at or since) >= since, newest_first)
        ours = next((each for each in recent if each.input_file_id == batch.upload), None)
        return self.status(ours.id) if ours else None

    def status(self, id: str) -> BatchStatus:
        batch = self.model.sdk.batches.retrieve(id, **self._headers)
        counts = batch.request_counts
        if batch.status not in _ENDS:
            done = (counts.completed or 0) + (counts.failed or 0) if counts else 0
            return BatchStatus(id, done=done)
        outputs = tuple(filter(None, [batch.output_file_id, batch.error_file_id]))
        return BatchStatus(id, True, outputs=outputs, error=self._why_it_ended(batch))

    def _why_it_ended(self, batch: Any) -> CallError:
        if not (batch.errors and batch.errors.data):
            return unanswered(_ENDS[batch.status])
        first = batch.errors.data[0]
        error = unanswered(f"{_ENDS[batch.status]}: {self.quoted(first.message)}")
        return CallError(error.message, Fault.RATE_LIMIT) if first.code in _QUEUE_IS_FULL else error

    def download(self, output: str, file: IO[bytes]) -> None:
        files = self.model.sdk.files.with_streaming_response
        with files.content(output, **self._headers) as response:
            file.writelines(response.iter_bytes())

    def answer(self, line: Json) -> Answer:
        status, body = dig(line, "response", "status_code"), dig(line, "response", "body")
        if status == 200 and isinstance(body, dict):
            return line["custom_id"], body
        return line["custom_id"], self.error(line.get("error") or dig(body, "error"), status)

    def remove(self, batch: RemoteBatch) -> None:
        files = [batch.upload] if batch.upload else []
        with self.unless_missing():
            if batch.id:
                files += self.status(batch.id).outputs
            elif not batch.upload:
                listed = self.model.sdk.files.list(purpose="batch", **self._headers)
                files += [each.id for each in listed if each.filename == _file_name(batch)]
        for file in files:
            with self.unless_missing():
                self.model.sdk.files.delete(file, **self._headers)


def _file_name(batch: RemoteBatch) -> str:
    return f"videoaesbench-{batch.label}.jsonl"
