"""OpenAI, and any server that speaks its chat completions."""

import json
import mimetypes
import re
from typing import Any

from videoaesbench.models.base import (
    Access,
    CallError,
    Fault,
    Finish,
    Generation,
    Part,
    Reply,
    Request,
)
from videoaesbench.models.faults import from_status
from videoaesbench.models.hosted import CONNECT_SECONDS, HostedModel, encode
from videoaesbench.video.frame import Frame

_REASONING_MODEL = re.compile(r"o\d|gpt-(?:[5-9]|\d\d(?:\.|$))")
_FINISHES: dict[str, Finish] = {
    "stop": "stop",
    "length": "cut_off",
    "model_length": "cut_off",
    "content_filter": "refusal",
}
_GAVE_UP = re.compile("error|abort|insufficient|cancel")
_MAX_VIDEO_BYTES = 200_000_000


class OpenAIModel(HostedModel):
    kind = "openai"

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        super().__init__(name, generation, access)
        if not self.at_vendor:
            self.media = frozenset({"frames", "video"})

    def token_field(self) -> str:
        # Ollama would ignore the newer name, and never say so.
        newer = self.at_vendor or _REASONING_MODEL.match(self.name)
        return "max_completion_tokens" if newer else "max_tokens"

    def takes_temperature(self) -> bool:
        return not _REASONING_MODEL.match(self.name)

    def connect(self) -> Any:
        import openai

        hidden = self.vendor_headers()
        if self.endpoint.named:
            hidden += ["OpenAI-Organization", "OpenAI-Project"]
        key = self.endpoint.key
        self._headers: dict[str, Any] = dict.fromkeys(hidden, openai.omit)
        self._headers["Authorization"] = f"Bearer {key}" if key else openai.omit
        return openai.OpenAI(
            api_key=key or "unused",  # None would make the SDK reach for OPENAI_API_KEY.
            base_url=self.endpoint.url,
            default_query=self.endpoint.query,
            timeout=openai.Timeout(self.access.timeout, connect=CONNECT_SECONDS),
            max_retries=0,
        )

    def send(self, request: Request, fields: dict[str, Any]) -> Reply:
        if self.generation.temperature:
            fields["seed"] = self.generation.seed + request.draw
        content = request.prompt if len(request.parts) == 1 else list(map(_block, request.parts))
        completion = self.post("/chat/completions", content, fields, self._headers)
        if error := completion.get("error"):  # Some gateways put an error in a 200.
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and code >= 400 else 500
            raise from_status(status, json.dumps(completion), {}, self.endpoint)
        return _reply(completion)


def image_url(frame: Frame) -> dict[str, Any]:
    # "auto" differs between models, and "low" would shrink a larger frame to 512 px.
    detail = "low" if max(frame.width, frame.height) <= 512 else "high"
    return {"url": f"data:image/jpeg;base64,{encode(frame.jpeg)}", "detail": detail}


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, Frame):
        return {"type": "image_url", "image_url": image_url(part)}
    if part.path.stat().st_size > _MAX_VIDEO_BYTES:
        limit = f"{_MAX_VIDEO_BYTES // 10**6} MB"
        raise CallError(f"{part.path.name} is past {limit}; send it as frames", Fault.REJECTED)
    guess = mimetypes.guess_type(part.path)[0] or ""
    kind = guess if guess.startswith("video/") else "video/mp4"
    url = f"data:{kind};base64,{encode(part.path.read_bytes())}"
    return {"type": "video_url", "video_url": {"url": url}}


def _reply(completion: dict[str, Any]) -> Reply:
    choice = completion["choices"][0]
    message, usage = choice["message"], completion.get("usage") or {}
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(block["text"] for block in text if block.get("type") == "text")
    refusal, reason = message.get("refusal"), str(choice.get("finish_reason")).lower()
    # Servers have many words for a normal end, so an unknown one counts only if there is text.
    if _GAVE_UP.search(reason) or not (text or refusal or reason in _FINISHES):
        raise CallError("the server gave up part-way through its reply", Fault.PASSING)
    served_by = filter(None, [completion.get("model"), completion.get("system_fingerprint")])
    return Reply(
        text=text or refusal or "",
        finish="refusal" if refusal else _FINISHES.get(reason, "stop"),
        reasoning=message.get("reasoning") or message.get("reasoning_content"),
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=usage.get("completion_tokens"),
        cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
        served_by=" ".join(served_by) or None,
    )
