"""A command's options, made from the groups that declare them."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_origin

from pydantic.fields import FieldInfo
from typer import Argument, Option
from typer.core import TyperCommand

from videoaesbench.runs.config import Options, flag

Command = TypeVar("Command", bound=Callable[..., None])

_DATA = "A question file, hf:OWNER/NAME, or demo."

Data = Annotated[str, Argument(metavar="DATA", help=_DATA)]
OptionalData = Annotated[
    str | None, Argument(metavar="[DATA]", help=f"{_DATA} Left out, the official set.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show the first request, and estimate the cost. Sends nothing.")
]


def with_options(config: type[Options], *without: str) -> Callable[[Command], Command]:
    """Let a command take `config`'s options in its `**options`, as typed and None if left out.

    The library validates them, so a command and its Python twin refuse the same things.
    """

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        names = [name for name in config.model_fields if name not in without]
        parameters = [*own, *(_parameter(config, name) for name in names)]
        setattr(command, "__signature__", inspect.Signature(parameters))  # noqa: B010
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def _parameter(config: type[Options], name: str) -> inspect.Parameter:
    field = config.model_fields[name]
    groups = [group for group in reversed(config.__mro__) if issubclass(group, Options)]
    heading = next(group.heading for group in groups if name in group.model_fields)
    extra: Any = field.json_schema_extra
    option = Option(
        flag(name),
        metavar=extra["metavar"],
        help=_help(field),
        show_default=False,
        rich_help_panel=heading,
    )
    repeats = get_origin(field.annotation) is tuple or name == "fields"
    kind = bool if field.annotation is bool else list[str] if repeats else str
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _help(field: FieldInfo) -> str:
    default = (
        field.default[0] if isinstance(field.default, tuple) and field.default else field.default
    )
    shown = type(default) in (int, float)
    return f"{field.description} [default: {default}]" if shown else str(field.description)


class GroupedHelp(TyperCommand):
    """Shows each group of options under its heading, which Typer does only through Rich."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list, Arguments=[], Options=[])
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
