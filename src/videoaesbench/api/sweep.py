"""Several models on one set, ending in a comparison. The frame cache makes it decode once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from videoaesbench.api.results import Comparison, Result
from videoaesbench.api.work import Data, Judges, compare, estimate, evaluate, prepare
from videoaesbench.errors import InputError, Unfinished
from videoaesbench.models.registry import ModelLike
from videoaesbench.report.page import write_report
from videoaesbench.runs.options import Options
from videoaesbench.runs.progress import Progress
from videoaesbench.tasks.quiz.job import check_media
from videoaesbench.tasks.quiz.naming import folder_name
from videoaesbench.tasks.quiz.run import REPORT
from videoaesbench.text import slug


def sweep(
    data: Data,
    models: Sequence[ModelLike],
    *,
    judge: Judges = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """`evaluate` each model, in a folder of its own under `out`. `max_cost` is for them all."""
    progress = Progress(bool(options.get("quiet")))
    folders = _folders(data, models, judge, out, options)
    results: list[Result] = []
    for number, (model, folder) in enumerate(zip(models, folders, strict=True), 1):
        progress.note(f"Model {number} of {len(models)}: {folder}")
        try:
            result = evaluate(
                data, model, judge=judge, out=folder, **_what_is_left(options, results)
            )
        except InputError as error:
            progress.note(f"Error: {error}")  # One bad checkpoint shouldn't waste the night.
            continue
        progress.notes(result.summary["notes"])
        results.append(result)
    scored = [result for result in results if result.accuracy is not None]
    if len(scored) < 2:
        # With no model in error, the runs are only unfinished.
        kind = InputError if len(results) < len(models) else Unfinished
        raise kind(f"only {len(scored)} of {len(models)} models have a score to compare.")
    report = (
        Path(out, REPORT) if out else Path("runs", f"{slug(scored[0].info.data.name)}-sweep.html")
    )
    write_report(scored, report)
    progress.note(f"Report: {report}")
    complete = len(scored) == len(models) and all(result.complete for result in scored)
    folders_scored = [str(result.folder) for result in scored]
    return Comparison(compare(scored).summary | {"complete": complete, "folders": folders_scored})


def estimate_sweep(
    data: Data,
    models: Sequence[ModelLike],
    *,
    judge: Judges = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    folders = _folders(data, models, judge, out, options)
    each = [
        estimate(data, model, judge=judge, out=folder, **options)
        for model, folder in zip(models, folders, strict=True)
    ]
    totals = {}
    for name in ("calls", "input_tokens", "output_tokens", "cost"):
        parts = [one[name] for one in each]
        totals[name] = None if None in parts else sum(parts)
    return each[0] | totals | {"models": [row for one in each for row in one["models"]]}


def _folders(
    data: Data, models: Sequence[ModelLike], judge: Judges, out: str | Path | None, options: Options
) -> list[Path]:
    """Also finds a mistyped last model before the first one has run for hours."""
    if isinstance(models, str) or len(models) < 2:
        raise InputError("a sweep needs a list of two models or more.")
    folders: list[Path] = []
    for model in models:
        _, job, folder, _ = prepare(data, model, judge, None, options | {"quiet": True})
        assert job.model
        check_media(job.model, job.settings)
        folder = Path(out, folder_name(job.settings)) if out else folder
        if folder in folders:
            raise InputError(f"{job.settings.model} is in the sweep twice. Rename one.")
        folders.append(folder)
    return folders


def _what_is_left(options: Options, results: Sequence[Result]) -> Options:
    if (limit := options.get("max_cost")) is None:
        return options
    spent = sum(result.summary["usage"]["cost"] or 0 for result in results)
    return options | {"max_cost": max(0, limit - spent)}
