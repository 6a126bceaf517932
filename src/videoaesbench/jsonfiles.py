"""Our own typed values as JSON, and back."""

import json
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from videoaesbench.errors import InputError
from videoaesbench.text import one_line

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def plain(value: object) -> Any:
    """Teaches `json.dumps` our dataclasses and paths."""
    return str(value) if isinstance(value, Path) else vars(value)


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, default=plain, ensure_ascii=False, indent=indent) + "\n"


def as_json(value: object) -> dict[str, Any]:
    """A dataclass as the plain dictionary that its JSON holds."""
    fields: dict[str, Any] = json.loads(to_json(value))
    return fields


def from_json(kind: type[T], line: str | bytes) -> T:
    value: T = _adapter(cast(Hashable, kind)).validate_python(json.loads(line))
    return value


def read_lines(path: Path, parse: Callable[[bytes], T]) -> list[T]:
    with reading(path):
        lines = path.read_bytes().splitlines()
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows += [parse(line)] if line.strip() else []
        except Exception:
            with reading(f"{path}, line {number}"):
                raise
    return rows


@contextmanager
def reading(place: object) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError(f"{place} is damaged: {field}: {first['msg']}") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{place} is damaged: {one_line(str(error))}") from None
