import pytest

from videoaesbench.grading.reading import read_choice
from videoaesbench.questions.taxonomy import QuestionType

OPTIONS = ["A warm glow", "Leading lines", "Shallow focus", "Symmetry"]
ECHO = "A. A warm glow\nB. Leading lines\nC. Shallow focus\nD. Symmetry"


def letters(reply, **more):
    chosen = read_choice(reply, QuestionType.MULTIPLE_CHOICE, OPTIONS, **more).chosen
    return chosen and "".join(chosen)


@pytest.mark.parametrize(
    "reply",
    [
        "A, C", "A,C", "C, A", "AC", "CA", "ac", "a, c", "a and c", "A C", "A and C", "A & C",
        "A+C", "A/C", "A; C", "A、C", "A，C", "A和C", "ＡＣ", "A\nC", "- A\n- C", "1. A\n2. C",
        "A. C.", "(A)(C)", "(A), (C)", "[A, C]", "['A', 'C']", "**A**, **C**", "Both A and C.",
        "A as well as C", "Options A and C", "Option A and Option C", "Answer: A, C", "Answers: AC",
        "Answer:\nA\nC", "The correct options are A and C.", "The answers are (A) and (C).",
        "A and C are correct.", "I would select A and C.", "答案：AC", "正确选项是A和C。",
        "<answer>A, C</answer>", "<answer>A</answer><answer>C</answer>", r"\boxed{AC}",
        r"\boxed{A, C}", r"\boxed{A} and \boxed{C}", '{"answer": ["A", "C"]}', '{"answers": "A,C"}',
        '{"A": true, "B": false, "C": true, "D": false}', "A. A warm glow\nC. Shallow focus",
        "A. A warm glow, C. Shallow focus", "A. A warm glow C. Shallow focus",
        "A. A warm glow. C. Shallow focus.", "A (a warm glow) and C (shallow focus)",
        "A warm glow and shallow focus", "A warm glow, Shallow focus",
        "- A warm glow\n- Shallow focus", "The clip uses a warm glow and shallow focus.",
        "A. Golden light\nC. A blurred background",
        "Answer: A. Golden light, C. A blurred background",
        "Answer: A (the lamp is amber) and C (the wall is blurred).",
        "Answer: A. A warm glow\nC. Shallow focus",
        ("The correct answers are:\n\n**A. A warm glow** - the lamp.\n\n**C. "
         "Shallow focus** - the wall."),
        ("The correct answers are:\nA. A warm glow\nThe lamp is amber.\nC. "
         "Shallow focus\nThe wall blurs."),
        ("The following apply:\n- A. A warm glow: the lamp.\n- C. Shallow "
         "focus: the wall is not sharp."),
        ("Correct:\n- A. A warm glow\n- C. Shallow focus\n\nIncorrect:\n- B. "
         "Leading lines\n- D. Symmetry"),
        "Correct: A, C\nIncorrect: B, D", "Incorrect options: B, D. Correct options: A, C.",
        "A: correct, B: incorrect, C: correct, D: incorrect", "A: Yes\nB: No\nC: Yes\nD: No",
        "A - True; B - False; C - True; D - False", "A ✓ B ✗ C ✓ D ✗", "A正确，B错误，C正确，D错误",
        "A. True\nB. False\nC. True\nD. False",
        "Answer: A is correct, B is incorrect, C is correct.",
        "✅ A. A warm glow\n❌ B. Leading lines\n✅ C. Shallow focus\n❌ D. Symmetry",
        "- [x] A. A warm glow\n- [ ] B. Leading lines\n- [x] C. Shallow focus\n- [ ] D. Symmetry",
        "| A | yes |\n| B | no |\n| C | yes |\n| D | no |",
        ("A. A warm glow: the lamp is amber. Correct.\nB. Leading lines: "
         "none. Incorrect.\nC. Shallow focus: the wall blurs. This is "
         "correct.\nD. Symmetry: this is not the case."),
        ("A. A warm glow - present\nB. Leading lines - not present\nC. Shallow"
         " focus - present\nD. Symmetry - absent"),
        "A is correct. B is wrong. C is also correct. D is wrong.",
        "The answer is A. C is also correct.", "A and C, but not B.", "A, C (not B or D)",
        "A and C are correct, while B and D are not.", "B and D are wrong, so A and C.",
        "All except B and D.", "All of the above except B and D",
        ("A, C\n\nA. The lamp is amber.\nB. There are no lines.\nC. The wall "
         "blurs.\nD. It is off centre."),
        "A, C\n\nA is correct because of the lamp.",
        "Answer: A, C\n\nB is wrong, and D does not apply.",
        "Answer: A, B. Wait, B is wrong. Final answer: A, C", f"{ECHO}\n\nA, C",
        f"{ECHO}\nAnswer: A and C", "A and C. B is not visible.",
        "The answer is A and C, since B is absent.",
        "Option A fits, as the lamp is amber. Option B does not apply. Option C applies too.",
    ],
)  # fmt: skip
def test_lists_of_every_usual_shape(reply):
    assert letters(reply) == "AC"


@pytest.mark.parametrize(
    "reply",
    [
        "A, B, C, D", "ABCD", "A B C D", "A\nB\nC\nD", "A, B, C, and D", "A-D", "A through D",
        "All", "All of them.", "All of the above", "All four options are correct.", "Answer: all",
        "全选", "Answer: A, B, C, D", f"The correct answers are:\n{ECHO}",
        "A: yes\nB: yes\nC: yes\nD: yes",
        "Therefore, all the options (A), (B), (C) and (D) are correct.",
        f"All of them apply:\n{ECHO}",
    ],
)  # fmt: skip
def test_all_four_is_a_choice(reply):
    assert letters(reply) == "ABCD"


@pytest.mark.parametrize(
    "reply",
    [
        ECHO, ECHO.replace("\n", " "), ECHO.replace("\n", ", "), f"The options are:\n{ECHO}",
        f"Which apply? Select all that apply.\n{ECHO}\nAnswer with the letters alone.",
        f"Let me check each option to find the correct answers:\n{ECHO}",
        "The options are A, B, C and D.", "A or C", "A and either B or C", "A, E",
        "Answer: A, C, F", "None of them.", "Not A and not C.", "A and C are incorrect.", "BAD",
        "A bad clip.", "I can't view the video.", "Not all of them.", "A: no\nB: no\nC: no\nD: no",
        "A. Symmetry\nC. Shallow focus", "I looked at all the options.",
        ("A. A warm glow means amber.\nB. Leading lines guide.\nC. Shallow "
         "focus blurs.\nD. Symmetry mirrors."),
        ("A. A warm glow: seen in the lamp.\nB. Leading lines: there are "
         "none.\nC. Shallow focus: the wall."),
    ],
)  # fmt: skip
def test_nothing_is_guessed(reply):
    assert letters(reply) is None


def test_one_option_may_be_all_that_a_reply_chose():
    assert [letters(reply) for reply in ("B", "Only B.", "Answer: B", "Leading lines")] == ["B"] * 4


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Answer: A, C. The lamp is", "AC"), ("A, C\n\nThe lamp is", "AC"), ("A, C", None),
        ("Answer: A, C,", None), ("Answer: A and", None),
        ("A. A warm glow\nC. Shallow focus\n", None), ("A: correct\nB: incorrect\nC:", None),
        ("Answer:\nA. A warm glow\nThe lamp is am", None),
        ("A. A warm glow\n\nThe lamp is am", None),
    ],
)  # fmt: skip
def test_a_cut_off_list_may_have_had_more(reply, expected):
    assert letters(reply, cut_off=True) == expected
