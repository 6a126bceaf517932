"""Claude and Gemini on Vertex and Bedrock, whose SDKs find the region and the credentials."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from videoaesbench.errors import InputError, needs_extra
from videoaesbench.models.anthropic import AnthropicModel
from videoaesbench.models.base import Access, CallError, Fault, Generation, Model, VideoFile
from videoaesbench.models.completion import Json
from videoaesbench.models.endpoint import Service
from videoaesbench.models.families import Family
from videoaesbench.models.gemini import GeminiModel
from videoaesbench.models.hosted import HostedModel, encode
from videoaesbench.models.secrets import redact
from videoaesbench.text import one_line

_VERTEX = "https://aiplatform.googleapis.com"
_GOOGLE_LOGIN = "GOOGLE_APPLICATION_CREDENTIALS or `gcloud auth application-default login`"


class ClaudeOnBedrock(AnthropicModel):
    kind = "bedrock"
    service = Service(
        "https://bedrock-runtime.us-east-1.amazonaws.com",
        "ANTHROPIC_BEDROCK_BASE_URL",
        (),
        600,
        20_000_000,
        login="AWS_REGION, and your AWS credentials or AWS_BEARER_TOKEN_BEDROCK",
    )

    def connect(self) -> Any:
        with needs_extra("bedrock"):
            import anthropic
            import botocore  # type: ignore[import-untyped]  # noqa: F401

        with _signing_in(self):
            return anthropic.AnthropicBedrock(**self.client_options())


class ClaudeOnVertex(AnthropicModel):
    kind = "vertex"
    service = Service(
        _VERTEX,
        "ANTHROPIC_VERTEX_BASE_URL",
        (),
        600,
        30_000_000,
        login=f"ANTHROPIC_VERTEX_PROJECT_ID, CLOUD_ML_REGION, and {_GOOGLE_LOGIN}",
    )

    def connect(self) -> Any:
        with needs_extra("vertex"):
            import anthropic
            import google.auth  # noqa: F401

        with _signing_in(self):
            return anthropic.AnthropicVertex(**self.client_options())


class GeminiOnVertex(GeminiModel):
    kind = "vertex"
    service = Service(
        _VERTEX,
        "GOOGLE_VERTEX_BASE_URL",
        (),
        3000,
        100_000_000,
        login=f"GOOGLE_CLOUD_PROJECT, GOOGLE_CLOUD_LOCATION, and {_GOOGLE_LOGIN}",
    )

    def connect(self) -> Any:
        # Given an address of the user's, the SDK would no longer read these itself.
        project = os.environ.get("GOOGLE_CLOUD_PROJECT")
        location = os.environ.get("GOOGLE_CLOUD_LOCATION") or (project and "global")
        with _signing_in(self):
            return self.open_client(enterprise=True, project=project, location=location)

    def video_part(self, video: VideoFile) -> Json:
        """Vertex keeps no uploads, so each request carries the video."""
        if video.path.stat().st_size * 4 / 3 > self.service.max_bytes:
            message = f"{video.path.name} is too large for Vertex; send it as frames"
            raise CallError(message, Fault.REJECTED)
        kind = mimetypes.guess_type(video.path)[0] or "video/mp4"
        return {"inlineData": {"mimeType": kind, "data": encode(video.path.read_bytes())}}


def open_on_vertex(name: str, generation: Generation, access: Access) -> Model:
    back_end = ClaudeOnVertex if Family(name).is_claude else GeminiOnVertex
    return back_end(name, generation, access)


def open_gemini(name: str, generation: Generation, access: Access) -> Model:
    """On Vertex where the variables of Google's SDK say so, unless the spec names a server."""
    wish = os.environ.get(
        "GOOGLE_GENAI_USE_ENTERPRISE", os.environ.get("GOOGLE_GENAI_USE_VERTEXAI")
    )
    on_vertex = (wish or "").lower() in ("true", "1") and "://" not in name
    return (GeminiOnVertex if on_vertex else GeminiModel)(name, generation, access)


@contextmanager
def _signing_in(model: HostedModel) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each cloud's library has errors of its own.
        cause = one_line(redact(str(error)))
        raise InputError(f"{model.spec} needs {model.service.login} ({cause})") from None
