"""`probe`, `label` and `draft`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from videoaesbench.cli import options as o
from videoaesbench.cli.output import INCOMPLETE, prints_aside, show_line
from videoaesbench.runs.config import SPECS
from videoaesbench.tasks.config import DraftConfig, LabelConfig
from videoaesbench.text import plural

if TYPE_CHECKING:
    from videoaesbench.tasks.writing import Written

_PROBES_FOR_A_THRESHOLD = 80  # Half are on its curve, so ten at each of four strengths.

VideoFiles = Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Files or folders.")]
OneModel = Annotated[str, typer.Option(metavar="SPEC", help=f"{SPECS}.")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="The question file to write (.jsonl).")]


def probe(
    videos: VideoFiles,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets questions.jsonl and its clips.")],
    as_json: o.Json = False,
    seed: Annotated[int, typer.Option(metavar="N", help="A new seed gives a fresh set.")] = 0,
    per_video: Annotated[
        int | None, typer.Option(metavar="N", help="Questions from each video.")
    ] = None,
    edit: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this edit. Repeat for several.")
    ] = None,
) -> None:
    """Make questions whose keys are true by construction, from any videos."""
    from videoaesbench.probes import PER_VIDEO, make_probes
    from videoaesbench.probes.edits import EDITS
    from videoaesbench.questions.videos import videos_in
    from videoaesbench.runs.progress import Progress

    progress, videos = Progress(), videos_in(videos)
    count = PER_VIDEO if per_video is None else per_video
    with progress.stage("Making probes", count * len(videos)) as advance:
        made = make_probes(
            videos, out, seed=seed, per_video=count, edits=edit, progress=lambda *_: advance()
        )
    progress.notes(made.skipped)
    progress.notes(made.failed)
    if made.count < _PROBES_FOR_A_THRESHOLD * len(edit or EDITS):
        progress.note(
            f"For a sharp threshold, an edit needs about {_PROBES_FOR_A_THRESHOLD} questions: "
            "raise --per-video, or choose edits with --edit."
        )
    result = {"path": str(made.path), "questions": made.count}
    result |= {"skipped": made.skipped, "failed": made.failed}
    show_line(result, as_json, f"Wrote {plural(made.count, 'question')} to {made.path}.")
    if made.failed:
        raise typer.Exit(INCOMPLETE)


@o.with_options(LabelConfig)
def label(
    model: OneModel,
    out: OutFile,
    data: o.OptionalData = None,
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Have a model give each question a dimension inside its known aspect."""
    from videoaesbench.api import authoring

    with prints_aside():
        made = authoring.label(data, model, out, **options)
    counts = made.counts
    line = (
        f"Wrote {plural(counts.questions, 'question')} to {out}: "
        f"{counts.model_labelled:,} model-labelled, "
        f"{counts.already_labelled:,} had a dimension already."
    )
    _show_written(made, as_json, line)


@o.with_options(DraftConfig)
def draft(
    videos: VideoFiles,
    model: OneModel,
    out: OutFile,
    as_json: o.Json = False,
    notes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of people's notes on the videos.")
    ] = None,
    **options: Any,
) -> None:
    """Have a model caption videos and draft questions, for people to review."""
    from videoaesbench.api import authoring

    with prints_aside():
        made = authoring.draft(videos, model, out, notes, **options)
    counts = made.counts
    line = (
        f"Wrote {counts.questions:,} of {plural(counts.asked_for, 'model-labelled draft')} "
        f"to {out}, {counts.flagged:,} of them flagged. Check them: videoaesbench review {out}"
    )
    if counts.kept:
        line += f"\n{counts.kept:,} were there already and stay. To redo them, use another --out."
    _show_written(made, as_json, line if counts.questions else "No draft was valid.")


def _show_written(made: "Written[Any]", as_json: bool, line: str) -> None:
    from videoaesbench.runs.progress import Progress

    Progress().notes(made.problems)
    result = {"complete": not made.problems, "path": str(made.path), **asdict(made.counts)}
    show_line(result | {"problems": made.problems, "usage": asdict(made.usage)}, as_json, line)
    if made.problems:
        raise typer.Exit(INCOMPLETE)
