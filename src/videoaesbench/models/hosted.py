"""What every model behind an HTTP service has in common."""

import json
import os
import re
import threading
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pybase64
from pydantic_core import to_json

from videoaesbench.errors import InputError
from videoaesbench.models import fingerprint
from videoaesbench.models.base import (
    Access,
    CallError,
    Fault,
    Generation,
    Model,
    Part,
    Reply,
    Request,
    VideoFile,
)
from videoaesbench.models.completion import Completion, Json, bill, dig, served_model
from videoaesbench.models.dropped_frames import FrameCheck, RequestOutline
from videoaesbench.models.endpoint import Service, find_endpoint
from videoaesbench.models.families import Family
from videoaesbench.models.faults import explain, from_body
from videoaesbench.models.parameters import (
    FEW_ALTERNATIVES,
    ROOM,
    Parameters,
    lift_fields,
    ran_out_of_room,
)
from videoaesbench.models.secrets import hide, redact_fields, secrets_in
from videoaesbench.video.frame import Frame, VideoError

CONNECT_SECONDS = 5

# Services with a public catalogue, where a name that they report stands for fixed weights.
_CATALOGUES = re.compile(
    r"(?:^|\.)(?:openrouter\.ai|api\.x\.ai|api\.siliconflow\.\w+|dashscope[\w-]*\.aliyuncs\.com"
    r"|openai\.azure\.com|api\.openai\.com|api\.anthropic\.com|generativelanguage\.googleapis\.com)$"
)
# Extra fields that would refuse a probe's small limit, or leave it nothing to say.
_NOT_FOR_PROBES = {"thinking", "response_format", "structured_outputs", "guided_choice", "stop"}
_TOKENS_AROUND_A_PART = 3


class HostedModel(Model):
    """A subclass speaks one service's API: it writes a request, sends it and reads the response.

    `ask` is `request_body`, `send` and `read_reply` in turn. A batch uses the first and the last.
    """

    service: Service
    billed = True
    takes_seed = True
    client: Any = None

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        model, endpoint = find_endpoint(self.service, name, access.key_env)
        super().__init__(model, replace(generation, dtype=None), access)
        self.endpoint = replace(endpoint, other_secrets=tuple(secrets_in(generation.extra)))
        self.family = Family(model)
        if not endpoint.named:
            self.max_frames = 100 if self.family.has_200k_context else self.service.max_frames
        self._chosen = lift_fields(generation)
        effort = self._chosen.extra.get("reasoning_effort")
        greedy = self.family.can_be_greedy(effort or dig(generation.extra, "reasoning", "effort"))
        usual = Parameters("max_tokens", self._chosen.max_tokens or ROOM, 0 if greedy else None)
        self._adopt(self.first_parameters(usual if greedy else replace(usual, alternatives=0)))
        self._frame_check = FrameCheck(self._negotiate)
        self._connecting = threading.Lock()

    @abstractmethod
    def first_parameters(self, usual: Parameters) -> Parameters:
        """What to send until a refusal teaches otherwise."""

    @abstractmethod
    def connect(self) -> Any:
        """The SDK's client, with its own retries off."""

    @abstractmethod
    def write(self, request: Request, parameters: Parameters, extra: Mapping[str, Any]) -> Json:
        """The request's body."""

    @abstractmethod
    def send(self, body: Json) -> Json:
        """Send a body once, and give the response's."""

    @abstractmethod
    def read(self, response: Json) -> Completion:
        """What the response's body holds."""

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

    @property
    def server(self) -> str | None:
        takes_key = self.endpoint.named or not (self.at_vendor or self.service.login)
        return self.endpoint.origin if takes_key else None

    @property
    def _names_are_fixed(self) -> bool:
        return self.at_vendor or bool(_CATALOGUES.search(self.endpoint.host))

    def identity_probes(self) -> Sequence[Request]:
        return fingerprint.NAME_PROBES if self._names_are_fixed else fingerprint.WEIGHT_PROBES

    def is_same_model(self, before: Sequence[Reply], now: Sequence[Reply]) -> bool:
        same = fingerprint.same_names if self._names_are_fixed else fingerprint.same_weights
        return same(before, now)

    def answers_as_another(self, reply: Reply) -> str | None:
        served = served_model(reply)
        expected = not served or self.family.is_served_as(served.replace("%20", " "))
        return None if expected else served

    def is_by_another(self, probes: Sequence[Reply], reply: Reply) -> bool:
        renamed = self.answers_as_another(reply) and not fingerprint.same_names(probes, [reply])
        return bool(renamed) and not self._names_are_fixed  # There, routing is the user's choice.

    def next_measuring(self, request: Request) -> Request | None:
        return None if self.at_vendor else self._frame_check.next_measuring(request)

    def count_input_tokens(self, request: Request) -> int:
        return round(sum(self._count(part) + _TOKENS_AROUND_A_PART for part in request.parts))

    def _count(self, part: Part) -> float:
        if isinstance(part, Frame):
            measured = self._frame_check.frame_tokens(part)
            return self.family.frame_tokens(part) if measured is None else measured
        if isinstance(part, VideoFile):
            return self.family.video_tokens(_seconds(part), part.fps or 1)
        return len(str(part).encode(errors="replace")) / 4

    def prepare(self) -> None:
        with self._connecting:
            if self.client is None:
                client = self.connect()  # First, so that a missing extra is named before a key.
                self._check_key()
                self.client = client

    def _check_key(self) -> None:
        key, variable = self.endpoint.key, self.endpoint.key_variable
        if key is None and variable:
            # The user may have typed the key itself in place of its variable's name.
            usual = variable in self.service.key_variables
            where = variable if usual else "the variable that you named"
            raise InputError(f"{self.spec} needs a key, and {where} is not set.")
        if key and not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"{variable} holds characters that no key has.")

    def ask(self, request: Request) -> Reply:
        if self.client is None:
            self.prepare()
        self.check_size(request)
        # A vendor refuses what it can't take, and never drops it.
        return self._negotiate(request) if self.at_vendor else self._frame_check.ask(request)

    def check_frames(self, outline: RequestOutline, reply: Reply) -> Reply:
        """A batch's reply, or `CallError` where its counts show that frames were dropped."""
        return reply if self.at_vendor else self._frame_check.ask(outline.stand_in(), reply)

    def request_body(self, request: Request, parameters: Parameters | None = None) -> Json:
        """The JSON to send, by default with the parameters that have worked so far."""
        used = parameters or self.fit(self.parameters, request)
        return self.write(request, used, self._extra(request))

    def read_reply(
        self, request: Request, response: Json, parameters: Parameters | None = None
    ) -> Reply:
        """The reply in a response's JSON, or `CallError`. The request needs no media."""
        used = parameters or self.fit(self.parameters, request)
        completion = self._completion(response)
        if fingerprint.probes_weights(request):  # A fault would pass for another model's story.
            reply = completion.sample(used.max_tokens)
        elif fingerprint.is_probe(request):
            reply = completion.reply
        else:
            reply = completion.answer(used.max_tokens)
        return replace(
            reply,
            sent=redact_fields(used.fields() | self._extra(request)),
            probabilities=completion.probabilities(request.choices) if request.weigh else None,
            logprobs=reply.logprobs if request.logprobs else None,
        )

    def _completion(self, response: Json) -> Completion:
        completion = self.read(response)
        reply, secrets = completion.reply, self.endpoint.secrets
        if error := dig(response, "error") or dig(response, "choices", 0, "error"):
            fault = from_body(error, self.endpoint)
            billed = bill([reply]) if reply.input_tokens else None
            raise CallError(fault.message, fault.fault, fault.retry_after, billed)
        if not (completion.reason or reply.text or reply.reasoning or reply.input_tokens):
            raise CallError("the response holds no reply", Fault.PASSING)
        # A short stand-in for a key, such as "ollama", may be an ordinary word of a reply.
        unmistakable = [secret for secret in secrets if len(secret) >= 12 or not secret.isalpha()]
        reply = replace(
            reply,
            text=hide(reply.text, unmistakable),
            reasoning=reply.reasoning and hide(reply.reasoning, unmistakable),
            served_by=reply.served_by and hide(reply.served_by, secrets),
        )
        return replace(completion, reply=reply, reason=hide(completion.reason, secrets))

    def _extra(self, request: Request) -> Json:
        left_out = _NOT_FOR_PROBES if fingerprint.is_probe(request) else set()
        return {name: value for name, value in self._chosen.extra.items() if name not in left_out}

    def fit(self, parameters: Parameters, request: Request) -> Parameters:
        """The parameters for one request. A probe is greedy, whatever the user chose."""
        limit = min(parameters.max_tokens, request.max_tokens or parameters.max_tokens)
        alternatives = parameters.alternatives if request.weigh or request.logprobs else 0
        fitted = replace(parameters, max_tokens=limit, alternatives=alternatives)
        if fingerprint.is_probe(request):
            return replace(fitted, alternatives=min(alternatives, FEW_ALTERNATIVES))
        if (temperature := self._chosen.temperature) is None:
            return fitted
        seed = self._chosen.seed + request.draw if temperature else None
        return replace(fitted, temperature=temperature, seed=seed if self.takes_seed else None)

    def _adopt(self, parameters: Parameters) -> None:
        self.parameters, self.max_reply_tokens = parameters, parameters.max_tokens

    def _negotiate(self, request: Request) -> Reply:
        """Other calls take on changed parameters only once those have worked."""
        first = parameters = self.parameters
        while True:
            used = self.fit(parameters, request)
            try:
                response = self._send_once(request, used)
                reply = self.read_reply(request, response, used)
            except CallError as error:
                if revised := parameters.after(error, used, self._chosen):
                    parameters = revised
                    continue
                needed = fingerprint.probes_weights(request) and not ran_out_of_room(error)
                if error.fault is Fault.REJECTED and fingerprint.is_probe(request) and not needed:
                    return error.billed or Reply("")  # It tells nothing, and stops nothing.
                raise
            if (
                reply.probabilities or reply.logprobs
            ) and used.alternatives == parameters.alternatives:
                parameters = replace(parameters, gave_logprobs=True)
            if parameters != first:
                self._adopt(parameters)
            return reply

    def _send_once(self, request: Request, parameters: Parameters) -> Json:
        try:
            return self.send(self.request_body(request, parameters))
        except CallError:
            raise
        except Exception as error:
            raise explain(error, self.endpoint) from None

    def post(self, path: str, body: Json, headers: Mapping[str, object]) -> Json:
        """Through OpenAI's or Anthropic's client, which work alike.

        Their typed wrappers take longer to walk and encode 16 frames than to send them.
        """
        options = {
            "headers": {**headers, "Content-Type": "application/json"},
            "follow_redirects": False,  # A redirect could carry the key to another host.
        }
        # A cloud's client moves the model's name from the body to the path.
        payload = {"body": body} if self.service.login else {"content": to_json(body)}
        response: Json = json.loads(
            self.client.post(path, cast_to=bytes, options=options, **payload)
        )
        return response

    def check_size(self, request: Request) -> None:
        """Raise `CallError` for media that the vendor would refuse."""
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


def cache_mark(request: Request) -> int | None:
    """The place of the last frame, where other requests begin with the same ones."""
    places = [place for place, part in enumerate(request.parts) if isinstance(part, Frame)]
    return places[-1] if places and request.cache_key else None


@lru_cache(maxsize=4096)
def _seconds(video: VideoFile) -> float:
    from videoaesbench.video.pictures import duration  # Only native video needs the decoder here.

    try:
        return duration(video.path)
    except VideoError:
        return 0
