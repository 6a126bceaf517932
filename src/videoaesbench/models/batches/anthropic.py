"""Anthropic's Message Batches, which take no upload and carry no label."""

import json
from collections.abc import Collection
from itertools import takewhile
from typing import IO, Any
from urllib.parse import quote, urlsplit

from videoaesbench.models.anthropic import AnthropicModel
from videoaesbench.models.batches.base import (
    CLOCK_SKEW_SECONDS,
    Answer,
    BatchService,
    BatchStatus,
    RemoteBatch,
    unanswered,
)
from videoaesbench.models.completion import Json, dig

_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class AnthropicBatches(BatchService[AnthropicModel]):
    max_requests = 100_000
    max_bytes = 64_000_000  # The service takes 256 MB, but its SDK holds a batch in memory, thrice.
    uploads = False

    def __init__(self, model: AnthropicModel) -> None:
        super().__init__(model)
        self._labels: dict[str, str] = {}  # Of the ended batches that `find` has looked into.

    @property
    def _batches(self) -> Any:
        return self.model.client.messages.batches

    def line(self, id: str, body: Json) -> Json:
        return {"custom_id": id, "params": body}

    def create(self, batch: RemoteBatch, lines: IO[bytes]) -> str:
        requests = list(map(json.loads, lines))
        return str(self._batches.create(requests=requests, extra_headers=self.model.headers).id)

    def find(self, batch: RemoteBatch, others: Collection[str]) -> BatchStatus | None:
        """Any recent batch of the same size may be it. Only its results can tell."""
        newest_first = self._batches.list(limit=100, extra_headers=self.model.headers)
        since = batch.sent_at - CLOCK_SKEW_SECONDS
        possible = None
        for each in takewhile(lambda each: each.created_at.timestamp() >= since, newest_first):
            if each.id in others or _count(each) != batch.requests:
                continue
            if not (status := self._status_of(each)).ended:
                possible = BatchStatus(None)
            elif self._label(each.id, status) == batch.label:
                return status
        return possible

    def _label(self, id: str, status: BatchStatus) -> str:
        if id not in self._labels:
            first = ""
            with self.unless_missing():
                first = next((request for request, _ in self.answers(status)), "")
            self._labels[id] = first.partition("-")[0]
        return self._labels[id]

    def status(self, id: str) -> BatchStatus:
        return self._status_of(self._batches.retrieve(id, extra_headers=self.model.headers))

    def _status_of(self, batch: Any) -> BatchStatus:
        if batch.processing_status != "ended":
            return BatchStatus(batch.id)
        url = batch.results_url or ""
        # A gateway may pass on the vendor's own address, where its key must not go.
        if urlsplit(url)[:2] != urlsplit(self.model.endpoint.url)[:2]:
            url = f"/v1/messages/batches/{quote(batch.id, safe='')}/results"
        return BatchStatus(batch.id, True, outputs=(url,))

    def download(self, output: str, file: IO[bytes]) -> None:
        options = {"headers": self.model.headers}
        file.write(self.model.client.get(output, cast_to=bytes, options=options))

    def answer(self, line: Json) -> Answer:
        id, result = line["custom_id"], line["result"]
        if result["type"] == "succeeded":
            return id, dict(result["message"])
        if result["type"] != "errored":
            return id, unanswered("expired" if result["type"] == "expired" else "was cancelled")
        error = dig(result, "error", "error") or result.get("error")
        return id, self.error(error, _STATUSES.get(dig(error, "type")))

    def remove(self, batch: RemoteBatch) -> None:
        if batch.id:
            with self.unless_missing():
                self._batches.delete(batch.id, extra_headers=self.model.headers)


def _count(batch: Any) -> int:
    kinds = ("processing", "succeeded", "errored", "canceled", "expired")
    return sum(getattr(batch.request_counts, kind, 0) or 0 for kind in kinds)
