"""Google's Gemini API, with frames or whole videos."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from pydantic.alias_generators import to_camel

from videoaesbench.errors import needs_extra
from videoaesbench.models.base import CallError, Fault, Part, Reply, Request, VideoFile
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
from videoaesbench.models.gemini_files import Uploads
from videoaesbench.models.hosted import HostedModel, encode
from videoaesbench.models.parameters import Hint, Parameters
from videoaesbench.video.frame import Frame

_FILE_GONE = re.compile(r"\bfile\b.{0,120}(?:not exist|not found|expired|not in an ACTIVE)", re.I)
_MAX_FPS = 24


class GeminiModel(HostedModel):
    kind = "gemini"
    service = SERVICES["gemini"]
    media = frozenset({"frames", "video", "video_at_fps"})
    caches_prompts = True  # By itself, with nothing to mark.

    def first_parameters(self, usual: Parameters) -> Parameters:
        return replace(usual, token_field="max_output_tokens")

    def connect(self) -> Any:
        client = self.open_client(
            vertexai=False,
            api_key=self.endpoint.key or "unused",  # None would make the SDK look for one.
        )
        self._uploads = Uploads(client, account=f"{self.endpoint.url} {self.endpoint.key}")
        return client

    def open_client(self, **login: Any) -> Any:
        with needs_extra("gemini"):
            from google import genai

        logging.getLogger("google_genai").setLevel(logging.ERROR)
        regional = self.service.login and self.at_vendor  # The SDK then works out the address.
        return genai.Client(
            **login,
            http_options={
                "base_url": None if regional else self.endpoint.url,
                "timeout": int(self.access.timeout * 1000),
                "client_args": {"follow_redirects": False, "mounts": self.endpoint.mounts},
            },
        )

    def ask(self, request: Request) -> Reply:
        try:
            return super().ask(request)
        except CallError as error:
            videos = [part for part in request.parts if isinstance(part, VideoFile)]
            if self.service.login or not (videos and _FILE_GONE.search(error.message)):
                raise
            for video in videos:
                self._uploads.forget(video)
            raise CallError("the uploaded video has expired", Fault.PASSING) from None

    def check_size(self, request: Request) -> None:
        super().check_size(request)
        if any(
            isinstance(part, VideoFile) and (part.fps or 0) > _MAX_FPS for part in request.parts
        ):
            message = f"Gemini samples at most {_MAX_FPS} frames a second. Lower --fps."
            raise CallError(message, Fault.FATAL)

    def write(self, request: Request, parameters: Parameters, extra: Mapping[str, Any]) -> Json:
        config: Json = _camel(parameters.fields())
        if parameters.alternatives:
            config |= {"responseLogprobs": True, "logprobs": parameters.alternatives}
        parts = [self._part(part, parameters) for part in request.parts]
        body: Json = {"contents": [{"role": "user", "parts": parts}], **extra}
        for name in ("generation_config", "generationConfig"):
            config |= _camel(dict(body.pop(name, None) or {}))
        return body | {"generationConfig": config}

    def _part(self, part: Part, parameters: Parameters) -> Json:
        if isinstance(part, Frame):
            return {"inlineData": {"mimeType": "image/jpeg", "data": encode(part.jpeg)}}
        if not isinstance(part, VideoFile):
            return {"text": part}
        video = self.video_part(part)
        if Hint.FIXED_FRAME_RATE in parameters.hints:  # Else the model picks what to look at.
            video["mediaProcessing"] = "STATIC"
        return video | ({"videoMetadata": {"fps": part.fps}} if part.fps else {})

    def video_part(self, video: VideoFile) -> Json:
        file = self._uploads.active(video)
        return {"fileData": {"fileUri": file.uri, "mimeType": file.mime_type}}

    def send(self, body: Json) -> Json:
        """The body takes the place of the SDK's own, and the response comes back unparsed."""
        config = {
            "automatic_function_calling": {"disable": True},
            "http_options": {"extra_body": body},
            "should_return_http_response": True,
        }
        sent = self.client.models.generate_content(model=self.name, contents="-", config=config)
        response: Json = json.loads(sent.sdk_http_response.body)
        return response

    def read(self, response: Json) -> Completion:
        candidate, usage = dig(response, "candidates", 0), dig(response, "usageMetadata")
        parts = dig(candidate, "content", "parts") or []
        parts = parts if isinstance(parts, list) else [parts]
        said = [dig(part, "text") for part in parts if not dig(part, "thought")]
        thinking = token_count(usage, "thoughtsTokenCount") or 0
        reply = Reply(
            text=text_in(said),
            reasoning=text_in([part for part in parts if dig(part, "thought")]) or None,
            input_tokens=token_count(usage, "promptTokenCount"),
            output_tokens=(token_count(usage, "candidatesTokenCount") or 0) + thinking,
            cached_tokens=token_count(usage, "cachedContentTokenCount"),
            served_by=served_by(dig(response, "modelVersion")),
            logprobs=_logprobs(dig(candidate, "logprobsResult")),
        )
        blocked = text_in(dig(response, "promptFeedback", "blockReason"))
        return Completion(
            reply,
            reason=f"blocked: {blocked}" if blocked else text_in(dig(candidate, "finishReason")),
            reasoned=bool(thinking),
            readable=all(isinstance(text, str | None) for text in said),
        )


def _camel(fields: Mapping[str, Any]) -> Json:
    return {to_camel(name): value for name, value in fields.items()}


def _logprobs(result: object) -> list[Mapping[str, float]] | None:
    def listed(value: object) -> list[Json]:
        """The service leaves out a number that is zero."""
        entries = value if isinstance(value, list) else []
        return [{"logProbability": 0} | each for each in entries if isinstance(each, dict)]

    places = zip_longest(
        listed(dig(result, "chosenCandidates")), listed(dig(result, "topCandidates"))
    )
    found = [
        logprobs_at(chosen, listed(dig(top, "candidates")), "logProbability")
        for chosen, top in places
    ]
    return found if found and all(found) else None
