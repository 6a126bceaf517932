"""A request as it is planned: complete enough to hash, with no frame decoded yet."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from videoaesbench.models.base import Generation, Part, Reply, Request
from videoaesbench.runs.views import View
from videoaesbench.video.cache import FRAMES_VERSION


def _any_reply(reply: Reply) -> bool:
    return True


@dataclass(frozen=True)
class Call:
    """What a task wants asked. Most fields become those of the `Request`."""

    id: str  # Of the item, for people who read replies.jsonl.
    prompt: str
    view: View | None = None
    choices: tuple[str, ...] = ()
    must_choose: bool = False
    draw: int = 0
    weigh: bool = False
    logprobs: bool = False
    max_tokens: int | None = None
    usable: Callable[[Reply], bool] = _any_reply  # A reply that isn't is kept, but never reused.
    tries: int = 1  # How often to ask for a usable reply.
    retry_prompt: Callable[[Reply], str] | None = None  # For the next try, to say what was wrong.
    urgent: bool = False  # Other calls wait for its reply, so it never goes in a batch.

    @property
    def request(self) -> Request:
        """Without its media, which `with_media` adds once they are decoded."""
        return Request(
            (self.prompt,),
            self.choices,
            self.must_choose,
            self.draw,
            weigh=self.weigh,
            logprobs=self.logprobs,
            max_tokens=self.max_tokens,
        )

    def after(self, unusable: Reply) -> "Call":
        return replace(self, prompt=self.retry_prompt(unusable)) if self.retry_prompt else self


def with_media(request: Request, media: tuple[Part, ...]) -> Request:
    return replace(request, parts=(*media, *request.parts))


@dataclass(frozen=True)
class Failure:
    cause: str
    asked: bool = True  # False where the run stopped before it.
    of_video: bool = False  # The video can't be read, so asking again wouldn't help.


@dataclass(frozen=True)
class Pending:
    """A service has the call, and will answer it later."""

    seconds: float  # Until it is worth asking again.


Outcome = Reply | Failure


@dataclass(frozen=True)
class ModelKey:
    """Which model replied. Never the name that it is shown under."""

    spec: str
    version: str | None
    generation: Generation
    instance: str = ""  # Tells apart the weights that have answered under one spec.


@dataclass(frozen=True)
class CallKey:
    """Everything that shapes a reply.

    Stored replies are found by `digest`, so it is part of the run format. Anything new goes in
    `later`, where it is left out at its default, and so changes no stored reply's hash.
    """

    model: ModelKey
    call: Call

    @property
    def digest(self) -> str:
        model, call = self.model, self.call
        who = [model.spec, model.version, _generation(model.generation)]
        parts = [who, _seen(call.view), call.prompt, call.choices, call.must_choose, call.draw]
        later = {
            "instance": model.instance,
            "weigh": call.weigh,
            "logprobs": call.logprobs,
            "max_tokens": call.max_tokens,
        }
        in_use = {name: value for name, value in later.items() if value}
        return digest([*parts, in_use] if in_use else parts)


def _generation(generation: Generation) -> object:
    names = ("max_tokens", "temperature", "seed", "extra", "dtype")
    return {name: getattr(generation, name) for name in names}


def _seen(view: View | None) -> object:
    if view is None:
        return None
    contents = [clip.digest for clip in view.clips]
    sampling = view.sampling
    pixels = [FRAMES_VERSION, sampling.frames, sampling.fps, sampling.max_side]
    native = view.media != "frames"
    return [contents, pixels, view.intro, view.label, view.control, view.seed, native]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
