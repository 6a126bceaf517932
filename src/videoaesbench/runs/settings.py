"""What a run is told to do, parted by whether it can change the results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from videoaesbench.models.base import Generation
from videoaesbench.video.frame import Sampling

Control = Literal["blind", "one-frame", "shuffled", "rotated"]


@dataclass(frozen=True)
class Settings:
    """Everything that can change an answer or a grade."""

    model: str  # Its spec without secrets, "predictions:FILE" or "human:NAME".
    model_version: str | None = None
    sampling: Sampling = field(default_factory=Sampling)
    native_video: bool = False
    control: Control | None = None
    generation: Generation = field(default_factory=Generation)
    prompts: Mapping[str, str] = field(default_factory=dict)  # The templates, by name.
    judges: tuple[str, ...] = ()
    judge_versions: tuple[str | None, ...] = ()
    judge_rounds: int = 1
    judge_generation: Generation = field(default_factory=Generation)


@dataclass(frozen=True)
class Limits:
    """How fast and how far a run may go. Nothing here can change an answer."""

    concurrency: int | None = None
    max_cost: float | None = None
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # The user's, by spec.
    ray: str | None = None
    gpus_per_model: float | None = None
