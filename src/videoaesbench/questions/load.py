"""Reading a question set from a file or the Hub."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from videoaesbench.questions.cells import fold
from videoaesbench.questions.columns import (
    NAMES,
    Layout,
    named,
    understand,
)
from videoaesbench.questions.question import LETTERS, QUESTION_FIELDS, Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.rows import RowReader
from videoaesbench.questions.tables import DataTable, TableRow, is_records
from videoaesbench.text import one_line

_FIELD_NAMES = [name for field in QUESTION_FIELDS for name in NAMES[field]]


def read_questions(data: Any, **options: Any) -> QuestionSet:
    from videoaesbench.questions.open import open_set

    return open_set(data, **options)


def questions_in(table: DataTable, fields: Mapping[str, str], need_videos: bool) -> QuestionSet:
    if "question" not in fields and not named(table.columns, NAMES["question"]):
        table = replace(table, rows=[inner for row in table.rows for inner in _unnested(row)])
    layout = understand(table, fields)
    needed = ("question", "answer", "video") if need_videos else ("question", "answer")
    if lacking := [field for field in needed if not layout.columns[field]]:
        fix = " ".join(f"--field {field}=COLUMN" for field in lacking)
        raise table.puzzled(f"no column holds the {' or the '.join(lacking)}", f"Add {fix}")
    reader = RowReader(table, layout, need_videos)
    questions = reader.questions()
    return QuestionSet(
        tuple(questions),
        sha256=table.sha256,
        columns=_meanings(table, layout),
        bad_rows=tuple(reader.bad_rows[at] for at in sorted(reader.bad_rows)),
        row_ids=tuple(reader.ids),
        id_column=next(iter(layout.columns["id"]), None),
    )


def _unnested(row: TableRow) -> list[TableRow]:
    """The questions inside a row: a list of them under their video, or one in parts."""
    for name, inner in row.cells.items():
        if is_records(inner) and named(list(inner[0]), NAMES["question"]):
            # The outer id is the video's, so it can't be each question's.
            shared = {
                "video_id" if fold(column) == "id" else column: value
                for column, value in row.cells.items()
                if column != name
            }
            return [
                TableRow(f"{row.place}, question {n}", shared | q) for n, q in enumerate(inner, 1)
            ]
    return [replace(row, cells=dict(_flattened(row.cells)))]


def _flattened(cells: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in cells.items():
        if isinstance(value, dict) and named(list(value), _FIELD_NAMES):
            yield from (item for item in value.items() if item[0] not in cells)
        elif name == "conversations" and is_records(value) and len(value) == 2:  # As LLaVA's.
            yield from zip(("question", "answer"), (t.get("value") for t in value), strict=True)
        else:
            yield name, value


def _meanings(table: DataTable, layout: Layout) -> dict[str, str]:
    meanings = layout.field_of()
    for letter, column in zip(LETTERS, layout.option_columns, strict=False):
        meanings[column] = f"option {letter}"
    shown = {one_line(name, 60): meanings.get(name, "kept as an extra") for name in table.columns}
    implied = {"id": "(row number)", "type": "(options and key)"}
    return shown | {how: field for field, how in implied.items() if not layout.columns[field]}


question_from_row = Question.from_row
