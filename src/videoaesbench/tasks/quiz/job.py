"""From options to the models, settings and limits of one run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.grading.prompts import load_prompts
from videoaesbench.grading.score import HUMAN
from videoaesbench.models.base import Access, Generation, Media, Model
from videoaesbench.models.registry import ModelLike, open_model
from videoaesbench.models.secrets import redact, redact_fields
from videoaesbench.runs.options import pick
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.settings import Limits, Settings
from videoaesbench.video.frame import Sampling

AUDIT_QUESTIONS = 20


@dataclass(frozen=True)
class Job:
    model: Model | None  # None where the replies were made elsewhere.
    judges: tuple[Model, ...]
    settings: Settings
    limits: Limits
    audit: int
    progress: Progress

    def close(self) -> None:
        for model in filter(None, [self.model, *self.judges]):
            model.close()


def make_job(
    model: ModelLike | None, judges: Sequence[ModelLike], options: Mapping[str, Any]
) -> Job:
    """`options` come from `check_options`. With no model, their `name` says who replied."""
    generation, judge_generation = _generation(options), _generation(options, "judge_")
    access = Access(**pick(options, "key_env", "timeout", "device"))
    opened = None if model is None else open_model(model, generation, access, options.get("name"))
    judge_access = replace(access, key_env=options.get("judge_key_env"))
    panel = _open_judges(judges, judge_generation, judge_access, opened)
    settings = Settings(
        model=opened.spec if opened else redact(options["name"]),
        model_version=opened.version if opened else None,
        sampling=Sampling(**pick(options, "frames", "fps", "max_side")),
        native_video=options.get("native_video", False),
        control=options.get("control"),
        generation=_without_secrets(opened.generation if opened else generation),
        prompts=load_prompts(options.get("prompts")),
        judges=(*(judge.spec for judge in panel), *([HUMAN] if HUMAN in judges else [])),
        judge_versions=tuple(judge.version for judge in panel),
        judge_rounds=options.get("rounds", 1),
        judge_generation=_without_secrets(judge_generation),
    )
    prices = {judge.spec: options["judge_price"] for judge in panel if "judge_price" in options}
    if "price" in options:
        prices[settings.model] = options["price"]
    limits = Limits(
        prices=prices, **pick(options, "concurrency", "max_cost", "ray", "gpus_per_model")
    )
    audit = options.get("audit", AUDIT_QUESTIONS)
    return Job(opened, panel, settings, limits, audit, Progress(options.get("quiet", False)))


def _generation(options: Mapping[str, Any], prefix: str = "") -> Generation:
    own = pick(options, "max_tokens", "temperature", "extra", prefix=prefix)
    if reserved := {"model", "messages", "contents", "stream"} & set(own.get("extra", ())):
        raise InputError(f"extra request fields can't set '{min(reserved)}'.")
    return Generation(**own, **pick(options, "seed", "dtype"))


def _without_secrets(generation: Generation) -> Generation:
    return replace(generation, extra=redact_fields(dict(generation.extra)))


def _open_judges(
    judges: Sequence[ModelLike], generation: Generation, access: Access, model: Model | None
) -> tuple[Model, ...]:
    panel: dict[str, Model] = {}
    for spec in dict.fromkeys(judge for judge in judges if judge != HUMAN):
        judge = open_model(spec, generation, access)
        if judge.spec in panel:
            raise InputError(f"two judges are both called {judge.spec}. Rename one.")
        panel[judge.spec] = model if model and _same(model, judge) else judge
    return tuple(panel.values())


def _same(model: Model, judge: Model) -> bool:
    """Whether one set of weights in memory, or one key, can serve as both."""
    return judge.access.key_env is None and all(
        getattr(model, part) == getattr(judge, part) for part in ("spec", "version", "generation")
    )


def check_media(model: Model, settings: Settings) -> None:
    """Refuse, before any spending, a model that can't take what it would be sent."""
    if settings.control == "blind":
        return
    sampling = settings.sampling
    media: Media = "frames"
    if settings.native_video:
        media = "video_at_fps" if sampling.fps else "video"
    if media == "video_at_fps" and media not in model.media and "video" in model.media:
        raise InputError(
            f"{model.spec} samples a whole video at its server's rate. Leave out --fps."
        )
    if media not in model.media:
        fix = "Leave out --native-video" if model.media else "It can judge, or run --control blind"
        what = "a whole video" if settings.native_video else "images"
        raise InputError(f"{model.spec} can't take {what}. {fix}.")
    counted = media == "frames" and sampling.fps is None and settings.control != "one-frame"
    if counted and model.max_frames and sampling.frames > model.max_frames:
        raise InputError(f"{model.spec} takes at most {model.max_frames} frames. Lower --frames.")
