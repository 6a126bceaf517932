"""`run` and `score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from videoaesbench.cli import options as o
from videoaesbench.cli.output import INCOMPLETE, prints_aside, say, show
from videoaesbench.text import printable

if TYPE_CHECKING:
    from rich.console import Console

    from videoaesbench.api.results import Result


def run(
    model: Annotated[
        list[str], typer.Option(metavar="SPEC", help=f"{o.SPECS}. Repeat to compare several.")
    ],
    data: o.OptionalData = None,
    judge: o.Judge = None,
    out: o.Out = None,
    as_json: o.Json = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the first request and estimate the cost.")
    ] = False,
    videos: o.Videos = None,
    field: o.Field = None,
    where: o.Where = None,
    limit: o.Limit = None,
    frames: o.Frames = None,
    fps: o.Fps = None,
    max_side: o.MaxSide = None,
    native_video: o.NativeVideo = False,
    control: o.Control = None,
    seed: o.Seed = None,
    prompts: o.Prompts = None,
    max_tokens: o.MaxTokens = None,
    temperature: o.Temperature = None,
    extra: o.Extra = None,
    key_env: o.KeyEnv = None,
    price: o.Price = None,
    rounds: o.Rounds = None,
    audit: o.Audit = None,
    judge_max_tokens: o.JudgeMaxTokens = None,
    judge_temperature: o.JudgeTemperature = None,
    judge_extra: o.JudgeExtra = None,
    judge_key_env: o.JudgeKeyEnv = None,
    judge_price: o.JudgePrice = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    max_cost: o.MaxCost = None,
    device: o.Device = None,
    dtype: o.Dtype = None,
    ray: o.Ray = None,
    gpus_per_model: o.GpusPerModel = None,
) -> None:
    """Ask a model every question, and grade its replies.

    The same command again finishes a run that was stopped, and repeats no stored call.
    """
    options = o.library_options(locals(), "model", "data", "as_json", "dry_run")
    if len(model) > 1:
        _sweep(data, model, options, as_json, dry_run)
        return
    from videoaesbench.api.work import estimate, evaluate

    if dry_run:
        show(estimate(data, model[0], **options), as_json, _print_estimate)
        return
    with prints_aside():
        result = evaluate(data, model[0], **options)
    show_result(result, as_json)


def score(
    data: o.Data,
    predictions: Annotated[
        Path,
        typer.Argument(metavar="PREDICTIONS", help="A file with an id and a reply in each row."),
    ],
    judge: o.Judge = None,
    out: o.Out = None,
    as_json: o.Json = False,
    name: Annotated[
        str | None, typer.Option(metavar="SPEC", help="The model that made the replies.")
    ] = None,
    field: o.Field = None,
    where: o.Where = None,
    limit: o.Limit = None,
    seed: o.Seed = None,
    prompts: o.Prompts = None,
    rounds: o.Rounds = None,
    audit: o.Audit = None,
    judge_max_tokens: o.JudgeMaxTokens = None,
    judge_temperature: o.JudgeTemperature = None,
    judge_extra: o.JudgeExtra = None,
    judge_key_env: o.JudgeKeyEnv = None,
    judge_price: o.JudgePrice = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    max_cost: o.MaxCost = None,
    device: o.Device = None,
    dtype: o.Dtype = None,
) -> None:
    """Grade replies that were made elsewhere. Needs no videos."""
    options = o.library_options(locals(), "data", "predictions", "as_json")
    from videoaesbench.api import work

    with prints_aside():
        result = work.score(data, predictions, **options)
    show_result(result, as_json)


def show_result(result: "Result", as_json: bool) -> None:
    from videoaesbench.report.terminal import print_summary
    from videoaesbench.tasks.quiz.run import REPORT

    show(result.summary, as_json, print_summary)
    for note in result.summary["notes"] if as_json else ():  # The table has them too.
        say(note)
    say(f"Report: {result.folder / REPORT}")
    if not result.complete:
        raise typer.Exit(INCOMPLETE)


def _sweep(
    data: str | None, models: list[str], options: dict[str, Any], as_json: bool, dry_run: bool
) -> None:
    from videoaesbench.api.sweep import estimate_sweep, sweep
    from videoaesbench.report.terminal import print_comparison

    if dry_run:
        show(estimate_sweep(data, models, **options), as_json, _print_estimate)
        return
    with prints_aside():
        comparison = sweep(data, models, **options)
    show(comparison.summary, as_json, print_comparison)
    if not comparison.summary["complete"]:
        raise typer.Exit(INCOMPLETE)


def _print_estimate(estimate: dict[str, Any], console: "Console") -> None:
    from rich.table import Column, Table

    first = estimate["first_request"]
    console.print(printable(f"The request for {first['id']}:"), style="bold")
    console.print(printable("\n".join(first["parts"])) + "\n", soft_wrap=True)
    numbers = (
        Column(name, justify="right") for name in ("Calls", "Tokens in", "Tokens out", "Cost")
    )
    table = Table(Column("Still to ask", overflow="fold"), *numbers, box=None, pad_edge=False)
    for row in estimate["models"]:
        counts = (f"{row[name]:,}" for name in ("calls", "input_tokens", "output_tokens"))
        unpriced = "no price" if row["billed"] else "free"
        cost = unpriced if row["cost"] is None else f"${row['cost']:,.2f}"
        table.add_row(printable(row["model"]), *counts, cost)
    console.print(table)
    console.print(
        "\nA rough estimate: services count images differently, and reasoning adds output. "
        "--limit 20 measures the real cost, and its replies are reused. Nothing was sent."
    )
