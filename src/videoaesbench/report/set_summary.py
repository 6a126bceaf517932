"""What `check` found, in a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from videoaesbench.questions.question_set import by_kind
from videoaesbench.text import one_line, plural, printable

_MOST_VALUES = 20


def print_check(found: Mapping[str, Any], console: Console) -> None:
    heading = f"{plural(found['questions'], 'question')} on {plural(found['videos'], 'video')}"
    revision = f", revision {found['revision'][:12]}" if found["revision"] else ""
    part = " (of {of:,}: {by})".format(**found["subset"]) if found["subset"] else ""
    console.print(Text(one_line(f"{found['name']}: {heading}{part}{revision}"), "bold"))
    _print_rows(["Column", "Read as"], list(found["columns"].items()), console)
    spreads = {
        **{name: found[f"by_{name.lower()}"] for name in ("Type", "Aspect", "Dimension", "Source")},
        "True/False keys": found["true_false"],
        "Single-choice keys": found["key_letters"]["single_choice"],
        "Multiple-choice keys": found["key_letters"]["multiple_choice"],
    }
    rows = [(name, _spread(counts)) for name, counts in spreads.items() if any(counts.values())]
    _print_rows(["Counts", ""], rows, console)
    paper = [(row["name"], f"{row['ours']:,}", f"{row['paper']:,}") for row in found["paper"] or ()]
    _print_rows(["Beside the paper", "Here", "Reported"], paper, console)
    for title, lines in (("Skipped", found["skipped"]), ("Problems", found["problems"])):
        if lines:
            console.print(Text(f"\n{title} ({len(lines):,})", "bold"))
            console.out(printable("\n".join(by_kind(lines, _MOST_VALUES))), highlight=False)
    if found["bad_rows"] and found["questions"]:
        console.print("\nMend the file, or add --skip-problems to go on without the bad rows.")
    if not found["problems"]:
        console.print("\nNo problems found.")


def _spread(counts: Mapping[str, int]) -> str:
    shown = [f"{name} {count:,}" for name, count in list(counts.items())[:_MOST_VALUES]]
    return ", ".join(shown + ["..."] * (len(counts) > _MOST_VALUES))


def _print_rows(headers: list[str], rows: list[Any], console: Console) -> None:
    table = Table(*(Column(name, overflow="fold") for name in headers), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if rows:
        console.print("", table)
