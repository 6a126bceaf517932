"""The report: one HTML file that needs nothing else."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from markupsafe import Markup

from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.matching import flatten
from videoaesbench.files import write_atomic
from videoaesbench.report import words
from videoaesbench.report.charts import inks_of
from videoaesbench.report.comparison_tables import setting_text
from videoaesbench.report.contents import contents_of
from videoaesbench.report.question_data import question_data
from videoaesbench.report.templates import asset, template
from videoaesbench.tasks.quiz.run import Run

MOST_BYTES = 24_000_000


def write_report(runs: Sequence[Run], out: Path) -> None:
    contents = contents_of(runs)
    # The scores are laid out first, and the questions get the room that is left.
    scores = template("scores.html", words=words).render(
        **vars(contents),
        several=len(runs) > 1,
        probes=[key for key in contents.main.charts if key.startswith("probe_")],
        inks=inks_of(contents.main.results)
        if isinstance(contents.main.results, Comparison)
        else {},
    )
    room = max(MOST_BYTES - len(scores.encode(errors="backslashreplace")), MOST_BYTES // 10)
    data, notes = question_data(contents.runs, out.parent, room)
    page = template("page.html", words=words, settings=_settings).render(
        **vars(contents),
        several=len(runs) > 1,
        scores=Markup(scores),
        data=Markup(data),
        notes=notes,
        style=asset("report.css"),
        script=asset("questions.js"),
    )
    write_atomic(out, page)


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
