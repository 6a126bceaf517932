"""What every model behind an HTTP service has in common."""

import json
import os
import re
import threading
from abc import abstractmethod
from dataclasses import replace
from typing import Any

import pybase64
from pydantic_core import to_json

from videoaesbench.errors import InputError
from videoaesbench.models.base import Access, CallError, Fault, Generation, Model, Reply, Request
from videoaesbench.models.dropped_frames import FrameCheck
from videoaesbench.models.endpoint import SERVICES, find_endpoint
from videoaesbench.models.faults import explain
from videoaesbench.models.parameters import ROOM, Parameters
from videoaesbench.models.secrets import hide, redact_fields

CONNECT_SECONDS = 5


class HostedModel(Model):
    """A subclass speaks one SDK: it connects, and sends one request once."""

    billed = True
    limit_required = False  # Whether every request must set the longest reply.
    client: Any = None

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        self.service = SERVICES[self.kind]
        model, self.endpoint = find_endpoint(self.service, name, access.key_env)
        super().__init__(model, replace(generation, dtype=None), access)
        if not self.endpoint.named:
            self.max_frames = self.service.max_frames
        temperature = generation.temperature
        self._parameters = Parameters(
            self.token_field(),
            generation.max_tokens or ROOM,
            0 if temperature is None and self.takes_temperature() else temperature,
            self.limit_required,
        )
        self._frame_check = FrameCheck(self._negotiate)
        self._unchecked: dict[Request, Reply] = {}
        self._connecting = threading.Lock()

    @property
    def spec(self) -> str:
        return super().spec + (f"@{self.endpoint.shown}" if self.endpoint.named else "")

    @property
    def version(self) -> str | None:
        """Another server, or another deployment on it, may hold another model under this name."""
        return None if self.at_vendor else self.endpoint.identity

    @property
    def at_vendor(self) -> bool:
        return self.endpoint.shown == self.service.url

    def token_field(self) -> str:
        return "max_tokens"

    def takes_temperature(self) -> bool:
        return True

    @abstractmethod
    def connect(self) -> Any:
        """The SDK's client, with its own retries off."""

    @abstractmethod
    def send(self, request: Request, fields: dict[str, Any]) -> Reply:
        """`fields` are the generation parameters, by the service's names."""

    def prepare(self) -> None:
        with self._connecting:
            if self.client is None:
                client = self.connect()  # First, so that a missing extra is named before a key.
                self._check_key()
                self.client = client

    def _check_key(self) -> None:
        endpoint = self.endpoint
        if endpoint.key is None and endpoint.key_variable:
            # The user may have typed the key itself in place of its variable's name.
            where = "the variable that you named" if endpoint.named else endpoint.key_variable
            raise InputError(f"{self.spec} needs a key, and {where} is not set.")
        if endpoint.key and not re.fullmatch(r"[!-~]+", endpoint.key):
            raise InputError(f"{endpoint.key_variable} holds characters that no key has.")

    def ask(self, request: Request) -> Reply:
        if self.client is None:
            self.prepare()
        self._check_size(request)
        if self.at_vendor:  # It refuses what it can't take, and never drops it.
            return self._negotiate(request)
        reply = self._unchecked.pop(request, None) if self._unchecked else None
        reply = reply or self._negotiate(request)
        try:
            return self._frame_check.verify(request, reply)
        except CallError as error:
            if error.fault is not Fault.REJECTED:  # Only the measuring failed, so don't pay again.
                self._unchecked[request] = reply
            raise

    def _negotiate(self, request: Request) -> Reply:
        """Other calls take on changed parameters only once those have worked."""
        first = parameters = self._parameters
        while True:
            try:
                reply = self._send_once(request, parameters.fields())
            except CallError as error:
                if (revised := parameters.after(error, self.generation)) is None:
                    raise
                parameters = revised
            else:
                if parameters != first:
                    self._parameters = parameters
                return reply

    def _send_once(self, request: Request, fields: dict[str, Any]) -> Reply:
        try:
            reply = self.send(request, fields)
        except CallError:
            raise
        except Exception as error:
            raise explain(error, self.endpoint) from None
        # A short stand-in for a key, such as "ollama", may be an ordinary word of a reply.
        secrets = [secret for secret in self.endpoint.secrets if len(secret) >= 12]
        return replace(
            reply,
            text=hide(reply.text, secrets),
            reasoning=reply.reasoning and hide(reply.reasoning, secrets),
            sent=redact_fields(fields | dict(self.generation.extra)),
        )

    def post(self, path: str, content: object, fields: dict[str, Any], headers: Any) -> Any:
        """One user turn through OpenAI's or Anthropic's client, which work alike.

        Their typed wrappers take longer to walk and encode 16 frames than to send them.
        """
        body = {"model": self.name, "messages": [{"role": "user", "content": content}]}
        options = {
            "headers": {**headers, "Content-Type": "application/json"},
            "follow_redirects": False,  # A redirect could carry the key to another host.
        }
        sent = to_json(body | fields | dict(self.generation.extra))
        return json.loads(self.client.post(path, content=sent, cast_to=bytes, options=options))

    def _check_size(self, request: Request) -> None:
        size = sum(len(frame.jpeg) for frame in request.frames) * 4 // 3
        too_many = self.max_frames is not None and len(request.frames) > self.max_frames
        if too_many or (not self.endpoint.named and size > self.service.max_bytes):
            raise CallError(
                f"{len(request.frames)} frames in {size / 1e6:.0f} MB are past the limit of "
                f"{self.max_frames} in {self.service.max_bytes / 1e6:.0f} MB. "
                "Lower --frames, --fps or --max-side.",
                Fault.REJECTED,
            )

    def vendor_headers(self) -> list[str]:
        """Headers that the SDK takes from the environment, and a named server must not see."""
        if not self.endpoint.named:
            return []
        lines = os.environ.get(f"{self.kind.upper()}_CUSTOM_HEADERS", "").splitlines()
        return [line.partition(":")[0].strip() for line in lines if ":" in line]

    def close(self) -> None:
        if self.client is not None:
            self.client.close()
            self.client = None


def encode(data: bytes) -> str:
    return pybase64.b64encode_as_string(data)
