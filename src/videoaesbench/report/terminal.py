"""Results in a terminal, on one screen. All is printed as `Text`, so nothing is read as markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from rich.console import Console, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from videoaesbench.report.brief import Brief
from videoaesbench.report.table import Table
from videoaesbench.text import one_line, plural

MOST_LINES = 26  # Which leaves room for where the report is, and for what a gate says.
_MOST_ROWS = 40
_FEWEST_ROWS = 6  # Lines that a table keeps, however much else there is to say.


def as_text(brief: Brief) -> str:
    console = Console(width=80, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        print_brief(brief, console)
    return capture.get().rstrip()


def print_brief(brief: Brief, console: Console) -> None:
    """What needs attention has the first claim on the lines, then the tables, then the findings."""

    def height(blocks: Sequence[RenderableType]) -> int:
        return sum(len(console.render_lines(block, pad=False)) for block in blocks)

    def most(
        blocks: Callable[[int], list[RenderableType]], count: int, room: int
    ) -> list[RenderableType]:
        tries = (blocks(kept) for kept in range(min(count, room), 0, -1))
        return next((own for own in tries if height(own) <= room), [])

    head = [_text(line, "bold") for line in brief.headline]
    lead = [_text(line) for line in brief.findings[:1]]
    room = MOST_LINES - height([*head, *lead])
    warnings = most(
        lambda n: _warnings(brief.warnings, n), len(brief.warnings), room - _FEWEST_ROWS
    )
    room -= height(warnings)
    tables: list[RenderableType] = []
    for table in brief.tables:
        tables += most(partial(_table, table), len(table.rows), room - 1 - height(tables))
    tables += [""] * bool(tables)
    later = brief.findings[1:]
    lead += most(lambda n: [*map(_text, later[:n])], len(later), room - height(tables))
    for block in (*head, *tables, *lead, *warnings):
        console.print(block)


def _text(sentence: str, style: str = "") -> RenderableType:
    return Text(one_line(sentence, 480), style)


def _warnings(warnings: Sequence[str], count: int) -> list[RenderableType]:
    left = len(warnings) - count
    more = [f"The report and --json have {plural(left, 'more warning')}."] * bool(left)
    return [_text(line, "yellow") for line in (*warnings[:count], *more)]


def print_lines(sentences: Iterable[str], console: Console, style: str = "") -> None:
    for sentence in sentences:
        console.print(Text(one_line(sentence, 2000), style))


def print_table(table: Table, console: Console) -> None:
    print_lines([table.title], console, "bold")
    console.print(Group(*_table(table, _MOST_ROWS)[1:]))
    print_lines([table.note] * bool(table.note), console, "dim")
    console.print()


def _table(table: Table, count: int) -> list[RenderableType]:
    rows = replace(table, rows=table.rows[:count]).shown()
    grid = Grid(box=None, pad_edge=False, collapse_padding=True)
    for index, column in enumerate(table.columns):
        grid.add_column(
            Text(one_line(column.short or column.header)),
            justify="right" if column.numeric else "left",
            overflow="fold",
            no_wrap=column.numeric,  # Only words wrap.
            min_width=max(len(row[index]) for row in rows) if column.numeric else None,
        )
    for row in rows:
        grid.add_row(*(Text(one_line(cell, 160)) for cell in row))
    left = len(table.rows) - count
    more = [_text(f"The report and --json have {plural(left, 'more row')}.", "dim")] * (left > 0)
    return ["", grid, *more]
