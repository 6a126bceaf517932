"""The command line: arguments in, a library call, the result out.

Commands import the library inside their bodies, so that `--help` loads nothing heavy.
"""

import io
import sys
from typing import Annotated

import typer

from videoaesbench.cli import authoring, rating, results, review, running, sets
from videoaesbench.cli.options import GroupedHelp
from videoaesbench.cli.output import explained

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # A pretty traceback can show local variables, keys among them.
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    running.run,
    running.score,
    running.rescore,
    sets.check,
    sets.frames,
    results.compare,
    results.report,
    rating.rate,
    rating.agree,
    authoring.probe,
    authoring.label,
    authoring.draft,
    review.review,
    sets.cache,
):
    app.command(cls=GroupedHelp)(explained(command))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("videoaesbench"))
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Measure how well a video model sees composition, light, colour and mood.

    Exit status: 0 all done, 1 incomplete, 2 bad input or set-up, 3 done but a gate failed.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows can't hold every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="videoaesbench")
