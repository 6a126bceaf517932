"""A report's tables and charts as files for a paper."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from videoaesbench.analysis.comparison import Comparison
from videoaesbench.files import write_atomic
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.comparison_tables import score_grid
from videoaesbench.report.contents import Section, contents_of
from videoaesbench.report.drawing import to_pdf, to_svg
from videoaesbench.report.table import to_csv, to_latex, to_markdown
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import slug


def write_exports(runs: Sequence[Run], folder: Path) -> list[Path]:
    """With several runs, the comparison's files lie in `folder` and each run's in one below."""
    contents = contents_of(runs)
    parts = {folder: contents.main}
    if isinstance(contents.main.results, Comparison):
        grids = (score_grid(contents.main.results, field) for field in SLICES)
        contents.main.tables.update({grid.key: grid for grid in grids if grid.rows})
        for number, (name, part) in enumerate(contents.each.items(), 1):
            parts[folder / f"{number}-{slug(name)}"] = part
    written = []
    for place, part in parts.items():
        for name, content in _files(part):
            write_atomic(place / name, content)
            written.append(place / name)
    return written


def _files(part: Section) -> Iterator[tuple[str, str | bytes]]:
    for key, table in part.tables.items():
        yield f"{key}.md", to_markdown(table)
        yield f"{key}.tex", to_latex(table)
        yield f"{key}.csv", to_csv(table)
    stems: set[str] = set()
    for key, chart in part.charts.items():
        stem = slug(key).lower()
        while stem in stems:  # Two edits' names can differ only in what a path can't hold.
            stem += "_"
        stems.add(stem)
        yield f"{stem}.svg", to_svg(chart)
        yield f"{stem}.pdf", to_pdf(chart)
