"""The options of `run`, `score` and `rescore`, and the study file that can hold them."""

import shlex
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from videoaesbench.errors import InputError
from videoaesbench.grading.controls import Control
from videoaesbench.models.secrets import redact
from videoaesbench.runs.config import (
    SPECS,
    Amount,
    Count,
    Dollars,
    FrameCounts,
    JsonObject,
    ModelConfig,
    ModelOptions,
    Models,
    Options,
    ReachOptions,
    SeedOptions,
    SendingOptions,
    SetOptions,
    ViewOptions,
    option,
)
from videoaesbench.video.frame import Sampling

_PATHS_IN_A_STUDY = ("data", "videos", "prompts", "out")


class JudgingOptions(Options):
    heading = "Judging"

    judge: Models = option(
        (), "SPEC", "Grades open-ended replies. Repeat for several; or 'human'.", recorded=False
    )
    rounds: Annotated[int, Field(ge=1, le=100)] = option(
        1, "N", "Verdicts from each judge on a reply."
    )
    audit: Annotated[int, Field(ge=0)] = option(
        20, "N", "First audit each judge on N questions. One that fails doesn't count."
    )
    judge_max_tokens: Count | None = option(None, "N", "--max-tokens, for the judges.")
    judge_temperature: Amount | None = option(None, "T", "--temperature, for the judges.")
    judge_extra: JsonObject = option({}, "JSON", "--extra, for the judges.")
    judge_key_env: str | None = option(
        None, "VARIABLE", "--key-env, for the judges.", recorded=False
    )
    judge_price: Dollars | None = option(None, "IN,OUT", "--price, for the judges.")


class RescoreConfig(SendingOptions, JudgingOptions, ReachOptions, SeedOptions):
    heading = "Options"

    out: Path | None = option(
        None, "DIR", "The run's folder. [default: one under runs/]", recorded=False
    )
    prompts: Path | None = option(None, "FILE", "A TOML file of prompts, in place of ours.")
    fail_under: Annotated[float, Field(ge=0, le=100)] | None = option(
        None, "SCORE", "Exit with status 3 if the score, in percent, is lower.", recorded=False
    )

    @property
    def distinct_judges(self) -> list[ModelConfig]:
        """People come last."""
        distinct = [judge for i, judge in enumerate(self.judge) if judge not in self.judge[:i]]
        return sorted(distinct, key=lambda judge: judge.spec == "human")

    @property
    def judge_settings(self) -> dict[str, object]:
        """The settings of every judge that has none of its own."""
        own = self.given(JudgingOptions).items()
        shared = {name.removeprefix("judge_"): v for name, v in own if name.startswith("judge_")}
        return self.given(ReachOptions) | shared


class ScoreConfig(RescoreConfig, SetOptions):
    name: str | None = option(None, "SPEC", "The model that made the replies.")


class RunConfig(RescoreConfig, ModelOptions, ViewOptions, SetOptions):
    """Every option of `run`. Each is also a keyword of `evaluate`, and a key of a study file."""

    model: Models = option(
        (),
        "SPEC",
        f"{SPECS}. Repeat to compare several. Settings for one alone follow its spec, as in "
        '"SPEC name=step-500 price=0,0".',
        recorded=False,
    )
    frames: FrameCounts = option(
        (Sampling.frames,), "N", "Frames from each video. Several, as in 4,8,16, make a sweep."
    )
    control: Control | None = option(None, "NAME", "blind, one-frame, shuffled or rotated.")
    until_decided: bool = option(
        False, None, "In a sweep, stop asking a model once its place is settled.", recorded=False
    )

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.native_video and self.control not in (None, Control.ROTATED):
            raise InputError(f"--control {self.control} sends frames, so leave out --native-video.")
        if self.until_decided and self.model and not self.is_sweep:
            raise InputError("--until-decided compares models, so give --model more than once.")
        return self

    @property
    def is_sweep(self) -> bool:
        return len(self.model) * len(set(self.frames)) > 1

    def each_frame_count(self) -> list[Self]:
        if len(self.frames) == 1:
            return [self]
        return [self.model_copy(update={"frames": (n,)}) for n in dict.fromkeys(self.frames)]


def read_study(path: str | Path) -> dict[str, Any]:
    """A TOML file of `run`'s options and its `data`. Its paths start from its own folder."""
    path = Path(path).expanduser()
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: can't be read as TOML in UTF-8: {error}") from None
    study: dict[str, Any] = _with_underscores(keys)
    for name in ("model", "judge"):
        if isinstance(study.get(name), list):
            study[name] = list(map(_with_underscores, study[name]))
    for name in _PATHS_IN_A_STUDY:
        place = str(study.get(name, ""))
        if place and not (name == "data" and (place == "demo" or place.startswith("hf:"))):
            study[name] = str(path.parent / Path(place).expanduser())
    try:
        RunConfig.of({name: value for name, value in study.items() if name != "data"})
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix('--')}") from None
    return study


def _with_underscores(table: Any) -> Any:
    if not isinstance(table, Mapping):
        return table
    return {name.replace("-", "_"): value for name, value in table.items()}


def command_line(
    words: Sequence[str], config: RescoreConfig, judges: Sequence[str], out: Path | None
) -> str:
    """The command that repeats a run, with no secrets. `judges` are the specs of `config.judge`."""
    words = list(words)
    for spec, judge in zip(judges, config.distinct_judges, strict=True):
        words += ["--judge", " ".join([spec, *(f"{name}={text}" for name, text in judge.spelt())])]
    words += ["--out", str(out)] if out else []
    return shlex.join(["videoaesbench", *map(redact, words)])
