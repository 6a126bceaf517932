"""Replies that say more than one thing, answer a negative question, or stop short."""

import json
from pathlib import Path

import pytest

from videoaesbench.grading.reading import read_choice
from videoaesbench.questions.taxonomy import QuestionType

LIGHTS = ["Soft backlight", "Hard top light", "Neon side light", "Flat daylight"]
SINGLE, MULTIPLE = QuestionType.SINGLE_CHOICE, QuestionType.MULTIPLE_CHOICE
WHICH, WHICH_NOT = "Which light shapes the clip?", "Which light is NOT used in the clip?"
CASES = (Path(__file__).parent / "cases" / "replies.jsonl").read_text(encoding="utf-8")


def letters(reply, kind=SINGLE, question=WHICH):
    chosen = read_choice(reply, kind, LIGHTS, question=question).chosen
    return chosen and "".join(chosen)


def each(text):
    """A reply on each line, with ¦ for its line breaks."""
    replies = [line.strip().replace("¦", "\n") for line in text.strip().splitlines()]
    return pytest.mark.parametrize("reply", replies)


@pytest.mark.parametrize("case", [*map(json.loads, CASES.splitlines())], ids=lambda c: c["kind"])
def test_model_labelled_cases_with_and_without_their_question(case):
    expected = tuple(case["chosen"]) if isinstance(case["chosen"], list) else case["chosen"]
    for question in (case["question"], None):
        kind = QuestionType(case["type"])
        assert (
            read_choice(case["reply"], kind, case["options"], question=question).chosen == expected
        )


@each(r"""
    Following the format, the answer is C.
    In the required format: C
    Here it is in the format requested:¦C
    The format calls for one letter, so: C
    Final answer (in the given format): (C)
    Use the format "Answer: A".¦Answer: C
    The wide format of the frame shows pink tubes, so the answer is C.
    For example the cheek is pink, giving \boxed{C}
    If you go by the pink cheek, <answer>C</answer>
    Whether by day or by night: [[C]]
    At first the sun is up, and then the tubes come on: **C**
    A is the best choice for the opening shot. The rest is pink.¦¦C
    One could argue that the answer is B. The glow is pink.¦C.
    I would pick A at first sight. The tubes decide it.¦¦**C. Neon side light**
    So A is correct for the sky. The face is pink.¦(C)
    B looks right because of the shadows. But they fall sideways.¦C
    Maybe the answer is A. The cheek is pink. \boxed{C}
    The answer seems to be D. The cheek is pink.¦{"answer": "C"}
    Option B fits the shadows. The colour does not.¦¦Neon side light
    A is correct at dawn. The tubes decide it. C.
    D is the better option early on. <answer>It is lit by neon side light.</answer>
    C¦¦A common answer is A, which ignores the colour.
    C. At sunset I would pick A.
    C. I'd go with B if the shadows fell down.
    C. A would be the best choice at dusk.
    C. B is the best choice for a noon scene.
    C) Neon side light. A close second choice is A.
    C. Some would say the answer is D.
    The answer is C. The obvious answer is A, but there is no rim.
    The answer is C. The runner-up answer is B.
    The answer is C. A less careful viewer would choose D.
    The answer is C. In daylight, the answer would be D.
    \boxed{C} I would choose A for a softer look.
    \boxed{C}¦Therefore B is right about the shadows only.
    {"answer": "C"}¦Note: in the first frame the best choice is D.
    <answer>C</answer> However, I would pick A at sunset.
    Answer: C¦Runner-up: A
    Answer: C¦Alternative answer: A
    Answer: C¦¦Option A would be the best answer with a rim on the hair.
    The glow is pink.¦¦C¦¦A tempting choice is A.
    The answer is A. On a closer look the glow is pink. The answer is C.
    Answer: A¦Let me double-check the colour.¦Answer: C
    \boxed{A} Oops, I misread the frames. \boxed{C}
    Answer: A¦The glow is pink, though.¦Final answer: C
    The answer is A or C. The glow is pink. The answer is C.
    A and C both work, but if I have to choose, C.
    It could be A or C. If only one is allowed, I pick C.
    A or C would do; if forced to pick, go with C.
    Both B and C apply. If one answer is required, it is C.
    analysisThe answer is B.assistantfinalThe answer is C.
    The answer is B, I think.assistantfinal C
    so the answer might be A or the tubes.C
    <CAPTION>Flat daylight, then night.</CAPTION><CONCLUSION>The answer is C.</CONCLUSION>
    <SUMMARY>Option A is the best choice to check first.</SUMMARY><CONCLUSION>C</CONCLUSION>
    The glow is pink. Option C is correct because the tubes light one chee
    The clip uses neon side light. The tubes are pink, and the
    The glow is pink. So it is C
    Answer: C. The tubes are pink and...
""")
def test_the_answer_outranks_what_is_said_around_it(reply):
    assert letters(reply) == "C"


@each(r"""
    Answer: B¦Answer: C
    The answer is B. The answer is C.
    The answer is B. The glow is pink. I choose C.
    \boxed{B} \boxed{C}
    <answer>B</answer>¦<answer>C</answer>
    <answer>B</answer>¦The correct answer is C.
    {"answer": "B"}¦{"answer": "C"}
    B¦¦The glow is pink.¦¦C
    Answer: B¦¦The glow is pink.¦¦C
    B. The glow is pink, so the answer is C.
    B. Hard top light¦¦The glow is pink. Therefore, the correct answer is C.
    The answer is B. The glow is pink. Therefore C is correct.
    答案：B¦答案：C
""")
def test_two_answers_with_no_correction_choose_nothing(reply):
    assert letters(reply) is None


@each("""
    Let me weigh them.¦¦1. **Soft backlight**: this would show as a rim on the
    Let's check each option.¦¦A. Soft backlight
    Let's check each option:¦¦**A.
    Option A needs a rim, and there is none. Option B
    Option A is wrong. Now for option B, which
    The street is dark. Looking at option A (soft backlight), we would
    A. Soft backlight: this would need a rim on the hair, and
    The street is dark. Soft backlight would put a rim on the ha
    The street is dark.¦- A: no rim, so incorrect.¦- B (Hard top light
    The street is dark. The candidates are neon side light and
    The street is dark. The answer is
    First I will consider whether it is soft backlight...
    The street is dark.¦¦### Option A: Soft backlight¦This gives a rim, and in these fra
    analysisThe answer is A. Check the
""")
def test_a_reply_that_breaks_off_has_not_chosen(reply):
    assert letters(reply) is None
    assert letters(reply, MULTIPLE) is None


@each(r"""
    The one that never appears is D.
    The light not used in the clip is flat daylight.
    What the clip does not use is D.
    The only option that cannot be seen is (D).
    The technique that doesn't appear in the video is **D. Flat daylight**.
    Of these, the one that is not present would be D.
    The lighting not shown is \boxed{D}
    The missing light is D.
    Answer: D. Flat daylight is not used.
    没有使用的是D。
""")
def test_the_missing_thing_is_named(reply):
    assert letters(reply, question=WHICH_NOT) == letters(reply, question=None) == "D"


@each("""
    D is not used.
    Flat daylight does not appear in the clip.
    Flat daylight is missing.
    A, B and C are all present. D is not.
    Soft backlight is used, and neon side light is visible. Flat daylight is absent.
    A: present¦B: present¦C: present¦D: not present
    A: incorrect¦B: incorrect¦C: incorrect¦D: correct
    The answer is D, since A, B and C are used.
    The clip does not use flat daylight.
    There is no flat daylight in the clip.
    The clip has soft backlight and neon side light. The light that is not used is D.
    A is not the answer. D is correct.
    D
""")
def test_a_negative_question_turns_the_verdicts(reply):
    assert letters(reply, question=WHICH_NOT) == "D"


@each("""
    Soft backlight is present.
    A is not the answer.
    I don't think it is D.
    Not A.
    B is not used. D is not used.
""")
def test_a_negative_question_is_no_licence_to_guess(reply):
    assert letters(reply, question=WHICH_NOT) is None


def test_the_question_decides_which_list_is_the_answer():
    reply = "A and C are present. The lights that are not used are B and D."
    assert letters(reply, MULTIPLE, "Which lights appear?") == "AC"
    assert letters(reply, MULTIPLE, None) == "AC"
    assert letters(reply, MULTIPLE, "Which lights don't appear?") == "BD"
    assert letters("The light that is not used is D.") is None
    assert letters("D is not the cause.", question="What explains why it is not sharp?") is None
    assert letters("D is incorrect.", question="Which statement is incorrect?") == "D"


@each(r"""
    First \boxed{A}, for the rim.¦Then \boxed{C}, for the signs.
    <answer>A</answer> for the rim, and <answer>C</answer> for the signs.
    \boxed{A} fits. \boxed{C} fits. So \boxed{A, C}.
    \boxed{B}. Wait, that is a mistake. \boxed{A} and \boxed{C}
    B is correct at the start only. The rest is at night.¦¦A, C
    Answer: A, C¦A tempting answer is B.
    A, C. I would pick B only at noon.
    Answer in the format you asked for: A, C
    the rim and the tubes.A, C
""")
def test_multiple_choice(reply):
    assert letters(reply, MULTIPLE) == "AC"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes, I can see the frames. The wall is crisp. **False**", False),
        ("Yes, I have looked at all the frames. The wall is crisp, so it is false.", False),
        ("Yes, the frames came through. The wall is crisp.\n\nFalse", False),
        ("Yes, the subject is sharp. So is the wall. False.", False),
        ("No, there is no doubt here. The wall is soft. True.", True),
        ("Correct, the subject is sharp. The wall is too.\nAnswer: False", False),
        ("Yes, I can see the frames.", None),
        ("Yes, I can see the video has a blurred wall.", True),
        ("False. I would say true only for the first frame.", False),
        ("<answer>False</answer> The statement is true of the sky.", False),
        ("the wall is crisp.False", False),
        ("True\n\nThe wall is crisp.\n\nFalse", None),
        ("Answer: True\nAnswer: False", None),
        ("True. The wall is crisp, so the statement is false.", None),
    ],
)
def test_true_or_false(reply, expected):
    assert read_choice(reply, QuestionType.TRUE_FALSE, ()).chosen is expected


WORDINGS = (Path(__file__).parent / "cases" / "wordings.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", WORDINGS.splitlines()[1:])
def test_more_wordings_of_each_kind(line):
    kind, expected, reply = line.replace("¦", "\n").split("|", 2)
    if kind == "t":
        chosen = read_choice(reply, QuestionType.TRUE_FALSE, ()).chosen
        assert chosen is {"T": True, "F": False, "-": None}[expected]
    else:
        question = WHICH_NOT if kind == "n" else WHICH
        assert (letters(reply, MULTIPLE if kind == "m" else SINGLE, question) or "-") == expected


@pytest.mark.parametrize(
    ("question", "negative"),
    [
        ("Which of these does the clip **not** use?", True),
        ("Which light is missing from the clip?", True),
        ("Which description of the light is inaccurate?", True),
        ("Select the incorrect statement.", True),
        ("All of these are used EXCEPT:", True),
        ("以下哪种光线没有出现？", True),
        ("What mood does the lack of colour create?", False),
        ("Which light conveys her sense of not belonging?", False),
        ("Which light gives a false sense of depth?", False),
        ("The street is not bright. Which light shapes it?", False),
    ],
)
def test_which_questions_ask_for_what_is_missing(question, negative):
    assert letters("D is not used.", question=question) == ("D" if negative else None)
