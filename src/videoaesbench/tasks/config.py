"""The options of `label` and `draft`."""

from typing import Annotated

from pydantic import Field

from videoaesbench.runs.config import (
    ModelOptions,
    SeedOptions,
    SendingOptions,
    SetOptions,
    ViewOptions,
    option,
)


class LabelConfig(SendingOptions, ModelOptions, SetOptions):
    pass


class DraftConfig(SendingOptions, ModelOptions, ViewOptions, SeedOptions):
    heading = "Options"

    per_video: Annotated[int, Field(ge=1, le=48)] = option(4, "N", "Questions on each video.")
