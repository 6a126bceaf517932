"""The options of a run, as Python and the command line both spell them."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from videoaesbench.errors import InputError
from videoaesbench.models.secrets import redact, redact_fields
from videoaesbench.runs.settings import Control

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]


class DataOptions(TypedDict, total=False):
    videos: str | Path | None
    fields: Mapping[str, str] | str | Sequence[str] | None
    where: str | Sequence[str] | None
    limit: Count | None


class ScoreOptions(DataOptions, total=False):
    name: str | None
    rounds: Annotated[int, Field(ge=1, le=100)] | None
    audit: Annotated[int, Field(ge=0)] | None
    prompts: str | Path | None
    seed: int | None
    judge_max_tokens: Count | None
    judge_temperature: Amount | None
    judge_extra: Mapping[str, Any] | None
    judge_key_env: str | None
    judge_price: tuple[Amount, Amount] | None
    concurrency: Annotated[int, Field(ge=1, le=1000)] | None
    timeout: Annotated[float, Field(gt=0, le=86400)] | None
    max_cost: Amount | None
    device: str | None
    dtype: str | None
    quiet: bool | None


@with_config(ConfigDict(extra="forbid"))
class Options(ScoreOptions, total=False):
    """Each is the command's option of that name. None means its default."""

    frames: Annotated[int, Field(ge=1, le=4096)] | None
    fps: Annotated[float, Field(gt=0, le=1000)] | None
    max_side: Annotated[int, Field(ge=16, le=8192)] | None
    native_video: bool | None
    control: Control | None
    max_tokens: Count | None
    temperature: Amount | None
    extra: Mapping[str, Any] | None
    key_env: str | None
    price: tuple[Amount, Amount] | None
    ray: str | None
    gpus_per_model: Amount | None


_CONFLICTS = [
    ("frames", "fps"),
    ("native_video", "frames"),
    ("native_video", "max_side"),
]
# These don't change a result, and the first two may be a key typed in the wrong place.
_NOT_REPEATED = {"key_env", "judge_key_env", "quiet", "max_cost", "ray", "gpus_per_model"}


@cache
def _validator() -> TypeAdapter[Options]:
    return TypeAdapter(Options)


def check_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were really given, validated."""
    try:
        valid: Mapping[str, Any] = _validator().validate_python(options)
    except ValidationError as error:
        first = error.errors()[0]
        cause = "no such option" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{_flag(str(first['loc'][0]))}: {cause}.") from None
    given = {name: value for name, value in valid.items() if not _is_default(value)}
    for one, other in _CONFLICTS:
        if one in given and other in given:
            raise InputError(f"{_flag(one)} and {_flag(other)} can't go together. Choose one.")
    if "native_video" in given and given.get("control") not in (None, "rotated"):
        raise InputError(f"--control {given['control']} sends frames, so leave out --native-video.")
    for name in ("where", "fields"):
        if isinstance(given.get(name), str):
            given[name] = [given[name]]
    if isinstance(given.get("fields"), Sequence):
        given["fields"] = dict(map(_pair, given["fields"]))
    return given


def _pair(text: str) -> tuple[str, str]:
    ours, equals, theirs = text.partition("=")
    if not equals:
        raise InputError(f"--field {text}: write it as OURS=THEIRS, such as answer=correct_choice.")
    return ours.strip(), theirs.strip()


def _is_default(value: object) -> bool:
    return value is None or value is False or value in ([], (), {})


def pick(options: Mapping[str, Any], *names: str, prefix: str = "") -> dict[str, Any]:
    """Keyword arguments for a type whose own defaults then fill in the rest."""
    return {name: options[prefix + name] for name in names if prefix + name in options}


def command_line(words: Sequence[str], options: Mapping[str, Any]) -> str:
    """The command that does the same, with no secrets."""
    flags = [word for name, value in options.items() for word in _words(name, value)]
    return shlex.join(["videoaesbench", *map(redact, [*words, *flags])])


def _words(name: str, value: Any) -> Iterator[str]:
    if name in _NOT_REPEATED:
        return
    if value is True:
        yield _flag(name)
        return
    if name == "fields":
        values = [f"{ours}={theirs}" for ours, theirs in value.items()]
    elif name.endswith("extra"):
        values = [json.dumps(redact_fields(dict(value)))]
    elif name.endswith("price"):
        values = [f"{value[0]:g},{value[1]:g}"]
    else:
        values = list(value) if isinstance(value, list | tuple) else [value]
    for each in values:
        yield from (_flag(name), str(each))


def _flag(name: str) -> str:
    return "--field" if name == "fields" else "--" + name.replace("_", "-")
