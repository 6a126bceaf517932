"""Anthropic's Messages API."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from videoaesbench.errors import needs_extra
from videoaesbench.models.base import CallError, Fault, Part, Reply, Request
from videoaesbench.models.completion import Completion, Json, dig, served_by, text_in, token_count
from videoaesbench.models.endpoint import SERVICES
from videoaesbench.models.hosted import CONNECT_SECONDS, HostedModel, cache_mark, encode
from videoaesbench.models.parameters import Hint, Parameters
from videoaesbench.video.frame import Frame

_FEW_FRAMES, _LONGEST_SIDE_OF_MANY = 20, 2000


class AnthropicModel(HostedModel):
    kind = "anthropic"
    service = SERVICES["anthropic"]
    caches_prompts = True
    takes_seed = False
    headers: Mapping[str, Any] = {}

    def first_parameters(self, usual: Parameters) -> Parameters:
        # Anthropic refuses any temperature, but a server that imitates its API can be greedy.
        greedy = self.endpoint.named and "thinking" not in self.generation.extra
        return replace(usual, temperature=usual.temperature if greedy else None, alternatives=0)

    def connect(self) -> Any:
        with needs_extra("anthropic"):
            import anthropic

        key = self.endpoint.key or "unused"  # None would make the SDK look for one.
        self.headers = dict.fromkeys(self.vendor_headers(), anthropic.omit) | {"X-Api-Key": key}
        return anthropic.Anthropic(api_key=key, base_url=self.endpoint.url, **self.client_options())

    def client_options(self) -> dict[str, Any]:
        import anthropic

        return {
            "default_query": self.endpoint.query,
            "timeout": anthropic.Timeout(self.access.timeout, connect=CONNECT_SECONDS),
            "max_retries": 0,
            "http_client": anthropic.DefaultHttpxClient(
                mounts=self.endpoint.mounts, follow_redirects=False
            ),
        }

    def check_size(self, request: Request) -> None:
        super().check_size(request)
        if self.endpoint.named or len(request.frames) <= _FEW_FRAMES:
            return
        if any(max(frame.width, frame.height) > _LONGEST_SIDE_OF_MANY for frame in request.frames):
            raise CallError(
                f"more than {_FEW_FRAMES} frames may be at most {_LONGEST_SIDE_OF_MANY} px a side. "
                "Lower --frames or --max-side.",
                Fault.REJECTED,
            )

    def write(self, request: Request, parameters: Parameters, extra: Mapping[str, Any]) -> Json:
        blocks = list(map(_block, request.parts))
        if Hint.CACHE in parameters.hints and (place := cache_mark(request)) is not None:
            blocks[place]["cache_control"] = {"type": "ephemeral"}
        messages = [{"role": "user", "content": blocks}]
        return {"model": self.name, "messages": messages, **parameters.fields(), **extra}

    def send(self, body: Json) -> Json:
        return self.post("/v1/messages", body, self.headers)

    def read(self, response: Json) -> Completion:
        content, usage = dig(response, "content") or [], dig(response, "usage")
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        said = [block.get("text") for block in blocks if dig(block, "type") == "text"]
        thoughts = [block for block in blocks if "thinking" in str(dig(block, "type"))]
        reason = text_in(dig(response, "stop_reason"))
        # The API counts fresh, newly cached and reused input apart.
        fresh, written, cached = (
            token_count(usage, f"{kind}input_tokens")
            for kind in ("", "cache_creation_", "cache_read_")
        )
        reply = Reply(
            text=text_in(said),
            finish="refusal" if reason == "refusal" else "stop",
            reasoning=text_in(thoughts) or None,
            input_tokens=sum(filter(None, [fresh, written, cached])) or None,
            output_tokens=token_count(usage, "output_tokens"),
            cached_tokens=cached,
            cache_write_tokens=written,
            served_by=served_by(dig(response, "model")),
        )
        return Completion(
            reply,
            reason,
            reasoned=bool(thoughts),
            readable=all(isinstance(text, str) for text in said),
        )


def _block(part: Part) -> Json:
    if isinstance(part, Frame):
        source = {"type": "base64", "media_type": "image/jpeg", "data": encode(part.jpeg)}
        return {"type": "image", "source": source}
    return {"type": "text", "text": part}
