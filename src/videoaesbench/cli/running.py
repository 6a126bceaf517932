"""`run`, `score` and `rescore`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from videoaesbench.cli import options as o
from videoaesbench.cli.output import (
    GATE_FAILED,
    INCOMPLETE,
    leave,
    prints_aside,
    say,
    show,
    show_results,
)
from videoaesbench.errors import GateFailed
from videoaesbench.tasks.quiz.config import RescoreConfig, RunConfig, ScoreConfig


@o.with_options(RunConfig)
def run(
    data: o.OptionalData = None,
    study: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A TOML file of these options, which others override."),
    ] = None,
    as_json: o.Json = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Ask a model every question, and grade its replies.

    The same command again finishes a run that was stopped, and repeats no stored call.
    """
    from videoaesbench.api import work
    from videoaesbench.report.cost import print_estimate

    if dry_run:
        show(work.estimate(data, study=study, **options), as_json, print_estimate)
    else:
        _show_work(lambda: work.run(data, study=study, **options), as_json)


@o.with_options(ScoreConfig, "videos")
def score(
    data: o.Data,
    predictions: Annotated[
        Path,
        typer.Argument(metavar="PREDICTIONS", help="A file with an id and a reply in each row."),
    ],
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Grade replies that were made elsewhere. Needs no videos."""
    from videoaesbench.api import scoring

    _show_work(lambda: scoring.score(data, predictions, **options), as_json)


@o.with_options(RescoreConfig)
def rescore(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Grade a run's replies again, under other judges. Needs no model, set or videos."""
    from videoaesbench.api import scoring

    _show_work(lambda: scoring.rescore(run, **options), as_json)


def _show_work(work: Callable[[], object], as_json: bool) -> None:
    from videoaesbench.api.results import Comparison, Result
    from videoaesbench.runs.folder import REPORT

    gate = None
    try:
        with prints_aside():
            result = work()
    except GateFailed as failed:
        result, gate = failed.result, failed
    assert isinstance(result, Result | Comparison)
    show_results(result, as_json)
    if isinstance(result, Result):
        for note in result.notes if as_json else ():  # The table has them too.
            say(note)
        say(f"Report: {result.folder / REPORT}")
    if gate:
        leave(f"Failed: {gate}", GATE_FAILED)
    if not result.complete:
        raise typer.Exit(INCOMPLETE)
