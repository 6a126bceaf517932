"""OpenAI, and any server that speaks its chat completions."""

import json
import mimetypes
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import httpx2
from pydantic_core import to_json

from videoaesbench.models import fingerprint, openai_responses
from videoaesbench.models.base import (
    Access,
    CallError,
    Fault,
    Generation,
    Part,
    Reply,
    Request,
    VideoFile,
)
from videoaesbench.models.completion import (
    Completion,
    Json,
    dig,
    logprobs_at,
    served_by,
    text_in,
    token_count,
)
from videoaesbench.models.endpoint import SERVICES
from videoaesbench.models.hosted import CONNECT_SECONDS, HostedModel, cache_mark, encode
from videoaesbench.models.parameters import Hint, Parameters
from videoaesbench.models.secrets import hide
from videoaesbench.video.frame import Frame

_MAX_VIDEO_BYTES = 200_000_000


class OpenAIModel(HostedModel):
    kind = "openai"
    service = SERVICES["openai"]

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        super().__init__(name, generation, access)
        if not self.at_vendor:
            self.media = frozenset({"frames", "video"})
        self.caches_prompts = self.family.is_openai or self.endpoint.host.startswith("dashscope")

    @property
    def _is_openais(self) -> bool:
        """Whether OpenAI itself reads the request, as far as we can tell."""
        return self.at_vendor or (self.family.is_openai and not self.endpoint.named)

    def first_parameters(self, usual: Parameters) -> Parameters:
        # Ollama would ignore the newer name, and never say so.
        fields = ["max_tokens", "max_completion_tokens"]
        if self.at_vendor or (self.family.is_openai_reasoner and "/" not in self.name):
            fields.reverse()
        return replace(
            usual,
            token_field=fields[0],
            other_token_field=fields[1],
            responses_api=self._is_openais and self.family.needs_responses,
        )

    def connect(self) -> Any:
        """A named server needs nothing of the SDK, whose import would be half of a short run."""
        if not self.endpoint.named:
            return self.sdk
        key = self.endpoint.key
        return httpx2.Client(
            base_url=self.endpoint.url,
            params=self.endpoint.query,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(self.access.timeout, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            mounts=self.endpoint.mounts,
        )

    @cached_property
    def sdk(self) -> Any:
        import openai

        hidden = self.vendor_headers()
        if self.endpoint.named:
            hidden += ["OpenAI-Organization", "OpenAI-Project"]
        key = self.endpoint.key
        self.headers: dict[str, Any] = dict.fromkeys(hidden, openai.omit)
        self.headers["Authorization"] = f"Bearer {key}" if key else openai.omit
        return openai.OpenAI(
            api_key=key or "unused",  # None would make the SDK reach for OPENAI_API_KEY.
            base_url=self.endpoint.url,
            default_query=self.endpoint.query,
            timeout=openai.Timeout(self.access.timeout, connect=CONNECT_SECONDS),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                mounts=self.endpoint.mounts, follow_redirects=False
            ),
        )

    def ask(self, request: Request) -> Reply:
        reply = super().ask(request)
        if fingerprint.probes_weights(request) and not request.draw:
            return replace(reply, checkpoint=self._checkpoint())
        return reply

    def _checkpoint(self) -> str | None:
        """vLLM lists the folder behind a served name, which shows a change that no text would."""
        try:
            if self.endpoint.named:
                body = self.client.get("/models", timeout=CONNECT_SECONDS).content
            else:
                options = {"headers": self.headers, "timeout": CONNECT_SECONDS}
                body = self.client.get("/models", cast_to=bytes, options=options)
            listed = json.loads(body)["data"]
            root = next(text_in(each["root"]) for each in listed if each["id"] == self.name)
        except Exception:  # Most servers list no such thing, each in its own way.
            return None
        return hide(root, self.endpoint.secrets)

    def write(self, request: Request, parameters: Parameters, extra: Mapping[str, Any]) -> Json:
        blocks = list(map(self._block, request.parts))
        content = request.prompt if len(blocks) == 1 else blocks
        body: Json = {"model": self.name, "messages": [{"role": "user", "content": content}]}
        body |= parameters.fields()
        if parameters.alternatives:
            body |= {"logprobs": True, "top_logprobs": parameters.alternatives}
        if Hint.CACHE in parameters.hints and self.family.is_openai:
            if request.cache_key:
                body["prompt_cache_key"] = request.cache_key[:64]
            if self.family.takes_cache_breakpoints:
                # Left to itself the service writes the question too, which no other call can read.
                body["prompt_cache_options"] = {"mode": "explicit"}
                if (place := cache_mark(request)) is not None:
                    blocks[place]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        body |= extra
        return openai_responses.from_chat(body) if parameters.responses_api else body

    def _block(self, part: Part) -> Json:
        if isinstance(part, VideoFile):
            return {"type": "video_url", "video_url": {"url": _video_url(part)}}
        if not isinstance(part, Frame):
            return {"type": "text", "text": part}
        image = image_url(part)
        if not self._is_openais:  # Some gateways take "low" as leave to shrink the frame.
            del image["detail"]
        return {"type": "image_url", "image_url": image}

    def send(self, body: Json) -> Json:
        if not self.endpoint.named:
            return self.post(path_for(body), body, self.headers)
        as_json = {"Content-Type": "application/json"}
        response = self.client.post(path_for(body), content=to_json(body), headers=as_json)
        fields: Json = response.raise_for_status().json()
        return fields

    def close(self) -> None:
        if sdk := vars(self).pop("sdk", None):
            sdk.close()
        super().close()

    def read(self, response: Json) -> Completion:
        if dig(response, "output") is not None and dig(response, "choices") is None:
            return openai_responses.read(response)
        return _read_chat(response)


def path_for(body: Json) -> str:
    """Where a request's body goes, below /v1."""
    return "/chat/completions" if "messages" in body else "/responses"


def image_url(frame: Frame) -> Json:
    # "auto" differs between models, and "low" would shrink a larger frame to 512 px.
    detail = "low" if max(frame.width, frame.height) <= 512 else "high"
    return {"url": f"data:image/jpeg;base64,{encode(frame.jpeg)}", "detail": detail}


def _video_url(video: VideoFile) -> str:
    if video.path.stat().st_size > _MAX_VIDEO_BYTES:
        limit = f"{_MAX_VIDEO_BYTES // 10**6} MB"
        raise CallError(f"{video.path.name} is past {limit}; send it as frames", Fault.REJECTED)
    guess = mimetypes.guess_type(video.path)[0] or ""
    kind = guess if guess.startswith("video/") else "video/mp4"
    return f"data:{kind};base64,{encode(video.path.read_bytes())}"


def _read_chat(response: Json) -> Completion:
    choice, usage = dig(response, "choices", 0), dig(response, "usage")
    content = dig(choice, "message", "content")
    blocks = content if isinstance(content, list) else [content]
    thoughts = [block for block in blocks if dig(block, "type") in ("thinking", "reasoning")]
    said = [block for block in blocks if block is not None and block not in thoughts]
    aside = dig(choice, "message", "reasoning") or dig(choice, "message", "reasoning_content")
    refusal = text_in(dig(choice, "message", "refusal"))
    places = dig(choice, "logprobs", "content")
    logprobs = [
        logprobs_at(place, dig(place, "top_logprobs"), "logprob")
        for place in (places if isinstance(places, list) else ())
    ]
    reply = Reply(
        text=text_in(said) or refusal,
        finish="refusal" if refusal else "stop",
        reasoning=text_in([aside, thoughts]) or None,
        input_tokens=token_count(usage, "prompt_tokens"),
        output_tokens=_output_tokens(usage),
        cached_tokens=token_count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=token_count(usage, "prompt_tokens_details", "cache_write_tokens"),
        served_by=served_by(dig(response, "model"), dig(response, "system_fingerprint")),
        logprobs=logprobs if logprobs and all(logprobs) else None,
    )
    return Completion(
        reply,
        reason=text_in(dig(choice, "finish_reason")),
        reasoned=bool(token_count(usage, "completion_tokens_details", "reasoning_tokens")),
        readable=all(isinstance(each, str) or isinstance(dig(each, "text"), str) for each in said),
    )


def _output_tokens(usage: object) -> int | None:
    """xAI, and Gemini's imitation of this API, leave reasoning out of all but the total."""
    output = token_count(usage, "completion_tokens")
    total, prompt = token_count(usage, "total_tokens"), token_count(usage, "prompt_tokens")
    return max(output or 0, total - prompt) if total and prompt else output
