import csv
import json

import pytest

from videoaesbench.questions.open import open_set


@pytest.fixture
def save(tmp_path):
    """Write rows, or text as it is, in the format that the name's suffix stands for."""

    def save(rows, name="set.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(rows, str | bytes):
            path.write_bytes(rows.encode() if isinstance(rows, str) else rows)
        elif path.suffix == ".jsonl":
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        elif path.suffix == ".json":
            path.write_text(json.dumps(rows, indent=2))
        elif path.suffix == ".parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
        else:
            save_grid(path, rows)
        return path

    return save


def save_grid(path, rows):
    header = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name) for name in header] for row in rows]
    grid = [header, *([str(c) if isinstance(c, list | dict) else c for c in r] for r in cells)]
    if path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(grid)


@pytest.fixture
def load(save):
    return lambda rows, name="set.jsonl", **options: open_set(save(rows, name), **options)
