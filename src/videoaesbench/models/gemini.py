"""Google's Gemini API, with frames or whole videos."""

import logging
import re
from typing import Any

from videoaesbench.errors import needs_extra
from videoaesbench.models.base import CallError, Fault, Finish, Part, Reply, Request, VideoFile
from videoaesbench.models.gemini_files import Uploads
from videoaesbench.models.hosted import HostedModel
from videoaesbench.video.frame import Frame

_FINISHES: dict[str, Finish] = {
    "STOP": "stop",
    "MAX_TOKENS": "cut_off",
    **dict.fromkeys(
        ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY"),
        "refusal",
    ),
}
_FILE_GONE = re.compile(r"\bfile\b.{0,120}(?:not exist|not found|expired|not in an ACTIVE)", re.I)


class GeminiModel(HostedModel):
    kind = "gemini"
    media = frozenset({"frames", "video", "video_at_fps"})

    def token_field(self) -> str:
        return "max_output_tokens"

    def takes_temperature(self) -> bool:
        # From Gemini 3 on, Google warns that a low temperature can make thinking loop.
        return not re.match(r"gemini-[3-9]", self.name)

    def connect(self) -> Any:
        with needs_extra("gemini"):
            from google import genai

        logging.getLogger("google_genai").setLevel(logging.ERROR)
        client = genai.Client(
            vertexai=False,
            api_key=self.endpoint.key or "unused",  # None would make the SDK look for one.
            http_options={
                "base_url": self.endpoint.url,
                "timeout": int(self.access.timeout * 1000),
                "client_args": {"follow_redirects": False},
            },
        )
        self._uploads = Uploads(client, account=f"{self.endpoint.url} {self.endpoint.key}")
        return client

    def send(self, request: Request, fields: dict[str, Any]) -> Reply:
        if self.generation.temperature:
            fields["seed"] = self.generation.seed + request.draw
        config = fields | {
            "automatic_function_calling": {"disable": True},
            "http_options": {"extra_body": dict(self.generation.extra) or None},
        }
        try:
            contents = [{"role": "user", "parts": list(map(self._part, request.parts))}]
            response = self.client.models.generate_content(
                model=self.name, contents=contents, config=config
            )
        except Exception as error:
            videos = [part for part in request.parts if isinstance(part, VideoFile)]
            if not (videos and _FILE_GONE.search(str(error))):
                raise
            for video in videos:
                self._uploads.forget(video)
            raise CallError("the uploaded video has expired", Fault.PASSING) from None
        return _reply(response)

    def _part(self, part: Part) -> dict[str, Any]:
        if isinstance(part, str):
            return {"text": part}
        if isinstance(part, Frame):
            return {"inline_data": {"mime_type": "image/jpeg", "data": part.jpeg}}
        file = self._uploads.active(part)
        video = {"file_data": {"file_uri": file.uri, "mime_type": file.mime_type}}
        return video | ({"video_metadata": {"fps": part.fps}} if part.fps else {})


def _reply(response: Any) -> Reply:
    if not response.candidates:
        if reason := response.prompt_feedback and response.prompt_feedback.block_reason:
            raise CallError(f"the service blocked the prompt ({reason.value})", Fault.REJECTED)
        raise CallError("the response had no candidates", Fault.PASSING)
    candidate, usage = response.candidates[0], response.usage_metadata
    reason = candidate.finish_reason.value if candidate.finish_reason else "STOP"
    if reason not in _FINISHES:
        raise CallError(f"the service gave up part-way ({reason})", Fault.PASSING)
    parts = (candidate.content and candidate.content.parts) or []
    return Reply(
        text="".join(part.text or "" for part in parts if not part.thought),
        finish=_FINISHES[reason],
        reasoning="".join(part.text or "" for part in parts if part.thought) or None,
        input_tokens=usage and usage.prompt_token_count,
        output_tokens=usage
        and (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        cached_tokens=usage and usage.cached_content_token_count,
        served_by=response.model_version,
    )
