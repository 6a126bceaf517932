"""`compare` and `report`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from videoaesbench.cli import options as o
from videoaesbench.cli.output import GATE_FAILED, INCOMPLETE, leave, show_line, show_results
from videoaesbench.errors import GateFailed

Runs = Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders of runs or sweeps.")]
Where = Annotated[
    list[str] | None,
    Option(metavar="FIELD=VALUE", help="Use only the questions that match. Repeatable."),
]
Labels = Annotated[
    Path | None,
    Option(metavar="FILE", help="Dimensions for the questions: what `label` wrote, or a table."),
]
Rename = Annotated[
    list[str] | None,
    Option(metavar="OLD=NEW", help="Another name for a model, or for a run's folder. Repeatable."),
]


def compare(
    runs: Runs,
    where: Where = None,
    labels: Labels = None,
    rename: Rename = None,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with 3 if a run really loses to the first.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Rank runs on their common questions, and say which gaps are real."""
    from videoaesbench.api import comparing

    try:
        comparison = comparing.compare(
            runs, where=where, labels=labels, rename=rename, fail_if_worse=fail_if_worse
        )
    except GateFailed as failed:
        show_results(failed.result, as_json)
        leave(f"Failed: {failed}", GATE_FAILED)
    show_results(comparison, as_json)
    if fail_if_worse and not comparison.complete:
        leave("Incomplete: --fail-if-worse passes only complete runs.", INCOMPLETE)


def report(
    runs: Runs,
    out: Annotated[
        Path, Option(metavar="FILE", help="The HTML file. The rest goes in a folder beside it.")
    ] = Path("report.html"),
    where: Where = None,
    labels: Labels = None,
    rename: Rename = None,
    published: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table of others' scores, to stand beside the runs'."),
    ] = None,
    videos: Annotated[
        Path | None, Option(metavar="DIR", help="Where the clips are now, if they have moved.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Write one HTML report, and its tables and charts as files for a paper."""
    from videoaesbench.api.comparing import write_report

    written = write_report(
        runs,
        out=out,
        where=where,
        labels=labels,
        rename=rename,
        published=published,
        videos=videos,
    )
    paths = {"report": str(written.page), "files": list(map(str, written.files))}
    show_line(paths, as_json, f"Report: {written.page}\nTables and charts: {written.folder}")
