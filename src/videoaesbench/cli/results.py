"""`compare` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

from videoaesbench.cli import options as o
from videoaesbench.cli.output import show, show_line
from videoaesbench.errors import InputError

Runs = Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders of runs or sweeps.")]


def compare(runs: Runs, as_json: o.Json = False) -> None:
    """Rank runs on their common questions, and say which gaps are real."""
    from videoaesbench.api import stored
    from videoaesbench.report.terminal import print_comparison
    from videoaesbench.tasks.quiz.run import runs_in

    show(stored.compare(runs_in(runs)).summary, as_json, print_comparison)


def report(
    runs: Runs,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The HTML file. The rest goes in a folder beside it."),
    ] = Path("report.html"),
    as_json: o.Json = False,
) -> None:
    """Write one HTML report, and its tables and charts as files for a paper."""
    from videoaesbench.api.stored import load_run
    from videoaesbench.report.export import write_exports
    from videoaesbench.report.page import write_report
    from videoaesbench.tasks.quiz.run import runs_in

    if out.is_dir():
        out = out / "report.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"--out {out}: name an .html file. Tables and charts are written beside it."
        )
    results = [load_run(run) for run in runs_in(runs)]
    write_report(results, out)
    exports = out.with_name(f"{out.stem}-files")
    written = {"report": str(out), "files": list(map(str, write_exports(results, exports)))}
    show_line(written, as_json, f"Report: {out}\nTables and charts: {exports}")
