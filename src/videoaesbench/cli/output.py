"""Results go to standard output, and everything else to standard error."""

import errno
import functools
import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from videoaesbench.errors import InputError, Unfinished
from videoaesbench.text import printable
from videoaesbench.video.frame import VideoError

if TYPE_CHECKING:
    from rich.console import Console

INCOMPLETE, BAD_INPUT, GATE_FAILED = 1, 2, 3
_MOST_INDENTED = 2_000_000


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def leave(message: str, status: int) -> NoReturn:
    say(message)
    raise typer.Exit(status)


def show(result: Any, as_json: bool, as_text: Callable[[Any, "Console"], None]) -> None:
    if as_json:
        line = json.dumps(result)  # Indenting is five times slower, and nobody reads megabytes.
        print(line if len(line) > _MOST_INDENTED else json.dumps(result, indent=2))
        return
    from rich.console import Console

    as_text(result, Console(markup=False, highlight=False, emoji=False))


def show_results(results: Any, as_json: bool) -> None:
    """A `Result` or a `Comparison`. Only the form that is asked for is made."""
    from videoaesbench.report.terminal import print_brief

    show(results.summary if as_json else results.brief(), as_json, print_brief)


def show_line(result: Any, as_json: bool, line: str) -> None:
    print(json.dumps(result, indent=2) if as_json else printable(line))


def prints_aside() -> redirect_stdout[Any]:
    """A user's model may print, and that must not end up in the JSON."""
    return redirect_stdout(sys.stderr)


def explained(command: Callable[..., None]) -> Callable[..., None]:
    """End with a short message and the right status, not a traceback."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except Unfinished as error:
            leave(f"Incomplete: {error}", INCOMPLETE)
        except (InputError, VideoError) as error:
            leave(f"Error: {error}", BAD_INPUT)
        except KeyboardInterrupt:
            leave("Interrupted. What was stored is kept, and the same command goes on.", INCOMPLETE)
        except BrokenPipeError:
            raise
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                fix = "What was stored is kept: free some space, and run the same command."
                leave(f"Error: the disk is full ({error.strerror}). {fix}", INCOMPLETE)
            place = f"{error.filename}: " if error.filename else ""
            leave(f"Error: {place}{error.strerror or error}", BAD_INPUT)

    return run
