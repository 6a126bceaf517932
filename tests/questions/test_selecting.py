"""Parts of a set, problems inside and outside them, and sets made from lists."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import Subset

ONE_BAD_ROW = Path(__file__).parent / "cases/one_bad_row_blocks_the_rest.json"
DARK = {"video": "a.mp4", "question": "Dark?", "answer": "Yes"}


def test_only_problems_inside_the_selection_matter():
    whole = open_set(ONE_BAD_ROW)
    assert whole.select(["task=light"]).subset == Subset(2, 3, "task=light")
    assert whole.select(limit=2).subset == Subset(2, 3, "first 2")
    for options in ({}, {"limit": 3}, {"sample": 1}, {"where": ["task=light", "task=count"]}):
        with pytest.raises(InputError, match=r"(?s)1 problem.*row 3.*--skip-problems"):
            whole.select(**options)
    with pytest.raises(InputError, match="row 3"):
        whole.select(["task=count"])


def test_skipped_rows_are_named_and_make_a_subset():
    whole = open_set(ONE_BAD_ROW)
    for chosen in (whole.select(skip_problems=True), replace(whole, official=True).select()):
        assert (chosen.skipped, chosen.problems) == (whole.problems, ())
        assert chosen.subset.to_json() == {"n": 2, "of": 3, "by": "1 row skipped"}
        assert chosen.select() == chosen


def test_a_bad_row_that_may_be_in_the_selection_counts(load):
    rows = [DARK | {"source": "AI-generated"}, DARK | {"source": "UGC", "question": ""}]
    assert len(load(rows).select(["source=aigc"])) == 1
    for found, where in ((load(rows), "type=true_false"), (load([rows[0], "torn"]), "source=aigc")):
        with pytest.raises(InputError, match="line 2"):
            found.select([where])


def test_problems_are_grouped_by_kind(load):
    wrong = [DARK | {"options": ["x", "y"], "answer": f"key {n}"} for n in range(500)]
    with pytest.raises(InputError) as error:
        load([DARK, *wrong, DARK | {"question": ""}]).select()
    lines = str(error.value).splitlines()
    assert len(lines) == 8
    assert "497 more" in lines[4]
    assert "line 502: it has no question" in lines[5]


def test_slices_and_lists_find_their_videos(load, save):
    videos = [save("video", f"{folder}/a.mp4") for folder in "xy"]
    first = load([DARK | {"id": n} for n in range(3)], "x/set.jsonl")
    second = load([DARK | {"id": "other"}], "y/set.jsonl")
    assert (first[:2].subset, first[:].subset) == (Subset(2, 3, "questions[:2]"), None)
    for part in (first[:2], list(first)[:2], (q for q in first if q.id != "2")):
        found = open_set(part).select()
        assert (list(found), found.locate("a.mp4")) == (list(first)[:2], videos[0])
    mixed = open_set([first[0], second[0]])
    assert [mixed.locate(q.videos[0]) for q in mixed] == videos


def test_dictionaries_and_new_questions(save, tmp_path, monkeypatch):
    video = save("video", "a.mp4")
    monkeypatch.chdir(tmp_path)
    made = Question("q", ("a.mp4",), "single_choice", "Which?", "B", ("x", "y"))
    for rows, key in (([DARK], True), ([made], ("B",))):
        found = open_set(rows).select()
        assert (found[0].answer, found.locate("a.mp4")) == (key, video)
    assert open_set([DARK]).sha256 != open_set([DARK | {"answer": "No"}]).sha256


@pytest.mark.parametrize(
    ("data", "cause"),
    [([], "no rows"), (7, "a list of questions"), (DARK, "a list of"), (["a"], "row 1: expected")],
)
def test_what_is_no_set(data, cause):
    with pytest.raises(InputError, match=cause):
        open_set(data)


def test_the_rows_of_a_data_frame():
    row = {"video": Path("a.mp4"), "question": "Which?", "note": float("nan")}
    [question] = open_set([row | {"options": np.array(["x", "y"]), "answer": np.int64(0)}])
    assert (question.options, question.answer, question.extra) == (("x", "y"), ("A",), {})
