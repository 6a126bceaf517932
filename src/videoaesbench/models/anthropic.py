"""Anthropic's Messages API."""

from typing import Any

from videoaesbench.errors import needs_extra
from videoaesbench.models.base import Finish, Part, Reply, Request
from videoaesbench.models.hosted import CONNECT_SECONDS, HostedModel, encode
from videoaesbench.video.frame import Frame

_FINISHES: dict[str, Finish] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refusal",
}


class AnthropicModel(HostedModel):
    kind = "anthropic"
    limit_required = True

    def takes_temperature(self) -> bool:
        return "thinking" not in self.generation.extra

    def connect(self) -> Any:
        with needs_extra("anthropic"):
            import anthropic

        key = self.endpoint.key or "unused"  # None would make the SDK look for one.
        self._headers: dict[str, Any] = dict.fromkeys(self.vendor_headers(), anthropic.omit)
        self._headers["X-Api-Key"] = key
        return anthropic.Anthropic(
            api_key=key,
            base_url=self.endpoint.url,
            default_query=self.endpoint.query,
            timeout=anthropic.Timeout(self.access.timeout, connect=CONNECT_SECONDS),
            max_retries=0,
        )

    def send(self, request: Request, fields: dict[str, Any]) -> Reply:
        content = list(map(_block, request.parts))
        return _reply(self.post("/v1/messages", content, fields, self._headers))


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, Frame):
        source = {"type": "base64", "media_type": "image/jpeg", "data": encode(part.jpeg)}
        return {"type": "image", "source": source}
    return {"type": "text", "text": part}


def _reply(message: dict[str, Any]) -> Reply:
    def joined(kind: str) -> str:
        return "".join(block[kind] for block in message["content"] or () if block["type"] == kind)

    usage = message.get("usage") or {}
    # The API counts fresh, newly cached and reused input apart.
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return Reply(
        text=joined("text"),
        finish=_FINISHES.get(message.get("stop_reason") or "", "stop"),
        reasoning=joined("thinking") or None,
        input_tokens=sum(usage.get(name) or 0 for name in inputs) or None,
        output_tokens=usage.get("output_tokens"),
        cached_tokens=usage.get("cache_read_input_tokens"),
        served_by=message.get("model"),
    )
