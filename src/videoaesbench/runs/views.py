"""What a model is shown of a video."""

import random
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.grading.controls import Control
from videoaesbench.grading.prompts import PROMPTS
from videoaesbench.models.base import Media, Model, Part, VideoFile, VideoFrames
from videoaesbench.runs.config import ViewOptions
from videoaesbench.video.frame import Frame, Sampling, VideoError
from videoaesbench.video.hashes import content_hash


@dataclass(frozen=True)
class Clip:
    path: Path
    digest: str  # Of the file's content.


@dataclass(frozen=True)
class Videos:
    """Videos by the names that the user has for them."""

    found: Mapping[str, Clip]
    problems: Mapping[str, str]

    def problem(self, names: Iterable[str]) -> str | None:
        return next((self.problems[name] for name in names if name in self.problems), None)


def hash_videos(paths: Mapping[str, Path]) -> Videos:
    found, problems = {}, {}
    with ThreadPoolExecutor(4) as threads:
        hashes = {name: threads.submit(content_hash, path) for name, path in paths.items()}
        for name, digest in hashes.items():
            try:
                found[name] = Clip(paths[name], digest.result())
            except VideoError as error:
                problems[name] = str(error)
    return Videos(found, problems)


@dataclass(frozen=True)
class View:
    """One video, or a pair, and how it is put before the model."""

    clips: tuple[Clip, ...]
    sampling: Sampling
    intro: str  # Comes before each video.
    label: str | None = None  # Comes before each frame, with {time} filled in.
    control: Control | None = None
    seed: int = 0
    media: Media = "frames"

    def of(self, *clips: Clip) -> "View":
        return replace(self, clips=clips)

    def parts(self, decoded: Sequence[Sequence[Frame]]) -> tuple[Part, ...]:
        parts: list[Part] = []
        for number, (clip, frames) in enumerate(zip(self.clips, decoded, strict=True), 1):
            heading = f"Video {number} of {len(self.clips)}. " if len(self.clips) > 1 else ""
            parts += [heading + self.intro, *self._shown(clip, frames)]
        return tuple(part for part in parts if part != "")

    def _shown(self, clip: Clip, frames: Sequence[Frame]) -> list[Part]:
        if self.media == "frames_as_video":
            return [VideoFrames(tuple(frames))]
        if self.media != "frames":
            return [VideoFile(clip.path, clip.digest, self.sampling.fps)]
        return [
            part
            for frame in arrange(frames, self.control, self.seed, clip.digest)
            for part in ((self.label or "").replace("{time}", f"{frame.time:.2f}"), frame)
        ]


def arrange(frames: Sequence[Frame], control: str | None, seed: int, digest: str) -> list[Frame]:
    """The frames that a control leaves, in its order."""
    if control == Control.BLIND:
        return []
    if control == Control.ONE_FRAME:
        return [frames[len(frames) // 2]]
    if control != Control.SHUFFLED:
        return list(frames)
    order = list(range(len(frames)))
    shuffler = random.Random(f"{seed}:{digest}")
    while len(order) > 1 and order == sorted(order):
        shuffler.shuffle(order)
    # A Python function gets the frames themselves, so their times must go too.
    return [Frame(0.0, frames[i].jpeg, frames[i].width, frames[i].height) for i in order]


def plan_view(
    options: ViewOptions,
    model: Model | None,
    prompts: Mapping[str, str] = PROMPTS,
    control: Control | None = None,
    seed: int = 0,
) -> View:
    """A view with no clips yet. Refuses, before any spending, what the model can't take."""
    sampling = options.sampling
    if options.native_video and model:
        return View((), sampling, prompts["video"], media=_video_input(options, model))
    if model:
        _check_frames(model, 1 if control is Control.ONE_FRAME or sampling.fps else sampling.frames)
    if control is Control.SHUFFLED:
        return View((), sampling, prompts["shuffled"], control=control, seed=seed)
    if control is Control.ONE_FRAME:
        return View((), sampling, prompts["one_frame"], prompts["frame_label"], control)
    return View((), sampling, prompts["frames"], prompts["frame_label"])


def _check_frames(model: Model, count: int) -> None:
    if "frames" not in model.media:
        raise InputError(f"{model.spec} can't take images. It can judge, or run --control blind.")
    if model.max_frames and count > model.max_frames:
        raise InputError(f"{model.spec} takes at most {model.max_frames} frames. Lower --frames.")


def _video_input(options: ViewOptions, model: Model) -> Media:
    if "frames_as_video" in model.media:
        return "frames_as_video"
    if "video" not in model.media:
        raise InputError(f"{model.spec} can't take a whole video. Leave out --native-video.")
    options.refuse_both("native_video", "frames")  # The service samples the file itself.
    options.refuse_both("native_video", "max_side")
    if options.fps and "video_at_fps" not in model.media:
        raise InputError(
            f"{model.spec} samples a whole video at its server's rate. Leave out --fps."
        )
    return "video_at_fps" if options.fps else "video"
