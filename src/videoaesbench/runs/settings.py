"""Everything that can change an answer or a grade."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from videoaesbench.models.base import Generation
from videoaesbench.video.frame import Sampling

Control = Literal["blind", "one-frame", "shuffled", "rotated"]


@dataclass(frozen=True)
class Settings:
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
