"""`review`."""

import signal
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from videoaesbench.cli import options as o
from videoaesbench.cli.output import INCOMPLETE, leave, say, show, show_line
from videoaesbench.errors import InputError, needs_extra
from videoaesbench.runs.config import SetOptions
from videoaesbench.text import plural, printable

if TYPE_CHECKING:
    from rich.console import Console

    from videoaesbench.analysis.intervals import Estimate
    from videoaesbench.review.export import DraftExport
    from videoaesbench.review.target import Target


@o.with_options(SetOptions)
def review(
    target: Annotated[
        str, Argument(metavar="RUN|DATA|FOLDER", help="A run, a set, or a folder of videos.")
    ],
    mode: Annotated[
        Literal["grade", "test", "check", "rate"] | None,
        Option(help="[default: grade a run, check drafts, rate videos, or else test]"),
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Yours. [default: the page asks]")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="[default: 8746, or the next free]")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    reviews: Annotated[
        Path | None, Option(metavar="DIR", help="Where decisions are kept, except a run's grades.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run that your test becomes. Needs --name.")
    ] = None,
    export: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the accepted drafts or the ratings, and start no page."),
    ] = None,
    reviewers: Annotated[
        int, Option(metavar="N", min=1, help="Acceptances that --export asks of a draft.")
    ] = 3,
    as_json: Annotated[bool, Option("--json", help="Print --export's result as JSON.")] = False,
    **options: Any,
) -> None:
    """Open a local page where people grade replies, take the test, check drafts or rate videos."""
    from videoaesbench.review.target import Target

    reviews, out, export = (path and path.expanduser() for path in (reviews, out, export))
    named = Target(target, mode, reviews, SetOptions.of(options))
    if export:
        if out or mode in ("grade", "test"):
            raise InputError("--export writes checked drafts or ratings: drop --out and --mode.")
        if named.is_for_rating:
            _export_ratings(named, export, as_json)
        else:
            _export_drafts(named, export, reviewers, as_json)
        return
    with needs_extra("review"):
        from videoaesbench.review.server import serve
    from videoaesbench.api.review import SCORING
    from videoaesbench.review.opening import open_review

    opened = open_review(named, SCORING, name, out)
    for stop in (signal.SIGINT, signal.SIGTERM):  # Either way, results are updated on leaving.
        signal.signal(stop, signal.default_int_handler)
    serve(opened, port, not no_browser, say)


def _export_ratings(target: "Target", path: Path, as_json: bool) -> None:
    from videoaesbench.review.export import export_ratings

    result = export_ratings(target, path)
    for note in result.notes:
        say(note)
    line = (
        f"Wrote {plural(result.ratings, 'rating')} by {plural(len(result.raters), 'rater')}, "
        f"of {result.rated:,} of {plural(result.videos, 'video')}, to {path}"
    )
    if result.file or as_json:
        show_line(asdict(result), as_json, line)
    if not result.file:
        leave("No video has a rating yet, so nothing was written.", INCOMPLETE)


def _export_drafts(target: "Target", path: Path, reviewers: int, as_json: bool) -> None:
    from videoaesbench.review.export import export_accepted

    result = export_accepted(target, path, reviewers)
    show(asdict(result), as_json, lambda _, console: _print_export(result, console))
    for note in result.notes:
        say(note)
    if not result.file:
        needed = plural(result.needed, "acceptance")
        leave(f"No draft has {needed} yet, so nothing was written.", INCOMPLETE)
    say(f"Wrote {plural(result.accepted, 'question')} to {path}")
    if result.without_video:
        leave(f"{plural(result.without_video, 'draft')} had no video.", INCOMPLETE)


def _print_export(result: "DraftExport", console: "Console") -> None:
    from rich.table import Table

    accepted = f"{result.accepted:,} of {result.drafts:,} ({result.edited:,} edited)"
    rows = {
        f"Accepted by {result.needed} or more": accepted,
        "Rejected": f"{result.rejected:,}",
        "Waiting": f"{result.waiting:,}",
        "Reviewers": printable(", ".join(result.reviewers)) or "none",
        "Two reviewers agree": _share(result.agreement, "version"),
        "  beyond chance (kappa)": _share(result.agreement.kappa, "version"),
        "Blind answer is the key": _share(result.blind_match.all, "answer"),
        "  on accepted drafts": _share(result.blind_match.accepted, "answer"),
    }
    table = Table(box=None, show_header=False, pad_edge=False)
    for row in rows.items():
        table.add_row(*row)
    console.print(table)


def _share(share: "Estimate", noun: str) -> str:
    if share.ci95 is None:
        return "-"
    low, high = share.ci95
    return f"{share.value:.1f}% ({low:.1f} to {high:.1f}), on {plural(share.n, noun)}"
