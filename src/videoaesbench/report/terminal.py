"""Results in a terminal. Everything is printed as `Text`, so nothing is read as markup."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as Grid
from rich.text import Text

from videoaesbench.analysis.comparison import Comparison
from videoaesbench.analysis.summary import Summary
from videoaesbench.jsonfiles import from_json, to_json
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.brief import brief_comparison_tables, brief_run_tables
from videoaesbench.report.comparison_tables import score_grid
from videoaesbench.report.run_tables import cost_table
from videoaesbench.report.table import Table
from videoaesbench.report.words import headline_sentence, set_name, warnings
from videoaesbench.tasks.quiz.run import DataInfo
from videoaesbench.text import one_line

_MOST_ROWS = 40
_MOST_COLUMNS = 4  # Of runs side by side, in 80 characters.


def print_summary(stored: Mapping[str, Any], console: Console) -> None:
    """The score comes last, where it is still on screen."""
    summary = Summary.from_json(stored)
    for table in brief_run_tables(summary):
        print_table(table, console)
    if "data" in stored:
        if by_model := stored["usage"]["by_model"]:
            print_table(cost_table(by_model), console)
        control = f" ({summary.control} control)" if summary.control else ""
        data = from_json(DataInfo, to_json(stored["data"]))
        print_lines([f"{stored['model']}{control} on {set_name(data)}"], console)
    print_lines([headline_sentence(summary)], console, "bold")
    print_lines([*warnings(summary), *stored.get("notes", ())], console, "yellow")


def print_comparison(stored: Mapping[str, Any], console: Console) -> None:
    comparison = from_json(Comparison, to_json(stored))
    if len(comparison.runs) <= _MOST_COLUMNS:
        for field in SLICES:
            if len(comparison.by(field)) > 1:
                print_table(score_grid(comparison, field), console)
    for table in reversed(brief_comparison_tables(comparison)):
        print_table(table, console)
    bullets = Grid.grid(Column(), Column(overflow="fold"), padding=(0, 1))
    for finding in comparison.findings:
        bullets.add_row("-", Text(one_line(finding, 2000)))
    console.print(bullets)
    print_lines(comparison.caveats, console, "yellow")


def print_lines(sentences: Iterable[str], console: Console, style: str = "") -> None:
    for sentence in sentences:
        console.print(Text(one_line(sentence, 2000), style))


def print_table(table: Table, console: Console) -> None:
    rows = replace(table, rows=table.rows[:_MOST_ROWS]).shown()
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, column in enumerate(table.columns):
        grid.add_column(
            Text(one_line(column.header)),
            justify="right" if column.numeric else "left",
            overflow="fold",
            # Only words wrap. A run's name can head a column of numbers.
            no_wrap=column.numeric and len(column.header) <= 12,
            min_width=max(len(row[index]) for row in rows) if column.numeric else None,
        )
    for row in rows:
        grid.add_row(*(Text(one_line(cell, 160)) for cell in row))
    print_lines([table.title], console, "bold")
    console.print(grid)
    if len(table.rows) > _MOST_ROWS:
        print_lines(
            [f"--json has the other {len(table.rows) - _MOST_ROWS:,} rows."], console, "dim"
        )
    if table.note:
        print_lines([table.note], console, "dim")
    console.print()
