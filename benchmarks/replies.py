"""Measure the reply reader on real, labelled replies.

python benchmarks/replies.py FOLDER                  the table in docs/replies.md
python benchmarks/replies.py FOLDER --show mathvista the disagreements in one file
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.grading.reading import Reading, read_choice
from videoaesbench.questions.question import Choice
from videoaesbench.questions.taxonomy import QuestionType


@dataclass(frozen=True)
class Row:
    number: int
    kind: QuestionType
    options: list[str]
    reply: str
    label: Choice | None
    reading: Reading

    @property
    def even(self) -> bool:
        """The rules were tuned on the odd rows."""
        return self.number % 2 == 0

    @property
    def agrees(self) -> bool:
        return self.reading.chosen == self.label

    @property
    def wrong(self) -> bool:
        return self.reading.chosen is not None and not self.agrees


def read_file(path: Path, *, lettered: bool = False) -> list[Row]:
    """With `lettered`, True/False rows keep the options that their model was shown."""
    rows = []
    with path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, start=1):
            row = json.loads(line)
            kind, label = QuestionType(row["type"]), row["chosen"]
            options = row["options"] if lettered or kind is not QuestionType.TRUE_FALSE else []
            label = tuple(sorted(label)) if isinstance(label, list) else label
            reading = read_choice(row["reply"], kind, options)
            rows.append(Row(number, kind, options, row["reply"], label, reading))
    return rows


def figures(rows: list[Row]) -> str:
    agreement = 100 * sum(row.agrees for row in rows) / len(rows)
    wrong = 100 * sum(row.wrong for row in rows) / len(rows)
    return f"{agreement:.1f} / {wrong:.1f}"


def print_table(folder: Path) -> None:
    print("| Replies | Type | Rows | All | Odd rows | Even rows |")
    print("|---|---|---|---|---|---|")
    for path in sorted(folder.glob("*.jsonl")):
        everything = read_file(path)
        for kind in QuestionType:
            print_row(path.stem, kind.value, [row for row in everything if row.kind is kind])
        if any(row.kind is QuestionType.TRUE_FALSE for row in everything):
            rows = [row for row in read_file(path, lettered=True) if row.kind == "true_false"]
            print_row(path.stem, "true_false, options given", rows)


def print_row(name: str, kind: str, rows: list[Row]) -> None:
    if rows:
        halves = [[row for row in rows if row.even is even] for even in (False, True)]
        print(
            f"| `{name}` | {kind} | {len(rows)} |", " | ".join(map(figures, [rows, *halves])), "|"
        )


def print_disagreements(path: Path) -> None:
    for row in read_file(path, lettered=True):
        if not row.agrees:
            reply = row.reply if len(row.reply) < 400 else f"{row.reply[:160]} … {row.reply[-240:]}"
            print(
                f"{row.number}: label {row.label}, read {row.reading.chosen} ({row.reading.rule})"
            )
            print(f"    {[option[:40] for option in row.options]}\n    {reply!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the reply reader.")
    parser.add_argument("folder", type=Path, help="holds a JSON Lines file for each set of replies")
    parser.add_argument("--show", metavar="NAME", help="print one file's disagreements")
    arguments = parser.parse_args()
    if arguments.show:
        print_disagreements(arguments.folder / f"{arguments.show}.jsonl")
    else:
        print_table(arguments.folder)
