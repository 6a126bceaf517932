"""Setting models beside people. Each option of `agree` is a keyword here; see `AgreeConfig`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from videoaesbench.analysis.names import model_names
from videoaesbench.api.rating import RatingRun, estimate_all, planning
from videoaesbench.api.results import Shown, data_frame
from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.jsonfiles import to_json
from videoaesbench.questions.cells import listing
from videoaesbench.questions.ratings.criteria import choose_criteria
from videoaesbench.questions.ratings.labels import Labels, read_labels
from videoaesbench.questions.ratings.scores import read_model_scores
from videoaesbench.questions.ratings.videos import grouped, short_names, video_at
from videoaesbench.questions.taxonomy import DIMENSIONS
from videoaesbench.questions.videos import VideoFolders
from videoaesbench.report.brief import Brief
from videoaesbench.report.ratings.agreement_page import agreement_page
from videoaesbench.report.ratings.terminal import agreement_brief
from videoaesbench.runs.runtime import Runtime
from videoaesbench.tasks.rating import agreement as plain
from videoaesbench.tasks.rating.agreement import Candidate, measure_agreement
from videoaesbench.tasks.rating.config import AgreeConfig
from videoaesbench.tasks.rating.keeping import holds_ratings
from videoaesbench.tasks.rating.ratings import TABLE, Ratings, read_ratings
from videoaesbench.text import slug

if TYPE_CHECKING:
    import pandas

Rated = str | Path | Ratings
PAGE, FIGURES = "agreement.html", "agreement.json"


@dataclass(frozen=True, repr=False)
class Agreement(Shown, plain.Agreement):
    """The result of `agree`: its figures `by_dimension`, and the `summary` that --json prints."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each dimension and model, best first, with each figure and its interval."""
        rows = []
        numbers: set[str] = set()
        for dimension, found in self.by_dimension.items():
            for model in found.models:
                figures: dict[str, float | None] = {}
                for name, figure in model.figures.items():
                    low, high = figure.ci95 or (None, None)
                    figures |= {name: figure.value, f"{name}_low": low, f"{name}_high": high}
                numbers.update(figures)
                rows.append({"dimension": dimension, "name": model.name, "n": found.n, **figures})
        return data_frame(rows, numbers=list(numbers))

    def brief(self) -> Brief:
        return agreement_brief(self)


def agree(
    labels: str | Path, ratings: Rated | Iterable[Rated] = (), *more: Rated, **options: object
) -> Agreement:
    """How well each model agrees with people's scores or preferences, and people with each other.

    `ratings` are results or folders of `rate`, or any tool's tables of scores. Each `model` first
    rates the labelled videos.

    >>> agree("people.csv", ["dover.csv"], model="openai:gpt-5.4-mini", videos="clips").main.models
    """
    config, path = AgreeConfig.of(options), Path(labels).expanduser()
    given = [*([ratings] if isinstance(ratings, Rated) else ratings), *more]
    opened = dict(map(_open, given))
    people = _labels(path, config, opened.values())
    files = _locate(people, config.videos or path.parent) if config.videos or config.model else {}
    complete = True
    if config.model:
        if opened:  # A table that doesn't fit is found before anything is paid for.
            measure_agreement(people, _named_apart(opened), files)
        with _planned(path, people, files, config) as (planned, runtime):
            for run in planned:
                rated = run.conduct(runtime)
                run.who.close()  # The next may need the whole GPU.
                notes = (*rated.warnings, *rated.notes)
                runtime.progress.notes([f"{rated.info.name}: {note}" for note in notes])
                opened |= [_open(rated)]
                complete &= rated.complete
    folder = (config.out or Path("runs", f"agreement-{slug(path.stem)}")).expanduser()
    found = measure_agreement(people, _named_apart(opened), files)
    found = Agreement(**vars(replace(found, complete=complete, report=folder / PAGE)))
    write_atomic(folder / PAGE, agreement_page(found, files, path.parent))
    write_atomic(folder / FIGURES, to_json(found.summary, 2))
    return found


def estimate_agreement(labels: str | Path, **options: object) -> dict[str, Any]:
    """What the models of that `agree` would take to rate the videos. Sends nothing."""
    config = AgreeConfig.of(options | {"max_cost": None, "ray": None})
    if not config.model:
        raise InputError("--dry-run needs a --model. Without one, agree sends nothing anyway.")
    people = _labels(path := Path(labels).expanduser(), config, ())
    files = _locate(people, config.videos or path.parent)
    with _planned(path, people, files, config) as (planned, runtime):
        return estimate_all(planned, runtime)


def _open(given: Rated) -> tuple[Path, Candidate]:
    if not isinstance(given, Ratings):
        path = Path(given).expanduser().absolute()
        if not path.is_dir():
            return path, Candidate(read_model_scores(path, path.stem))
        if not holds_ratings(path):
            if not (path / TABLE).exists():
                raise InputError(
                    f"{given} holds no ratings. Finish its `rate`, or for a folder of videos give "
                    "--videos and --model."
                )
            return path, Candidate(read_model_scores(path / TABLE, path.name))
        given = read_ratings(path)
    return given.folder.absolute(), Candidate.of(given, given.info.name)


def _named_apart(opened: dict[Path, Candidate]) -> list[Candidate]:
    """A model goes by its own name, as in `compare`. Two that would share one go by their paths."""
    opened = {
        path: each
        for path, each in opened.items()
        if not any(map(each.is_part_of, opened.values()))
    }
    names = model_names([candidate.scores.name for candidate in opened.values()])
    uses, places = Counter(names), short_names(opened)
    return [
        replace(each, scores=replace(each.scores, name=places[path] if uses[name] > 1 else name))
        for (path, each), name in zip(opened.items(), names, strict=True)
    ]


def _labels(path: Path, config: AgreeConfig, candidates: Iterable[Candidate]) -> Labels:
    rated = {criterion for candidate in candidates for criterion in candidate.scores.scores}
    rated |= {criterion.name for criterion in choose_criteria((), config.criterion)}
    return read_labels(path, config.fields, rated)


def _locate(labels: Labels, folder: Path) -> dict[str, Path]:
    """Those that aren't found are named later, with the other videos that don't match up."""
    folders, files = VideoFolders([folder.expanduser().absolute()], labels.videos, moved=True), {}
    for video in labels.videos:
        with suppress(InputError):
            files[video] = folders.locate(video)
    if not files:
        raise InputError(
            f"no video of {labels.name} ({listing(labels.videos, 3)}) is in {folder.absolute()}. "
            "Give their folder as --videos."
        )
    return files


def _planned(
    path: Path, labels: Labels, files: dict[str, Path], config: AgreeConfig
) -> AbstractContextManager[tuple[Sequence[RatingRun], Runtime]]:
    videos = [video_at(n, file, prompt=labels.prompts.get(n, "")) for n, file in files.items()]
    labelled = tuple(name for name in labels.criteria if name in DIMENSIONS)
    config = config.model_copy(update={"dimension": config.dimension or labelled})
    return planning(grouped(videos), config, ["agree", str(path)], in_subfolders=True)
