"""What must hold for every reply, however long or strange."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from videoaesbench.grading.reading import read_choice
from videoaesbench.grading.reading.markup import plain_reply
from videoaesbench.questions.taxonomy import QuestionType

SINGLE, MULTIPLE = QuestionType.SINGLE_CHOICE, QuestionType.MULTIPLE_CHOICE
OPTIONS = ["A warm glow", "Cold light", "Soft backlight", "Neon"]
PIECES = [
    *"ABCDEIa.,:()[]{}-*\n \x01\x03\x05İſ对",
    *OPTIONS, "Answer: ", " is correct", " not ", " or ", " and ", "True", "no", "so ", "Wait, ",
    "option ", "<answer>", "</answer>", "</think>", "\\boxed{", '{"answer": ', "all of them",
    " to ", "None of them",
]  # fmt: skip


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_a_choice_is_always_one_that_the_question_allows(reply, cut_off):
    one = read_choice(reply, SINGLE, OPTIONS, cut_off=cut_off)
    many = read_choice(reply, MULTIPLE, OPTIONS, cut_off=cut_off)
    truth = read_choice(reply, QuestionType.TRUE_FALSE, (), cut_off=cut_off)
    assert one.chosen in (None, ("A",), ("B",), ("C",), ("D",))
    assert many.chosen is None or many.chosen == tuple(sorted(set(many.chosen) & set("ABCD")))
    assert truth.chosen is None or isinstance(truth.chosen, bool)
    assert many.chosen != () and one.rule and many.rule and truth.rule


LOOPS = ["A ", "A\nB\n", "(A)", "Answer: ", "not A. ", "{", " ", "*", "\u0301\u0316", "warm glow "]


@pytest.mark.parametrize("loop", LOOPS)
def test_an_answer_is_found_between_a_megabyte_of_loops(loop):
    half = loop * (500_000 // len(loop))
    reply = f"{half}.\nFinal answer: C.\nThat is all. {half}"
    assert len(plain_reply(reply)) < 20_000  # The rules' work is bounded.
    assert read_choice(reply, SINGLE, OPTIONS).chosen == ("C",)


def test_a_bare_reply_loads_no_rules():
    code = (
        "import sys; from videoaesbench.grading.reading import QuestionType, read_choice;"
        "assert read_choice('B', QuestionType.SINGLE_CHOICE, 'wxyz').chosen == ('B',);"
        "assert 'videoaesbench.grading.reading.cues' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "kind", "agreement", "wrong"),
    [
        ("mcq_mismatch", "single_choice", 98, 1),
        ("tempcompass", "single_choice", 94, 1),
        ("shotbench", "single_choice", 99.4, 1),
        ("jeebench", "single_choice", 95.4, 1),
        ("jeebench", "multiple_choice", 94, 3),
        ("theoremqa", "true_false", 98, 1),
    ],
)
def test_real_replies(shared, name, kind, agreement, wrong):
    with (shared / "replies" / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["type"] == kind]
    misread = []
    for row in rows:
        options = () if kind == "true_false" else row["options"]
        chosen = read_choice(row["reply"], QuestionType(kind), options).chosen
        if (list(chosen) if isinstance(chosen, tuple) else chosen) != row["chosen"]:
            misread.append(chosen)
    assert 100 - 100 * len(misread) / len(rows) >= agreement
    assert 100 * sum(chosen is not None for chosen in misread) / len(rows) <= wrong
