import json
import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.questions.describe import describe
from videoaesbench.questions.open import open_set
from videoaesbench.questions.predictions import read_predictions
from videoaesbench.questions.question import Question
from videoaesbench.questions.write import question_file

CHOICE = {"options": ["x", "y", "z"]}
ROWS = [
    CHOICE | {"answer": "B", "category": "Colour", "level": 1.5, "tags": ["day", "sea"]},
    CHOICE | {"answer": "AB", "category": "DoF", "level": 15, "tags": ["sea"]},
    {"options": ["No", "Yes"], "answer": "B", "category": "lighting", "source": "UGC"},
    {"answer": "Low sun.", "category": "lighting", "video": ["a", "b"], "type": ["video"]},
]
FUZZ = settings(
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def four(load):
    return load([{"video": "a", "question": "Which?"} | row for row in ROWS]).select()


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        (["Type=Multiple choice"], "2"),
        (["type=T/F"], "3"),
        (["aspect=style"], "134"),
        (["category=colour"], "1"),
        (["aspect=Visual Style", "source = ugc"], "3"),
        (["dimension=color", "dimension=depth of field"], "12"),
        (["tags=SEA"], "12"),
        (["level=1.5"], "1"),
        (["answer=true"], "3"),
    ],
)
def test_select(four, where, ids):
    assert "".join(q.id for q in four.select(where)) == ids
    assert [q.id for q in four.select(where, limit=1)] == [ids[0]]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("dimension=emotion", "Values seen: lighting, color, depth_of_field"),
        ("mood=calm", "no field is named 'mood'.*tags"),
        ("lighting", "FIELD=VALUE"),
    ],
)
def test_a_filter_that_matches_nothing(four, where, cause):
    with pytest.raises(InputError, match=cause):
        four.select([where])


def test_describe(four):
    counts = json.loads(json.dumps(describe(four)))
    assert (counts["questions"], counts["videos"], counts["paper"]) == (4, 2, None)
    assert set(counts["by_type"].values()) == {1}
    assert counts["by_aspect"] == {"visual_form": 1, "visual_style": 3}
    assert counts["true_false"] == {"true": 1, "false": 0}
    assert counts["key_letters"]["single_choice"] == {"A": 0, "B": 1, "C": 0}


def test_a_written_set_loads_from_its_new_place(four, save, tmp_path):
    video = save("video", "clips/a.mp4")
    new = tmp_path / "out/new.jsonl"
    write_atomic(new, question_file(new, four, four.locate))
    again = open_set(tmp_path / "out/new.jsonl").select()
    assert again[3].videos == ("../clips/a.mp4", "b")
    assert again.locate(again[0].videos[0]).resolve() == video
    assert [q.to_row() | {"video": ""} for q in again] == [q.to_row() | {"video": ""} for q in four]


def test_a_set_can_be_sent_to_another_process(four):
    assert pickle.loads(pickle.dumps(four)) == four


@pytest.mark.parametrize(
    "change",
    [
        {"answer": "D"},
        {"answer": "AB"},
        {"answer": ["A"]},
        {"type": "mcq"},
        {"question": " "},
        {"options": "xyz"},
        {"options": ["x"]},
        {"type": "true_false"},
        {"id": None},
        {"source": []},
    ],
)
def test_a_stored_row_is_read_exactly_or_not_at_all(four, change):
    assert [Question.from_row(q.to_row()) for q in four] == list(four)
    with pytest.raises(ValueError, match=r"the |question"):
        Question.from_row(four[0].to_row() | change)


WORDS = [
    "A",
    "b",
    "AC",
    "Yes",
    "no",
    "0",
    "2",
    "A. x",
    "B. y",
    "[",
    "['x', 'y']",
    "mcq",
    "open",
    "tf",
]
SCALARS = st.sampled_from([*WORDS, "", "?", "v.mp4", None, True, 0, 1, 2.5]) | st.text(max_size=5)
CELLS = (
    SCALARS
    | st.lists(SCALARS, max_size=3)
    | st.dictionaries(st.sampled_from(WORDS), SCALARS, max_size=3)
)


def rows_of(needed, optional):
    row = st.fixed_dictionaries(
        dict.fromkeys(needed, CELLS), optional=dict.fromkeys(optional, CELLS)
    )
    return st.lists(row, min_size=1, max_size=3)


def is_nested(row):
    return isinstance(row["question"], list | dict)


@FUZZ
@given(rows_of(["video", "question", "answer"], ["id", "type", "options", "dimension", "note"]))
def test_every_row_is_a_question_a_problem_or_skipped(load, rows):
    found = load(rows)
    # A row whose questions and keys are parallel lists holds one question for each entry.
    at_most = sum(max(1, len(row["question"])) if is_nested(row) else 1 for row in rows)
    assert len(found) + len(found.skipped) <= at_most
    assert len(found) + len(found.skipped + found.problems) >= len(rows)
    for question in found:
        assert Question.from_row(json.loads(json.dumps(question.to_row()))) == question


@FUZZ
@given(rows_of(["reply"], ["id", "doc_id", "question", "video", "answer", "status", "error"]))
def test_every_question_has_one_outcome_or_the_file_is_refused(four, save, rows):
    try:
        found = read_predictions(save(rows, "replies.jsonl"), four)
    except InputError as error:
        assert str(error).startswith("replies.jsonl")
    else:
        assert sorted([*found.replies, *found.failed, *found.missing]) == list("1234")
