"""The contract between the runner and a back end."""

import io
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from videoaesbench.video.frame import Frame

if TYPE_CHECKING:
    from PIL.Image import Image

Media = Literal["frames", "frames_as_video", "video", "video_at_fps"]
Finish = Literal["stop", "cut_off", "refusal"]


@dataclass(frozen=True)
class VideoFile:
    """A whole video, for a service that samples it itself."""

    path: Path
    digest: str
    fps: float | None = None


@dataclass(frozen=True)
class VideoFrames:
    """Our frames of one video, for a model's own video input."""

    frames: tuple[Frame, ...]


Part = str | Frame | VideoFrames | VideoFile


@dataclass(frozen=True)
class Request:
    """One user turn. Media comes first, so a video's questions share a prefix. Never the key."""

    parts: tuple[Part, ...]  # The last is the prompt.
    choices: tuple[str, ...] = ()  # Every well-formed reply, where they can be listed.
    must_choose: bool = False  # A back end that can rank `choices` returns the likeliest.
    draw: int = 0  # Tells repeats of one request apart, as in a judge's second round.
    weigh: bool = False  # Asks for the probability of each of `choices`.
    logprobs: bool = False  # Asks for the likeliest tokens at each place of the reply.
    max_tokens: int | None = None  # A ceiling on this reply, where it is below the model's own.
    cache_key: str | None = None  # Set where other requests begin with the same media.
    is_check: bool = False  # It only tests the server, and its reply is never graded.

    @property
    def prompt(self) -> str:
        """The question and its instruction, without the frames' time labels."""
        return str(self.parts[-1])

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def frames(self) -> list[Frame]:
        runs = (part.frames if isinstance(part, VideoFrames) else [part] for part in self.parts)
        return [part for run in runs for part in run if isinstance(part, Frame)]

    @property
    def images(self) -> list["Image"]:
        """The frames as RGB Pillow images."""
        from PIL import Image

        return [Image.open(io.BytesIO(frame.jpeg)).convert("RGB") for frame in self.frames]


@dataclass(frozen=True)
class Reply:
    text: str
    finish: Finish = "stop"
    reasoning: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None  # Reasoning included.
    cached_tokens: int | None = None  # The part of the input that was billed as cached.
    served_by: str | None = None  # The model version and server that the service reports.
    sent: Mapping[str, Any] = field(default_factory=dict)  # The generation parameters used.
    cache_write_tokens: int | None = None  # The part of the input that was billed as a write.
    # That the reply begins with each choice, where they were asked for and can be had. What they
    # leave of 1 went to other words.
    probabilities: Mapping[str, float] | None = None
    # By token, for each place of the reply. The token that was chosen comes first.
    logprobs: Sequence[Mapping[str, float]] | None = None
    checkpoint: str | None = None  # The files that a server says it has loaded, in a probe's reply.

    def __post_init__(self) -> None:
        # A user's model may count in NumPy or torch, which JSON can't store.
        for name in ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens"):
            if (count := getattr(self, name)) is not None:
                object.__setattr__(self, name, int(count))


class Fault(Enum):
    """What a failed call means for the run."""

    PASSING = auto()  # Worth another try: a 5xx, a dropped connection.
    TIMEOUT = auto()  # Worth fewer tries, since each is slow and may be billed.
    RATE_LIMIT = auto()  # Worth another try, with fewer calls in flight.
    UNREACHABLE = auto()  # Worth a few quick tries; then the server is dead.
    REJECTED = auto()  # This request will never work; others may.
    VIDEO = auto()  # A worker couldn't decode the video, which says nothing about the model.
    FATAL = auto()  # No request will work: a bad key, an unknown model, an empty account.


class CallError(Exception):
    """`billed` holds the token counts of a reply that was paid for and can't be used."""

    def __init__(
        self,
        message: str,
        fault: Fault,
        retry_after: float | None = None,
        billed: Reply | None = None,
    ) -> None:
        super().__init__(message, fault, retry_after, billed)  # All, so that it can be pickled.
        self.message, self.fault, self.retry_after = message, fault, retry_after
        self.billed = billed

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Generation:
    """How a model writes. None leaves the choice to the back end: greedy, with room to think."""

    max_tokens: int | None = None
    temperature: float | None = None
    seed: int = 0
    extra: Mapping[str, Any] = field(default_factory=dict)  # More fields for each request.
    dtype: str | None = None  # Of a local model.


@dataclass(frozen=True)
class Access:
    """How a model is reached. Nothing here can change an answer."""

    key_env: str | None = None  # The variable that holds the key of a server named with @URL.
    timeout: float = 600
    device: str | None = None  # Of a local model.


class Model(ABC):
    """A back end. Creating one is cheap; weights and SDKs load in `prepare`."""

    media: frozenset[Media] = frozenset({"frames"})
    concurrency = 16  # Calls in flight, unless the user says otherwise.
    max_frames: int | None = None
    timed = True  # False where calls queue inside the back end, so that a wait is no hang.
    billed = False
    kind = "python"  # What its spec starts with.
    from_spec = False  # Whether its spec is enough to open it again, on another machine.
    caches_prompts = False  # Whether shared media cost less once one request has been served.
    max_reply_tokens: int | None = None  # The longest reply that it may give, where that is known.

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        self.name, self.generation, self.access = name, generation, access

    @property
    def spec(self) -> str:
        """Safe to store and print."""
        return f"{self.kind}:{self.name}"

    @property
    def version(self) -> str | None:
        """What, beside its name, tells this model from another: a revision, a hash of weights."""
        return None

    @property
    def server(self) -> str | None:
        """The scheme, host and port that `key_env` would go to. None where it goes nowhere."""
        return None

    @property
    def parameter_count(self) -> int | None:
        """The model's size, where it can be told."""
        return None

    def identity_probes(self) -> Sequence[Request]:
        """At most two cheap requests whose replies tell this model's weights from another's."""
        return ()

    def is_same_model(self, before: Sequence[Reply], now: Sequence[Reply]) -> bool:
        """Whether two sets of replies to `identity_probes` came from the same weights."""
        return [reply.text for reply in before] == [reply.text for reply in now]

    def answers_as_another(self, reply: Reply) -> str | None:
        """The model that the service says gave this reply, where it isn't the one asked for."""
        return None

    def is_by_another(self, probes: Sequence[Reply], reply: Reply) -> bool:
        """Whether the reply itself shows that other weights gave it than those of `probes`."""
        return False

    def next_measuring(self, request: Request) -> Request | None:
        """The next small call that `ask` would add to this request. Asking it first spares that."""
        return None

    def count_input_tokens(self, request: Request) -> int:
        """An estimate, for a dry run and for a cost limit."""
        pixels = sum(frame.width * frame.height for frame in request.frames)
        return round(len(request.text) / 4 + pixels / 750)

    def prepare(self) -> None:  # noqa: B027
        """Load what `ask` needs, or raise `InputError`. Skipped when there is nothing to ask."""

    @abstractmethod
    def ask(self, request: Request) -> Reply:
        """Reply, or raise `CallError`. Called from several threads at once."""

    def close(self) -> None:  # noqa: B027
        """Free what the model holds."""
