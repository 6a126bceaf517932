"""The report: one HTML file that needs nothing else."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from markupsafe import Markup

from videoaesbench.analysis.findings import LEADING
from videoaesbench.analysis.matching import flatten
from videoaesbench.files import write_atomic
from videoaesbench.report import words
from videoaesbench.report.charts import inks_of
from videoaesbench.report.comparison_tables import setting_text
from videoaesbench.report.contents import Contents, not_ranked
from videoaesbench.report.question_data import link, question_data
from videoaesbench.report.templates import asset, template
from videoaesbench.tasks.quiz.run import Run

MOST_BYTES = 24_000_000


def write_page(contents: Contents, out: Path, files: Sequence[Path] = ()) -> None:
    """`files` are the exports that it links to."""
    comparison = contents.comparison
    # The scores are laid out first, and the questions get the room that is left.
    scores = template("scores.html", words=words).render(
        **vars(contents),
        leading=LEADING,
        not_ranked=not_ranked,
        probes=[key for key in contents.main.charts if key.startswith("probe_")],
        inks=inks_of(comparison) if comparison else {},
        files=_links(files, out.parent),
    )
    room = max(MOST_BYTES - len(scores.encode(errors="backslashreplace")), MOST_BYTES // 10)
    data, notes = question_data(contents.entries, out.parent, room)
    page = template("page.html", settings=_settings).render(
        **vars(contents),
        has_files=bool(files),
        scores=Markup(scores),
        data=Markup(data),
        notes=notes,
        style=asset("report.css"),
        script=asset("questions.js"),
    )
    write_atomic(out, page)


def _links(files: Sequence[Path], folder: Path) -> dict[str, dict[str, str | None]]:
    """By each file's stem, and then by its suffix."""
    links: dict[str, dict[str, str | None]] = {}
    for path in files:
        links.setdefault(path.stem, {})[path.suffix] = link(path, folder)
    return links


def _settings(run: Run) -> dict[str, dict[str, str]]:
    """What run.json holds, in groups for reading."""
    info = asdict(run.info)
    prompts = info["settings"].pop("prompts")
    groups = {
        "Settings": info["settings"] | {"sent": info["sent"], "served_by": info["served_by"]},
        "Data and versions": {"data": info["data"], **info["versions"]},
        "Prompts": prompts,
    }
    return {
        title: {
            name: setting_text(value) for name, value in flatten(group) if value not in (None, [])
        }
        for title, group in groups.items()
    }
