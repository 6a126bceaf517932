"""Replies that name the options they turn down, close beside those they choose."""

import pytest

from videoaesbench.grading.reading import read_choice
from videoaesbench.questions.taxonomy import QuestionType

SHOTS = ["Close-up", "Medium shot", "Wide shot", "Aerial"]
DEVICES = ["Rule of thirds", "Leading lines", "Symmetry", "Frame within a frame"]


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: C\n\nOption A: Close-up is the correct choice for portraits, but not here.",
        "C\n\nA would be the answer only for a portrait.",
        "The correct answer is C. A (close-up) would be the best choice for showing emotion.",
        "Answer: C\n\n- A: the answer would be A for a face filling the frame.",
        "The answer is C, A and B are too tight.",
        "The answer is C; A, B and D are wrong.",
        "Answer: A. Hmm, C is the best choice for this video.",
        "答案是C，A、B、D都不对。",
        "正确答案是C。很多人会误选A。",
        "答案：C\n\n错误选项是A、B、D。",
        "答案：C\n不应选A。",
        "C。不能选A，因为主体很小。",
        "【答案】C",
        "The answer would be C with a high degree of confidence.",
        "A is unlikely and C is correct.",
    ],
)
def test_a_single_choice_stands(reply):
    assert read_choice(reply, QuestionType.SINGLE_CHOICE, SHOTS).chosen == ("C",)


@pytest.mark.parametrize(
    "reply",
    [
        "I doubt it is a close-up.",
        "It is hardly a close-up.",
        "The video avoids close-up framing.",
        "It's unlikely to be a close-up.",
    ],
)
def test_a_doubted_option_is_not_chosen(reply):
    assert read_choice(reply, QuestionType.SINGLE_CHOICE, SHOTS).chosen is None


@pytest.mark.parametrize(
    "reply",
    [
        "The correct options are A and C; B and D do not apply.",
        "Answer: A, C; B and D are absent.",
        "Answer: A, C; B and D are wrong.",
        "The answers are A and C, B and D are wrong.",
        "Answer: A, C (B is close)",
        "Answer: A. It is off-centre. C. The lake mirrors it. B. There are no lines.",
        "A: Present\nB: Hardly present\nC: Present\nD: Barely evident",
        "A. The subject is off-centre. C. The lake mirrors it.",
        "The video uses the rule of thirds (A). It also shows symmetry (C).",
        "A. Rule of thirds: Present.\nB. Leading lines: Not present.\nC. Symmetry: Clearly used.",
        "正确选项为A、C，B和D不正确。",
        "答案：A、C，B不正确。",
        "答案：AC，BD不符合。",
        "答案：A、C\n不正确的选项是B、D。",
        "答案：A、C\n不符合的是B和D。",
        "答案：A（三分法）、C（对称）",
    ],
)
def test_a_set_takes_in_all_that_is_chosen_and_no_more(reply):
    assert read_choice(reply, QuestionType.MULTIPLE_CHOICE, DEVICES).chosen == ("A", "C")


@pytest.mark.parametrize(
    ("reply", "truth"),
    [
        ("I doubt that this is true.", None),
        ("True True True", True),
        ("并不正确", False),
        ("√", True),
        ("×", False),
    ],
)
def test_true_or_false(reply, truth):
    assert read_choice(reply, QuestionType.TRUE_FALSE, ()).chosen is truth
