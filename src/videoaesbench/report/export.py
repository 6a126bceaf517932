"""A report's tables and charts as files for a paper."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from videoaesbench.analysis.matching import common_questions
from videoaesbench.files import write_atomic
from videoaesbench.questions.question import spelt
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.contents import Contents
from videoaesbench.report.drawing import to_pdf, to_svg
from videoaesbench.report.latex import to_latex
from videoaesbench.report.run_tables import SCORE, cells
from videoaesbench.report.table import Column, Table, to_csv, to_markdown
from videoaesbench.report.words import headline_name, label, titled
from videoaesbench.text import slug

_FOR_A_PAPER = (
    "main",
    "dimensions",
    "sources",
    "published",
    "leaderboard",
    "controls",
    "thresholds",
)
_FOR_A_SPREADSHEET = ("pairs", "frames", "cost", "judges", "audit", "agreement", "probe_curves")

# The names that any version has written, so that a user's own files in the folder are safe.
_TABLES = "|".join((*_FOR_A_PAPER, *_FOR_A_SPREADSHEET))
_BY = f"by_({'|'.join(SLICES)})"
_OURS = re.compile(
    rf"({_TABLES}|scores|regressions|habits|rules|differences|(grid_|gaps_)?{_BY})\.(md|tex|csv)"
    rf"|(leaderboard|controls|frames|headline|audit|probe_.*|{_BY})\.(svg|pdf)"
)


def write_exports(contents: Contents, folder: Path) -> list[Path]:
    """What an earlier report left in the folder is removed."""
    files = dict(_files(contents))
    for name, content in files.items():
        write_atomic(folder / name, content)
    for path in [*folder.glob("[0-9]*-*/*"), *folder.glob("*")]:
        current = path.parent == folder and path.name in files
        if _OURS.fullmatch(path.name) and not current and path.is_file():
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()
    return [folder / name for name in files]


def _files(contents: Contents) -> Iterator[tuple[str, str | bytes]]:
    tables = contents.main.tables
    for table in (tables[key] for key in _FOR_A_PAPER if key in tables):
        yield f"{table.key}.tex", to_latex(table)
        yield f"{table.key}.md", to_markdown(table)
        yield f"{table.key}.csv", to_csv(table)
    listings = [_scores(contents), *_regressions(contents)]
    for table in (*listings, *(tables[key] for key in _FOR_A_SPREADSHEET if key in tables)):
        yield f"{table.key}.csv", to_csv(table)
    stems: set[str] = set()
    for key, chart in contents.main.charts.items():
        if key == "headline":
            continue
        stem = slug(key).lower()
        while stem in stems:  # Two edits' names can differ only in what a path can't hold.
            stem += "_"
        stems.add(stem)
        yield f"{stem}.pdf", to_pdf(chart)
        yield f"{stem}.svg", to_svg(chart)


def _scores(contents: Contents) -> Table:
    """Every score of every run, on all of its own questions."""
    rows = []
    for run in (entry.scored for entry in contents.entries):
        summary = run.summary
        scores = [("", headline_name(summary), summary.headline)]
        scores += [(f, label(name), own) for f in SLICES for name, own in summary.by(f).items()]
        for field, name, own in scores:
            marks = titled("", summary, dimensions=field == "dimension").strip()[1:-1]
            rows.append([run.label, field, name, *cells(own), own.chance, marks])
    columns = [*map(Column, ("Run", "Field", "Slice")), *SCORE, Column("Chance", "percent")]
    return Table("scores", "Scores", [*columns, Column("Marks")], rows)


def _regressions(contents: Contents) -> Iterator[Table]:
    """The questions on which a later run lost points that the first had."""
    if not (comparison := contents.comparison):
        return
    first, shown = contents.lead.scored, comparison.shown()
    later = [entry.scored for entry in contents.entries if entry.scored.name in shown][1:]
    rows = []
    for run in (run for run in later if run.control in (None, first.control)):
        common = common_questions([first, run])
        for q, was, now in zip(common.questions, *common.grades, strict=True):
            if (now.score or 0) < (was.score or 0):
                about = [q.id, ", ".join(q.videos), q.type, q.aspect, q.dimension, q.question]
                change = [was.reply, now.reply, was.score, now.score]
                rows.append([shown[run.name], *about, spelt(q.answer), *change])
    headers = ("Run", "id", "Video", "Type", "Aspect", "Dimension", "Question", "Key")
    replies = map(Column, (*headers, "Reply before", "Reply after"))
    columns = [*replies, Column("Score before", "number"), Column("Score after", "number")]
    title = titled(f"Points lost since {shown[first.name]}", comparison, common=False)
    yield Table("regressions", title, columns, rows)
