"""Layouts that a set with all four types may come in."""

import pytest

from videoaesbench.errors import InputError

COLOURS = ("Red", "Green", "Blue", "Gold")
ROW = {"video_name": "a.mp4", "question": "Which?"}
SINGLE = ROW | {"question_type": "Single Choice", "candidates": COLOURS}
TRUTH = ROW | {"question_type": "True or False"}
OPEN = ROW | {"question_type": "Open-ended"}


def keys(questions):
    assert not questions.problems
    assert not questions.skipped
    return [question.answer for question in questions]


@pytest.mark.parametrize("filler", [None, "", "N/A", "None", "-"])
@pytest.mark.parametrize("column", ["correct_ans", "answer"])
def test_a_second_key_column_serves_rows_with_no_letter(load, filler, column):
    rows = [
        SINGLE | {"correct_choice": "B", column: "Green"},
        TRUTH | {"correct_choice": filler, column: "False"},
        OPEN | {"correct_choice": filler, column: "Lower the camera."},
    ]
    assert keys(load(rows)) == [("B",), False, "Lower the camera."]


def test_a_q_bench_reply_is_no_key_even_without_its_usual_types(load):
    questions = load([OPEN | {"answers": [], "correct_choice": "", "answer": "A model's reply."}])
    assert (len(questions), len(questions.skipped)) == (0, 1)


def test_answers_beside_candidates_are_not_the_options(load):
    [question] = load([SINGLE | {"correct_choice": "B", "answers": ["Green"]}])
    assert (question.options, question.answer) == (COLOURS, ("B",))


def test_a_placeholder_is_no_reference(load):
    questions = load([OPEN | {"candidates": ["N/A"], "answer": "N/A"}, OPEN | {"answer": "None"}])
    assert [question.answer for question in questions] == ["None"]
    assert len(questions.skipped) == 1


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["True", "False", "N/A", "N/A"], ()),
        (["A. True", "B. False", "C. -", "D. -"], ()),
        (["Red", "Green", "None"], ("Red", "Green", "None")),
        ([{"A": "Red"}, {"B": "Green"}], ("Red", "Green")),
    ],
)
def test_only_real_options_are_kept(load, options, left):
    [question] = load([ROW | {"options": options, "answer": "A"}])
    assert question.options == left


def test_true_or_false_with_a_letter_or_a_reason(load):
    given = ["A. True", "(B) False", "False. The light is hard."]
    rows = [*(TRUTH | {"answer": key} for key in given), ROW | {"answer": "B. False"}]
    assert keys(load(rows)) == [True, False, False, False]
    assert load([TRUTH | {"answer": "True/False"}]).problems


def test_a_flag_for_each_option(load):
    rows = [ROW | {"options": COLOURS, "answer": key} for key in ([1, 0, 1, 0], [0, 0, 0, 1])]
    assert keys(load(rows)) == [("A", "C"), ("D",)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"options": ["Yes", "No"], "answer": 0}, "from 0 or from 1"),
        ({"unknown": COLOURS, "answer": "B. Green"}, "--field options=COLUMN"),
        ({"question": "Which?\nA. Red\nB. Green\nD. Gold", "answer": "B"}, "skip a letter"),
    ],
)
def test_what_could_be_misread_is_a_problem(load, row, cause):
    [problem] = load([ROW | row]).problems
    assert cause in problem


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize(
    "tail", ["Answer: B", "The answer is B", "Correct answer: B", "Please give one letter."]
)
def test_what_follows_the_options_never_reaches_the_model(load, gap, tail):
    text = gap.join(["Which?", "A. Red", "B. Green", tail])
    [question] = load([ROW | {"question": text, "answer": "B"}])
    assert (question.question, question.options) == ("Which?", ("Red", "Green"))


def test_a_type_with_more_words(load):
    rows = [
        ROW | {"question_type": "True-False Judgment", "answer": "True"},
        ROW | {"question_type": "Open-ended description", "answer": "Yes"},
    ]
    assert keys(load(rows)) == [True, "Yes"]


@pytest.mark.parametrize(
    "parts",
    [
        {"qa": {"question": "Which?", "options": ["Red", "Green"], "answer": "B"}},
        {"conversations": [{"value": "<video>\nWhich?\nA. Red\nB. Green"}, {"value": "B"}]},
    ],
)
def test_a_question_in_nested_parts(load, parts):
    [question] = load([{"video": "a.mp4", "meta": {"aspect": "Visual Form"}} | parts])
    assert (question.question, question.options) == ("Which?", ("Red", "Green"))
    assert (question.answer, question.aspect) == (("B",), "visual_form")


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="CSV UTF-8"):
        load("question\tanswer\nSoft?\tYes\n".encode("utf-16"), "set.txt")
