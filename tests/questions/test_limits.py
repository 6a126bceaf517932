"""Small files that ask for a lot are read, or refused, in little memory."""

import json
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from videoaesbench.errors import InputError
from videoaesbench.questions import tables
from videoaesbench.questions.open import open_set

DARK = {"id": "a", "video": "a.mp4", "question": "Dark?", "answer": "Yes"}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
from videoaesbench.questions.open import open_set
for path in sys.argv[1:]:
    try:
        print(len(open_set(path).select()))
    except Exception as error:
        print(error)
"""


def workbook(path, *strays, sheet=0):
    book = openpyxl.Workbook()
    book.active.append(list(DARK))
    book.active.append(list(DARK.values()))
    book.create_sheet()
    for stray in strays:
        book.worksheets[sheet][stray] = "x"
    book.save(path)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_workbooks_under_a_cap_on_memory(tmp_path):
    strays = [("XFD1048576", 0), ("XFD1048576", 1), ("A1048576", 0), ("XFD2", 0), ("CA900", 0)]
    paths = [workbook(tmp_path / f"{n}.xlsx", at, sheet=on) for n, (at, on) in enumerate(strays)]
    paths.append(workbook(tmp_path / "block.xlsx", "A1048576", "CA1048576"))
    paths.append(workbook(tmp_path / "large.xlsx"))
    with zipfile.ZipFile(paths[-1], "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet3.xml", "")
        book.getinfo("xl/worksheets/sheet3.xml").file_size = 600 * 2**20
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True
    )
    *counts, block, large = done.stdout.splitlines()
    assert counts == ["1"] * len(strays)
    assert block == "block.xlsx: a sheet spans over 20,000,000 cells, down to row 1,048,576"
    assert large.startswith("large.xlsx: it unpacks to 600 MB")


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 50_000), ("MAX_ROWS", 500)])
def test_parquet_that_unpacks_past_a_limit(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(tables, limit, value)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([DARK] * 5000), tmp_path / "set.parquet")
    with pytest.raises(InputError, match="over the limit"):
        open_set(tmp_path / "set.parquet")


@pytest.mark.parametrize("depth", [600, 5000])
def test_a_deep_field(load, depth):
    line = json.dumps(DARK)[:-1] + ', "note": ' + "[" * depth + "]" * depth + "}"
    [problem] = load(json.dumps(DARK) + "\n" + line).problems
    assert problem.startswith("set.jsonl, line 2: ")
    assert "nested too deeply" in problem
    with pytest.raises(InputError, match=r"set\.json: .*nested too deeply"):
        load(f"[{line}]", "set.json")


def test_a_dictionary_that_holds_itself():
    row = dict(DARK)
    row["note"] = row
    with pytest.raises(InputError, match="nested too deeply"):
        open_set([row])


@pytest.mark.parametrize("field", ["id", "question", "answer", "source", "options"])
def test_half_a_character_is_a_problem_except_in_an_extra(load, field):
    text = ["x\ud83d", "Yes"] if field == "options" else "x\ud83d"
    found = load([DARK | {"note\ud83d": "x\ud83d"}, DARK | {"id": "b", field: text}])
    assert f"its {field} has half a character".encode() in found.problems[0].encode()
    assert found[0].extra == {"note?": "x?"}


def test_an_opendocument_sheet_with_a_stray_cell(tmp_path):
    def row(texts, start=""):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{start}{''.join(map(cell.format, texts))}</table:table-row>"

    gap = (
        '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    )
    stray = row("x", '<table:table-cell table:number-columns-repeated="9999"/>')
    cells = row(DARK) + row(DARK.values()) + gap + stray
    with zipfile.ZipFile(tmp_path / "set.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{cells}</table:table>')
    assert [q.question for q in open_set(tmp_path / "set.ods").select()] == ["Dark?"]
