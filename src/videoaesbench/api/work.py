"""Running models on a set. Each option of `run` is a keyword here; see `RunConfig`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from videoaesbench.api.results import Comparison, Result
from videoaesbench.api.sets import select, whole_set
from videoaesbench.api.stored import store
from videoaesbench.errors import GateFailed, InputError, Unfinished
from videoaesbench.grading.controls import Control
from videoaesbench.jsonfiles import as_json
from videoaesbench.models.registry import ModelLike
from videoaesbench.questions.open import Data
from videoaesbench.report.contents import contents_of
from videoaesbench.report.page import write_page
from videoaesbench.runs.config import ModelConfig, ModelOptions
from videoaesbench.runs.folder import REPORT
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import open_respondents
from videoaesbench.runs.runtime import Runtime, open_runtime
from videoaesbench.tasks.quiz.comparing import scored_runs
from videoaesbench.tasks.quiz.config import RescoreConfig, RunConfig, read_study
from videoaesbench.tasks.quiz.evaluation import Evaluation
from videoaesbench.tasks.quiz.judging import Panel
from videoaesbench.tasks.quiz.naming import default_report
from videoaesbench.tasks.quiz.run import Run, save_sweep_order
from videoaesbench.tasks.quiz.sweep import Sweep, estimate_runs, plan_runs

AnyModel = ModelLike | ModelConfig | Mapping[str, object]
Models = AnyModel | Sequence[AnyModel]


def evaluate(data: Data, model: AnyModel, **options: object) -> Result:
    """Ask `model` every question, and grade its replies. Calling it again finishes the run.

    A model or a judge is a spec, a function from a `Request` to text, a `Model` or a `ModelConfig`.
    Raises `InputError` for bad input or set-up, and `GateFailed` for a score below `fail_under`.

    >>> evaluate("demo", "baseline:random", frames=4, out="runs/chance").accuracy
    """
    config = RunConfig.of({**options, "model": [model]})
    if len(config.frames) > 1:
        raise InputError("evaluate takes one number of frames. Give several to sweep.")
    return _evaluate(data, config)


def sweep(data: Data, models: Models, **options: object) -> Comparison:
    """`evaluate` each model at each number of `frames`, in folders of their own under `out`.

    >>> sweep("demo", ["local:step-1000", "local:step-2000"], frames=[4, 16])
    """
    config = RunConfig.of({**options, "model": models})
    if not config.is_sweep:
        raise InputError("a sweep needs two models or more, or several numbers of frames.")
    return _sweep(data, config)


def run(
    data: Data = None, *, study: str | Path | None = None, **options: object
) -> Result | Comparison:
    """What the command does: `evaluate` or `sweep`. Keywords override those of a `study` file.

    >>> run("demo", model="baseline:random")
    """
    data, config = _with_study(data, study, options)
    return _sweep(data, config) if config.is_sweep else _evaluate(data, config)


def estimate(
    data: Data = None,
    model: Models | None = None,
    *,
    study: str | Path | None = None,
    **options: object,
) -> dict[str, Any]:
    """The first request of that `run`, and its calls, tokens and cost. Sends nothing."""
    data, config = _with_study(data, study, {**options, "model": model})
    config = config.model_copy(update={"max_cost": None, "ray": None})
    with _planned(data, config) as (planned, runtime):
        return as_json(estimate_runs(planned, config, runtime))


def conduct(sweep: Sweep) -> list[Result]:
    """The results of those runs that met no error, in the order of the plan."""
    results: dict[Evaluation, Result] = {}

    def save(evaluation: Evaluation, ended: Run) -> None:
        results[evaluation] = store(ended, evaluation.engine, sweep.config.out is not None)

    sweep.conduct(save)
    return [results[run] for run in sweep.runs if run not in sweep.errors]


def check_gate(config: RescoreConfig, results: Sequence[Result], whole: object) -> None:
    """An incomplete run has no score to hold against the gate, and says so itself."""
    if config.fail_under is None or not all(result.complete for result in results):
        return
    low = [
        run.label if score is None else f"{run.label} scored {score:.2f}"
        for run in scored_runs(results)
        if (score := run.summary.headline.accuracy) is None or score < config.fail_under
    ]
    if low:
        raise GateFailed(f"{', '.join(low)}, short of --fail-under {config.fail_under:g}.", whole)


def _with_study(
    data: Data, study: str | Path | None, options: Mapping[str, object]
) -> tuple[Data, RunConfig]:
    stated = read_study(study) if study else {}
    its_data = stated.pop("data", None)
    config = RunConfig.of(stated | {name: v for name, v in options.items() if v is not None})
    if not config.model:
        raise InputError("name a model with --model, such as --model baseline:random.")
    return its_data if data is None else data, config


@contextmanager
def _planned(data: Data, config: RunConfig) -> Iterator[tuple[list[Evaluation], Runtime]]:
    models = open_respondents(config.model, config.given(ModelOptions), config.seed)
    panel = Panel.of(config, models)
    with open_runtime(config, *models, judges=panel.judges.values()) as runtime:
        whole = whole_set(data, config, need_videos=config.control is not Control.BLIND)
        yield plan_runs(select(whole, config, runtime.progress), config, models, panel), runtime


def _evaluate(data: Data, config: RunConfig) -> Result:
    with _planned(data, config) as (planned, runtime):
        (result,) = conduct(Sweep(planned, config, runtime))
    check_gate(config, [result], result)
    return result


def _sweep(data: Data, config: RunConfig) -> Comparison:
    with _planned(data, config) as (planned, runtime):
        whole = Sweep(planned, config, runtime, config.until_decided)
        results = conduct(whole)
    if config.out:
        save_sweep_order(config.out.expanduser(), (run.folder for run in planned))
    progress = Progress(config.quiet)
    progress.notes(list(dict.fromkeys(n for result in results for n in result.notes)))
    scored = [result for result in results if result.accuracy is not None]
    if len(scored) < 2:
        unfinished = all(isinstance(error, Unfinished) for error in whole.errors.values())
        kind = Unfinished if unfinished else InputError
        raise kind(f"only {len(scored)} of {len(planned)} models have a score to compare.")
    report = config.out.expanduser() / REPORT if config.out else default_report(scored)
    contents = contents_of(scored)
    write_page(contents, report)
    progress.note(f"Report: {report}")
    complete = len(scored) == len(planned) and all(result.complete for result in scored)
    assert contents.comparison
    comparison = Comparison(contents.comparison, complete, [result.folder for result in scored])
    check_gate(config, scored if complete else [], comparison)
    return comparison
