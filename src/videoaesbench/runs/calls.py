"""A request as it is planned: complete enough to hash, with no frame decoded yet."""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.models.base import Model, Part, Reply, Request, VideoFile
from videoaesbench.video.cache import FRAMES_VERSION
from videoaesbench.video.frame import Frame, Sampling


@dataclass(frozen=True)
class Clip:
    path: Path
    digest: str  # Of the file's content.


@dataclass(frozen=True)
class View:
    """What a model is shown of one video, or of a pair."""

    clips: tuple[Clip, ...]
    sampling: Sampling
    intro: str  # Comes before each video.
    label: str | None = None  # Comes before each frame, with {time} filled in.
    control: str | None = None
    seed: int = 0
    native: bool = False

    def parts(self, decoded: Sequence[Sequence[Frame]]) -> tuple[Part, ...]:
        parts: list[Part] = []
        for number, (clip, frames) in enumerate(zip(self.clips, decoded, strict=True), 1):
            heading = f"Video {number} of {len(self.clips)}. " if len(self.clips) > 1 else ""
            parts.append(heading + self.intro)
            if self.native:
                parts.append(VideoFile(clip.path, clip.digest, self.sampling.fps))
                continue
            for frame in arrange(frames, self.control, self.seed, clip.digest):
                if self.label:
                    parts.append(self.label.replace("{time}", f"{frame.time:.2f}"))
                parts.append(frame)
        return tuple(part for part in parts if part != "")


def arrange(frames: Sequence[Frame], control: str | None, seed: int, digest: str) -> list[Frame]:
    """The frames that a control leaves, in its order."""
    if control == "blind":
        return []
    if control == "one-frame":
        return [frames[len(frames) // 2]]
    if control != "shuffled":
        return list(frames)
    order = list(range(len(frames)))
    shuffler = random.Random(f"{seed}:{digest}")
    while len(order) > 1 and order == sorted(order):
        shuffler.shuffle(order)
    # A Python function gets the frames themselves, so their times must go too.
    return [Frame(0.0, frames[i].jpeg, frames[i].width, frames[i].height) for i in order]


def _any_reply(reply: Reply) -> bool:
    return True


@dataclass(frozen=True)
class Call:
    id: str  # Of the question, for people who read replies.jsonl.
    prompt: str
    view: View | None = None
    choices: tuple[str, ...] = ()
    must_choose: bool = False
    draw: int = 0
    usable: Callable[[Reply], bool] = _any_reply  # A reply that isn't is kept, but never reused.
    tries: int = 1  # How often to ask for a usable reply.

    def request(self, media: tuple[Part, ...]) -> Request:
        return Request((*media, self.prompt), self.choices, self.must_choose, self.draw)


@dataclass(frozen=True)
class Failure:
    cause: str


Outcome = Reply | Failure


def hash_calls(model: Model, calls: Sequence[Call]) -> list[str]:
    """For each call, a hash of everything that shapes its reply.

    Stored runs are found by these hashes, so what goes into one is part of the run format.
    """
    who = [model.spec, model.version, vars(model.generation)]
    return [
        _digest([who, _seen(call.view), call.prompt, call.choices, call.must_choose, call.draw])
        for call in calls
    ]


def _seen(view: View | None) -> object:
    if view is None:
        return None
    contents = [clip.digest for clip in view.clips]
    sampling = view.sampling
    pixels = [FRAMES_VERSION, sampling.frames, sampling.fps, sampling.max_side]
    return [contents, pixels, view.intro, view.label, view.control, view.seed, view.native]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
