"""What users see of a set's bad rows, and of faults in predictions."""

import json
from pathlib import Path

import pytest

import videoaesbench
from videoaesbench.api.check import check_set
from videoaesbench.errors import InputError

CASES = Path(__file__).parent / "cases"
ONE_BAD_ROW = CASES / "one_bad_row_blocks_the_rest.json"
BLIND = {"control": "blind", "quiet": True}


@pytest.mark.parametrize(
    ("options", "by"),
    [({"where": "task=light"}, "task=light"), ({"skip_problems": True}, "1 row skipped")],
)
def test_a_bad_row_need_not_block_the_rest(tmp_path, options, by):
    subset = {"n": 2, "of": 3, "by": by}
    result = videoaesbench.evaluate(ONE_BAD_ROW, lambda _: "A", out=tmp_path, **BLIND, **options)
    assert (result.accuracy, result.summary["subset"]) == (100, subset)
    checked = check_set(ONE_BAD_ROW, options, with_videos=False)
    assert (checked["ok"], checked["subset"]) == (True, subset)
    assert not check_set(ONE_BAD_ROW, {}, with_videos=False)["ok"]


def test_a_padded_log_scores_half(tmp_path):
    files = (CASES / f"padded_log_{name}.json" for name in ("questions", "predictions"))
    assert videoaesbench.score(*files, out=tmp_path).accuracy == 50


def test_an_error_in_place_of_a_reply_is_not_a_wrong_answer(tmp_path):
    rows = json.loads((CASES / "padded_log_questions.json").read_text())
    result = videoaesbench.score(rows, {"q0": "A", "q1": "Error: 429 rate limit"}, out=tmp_path)
    assert (result.accuracy, result.summary["complete"]) == (100, False)


def test_a_rotated_runs_results_are_not_scored_on_their_first_order(tmp_path):
    made = tmp_path / "rotated"
    demo = videoaesbench.load_questions("demo", where="type=single_choice")
    questions = [q for q in demo if q.answer == ("A",)][:1]
    assert (
        videoaesbench.evaluate(questions, lambda _: "A", control="rotated", out=made).accuracy == 0
    )
    with pytest.raises(InputError, match="rescore"):
        videoaesbench.score(questions, made / "results.jsonl", out=tmp_path / "scored")
