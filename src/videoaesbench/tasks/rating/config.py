"""The options of `rate`, `Rater` and `agree`."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from videoaesbench.runs.config import (
    SPECS,
    ModelOptions,
    Models,
    Options,
    SeedOptions,
    SendingOptions,
    Texts,
    ViewOptions,
    option,
    ours_and_theirs,
)

Fields = Annotated[dict[str, str], BeforeValidator(ours_and_theirs)]


class CriteriaOptions(Options):
    heading = "What to rate"

    dimension: Texts = option(
        (), "NAME", "Also rate one of the twelve dimensions, or all. Repeat for several."
    )
    criterion: Texts = option(
        (), "NAME=MEANING", 'Also rate your own, such as "motion=how smoothly things move".'
    )
    reasons: bool = option(False, None, "Add a sentence for each rating.")


class RaterConfig(ModelOptions, ViewOptions, CriteriaOptions, SeedOptions):
    """Each is a keyword of `Rater`."""


class RateConfig(SendingOptions, RaterConfig):
    """Each is an option of the `rate` command, and a keyword of the function."""

    heading = "Options"

    model: Models = option((), "SPEC", f"{SPECS}.", recorded=False)
    out: Path | None = option(
        None, "DIR", "The folder for the results. [default: one under runs/]", recorded=False
    )
    videos: Path | None = option(
        None, "DIR", "Where the videos that a table names are. [default: beside the table]"
    )
    fields: Fields = option({}, "OURS=THEIRS", "Read video, group or prompt from a table's column.")


class AgreeConfig(RateConfig):
    """Each is an option of the `agree` command, and a keyword of the function."""

    model: Models = option(
        (), "SPEC", "First rate the labelled videos with it. Repeat for several.", recorded=False
    )
    fields: Fields = option(
        {}, "OURS=THEIRS", "Say which column of LABELS is which, as in score=static_quality."
    )
