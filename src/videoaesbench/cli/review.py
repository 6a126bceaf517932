"""`review`."""

import signal
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from videoaesbench.cli import options as o
from videoaesbench.cli.output import INCOMPLETE, leave, say, show
from videoaesbench.errors import InputError, needs_extra
from videoaesbench.runs.config import SetOptions
from videoaesbench.text import plural, printable

if TYPE_CHECKING:
    from rich.console import Console


@o.with_options(SetOptions)
def review(
    target: Annotated[str, Argument(metavar="RUN|DATA", help="A run's folder, or a set.")],
    mode: Annotated[
        Literal["grade", "test", "check"] | None,
        Option(help="[default: grade for a run, check for drafts, test for other sets]"),
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Yours. [default: the page asks]")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="[default: 8746, or the next free]")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    reviews: Annotated[
        Path | None, Option(metavar="DIR", help="Where a test's or a check's decisions are kept.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run that your test becomes. Needs --name.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write the accepted drafts, and start no page.")
    ] = None,
    reviewers: Annotated[
        int, Option(metavar="N", min=1, help="Acceptances that --export asks of a draft.")
    ] = 3,
    as_json: Annotated[bool, Option("--json", help="Print --export's result as JSON.")] = False,
    **options: Any,
) -> None:
    """Open a local page where people grade replies, take the test or check drafts."""
    reviews, out, export = (path and path.expanduser() for path in (reviews, out, export))
    if export:
        if out or mode not in (None, "check"):
            raise InputError("--export writes checked drafts, so leave out --out and --mode.")
        _export(target, export, as_json, reviewers=reviewers, reviews=reviews, **options)
        return
    with needs_extra("review"):
        from videoaesbench.review.server import serve
    from videoaesbench.api.review import open_review

    opened = open_review(target, mode=mode, name=name, reviews=reviews, out=out, **options)
    for stop in (signal.SIGINT, signal.SIGTERM):  # Either way, results are updated on leaving.
        signal.signal(stop, signal.default_int_handler)
    serve(opened, port, not no_browser, say)


def _export(data: str, path: Path, as_json: bool, **options: Any) -> None:
    from videoaesbench.api.review import export_accepted

    result = export_accepted(data, path, **options)
    show(result, as_json, _print_export)
    if not result["file"]:
        needed = plural(result["needed"], "acceptance")
        leave(f"No draft has {needed} yet, so nothing was written.", INCOMPLETE)
    say(f"Wrote {plural(result['accepted'], 'question')} to {path}")
    if result["without_video"]:
        leave(f"{plural(result['without_video'], 'draft')} had no video.", INCOMPLETE)


def _print_export(result: Mapping[str, Any], console: "Console") -> None:
    from rich.table import Table

    agreement, blind = result["agreement"], result["blind_match"]
    accepted = f"{result['accepted']:,} of {result['drafts']:,} ({result['edited']:,} edited)"
    rows = {
        f"Accepted by {result['needed']} or more": accepted,
        "Rejected": f"{result['rejected']:,}",
        "Waiting": f"{result['waiting']:,}",
        "Reviewers": printable(", ".join(result["reviewers"])) or "none",
        "Two reviewers agree": _share(agreement, "version"),
        "  beyond chance (kappa)": _share(agreement["kappa"], "version"),
        "Blind answer is the key": _share(blind["all"], "answer"),
        "  on accepted drafts": _share(blind["accepted"], "answer"),
    }
    table = Table(box=None, show_header=False, pad_edge=False)
    for row in rows.items():
        table.add_row(*row)
    console.print(table)


def _share(figure: Mapping[str, Any], noun: str) -> str:
    if figure["value"] is None:
        return "-"
    low, high = figure["ci95"]
    return f"{figure['value']:.1f}% ({low:.1f} to {high:.1f}), on {plural(figure['n'], noun)}"
