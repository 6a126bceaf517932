"""Formats, the ways that people save them, and the neighbouring sets' layouts."""

import json

import openpyxl
import pytest

from videoaesbench.errors import InputError
from videoaesbench.questions import tables
from videoaesbench.questions.open import open_set

ROWS = [
    {"id": "a", "video": "a.mp4", "type": "single_choice", "question": "Size, roughly?"}
    | {"options": ["Wide", "Close, tight", "None"], "answer": "B", "dimension": "shot_size"},
    {"id": "b", "video": "b.mp4", "type": "multiple_choice", "question": "Which?"}
    | {"options": ["Warm", "Soft", "Café"], "answer": ["A", "C"]},
    {"id": "c", "video": "a.mp4", "type": "true_false", "question": "It is dark.", "answer": False},
    {"id": "d", "video": "c.mp4", "type": "open_ended", "question": "Why?", "answer": "Low\nsun."},
]
CSV = "id,video,question,A,B,answer\n1,a.mp4,Tone?,Warm,Froid é,B\n2,b.mp4,Size?,Wide,Close,A\n"


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx"])
def test_every_format_gives_the_same_questions(load, suffix):
    found = load(ROWS, f"set.{suffix}").select()
    assert [q.to_row() for q in found] == [ROWS[0] | {"aspect": "visual_form"}, *ROWS[1:]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CSV,
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", ", "),
        CSV.replace("\n", ",\n") + ",,,,\n",
        CSV.replace("\n", "\n\n   \n"),
        f"```csv\n{CSV}```\n",
        CSV.replace("Froid é", "Froid\xa0e\u0301"),
        "sep=;\n" + CSV.replace(",", ";"),
        "My questions, version 2\nSource,me\n\n" + CSV,
        CSV.replace("id,video,question", "ID ,Video Path,QUESTION"),
        CSV.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
        CSV.replace("\n2,", "\nid,video,question,A,B,answer\n2,"),
    ],
)
def test_a_table_as_people_save_it(load, text):
    found = load(text, "set.csv").select()
    assert [(q.id, q.videos, q.options, q.answer) for q in found] == [
        ("1", ("a.mp4",), ("Warm", "Froid é"), ("B",)),
        ("2", ("b.mp4",), ("Wide", "Close"), ("A",)),
    ]


@pytest.mark.parametrize(
    "document",
    [
        json.dumps(ROWS),
        json.dumps({"version": 1, "data": ROWS}),
        json.dumps({"name": "mine", "questions": ROWS}),
        json.dumps({row["id"]: {k: v for k, v in row.items() if k != "id"} for row in ROWS}),
        json.dumps({name: {str(i): r.get(name) for i, r in enumerate(ROWS)} for name in ROWS[0]}),
        "\r\n\r\n".join(map(json.dumps, ROWS)),
        "\n".join(
            json.dumps({k.upper(): v for k, v in r.items()} if r["id"] == "b" else r) for r in ROWS
        ),
    ],
)
def test_the_shapes_of_json(load, document):
    assert load(document, "other.json").select().questions == load(ROWS).questions


def test_questions_nested_under_their_video(load):
    inner = [{"question": "Dark?", "answer": "yes"}, {"question": "Why?", "answer": "Dusk."}]
    found = load([{"id": "v1", "video": "v1.mp4", "questions": inner}]).select()
    assert [(q.id, q.videos, q.answer) for q in found] == [
        ("1", ("v1.mp4",), True),
        ("2", ("v1.mp4",), "Dusk."),
    ]


def test_a_workbook_with_notes_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Title"], [], ["ID", "Video", "Question", "Answer"], [7, 12, "Dark?", True]):
        sheet.append(row)
    sheet.append([8, 13, None, False])
    sheet.append([9, None, "Warm?", "No"])
    sheet.merge_cells("B5:B6")
    book.save(tmp_path / "set.xlsx")
    found = open_set(tmp_path / "set.xlsx")
    assert [(q.id, q.videos, q.answer) for q in found] == [
        ("7", ("12",), True),
        ("9", ("13",), False),
    ]
    assert "row 5 (id 8): it has no question" in found.problems[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("set.csv", "", "no rows"),
        ("set.csv", CSV.splitlines()[0], "no rows"),
        ("set.csv", CSV.encode("cp1252"), "line 2 is not UTF-8"),
        ("set.csv", CSV.replace("Tone", '"Tone'), "line 2 has a stray or unclosed quote"),
        ("set.csv", CSV.replace("B,answer", "answer,answer"), "2 columns are named 'answer'"),
        ("set.json", json.dumps(ROWS, indent=1)[:-9], "not valid JSON.* line"),
        ("set.json", "[" * 100_000, "nested too deeply"),
        ("set.json", "[1, 2]", "row 1: expected an object"),
        ("set.xlsx", "not a workbook", "not a readable spreadsheet"),
        ("set.parquet", b"PAR1" + bytes(20) + b"PAR1", "not a readable Parquet file"),
        ("set.parquet", "not a table", "not a readable Parquet file"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(load, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load(content, name)


def test_a_missing_or_huge_file(tmp_path, load, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        open_set(tmp_path / "absent.csv")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        load(ROWS)


def test_unknown_columns_are_shown_with_the_fix(load):
    text = "film,frage,x,y,lösung\na.mp4,Ton?,Warm,Kalt,B\n"
    with pytest.raises(InputError) as error:
        load(text, "set.csv")
    for part in ("Columns: film, frage", "frage='Ton?'", "--field question=COLUMN"):
        assert part in str(error.value)
    fields = {"video": "Film", "question": "frage", "answer": "lösung", "options": "x,y"}
    found = load(text, "set.csv", fields=fields)
    assert (found[0].options, found[0].answer) == (("Warm", "Kalt"), ("B",))
    assert found.columns["lösung"] == "answer"
    assert found.columns["y"] == "option B"
    with pytest.raises(InputError, match="no column 'nope'"):
        load(text, "set.csv", fields=fields | {"source": "nope"})
    with pytest.raises(InputError, match="OURS=THEIRS"):
        load(text, "set.csv", fields={"frage": "question"})


def test_a_video_column_is_needed_only_for_videos(load):
    rows = [{"question": "Dark?", "answer": "No"}]
    assert load(rows, need_videos=False).select()[0].videos == ()
    with pytest.raises(InputError, match="--field video=COLUMN"):
        load(rows)


def test_every_problem_is_listed_at_once(load):
    rows = [ROWS[0], ROWS[0], ROWS[1] | {"answer": ["A", "E"]}, ROWS[2] | {"answer": "Ture"}]
    rows += [ROWS[3] | {"type": "esay"}, ROWS[3] | {"id": "e", "video": ""}, ROWS[3] | {"id": None}]
    found = load("\n".join([*map(json.dumps, rows), '{"id": "\x1b[2J']))
    causes = ["duplicate id", "A to C", "neither True nor", "'esay'", "no video", "no id", "JSON"]
    for line, (problem, cause) in enumerate(zip(found.problems, causes, strict=True), 2):
        assert problem.startswith(f"set.jsonl, line {line}")
        assert cause in problem
        assert "\x1b" not in problem
    assert [q.id for q in found] == ["a"]
    with pytest.raises(InputError, match="7 problems"):
        found.select()


def test_an_unquoted_separator_is_a_problem(load):
    found = load(CSV.replace("Tone?", "Tone, overall?"), "set.csv")
    assert "line 2: it has more cells" in found.problems[0]
    assert [q.id for q in found] == ["2"]


def test_stills_and_rows_with_no_key_are_skipped_by_name(load):
    rows = [ROWS[0] | {"video": "a.JPG"}, ROWS[1] | {"answer": ""}, ROWS[2] | {"answer": "hidden"}]
    found = load(rows)
    assert found.skipped == (
        "set.jsonl, line 1 (id a): it is about a still image",
        "set.jsonl, line 2 (id b): it has no key",
        "set.jsonl, line 3 (id c): it has no key",
    )
    with pytest.raises(InputError, match="no question that can be asked"):
        found.select()


def test_ids_that_are_the_videos_names_give_way_to_row_numbers(load):
    rows = [{"id": "v", "video": "x/v.mp4", "question": text, "answer": "Yes"} for text in "PQ"]
    assert [q.id for q in load(rows).select()] == ["1", "2"]


def test_q_bench_video(load):
    base = {"video_name": "a.mp4", "question": "Q?", "video_type": "AIGC", "answer": "Its reply."}
    rows = [
        base | {"question_type": "what/how", "answers": ["Low", "High"], "correct_choice": "B"},
        base | {"question_type": "yes-or-no", "answers": ["No.", "Yes."], "correct_choice": "A"},
        base | {"question_type": "open_ended", "answers": ["Noise; blur."], "correct_choice": "A"},
        base | {"question_type": "open_ended", "answers": "Noise; blur."},
        base | {"question_type": "what/how", "answers": ["Low", "High"]},
    ]
    rows[0]["video_name"] = "a.mp4_cat_b.mp4.mp4"
    found = load(rows, "set.json").select()
    assert [q.answer for q in found] == [("B",), False, "Noise; blur.", "Noise; blur."]
    assert (found[0].videos, found[0].source) == (("a.mp4", "b.mp4"), "aigc")
    assert len(found.skipped) == 1
    with pytest.raises(InputError, match="no column holds the answer"):
        load(rows[-1:], "set.json")


def test_video_mme(load):
    row = {"video_id": "001", "domain": "Knowledge", "videoID": "fFj", "question_id": "001-1"}
    row |= {"task_type": "Counting Problem", "question": "How many?", "answer": "B"}
    [question] = load([row | {"options": ["A. 1.", "B. 2.", "C. 3."]}], "test.parquet")
    assert (question.id, question.videos) == ("001-1", ("fFj",))
    assert (question.options, question.answer) == (("1.", "2.", "3."), ("B",))
    assert question.extra["task_type"] == "Counting Problem"


def test_vlmevalkit(load):
    row = {"video": "a", "video_path": "./video/a.mp4", "question": "Q?", "A": "None", "B": 2}
    rows = [row | {"index": 0, "C": "x", "answer": "C"}, row | {"index": 1, "answer": "A"}]
    rows.append(row | {"index": 2, "video": "", "video_path": "", "image": "/9j/" + "A" * 200_000})
    found = load(rows, "set.tsv").select()
    assert [(q.id, q.options) for q in found] == [("0", ("None", "2", "x")), ("1", ("None", "2"))]
    assert found[0].videos == ("./video/a.mp4",)
    assert "still image" in found.skipped[0]


def test_shotbench_and_camerabench_as_published(shared):
    shots = open_set(shared / "questions/shotbench.tsv").select()
    assert (len(shots), shots[0].id, shots[0].answer) == (40, "3109", ("D",))
    assert shots[0].videos == ("video/L85T-a6JUUw.mp4_48.mp4",)
    assert {len(q.options) for q in shots} == {4}
    cameras = open_set(shared / "questions/camerabench.jsonl").select()
    assert (len(cameras), sum(q.answer is True for q in cameras)) == (30, 3)
