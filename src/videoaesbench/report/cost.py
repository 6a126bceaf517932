"""A dry run's estimate, for the terminal."""

from typing import Any

from rich.console import Console
from rich.table import Column, Table

from videoaesbench.jsonfiles import from_json, to_json
from videoaesbench.runs.dry_run import CostEstimate, ModelCost
from videoaesbench.text import printable


def print_estimate(fields: dict[str, Any], console: Console) -> None:
    estimate = from_json(CostEstimate, to_json(fields))
    first = estimate.first_request
    console.print(printable(f"The request for {first.id}:"), style="bold")
    console.print(printable("\n".join(first.parts)) + "\n", soft_wrap=True)
    numbers = (
        Column(name, justify="right") for name in ("Calls", "Tokens in", "Tokens out", "Cost")
    )
    table = Table(Column("Still to ask", overflow="fold"), *numbers, box=None, pad_edge=False)
    for row in estimate.models:
        table.add_row(printable(row.model), *_figures(row, row.billed))
    billed = any(row.billed for row in estimate.models)
    table.add_row("Total", *_figures(estimate, billed), style="bold")
    console.print(table)
    if all(row.measured or not row.calls for row in estimate.models):
        console.print("\nThe tokens are those of the stored replies. Nothing was sent.")
    else:
        console.print(
            "\nA rough estimate: services count images differently, and reasoning adds output. "
            "After a trial such as --sample 20, it uses the measured tokens. Nothing was sent."
        )


def _figures(row: ModelCost | CostEstimate, billed: bool) -> list[str]:
    cost = "free" if not billed else "no price" if row.cost is None else f"${row.cost:,.2f}"
    return [f"{row.calls:,}", f"{row.input_tokens:,}", f"{row.output_tokens:,}", cost]
