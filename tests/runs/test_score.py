import json
import shlex
import subprocess

import pytest
from support import COMMAND, OPTIONS, by_id, read_rows, run_command, write_rows

from videoaesbench import Reply, evaluate, load_questions, score

JUDGE = "def judge(request):\n    return 'Score: ' + request.prompt.split('worth ')[-1][0]\n"


def test_the_published_counts_give_the_published_row(tmp_path):
    closed = [
        ({"type": "single_choice", "options": OPTIONS, "answer": "B"}, 735, 539, "B", "C"),
        (
            {"type": "multiple_choice", "options": OPTIONS, "answer": ["A", "C"]},
            322,
            209,
            "A, C",
            "A",
        ),
        ({"type": "true_false", "answer": True}, 385, 265, "True", "False"),
    ]
    cases = [
        (row, right if n < hits else wrong)
        for row, count, hits, right, wrong in closed
        for n in range(count)
    ]
    points = [2] * 150 + [1] * 123 + [0] * 89  # 423 in all.
    cases += [({"type": "open_ended", "answer": "Soft light."}, f"worth {p}") for p in points]
    questions = [
        row | {"id": f"q{n}", "video": f"absent{n % 1641}.mp4", "question": f"Question {n}?"}
        for n, (row, _) in enumerate(cases)
    ]
    write_rows(tmp_path / "set.jsonl", questions)
    write_rows(
        tmp_path / "replies.jsonl", [{"id": f"q{n}", "reply": c[1]} for n, c in enumerate(cases)]
    )
    (tmp_path / "panel.py").write_text(JUDGE)
    words = ["score", "set.jsonl", "replies.jsonl", "--judge", "python:panel:judge", "--audit", "0"]

    done = subprocess.run(
        [COMMAND, *words, "--json"], cwd=tmp_path, capture_output=True, check=True
    )

    summary = json.loads(done.stdout)
    assert [each["accuracy"] for each in summary["by_type"].values()] == [
        73.33,
        64.91,
        68.83,
        58.43,
    ]
    assert summary["overall"]["accuracy"] == 67.88
    assert summary["overall"]["n"] == summary["overall"]["of"] == 1804


def test_missing_and_unknown_ids_are_named_and_never_scored(data):
    write_rows(data.with_name("p.jsonl"), [{"id": "q0", "reply": "A"}, {"id": "zz", "reply": "A"}])

    done = run_command("score", data, data.with_name("p.jsonl"), "--limit", 2, "--out", "run")

    assert done.exit_code == 1
    assert "1 id: q1" in done.stderr
    assert "1 id: zz" in done.stderr
    assert [row["score"] for row in read_rows("run/results.jsonl")] == [1, None]


def test_exact_match_is_literal_while_accuracy_reads_the_reply(data):
    replies = {"q0": "The answer is A.", "q1": " a,c ", "q2": "true", "q4": "Flat light"}

    grades = by_id(score(data, replies))

    assert [grades[id].score for id in replies] == [1, 1, 1, 1]
    assert [grades[id].exact for id in replies] == [False, True, True, False]


def test_scoring_a_runs_own_results_gives_the_same_score(data):
    run = evaluate(data, "baseline:random")

    assert score(data, run.folder / "results.jsonl").summary["closed"] == run.summary["closed"]


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [("**(a)**", False), ("The answer is B.", True), ("A dark room, so yes.", True), ("C", None)],
)
def test_the_letter_of_a_yes_or_no_option_counts_only_where_it_was_shown(data, reply, chosen):
    row = {"video": "v0.mp4", "question": "Dark?", "choices": ["No", "Yes"], "answer": "B"}
    write_rows(data, [row])

    (grade,) = score(data, {"1": reply}).grades

    assert (grade.reply, grade.chosen) == (reply, chosen)
    assert evaluate(data, lambda request: "B").grades[0].status == "no_answer"


def test_the_recorded_command_scores_the_same_selection(data):
    replies = write_rows(
        data.with_name("replies.jsonl"), [{"id": f"q{n}", "reply": "A"} for n in range(8)]
    )
    chosen = load_questions(data, where="type=single_choice", videos=data.parent)
    result = score(chosen, replies)

    again = run_command(*shlex.split(result.info.command)[1:], "--json")

    assert json.loads(again.stdout)["closed"] == result.summary["closed"]
    assert result.summary["closed"]["of"] == 2


def test_a_function_that_wraps_no_text_in_a_reply_fails_that_question(data):
    result = evaluate(data, lambda request: Reply(None if "<0>" in request.prompt else "A"))

    assert result.summary["status"]["failed"] == 1
    assert result.grades[0].error == "the function returned NoneType, not text"
