"""Working from finished runs: comparing them, and reporting on them."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.analysis.compare import compare_runs
from videoaesbench.analysis.findings import listed, verdict
from videoaesbench.api.results import Comparison
from videoaesbench.api.stored import RunLike, load_run
from videoaesbench.errors import GateFailed, InputError
from videoaesbench.questions.dimensions import read_labels
from videoaesbench.report.contents import contents_of
from videoaesbench.report.export import write_exports
from videoaesbench.report.page import write_page
from videoaesbench.report.published import read_reported
from videoaesbench.runs.folder import REPORT
from videoaesbench.tasks.quiz.comparing import Renames, scored_runs
from videoaesbench.tasks.quiz.reslicing import narrowed, with_dimensions, with_videos_in
from videoaesbench.tasks.quiz.run import INFO, Run, has_results, read_info, runs_in

Runs = RunLike | Iterable[RunLike]
Where = str | Sequence[str] | None  # Each is FIELD=VALUE.


@dataclass(frozen=True)
class Report:
    page: Path
    folder: Path  # Of the tables and charts.
    files: Sequence[Path]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Many runs are millions of objects, which Python would search for cycles again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collecting()
def compare(
    *runs: Runs,
    where: Where = None,
    labels: str | Path | None = None,
    rename: Renames = None,
    fail_if_worse: bool = False,
) -> Comparison:
    """Rank runs, given as results or folders, on the questions that all of them scored.

    With `fail_if_worse`, raises `GateFailed` if any run really loses to the first.

    >>> compare("runs/released", "runs/candidate", where="source=aigc").pairs[0]["real"]
    """
    opened = _open(runs, where, labels)
    if len(opened) < 2:
        raise InputError("compare needs two runs or more.")
    found = compare_runs(scored_runs(opened, rename))
    comparison = Comparison(
        found, not found.unscored and all(run.scores.complete for run in opened)
    )
    if fail_if_worse and found.worse and opened[0].scores.headline.n:
        losses = [p for p in found.pairs if p.a == found.runs[0] and p.b in found.worse]
        verdicts = listed([verdict(pair, found.shown()).rstrip(".") for pair in losses], 1)
        raise GateFailed(f"{verdicts}.", comparison)
    return comparison


@_without_collecting()
def write_report(
    *runs: Runs,
    out: str | Path = REPORT,
    where: Where = None,
    labels: str | Path | None = None,
    rename: Renames = None,
    published: str | Path | None = None,
    videos: str | Path | None = None,
) -> Report:
    """What `report` does: write one page, and beside it the tables and charts for a paper.

    >>> write_report("runs/a", "runs/b", rename={"runs/b": "Ours"}).folder / "main.tex"
    """
    page = Path(out).expanduser()
    if page.is_dir():
        page /= REPORT
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out}: name an .html file. Tables and charts go beside it.")
    reported = read_reported(Path(published).expanduser()) if published else []
    opened = _open(runs, where, labels)
    if videos:
        opened = with_videos_in(opened, Path(videos).expanduser())
    contents = contents_of(opened, rename, reported, keep_apart=True)
    folder = page.with_name(f"{page.stem}-files")
    files = write_exports(contents, folder)
    write_page(contents, page, files)
    return Report(page, folder, files)


def _open(given: Sequence[Runs], where: Where, labels: str | Path | None) -> list[Run]:
    found = list(_each_run(given))
    if not found:
        raise InputError(
            "name the folder of a run. A report is not one, nor is what rate or agree wrote."
        )
    dimensions = read_labels(Path(labels).expanduser()) if labels else {}
    unfinished = [run for run in found if isinstance(run, Path) and _is_unfinished(run)]
    waiting = unfinished if len(found) - len(unfinished) > 1 else []  # Or else it is the error.
    opened = [
        _with_no_results(run) if isinstance(run, Path) and run in waiting else load_run(run)
        for run in found
    ]
    runs = with_dimensions(opened, dimensions)
    return narrowed(runs, [where] if isinstance(where, str) else where) if where else runs


def _each_run(given: Iterable[Runs]) -> Iterator[Run | Path]:
    for each in given:
        if isinstance(each, Run):
            yield each
        elif isinstance(each, str | Path):
            yield from runs_in(Path(each).expanduser())
        else:
            yield from _each_run(each)


def _is_unfinished(folder: Path) -> bool:
    return (folder / INFO).is_file() and not has_results(folder)


def _with_no_results(folder: Path) -> Run:
    info = read_info(folder)
    note = f"It has no results yet. To finish it: {info.command}"
    return Run(folder, info, [], [], {}, notes=[note])
