"""Errors that users see as one short message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad input or set-up. The message names what is wrong and, where it can, the fix."""


class Unfinished(InputError):
    """There is no result yet, and the same command can still give one."""


class GateFailed(Exception):
    """The work was done, and its `result` fails a gate that the user set, such as `fail_under`."""

    def __init__(self, message: str, result: object) -> None:
        super().__init__(message)
        self.result = result


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs the '{extra}' extra ({error.name} is missing). "
            f'Run: pip install "videoaesbench[{extra}]"'
        ) from None
