"""`rate` and `agree`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from videoaesbench.cli import options as o
from videoaesbench.cli.output import INCOMPLETE, prints_aside, say, show
from videoaesbench.tasks.rating.config import AgreeConfig, RateConfig


@o.with_options(RateConfig)
def rate(
    given: Annotated[
        list[Path],
        typer.Argument(metavar="VIDEOS...", help="Files, folders, or a table that names them."),
    ],
    as_json: o.Json = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Rate videos from 1 to 5, and rank their folders. Needs no questions.

    The same command again finishes the work, and repeats no stored call.
    """
    from videoaesbench.api import rating
    from videoaesbench.report.cost import print_estimate
    from videoaesbench.report.ratings.terminal import print_ratings

    if dry_run:
        return show(rating.estimate_ratings(given, **options), as_json, print_estimate)
    with prints_aside():
        ratings = rating.rate(given, **options)
    for line in [*ratings.warnings, *ratings.notes] if as_json else ():
        say(line)
    show(ratings.summary, as_json, lambda _, console: print_ratings(ratings, console))
    raise typer.Exit(0 if ratings.complete else INCOMPLETE)


@o.with_options(AgreeConfig)
def agree(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS", help="A table of people's scores or preferences.")
    ],
    ratings: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RATINGS]...", help="Folders from rate, or tables of scores."),
    ] = None,
    as_json: o.Json = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Show which model agrees with people, and how well people agree with each other."""
    from videoaesbench.api import agreement
    from videoaesbench.report.cost import print_estimate
    from videoaesbench.report.ratings.terminal import print_agreement

    if dry_run:
        return show(agreement.estimate_agreement(labels, **options), as_json, print_estimate)
    with prints_aside():
        found = agreement.agree(labels, ratings or (), **options)
    for note in found.notes if as_json else ():
        say(note)
    show(found.summary, as_json, lambda _, console: print_agreement(found, console))
    raise typer.Exit(0 if found.complete else INCOMPLETE)
