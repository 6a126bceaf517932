"""Every option, declared once with its help and its limits.

The commands and the Python keywords both come from these groups. A command's config inherits the
groups that it takes, and each group is a section of its `--help`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from videoaesbench.errors import InputError
from videoaesbench.models.secrets import redact_fields
from videoaesbench.video.frame import MAX_FPS, MAX_FRAMES, MAX_SIDE, MIN_SIDE, Sampling

SPECS = (
    "openai:NAME, openai:NAME@URL, anthropic:NAME, gemini:NAME, vertex:NAME, bedrock:NAME, "
    "local:HUB_ID_OR_FOLDER, python:module:function or baseline:random"
)


def option(default: Any, metavar: str | None, help: str, *, recorded: bool = True) -> Any:
    """A field that is also a command's option. A run's stored command repeats the `recorded`."""
    return Field(
        default, description=help, json_schema_extra={"metavar": metavar, "recorded": recorded}
    )


def flag(name: str) -> str:
    return "--field" if name == "fields" else "--" + name.replace("_", "-")


def one_or_more(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _json_object(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"""takes JSON, such as '{{"top_p": 0.9}}' ({error})""") from None


def _price(value: object) -> object:
    prices = value.replace("$", "").split(",") if isinstance(value, str) else value
    if isinstance(prices, list | tuple) and len(prices) != 2:
        raise ValueError("takes IN,OUT, such as 1.25,10")
    return prices


def ours_and_theirs(value: Any) -> object:
    if not isinstance(value, str | list | tuple):
        return value
    pairs = [str(text).partition("=") for text in ([value] if isinstance(value, str) else value)]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("takes OURS=THEIRS, such as answer=correct_choice")
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


def _counts(value: Any) -> object:
    listed = value if isinstance(value, list | tuple) else [value]
    return [part for each in listed for part in str(each).split(",")]


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]
Dollars = Annotated[tuple[Amount, Amount], BeforeValidator(_price)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(_json_object)]
Texts = Annotated[tuple[str, ...], BeforeValidator(one_or_more)]
FrameCounts = Annotated[
    tuple[Annotated[int, Field(ge=1, le=MAX_FRAMES)], ...], BeforeValidator(_counts)
]


class Options(BaseModel):
    """A group of options.

    >>> FrameOptions.of({"frames": 8, "fps": None}).sampling
    Sampling(frames=8, fps=None, max_side=512)
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    heading: ClassVar[str] = "Options"

    @classmethod
    def of(cls, options: Mapping[str, object]) -> Self:
        """Validated, or else an `InputError`. None stands for an option's default."""
        given = {name: value for name, value in options.items() if not _is_unset(value)}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name = flag(str(first["loc"][0]))
            if first["type"] == "value_error":
                raise InputError(f"{name} {first['ctx']['error']}.") from None
            cause = "no such option" if first["type"] == "extra_forbidden" else first["msg"]
            raise InputError(f"{name}: {cause}.") from None

    def given(self, group: type["Options"] | None = None) -> dict[str, Any]:
        """The options that the user set: all of them, or those of one group."""
        names = (group or type(self)).model_fields
        return {name: getattr(self, name) for name in names if name in self.model_fields_set}

    def spelt(self) -> Iterator[tuple[str, str | None]]:
        """Each recorded option that was set, with its value as one would type it."""
        for name, value in self.given().items():
            extra = type(self).model_fields[name].json_schema_extra
            if isinstance(extra, dict) and extra["recorded"]:
                yield from ((name, text) for text in _as_typed(name, value))

    def flags(self, but: type["Options"] | None = None) -> list[str]:
        """The same as a command's words, less the options of one group."""
        left_out = but.model_fields if but else {}
        words = ((flag(name), text) for name, text in self.spelt() if name not in left_out)
        return [word for pair in words for word in pair if word is not None]

    def refuse_both(self, one: str, other: str) -> None:
        if {one, other} <= self.model_fields_set:
            raise InputError(f"{flag(one)} and {flag(other)} can't go together. Choose one.")


def _is_unset(value: object) -> bool:
    return value is None or value is False or (isinstance(value, list | tuple | dict) and not value)


def _as_typed(name: str, value: Any) -> list[str | None]:
    if value is True:
        return [None]
    if name == "fields":
        return [f"{ours}={theirs}" for ours, theirs in value.items()]
    if isinstance(value, dict):
        return [json.dumps(redact_fields(value))]
    if name.endswith("price"):
        return [f"{value[0]:g},{value[1]:g}"]
    return list(map(str, value if isinstance(value, tuple) else [value]))


class SeedOptions(Options):
    seed: int = option(0, "N", "Seeds everything that is random.")


class SetOptions(SeedOptions):
    heading = "Questions"

    videos: Path | None = option(
        None, "DIR_OR_ZIP", "Where the videos are. [default: beside the question file]"
    )
    fields: Annotated[dict[str, str], BeforeValidator(ours_and_theirs)] = option(
        {}, "OURS=THEIRS", "Read one of our fields from a column."
    )
    where: Texts = option((), "FIELD=VALUE", "Keep only the questions that match.")
    limit: Count | None = option(None, "N", "Keep only the first N questions.")
    sample: Count | None = option(
        None, "N", "Keep a fair sample of about N questions. A larger one reuses its replies."
    )
    skip_problems: bool = option(False, None, "Go on without the rows that can't be read.")


class FrameOptions(Options):
    heading = "Frames"

    frames: FrameCounts = option((Sampling.frames,), "N", "Frames from each video.")
    fps: Annotated[float, Field(gt=0, le=MAX_FPS)] | None = option(
        None, "F", "Frames a second, in place of --frames."
    )
    max_side: Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)] = option(
        Sampling.max_side, "PX", "A frame's longest side."
    )

    @model_validator(mode="after")
    def _one_way_to_count(self) -> Self:
        self.refuse_both("frames", "fps")
        return self

    @property
    def sampling(self) -> Sampling:
        if len(self.frames) > 1:
            raise InputError("--frames takes one number here. Several make a sweep, in `run`.")
        return Sampling(self.frames[0], self.fps, self.max_side)


class ViewOptions(FrameOptions):
    native_video: bool = option(
        False, None, "Use the model's own video input (local:, Gemini, vLLM, SGLang)."
    )


class CheckConfig(FrameOptions, SetOptions):
    """The options of `check`."""


class ReachOptions(Options):
    """Those that a model shares with its judges."""

    heading = "Reaching a model"

    concurrency: Annotated[int, Field(ge=1, le=1000)] | None = option(
        None, "N", "Calls in flight. [default: 16 for a service]"
    )
    timeout: Annotated[float, Field(gt=0, le=86400)] = option(
        600, "SECONDS", "The longest wait for a call."
    )
    device: str | None = option(None, "NAME", "For local models: cuda, mps or cpu.")
    dtype: str | None = option(None, "NAME", "For local models: float32, bfloat16 or float16.")


class ModelOptions(ReachOptions):
    heading = "The model"

    name: str | None = option(
        None, "NAME", "What to call it. A function's finished run is reused only under a name."
    )
    max_tokens: Count | None = option(None, "N", "The longest reply, reasoning included.")
    temperature: Amount | None = option(None, "T", "[default: 0, where the model allows it]")
    extra: JsonObject = option({}, "JSON", "More fields for each request, as a JSON object.")
    # Not recorded, since it may be a key typed in the wrong place.
    key_env: str | None = option(
        None, "VARIABLE", "The variable that holds the key of your own server.", recorded=False
    )
    price: Dollars | None = option(None, "IN,OUT", "Dollars a million input and output tokens.")


class ModelConfig(ModelOptions):
    """One model or judge, with settings of its own.

    >>> ModelConfig(spec="openai:mine@http://localhost:8000/v1", name="step-500", price=(0, 0))
    >>> ModelConfig.parse("openai:mine@http://localhost:8000/v1 name=step-500 price=0,0")
    """

    spec: Any  # Text, a function or a `Model`.

    @classmethod
    def parse(cls, model: object) -> "ModelConfig":
        if isinstance(model, ModelConfig):
            return model
        if isinstance(model, Mapping):
            return cls.of(model)
        if not isinstance(model, str):
            return cls(spec=model)
        names = "|".join(name.replace("_", "[_-]") for name in ModelOptions.model_fields)
        spec, *rest = re.split(rf"\s+({names})=", model.strip())
        own = zip((name.replace("-", "_") for name in rest[::2]), rest[1::2], strict=True)
        if unknown := re.search(r"\s([\w-]+)=", spec):
            known = ", ".join(ModelOptions.model_fields)
            raise InputError(f"a model has no setting '{unknown[1]}'. Its settings are: {known}.")
        return cls.of({"spec": spec, **dict(own)})

    def over(self, shared: Mapping[str, object]) -> "ModelConfig":
        """With `shared` settings wherever it has none of its own."""
        return ModelConfig.of({**shared, **self.given()})


Models = Annotated[
    tuple[Annotated[ModelConfig, BeforeValidator(ModelConfig.parse)], ...],
    BeforeValidator(one_or_more),
]


class SendingOptions(Options):
    heading = "Sending"

    batch: bool = option(
        False, None, "Half the price at OpenAI, Anthropic and Gemini. Replies may take a day."
    )
    max_cost: Amount | None = option(
        None, "USD", "Never let the whole cost pass this.", recorded=False
    )
    ray: str | None = option(
        None, "ADDRESS", "Decode and infer on Ray; 'local' starts one.", recorded=False
    )
    gpus_per_model: Amount | None = option(
        None, "N", "GPUs for each replica on Ray. [default: 1]", recorded=False
    )
    quiet: bool = option(False, None, "Show no progress.", recorded=False)
