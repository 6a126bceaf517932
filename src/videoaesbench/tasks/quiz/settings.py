"""The settings that a run records."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from videoaesbench.grading.controls import Control
from videoaesbench.models.base import Generation
from videoaesbench.video.frame import Sampling


@dataclass(frozen=True)
class Settings:
    """Everything that can change an answer or a grade, and what the user calls the model."""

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
    judge_generation: Generation = field(default_factory=Generation)  # The first judge's.
    other_judge_generations: Mapping[str, Generation] = field(default_factory=dict)  # If unlike it.
    model_instance: str | None = None  # Set where other weights have answered under this spec.
    name: str | None = None
    claim_judges: tuple[str, ...] = ()  # The judges that were asked claim by claim.

    @property
    def answering(self) -> tuple[object, ...]:
        """What shapes the answers."""
        prompts = {name: text for name, text in self.prompts.items() if name != "judge"}
        model = (self.model, self.model_version, self.model_instance, self.generation)
        return (*model, self.sampling, self.native_video, self.control, prompts)

    @property
    def judging(self) -> tuple[object, ...]:
        """What shapes the verdicts. Empty with no judge."""
        generations = (self.judge_generation, self.other_judge_generations)
        panel = (self.judges, self.judge_versions, self.judge_rounds, *generations)
        return (*panel, self.prompts.get("judge"), *self.claim_judges) if self.judges else ()
