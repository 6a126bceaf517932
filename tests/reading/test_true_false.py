import pytest

from videoaesbench.grading.reading import read_choice
from videoaesbench.questions.taxonomy import QuestionType


def truth(reply, options=(), **more):
    return read_choice(reply, QuestionType.TRUE_FALSE, options, **more).chosen


@pytest.mark.parametrize(
    "shape",
    [
        "X", "X.", " **X**", "(X)", "Answer: X", "The answer is X.", "<answer>X</answer>", "A. X",
        "(B) X", r"\boxed{\text{X}}", '{"answer": "X"}', '{"answer": X}', "X, the light is soft.",
        "答案：X", "X. The colours are true to life and give no false impression.",
        "X\nThe light is soft.", "X because the light is soft.", "The statement is X.",
        "That is X.", "It's X.", "I think it is X.", "The light is soft.\n\nX",
        "The light is soft, so the claim is X.", "True or False? X.", "True or False: X",
        "True/False: The light is soft.\nAnswer: X", "No doubt it is X.",
        "The statement that the light is not soft is X.", 'The statement "There is no blur" is X.',
        "The light is soft. Answer with True or False.\nX", "The answer is X in general.",
        "The answer is X that the light is soft.", "<think>True? False?</think>X", "Verdict: X",
        "There is no blur, so X.", "X. The white balance is correct.", "X. The exposure is wrong.",
        "X. If the light were hard, the statement would be false.", "X - no blur is visible.",
        "X. It is true that the light is soft, but that is all.", "Based on the video, this is X.",
        "The answer is X. Is the light soft? No. Is it hard? Yes.", "X The light is soft.",
        "The statement is X. Note that the opposite is also sometimes true.",
    ],
)  # fmt: skip
def test_the_word_is_read_however_it_is_put(shape):
    said = [truth(shape.replace("X", word)) for word in ("True", "False", "true", "FALSE")]
    assert said == [True, False, True, False]


@pytest.mark.parametrize(
    "reply",
    [
        "Yes", "yes.", "Yes, it is.", "Yes it is", "T", "Correct.", "That's correct.", "对",
        "是的。", "正确", "这个说法是正确的。", "答案：对", "Ｔｒｕｅ", "Not false.",
        "True, not false.", "Yes, there is no blur.", "The statement is accurate.",
        "False. Wait, actually it is true.", "Yes, true.", "Yes. True.",
        "It is true that the background is blurred.", "The statement holds true.",
    ],
)  # fmt: skip
def test_true(reply):
    assert truth(reply) is True


@pytest.mark.parametrize(
    "reply",
    [
        "No", "No.", "No, it is not.", "F", "Incorrect", "Not true.", "That is not true.",
        "It isn't true.", "The statement is not true.", "The statement isn't correct.", "Untrue",
        "错", "错误", "不对", "不正确", "否", "不是", "该说法不正确。", "答案是错误的",
        "Yes, the statement is false.", "False, not true.", "True. Correction: False.",
        "No, that is not true.", "不，画面很清晰。",
        "It is not true that the background is blurred.", "The claim is not accurate.",
    ],
)  # fmt: skip
def test_false(reply):
    assert truth(reply) is False


@pytest.mark.parametrize(
    "reply",
    [
        "", "True or False", "True/False", "True or False?", "Yes or no", "Yes and no.",
        "True\nFalse", "A. True\nB. False", "Answer with True or False.",
        "The answer is either true or false.", "No doubt the light matters.", "No one can say.",
        "No idea.", "No video was provided.", "True colours are hard to judge.",
        "It gives a false sense of depth.", "Partly true.",
        "The statement is not necessarily true.", "I cannot tell whether it is true.",
        "Is it true?", "I can't say that the statement is true.", "Neither true nor false.",
        "The exposure is correct.", "It could be true or it could be false.", "A", "B",
        "对比度很高。", "是否正确无法判断", "对还是错", "The colours look true.",
        "It is true that it is dark, but the subject is lit.", "N/A",
        "I don't think the statement is true.", "Sorry, no video is attached.",
    ],
)  # fmt: skip
def test_nothing_is_guessed(reply):
    assert truth(reply) is None


def test_a_letter_counts_where_the_options_shown_are_known():
    assert truth("The answer is B.", ["Yes", "No"]) is False
    assert truth("B", ["False", "True"]) is True
    assert truth("The statement is true.", ["Yes", "No"]) is True
    assert truth("A. No", ["Yes", "No"]) is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("True. The light is", True), ("No, the light", False), ("No", None), ("True or", None)],
)
def test_cut_off(reply, expected):
    assert truth(reply, cut_off=True) is expected
