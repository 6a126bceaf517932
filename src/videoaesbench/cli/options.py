"""Arguments that several commands share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from videoaesbench.errors import InputError


def _option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


SPECS = (
    "openai:NAME, openai:NAME@URL, anthropic:NAME, gemini:NAME, local:HUB_ID_OR_FOLDER, "
    "python:module:function or baseline:random"
)
_DATA = "A question file, hf:OWNER/NAME, or demo."

Data = Annotated[str, Argument(metavar="DATA", help=_DATA)]
OptionalData = Annotated[
    str | None, Argument(metavar="[DATA]", help=f"{_DATA} Left out, the official set.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path | None, _option("DIR", "The run's folder. [default: one under runs/]")]

Videos = Annotated[
    Path | None, _option("DIR_OR_ZIP", "Where the videos are. [default: beside the question file]")
]
Field = Annotated[list[str] | None, _option("OURS=THEIRS", "Read one of our fields from a column.")]
Where = Annotated[list[str] | None, _option("FIELD=VALUE", "Keep only the questions that match.")]
Limit = Annotated[int | None, _option("N", "Keep only the first N questions.")]

Frames = Annotated[int | None, _option("N", "Frames from each video. [default: 16]")]
Fps = Annotated[float | None, _option("F", "Frames a second, in place of --frames.")]
MaxSide = Annotated[int | None, _option("PX", "A frame's longest side. [default: 512]")]
NativeVideo = Annotated[
    bool, Option("--native-video", help="Send the video file itself (Gemini, vLLM, SGLang).")
]
Control = Annotated[str | None, _option("NAME", "blind, one-frame, shuffled or rotated.")]

Seed = Annotated[int | None, _option("N", "Seeds everything that is random. [default: 0]")]
Prompts = Annotated[Path | None, _option("FILE", "A TOML file of prompts, in place of ours.")]
MaxTokens = Annotated[int | None, _option("N", "The longest reply, reasoning included.")]
Temperature = Annotated[float | None, _option("T", "[default: 0, where the model allows it]")]
Extra = Annotated[str | None, _option("JSON", "More fields for each request, as a JSON object.")]
KeyEnv = Annotated[
    str | None, _option("VARIABLE", "The variable that holds the key of an @URL server.")
]
Price = Annotated[str | None, _option("IN,OUT", "Dollars a million input and output tokens.")]

Judge = Annotated[
    list[str] | None, _option("SPEC", "Grades open-ended replies. Repeat for several; or 'human'.")
]
Rounds = Annotated[int | None, _option("N", "Verdicts from each judge on a reply. [default: 1]")]
Audit = Annotated[int | None, _option("N", "Audit each judge on N questions. [default: 20]")]
JudgeMaxTokens = Annotated[int | None, _option("N", "--max-tokens, for the judges.")]
JudgeTemperature = Annotated[float | None, _option("T", "--temperature, for the judges.")]
JudgeExtra = Annotated[str | None, _option("JSON", "--extra, for the judges.")]
JudgeKeyEnv = Annotated[str | None, _option("VARIABLE", "--key-env, for the judges.")]
JudgePrice = Annotated[str | None, _option("IN,OUT", "--price, for the judges.")]

Concurrency = Annotated[int | None, _option("N", "Calls in flight. [default: 16 for a service]")]
Timeout = Annotated[float | None, _option("SECONDS", "The longest wait for a call. [default: 600]")]
MaxCost = Annotated[float | None, _option("USD", "Stop before the run's whole cost passes this.")]
Device = Annotated[str | None, _option("NAME", "For local models: cuda, mps or cpu.")]
Dtype = Annotated[str | None, _option("NAME", "For local models: float32, bfloat16 or float16.")]
Ray = Annotated[str | None, _option("ADDRESS", "Decode and infer on Ray; 'local' starts one.")]
GpusPerModel = Annotated[float | None, _option("N", "GPUs for each replica on Ray. [default: 1]")]


def library_options(arguments: Mapping[str, Any], *handled: str) -> dict[str, Any]:
    """A command's arguments as the library's options, less those that the command handles."""
    options: dict[str, Any] = {}
    for name, value in arguments.items():
        if name in handled or value is None:
            continue
        flag = "--" + name.replace("_", "-")
        if name == "field":
            options["fields"] = value
        elif name.endswith("extra"):
            options[name] = _json_object(flag, value)
        elif name.endswith("price"):
            options[name] = _price(flag, value)
        else:
            options[name] = value
    return options


def _json_object(flag: str, text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"""{flag} takes JSON, such as '{{"top_p": 0.9}}' ({error}).""") from None


def _price(flag: str, text: str) -> tuple[float, float]:
    try:
        input_price, output_price = map(float, text.replace("$", "").split(","))
    except ValueError:
        raise InputError(f"{flag} {text}: write it as IN,OUT, such as 1.25,10.") from None
    return input_price, output_price
