"""Rating videos. Each option of `rate` is a keyword here; see `RateConfig`."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from videoaesbench.api.results import Shown, data_frame
from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.jsonfiles import as_json
from videoaesbench.models.secrets import redact
from videoaesbench.questions.ratings.criteria import choose_criteria
from videoaesbench.questions.ratings.videos import Video, find_videos
from videoaesbench.report.brief import Brief
from videoaesbench.report.ratings.ratings_page import ratings_csv, ratings_page
from videoaesbench.report.ratings.terminal import ratings_brief
from videoaesbench.runs.config import ModelOptions
from videoaesbench.runs.dry_run import DryRun
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.folder import REPORT, lock
from videoaesbench.runs.respondents import Respondent, open_respondents
from videoaesbench.runs.runtime import Runtime, open_runtime
from videoaesbench.runs.views import hash_videos, plan_view
from videoaesbench.tasks.quiz.naming import folder_name
from videoaesbench.tasks.quiz.settings import Settings
from videoaesbench.tasks.rating import keeping
from videoaesbench.tasks.rating import ratings as plain
from videoaesbench.tasks.rating.config import RateConfig
from videoaesbench.tasks.rating.plan import RatingPlan
from videoaesbench.tasks.rating.ratings import RatingInfo
from videoaesbench.tasks.rating.task import RatingTask, rate_videos

if TYPE_CHECKING:
    import pandas

Paths = str | Path | Iterable[str | Path]


@dataclass(frozen=True, repr=False)
class Ratings(Shown, plain.Ratings):
    """The result of `rate`: its `videos`, its `groups`, and the `summary` that --json prints."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each video, with the columns of ratings.csv. A missing score is NaN."""
        explained = self.criteria if self.info.reasons else ()
        rows = [
            {"video": each.video, "group": each.group, **each.scores}
            | {f"{name}_reason": each.reasons.get(name) for name in explained}
            for each in self.videos
        ]
        return data_frame(rows, numbers=self.criteria)

    def brief(self) -> Brief:
        return ratings_brief(self)


def rate(sources: Paths, model: object, **options: object) -> Ratings:
    """Rate files, folders or a table's videos from 1 to 5. Calling it again finishes the work.

    >>> ratings = rate(["sora", "veo"], "openai:gpt-5.4-mini", dimension="all", out="runs/ours")
    >>> ratings.groups["veo"].means["lighting"].value
    """
    with _planned(sources, model, options) as (planned, runtime):
        return planned[0].conduct(runtime)


def estimate_ratings(sources: Paths, model: object, **options: object) -> dict[str, Any]:
    """The first request of that `rate`, and its calls, tokens and cost. Sends nothing."""
    with _planned(sources, model, options | {"max_cost": None, "ray": None}) as (planned, runtime):
        return estimate_all(planned, runtime)


@dataclass(frozen=True)
class RatingRun:
    """One model's ratings of some videos, from the plan to the saved files."""

    folder: Path
    chosen: bool  # Whether the user named the folder.
    who: Respondent
    videos: Sequence[Video]
    task: RatingTask
    command: str

    def foresee(self, runtime: Runtime) -> None:
        """Count what it has stored toward a cost limit, before anything is sent."""
        if runtime.budget.limit is not None:
            Engine(self.folder, runtime).foresee(
                lambda rehearsal: rate_videos(rehearsal, self.who, self.videos, self.task)
            )

    def conduct(self, runtime: Runtime) -> Ratings:
        keeping.refuse_others_files(self.folder)
        with lock(self.folder):
            engine = Engine(self.folder, runtime)
            plan, rated = rate_videos(engine, self.who, self.videos, self.task)
            engine.require_a_reply()
            engine.confirm()
            info = RatingInfo(
                self.who.spec,
                self.who.name or self.who.spec,
                plan.method if plan else None,
                bool(plan and plan.together and len(plan.criteria) > 2),
                self.task.plan.criteria,
                self.task.plan.reasons,
                self.task.view.sampling,
                self.command,
            )
            usage = as_json(engine.ledger.usage)
            return self._save(Ratings(self.folder, info, rated, usage, engine.stops), engine)

    def _save(self, ratings: Ratings, engine: Engine) -> Ratings:
        progress, home = engine.runtime.progress, self.folder
        place = home if self.chosen else keeping.default_place(ratings)
        with nullcontext() if place == home else lock(place):
            if place != home:
                progress.note(f"{home} keeps the ratings that it has, and these go to {place}.")
                engine.copy_to(place)
                ratings = replace(ratings, folder=place)
            if kept := keeping.save_ratings(ratings, ratings_csv(ratings)):
                progress.note(f"The ratings that were in {place} are now in {kept}.")
            write_atomic(place / REPORT, ratings_page(ratings))
        return ratings


def estimate_all(planned: Sequence[RatingRun], runtime: Runtime) -> dict[str, Any]:
    dry_run = DryRun(runtime.pool)
    for run in planned:
        rate_videos(Engine(run.folder, runtime, dry_run), run.who, run.videos, run.task)
    return as_json(dry_run.estimate())


@contextmanager
def planning(
    videos: Sequence[Video], config: RateConfig, words: Sequence[str], in_subfolders: bool = False
) -> Iterator[tuple[list[RatingRun], Runtime]]:
    """A run for each model. `words` begin the command that repeats one."""
    wanted = RatingPlan(choose_criteria(config.dimension, config.criterion), config.reasons)
    models = open_respondents(config.model, config.given(ModelOptions), config.seed)
    with open_runtime(config, *models) as runtime:
        views = [plan_view(config, who.model) for who in models]
        files = hash_videos({video.name: video.path for video in videos})
        runtime.progress.notes(list(files.problems.values()))
        planned: list[RatingRun] = []
        for who, view in zip(models, views, strict=True):
            folder = _folder(who, config, in_subfolders)
            if any(folder == other.folder for other in planned):
                raise InputError(f"{who.spec} is given twice. Drop one, or name each function.")
            flags = ["--model", who.spec, *who.config.flags(), *config.flags(but=ModelOptions)]
            flags += ["--out", str(config.out)] if config.out else []
            command = shlex.join(["videoaesbench", *map(redact, [*words, *flags])])
            task = RatingTask(wanted, view, files)
            planned.append(RatingRun(folder, bool(config.out), who, videos, task, command))
            planned[-1].foresee(runtime)
        yield planned, runtime


def _folder(who: Respondent, config: RateConfig, in_subfolder: bool) -> Path:
    settings = Settings(
        model=who.spec,
        name=who.name,
        sampling=config.sampling,
        native_video=config.native_video,
        generation=who.generation,
    )
    if config.out and not in_subfolder:
        return config.out.expanduser()
    return (config.out or Path("runs")).expanduser() / f"ratings-{folder_name(settings)}"


def _planned(
    sources: Paths, model: object, options: dict[str, object]
) -> AbstractContextManager[tuple[list[RatingRun], Runtime]]:
    config = RateConfig.of({**options, "model": model})
    if len(config.model) != 1:
        raise InputError(
            "rate takes one --model, such as --model local:HUB_ID. agree takes several."
        )
    given = [sources] if isinstance(sources, str | Path) else list(sources)
    found = find_videos(given, config.videos, config.fields)
    return planning(found, config, ["rate", *map(str, given)])
