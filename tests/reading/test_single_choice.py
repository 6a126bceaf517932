from string import ascii_uppercase

import pytest

from videoaesbench.grading.reading import Reading, read_choice
from videoaesbench.questions.taxonomy import QuestionType

LIGHT = ["A warm glow", "Cold, harsh light", "Soft backlight", "Neon colours"]
SHOTS = ["Close-up", "Extreme close-up", "Medium close-up", "Medium"]
ECHO = "A. A warm glow\nB. Cold, harsh light\nC. Soft backlight\nD. Neon colours"


def read(reply, options=LIGHT, **more):
    return read_choice(reply, QuestionType.SINGLE_CHOICE, options, **more)


def letter(reply, options=LIGHT, **more):
    chosen = read(reply, options, **more).chosen
    return chosen and "".join(chosen)


SHAPES = [
    "X", "X.", " X\n", "(X)", "[X]", "X)", "X:", "**X**", "**X.**", "*X*", "`X`", "$X$", "'X'",
    "\"X\"", "“X”", "<X>", "{X}", "【X】", "（X）", "__X__", "X</s>", "X<|im_end|>", "- X", "1. X",
    "# X", "> X", "X!", "X。", "```\nX\n```", "```text\nX\n```", "Answer: X", "answer:X",
    "ANSWER: X", "Answer - X", "Answer = X", "Answer X", "Ans: X", "Option X", "**Answer:** X",
    "**Answer**: **X**", "### Answer\n\nX", "Final answer:\n\n**X**", "Option: X",
    "Best option: (X)", "Correct option: X", "Choice X.", "The answer is X", "The answer is: X.",
    "The answer is option X.", "The answer is (X).", "The answer's X.", "It's X.", "It is X.",
    "I think it's X.", "I think X.", "I'd say X.", "I would go with X here.", "I choose X",
    "Probably X.", "My choice is X.", "My pick: X", "I'll go with option X.", "Definitely X",
    "Sure! X.", "The best answer to this question is X.", "The answer, given the frames, is X.",
    "The most fitting description is **X**.", "The correct answer is most likely X.",
    "The answer is X because the light is so.", "The answer is X as the frames show.",
    "X is correct.", "X is the correct answer.", "Option X is the best choice.", "X fits best.",
    "Option X best describes the lighting.", "I believe X is right.", "X, because of the shadows.",
    "X because of the shadows.", "X - the shadows give it away.", "X\n\nThe shadows give it away.",
    "X. The shadows give it away.", "The shadows give it away.\n\nX",
    "The shadows give it away. X.", "The shadows give it away, so X.",
    "The shadows point to option X.", "Based on the video, X.",
    "The lighting is best described by X.", "This corresponds to (X).",
    "There is no doubt that the answer is X.", "No doubt, X.", "Without a doubt the answer is X.",
    "I can't see every frame, but my best guess is X.", "If I had to choose, I would pick X.",
    "The light does not change, which makes X the best answer.",
    "It is hard to say whether it is dusk, so the answer is X.", "<answer>X</answer>",
    "<answer> X </answer>", "<ANSWER>\nX\n</ANSWER>", "<answer>X", r"\boxed{X}",
    r"$\boxed{\text{X}}$", r"\[ \boxed{\textbf{(X)}} \]", r"\(X\)",
    "<|begin_of_box|>X<|end_of_box|>", '{"answer": "X"}', "{'answer': 'X'}", '["X"]',
    '```json\n{"answer": "X", "why": "Some would say the answer is D."}\n```',
    '{"reasoning": "The answer is D at first", "final_answer": "X"}',
    "<think>The answer is D.</think>X", "The answer is D, hm.</think>\n\nX", "答案：X", "答案是X。",
    "正确答案为 X", "我选X", "选X", "故选：X", "选项X", "X选项正确", "应该选择X选项。",
    "根据视频内容，最合适的选项是X。", "答案是X，因为光线柔和。", "不是D，而是X。", "X, not D.",
    "Not D. The answer is X.", "Not D, but X.", "It's not D, it's X.", "X rather than D.",
    "The answer is X, not D.", "The answer is not D but X.", "X (not D)", "D is wrong. X is right.",
    "The answer is X. D is wrong.", "The answer is X, and D is wrong.",
    "D is tempting, but X is correct.", "The answer is D. Wait, no. The answer is X.",
    "D. Actually, X.", "D... no wait, it's X.", "Answer: D\n\nCorrection: X", "~~D~~ X",
    "I first thought the answer was D, but it is X.",
    "The answer is D. On second thought, X is the better choice.",
    "Answer: X\n\nIf the signs were lit, the answer would be D.",
    "Answer: X\nThe incorrect answer is D.", "Answer: X. Option D would be correct at night.",
    "You might think the answer is D. However, X is correct.", "Is it D? No. It is X.",
    "X\n\nQuestion: What is the mood?\nAnswer: D", f"{ECHO}\n\nAnswer: X", f"{ECHO}\n\nX",
    f"Question: How is it lit?\n{ECHO}\nAnswer with the letter alone.\nX",
    f"Answer: X\n\nThe options were:\n{ECHO}", "X. A camera pans across a room.",
    "A slow pan shows a room. I think the answer is X.",
    "The B-roll and the 3D titles say X is right.",
]  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_a_letter_is_read_however_it_is_put(shape):
    assert [letter(shape.replace("X", each)) for each in "ABC"] == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("b", "B"), ("a", "A"), ("c.", "C"), ("(b)", "B"), ("b) cold, harsh light", "B"),
        ("answer: a", "A"), ("the answer is b", "B"), ("option c is correct", "C"),
        ("the answer is b because it is blue", "B"), ("Ｂ", "B"), ("答案：（Ｃ）", "C"), ("Ⓑ", "B"),
        (" B. Cold, harsh light", "B"), ("A. A warm glow", "A"), ("A warm glow", "A"),
        ("a warm glow.", "A"), ("Warm glow", "A"), ("neon colors", "D"), ("Backlight", "C"),
        ("Answer: Soft backlight", "C"), ("Soft backlight (C)", "C"), ("C (soft backlight)", "C"),
        ("C Soft backlight", "C"), ("C: Soft backlight", "C"), ("**C — Soft backlight**", "C"),
        ("The answer is a soft backlight.", "C"), ("The clip is lit by soft backlight.", "C"),
        ("It is not a warm glow but soft backlight.", "C"), ("The second option.", "B"),
        ("Soft backlight, rather than neon colours.", "C"), ("Option 2", "B"),
        ("The answer is B. A warm glow would look orange.", "B"),
        ("B. A warm glow is nowhere to be seen.", "B"), ("A. The light is golden.", "A"),
        ("There is no warm glow, soft backlight, or haze. We see neon colours.", "D"),
        ("It uses soft backlight. Neon colours would be brighter.", "C"),
        ("A: no\nB: no\nC: yes\nD: no", "C"),
        ("A. A warm glow - incorrect\nB. Cold, harsh light - correct\nC. Soft "
         "backlight - incorrect",
         "B"),
        ("A. A warm glow ❌\nB. Cold, harsh light ❌\nC. Soft backlight ✅\nD. "
         "Neon colours ❌",
         "C"),
        ("A. A warm glow: the light is blue.\nB. Cold, harsh light: shadows "
         "are soft.\nC. Soft backlight: a halo is seen.\nD. Neon colours: no "
         "signs.\n\nSo, C.",
         "C"),
        ("Let's look at each option.\n\n- **A. A warm glow**: no amber.\n- "
         "**B**: too strong.\n- **C**: a halo.\n- **D**: none.\n\n**C. Soft "
         "backlight**",
         "C"),
        ("**A. A warm glow**\n\nThe lamp is amber.\n\nWhy not the others?\nB. "
         "Cold, harsh light: the light is orange.\nC. Soft backlight: it is "
         "frontal.",
         "A"),
        ("A. A warm glow\n\nThe lamp is amber.\n- B. Cold, harsh light needs "
         "blue.\n- C needs a halo.",
         "A"),
        ("The correct answer is:\n\n**A. A warm glow**\n\nB. Cold, harsh light "
         "would be blue.",
         "A"),
        ("B\n\nExplanation:\nA. There is no amber.\nB. The light is blue.\nC. No halo.", "B"),
        ("Option A suggests amber. Option B suggests blue. The clip is blue, so option B.", "B"),
        ("Answer: C\n\nOption A is a good choice for portraits, and option B "
         "is right for thrillers.",
         "C"),
        ("The answer is C. The other options (A, B, D) are incorrect.", "C"),
        ("The answer is C. None of the other options fit.", "C"),
        ("C. The time of day cannot be determined.", "C"),
        ("Of all the options, C is the best.", "C"), ("Between A and C, I choose C.", "C"),
        ("A or C? I'll say C.", "C"), ("A and B are wrong, which leaves C.", "C"),
    ],
)  # fmt: skip
def test_what_a_careful_person_would_read(reply, expected):
    assert letter(reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "", " \n", "...", "E", "Answer: E", "AB", "A, B", "A and C", "A or B", "A/B", "A, B, C, D",
        "The answer is A or B.", "The answer is either B or C.", "The answer is B, or maybe C.",
        "Both B and C are correct.", "B is correct. C is also correct.", "It could be B or C.",
        "The answer is B (or possibly C).", "Answer: B. Or maybe C.", "A或B", "答案是A或者C",
        r"\boxed{A} or \boxed{B}", "<answer>A, B</answer>", '{"answer": ["A", "B"]}',
        '{"answer": null}', "Not B", "Not B.", "The answer is not B.", "It isn't B.",
        "B is incorrect.", "B is not the answer.", "I wouldn't choose B.", "I cannot choose B.",
        "Definitely not option A.", "不选B", "答案不是B", "It is not a warm glow.",
        "Neither A nor B.", "Anything but B.", "Is it B?", "The answer is B. No, B is wrong.",
        "None of the above.", "All of the above",
        "The answer is B. Wait, none of the options is correct.", ECHO, f"The options are:\n{ECHO}",
        ECHO.replace("\n", " "), f"Answer:\n{ECHO}",
        f"How is it lit?\n{ECHO}\nAnswer with the option's letter alone.",
        "A. A warm glow\nB. Cold, harsh light", "Answer with one letter, e.g. A.",
        ("A. A warm glow means amber.\nB. Cold, harsh light means blue.\nC. "
         "Soft backlight means a halo."),
        "Option A is about amber. Option B is about blue.", "B. Soft backlight",
        "The answer is (A) Neon colours.", "Soft backlight (B)", "A woman walks along a beach.",
        "A beautiful clip.", "The answer is a matter of taste.", "Answer: A person is walking.",
        "A 4K clip of a beach.", "It is B-roll.", "Plan B was used.", "Shot in Washington, D.C.",
        "It gets an A.", "BAD", "Because", "The vitamin C advert.",
        "I'm sorry, I can't view videos.", "I cannot tell whether it is a warm glow.",
        "I can't see the video. Soft backlight is common in portraits.", "抱歉，我无法观看视频。",
        "A warm glow or soft backlight.", "light", "<think>The answer is B.", "<think>B</think>",
    ],
)  # fmt: skip
def test_nothing_is_guessed(reply):
    assert letter(reply) is None


PLANS = ["Plan B", "Plan A", "Plan C"]
BOTH = ["Warm", "Cold", "Both A and B", "None of the above"]


@pytest.mark.parametrize(
    ("options", "reply", "expected"),
    [
        (SHOTS, "Extreme close-up", "B"), (SHOTS, "close up", "A"), (SHOTS, "Medium", "D"),
        (SHOTS, "It is a medium close-up.", "C"), (SHOTS, "D. Medium close-up", None),
        (SHOTS, "C. Medium close-up", "C"), (SHOTS, "A close-up", "A"), (SHOTS, "Closeup", "A"),
        (SHOTS, "An extreme close-up.", "B"), (SHOTS, "A medium close-up", "C"),
        (SHOTS, "Answer: A medium close-up", "C"), (SHOTS, "B. Close-up", None),
        (PLANS, "Plan B", "A"), (PLANS, "The answer is Plan A.", "B"), (PLANS, "B", "B"),
        (PLANS, "A. Plan B", "A"), (PLANS, "Plan A is the best choice.", "B"),
        (PLANS, "plan a", "B"), (BOTH, "Both A and B", "C"), (BOTH, "C. Both A and B", "C"),
        (BOTH, "None of the above.", "D"), (["Yes", "No"], "No, it is sharp.", "B"),
        (["Yes", "No"], "Yes, there is no blur.", "A"), (["Yes", "No"], "No doubt it is.", None),
        (["In focus", "Not in focus"], "Not in focus", "B"),
        (["No blur", "Heavy grain"], "blur", None), (["Balanced", "Unbalanced"], "Unbalanced", "B"),
        (["Symmetrical", "Diagonal"], "Non-symmetrical", None),
        (["Same", "Same", "Other"], "Same", None), (["Same", "Same", "Other"], "B. Same", "B"),
        (["24 fps", "240 fps"], "240 fps", "B"), (["1", "2", "12"], "12", "C"),
        (["1", "2", "3"], "2.5", None), (["4:3", "16:9"], "16:9", "B"),
        (["1", "2", "3"], "There are 2 people.", "B"), (["B", "A"], "A", "A"),
        (["暖色调", "冷色调"], "冷色调", "B"),
        (["暖色调", "冷色调"], "这个视频采用了冷色调。", "B"),
        (["暖色调", "冷色调"], "A. 冷色调", None),
        (["暖色调", "冷色调"], "不是暖色调，而是冷色调。", "B"),
        (["The answer is B", "Other"], "A. The answer is B", "A"), (["", "?"], "Answer: B", "B"),
        (["It is calm. It is slow.", "It is tense."], "It is calm. It is slow.", "A"),
    ],
)  # fmt: skip
def test_awkward_options(options, reply, expected):
    assert letter(reply, options) == expected


def test_an_answer_may_be_the_thing_that_is_missing():
    assert letter("The answer is C. Soft backlight is not used, while neon colours are.") == "C"
    assert letter("C. Soft backlight is absent. We see neon colours.") == "C"
    assert letter("Answer: C. Soft backlight is not used. D is correct.") == "D"


def test_twenty_six_options():
    options = [f"Style number {number}" for number in range(26)]
    for each in ascii_uppercase:
        for shape in ("{}", "({})", "Answer: {}", "I think the answer is {}.", "{} is correct."):
            assert letter(shape.format(each), options) == each
    for reply in ("I cannot tell.", "I am unsure", "NO", "OK", "I think so."):
        assert letter(reply, options) is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Answer: B. The light is cold and", "B"), ("B. Cold, harsh light\n\nThe clip sh", "B"),
        ("<answer>B</answer> The cl", "B"), ("The answer is B because the", "B"),
        ("A. A warm glow\n\nThe lamp is am", "A"), ("B\n\nThe lamp", "B"), (r"\boxed{B}", "B"),
        ("B", None), ("The answer is A", None), ("The answer is B or", None),
        ("A. A warm glow\n", None), ("A. A warm glow: this would need", None),
        ("Answer: B. Wait, let me look ag", None), ("Option A is correct in part. Option B", None),
        ("There is soft backlight, and", None), ("<think>The answer is B.", None),
        ("The answer is B. But the final answer is", None), ("A. A warm glow\nB. Cold, ha", None),
        ("A.", None), (r"\boxed{B", None),
    ],
)  # fmt: skip
def test_a_cut_off_reply_counts_only_if_its_answer_was_finished(reply, expected):
    assert letter(reply, cut_off=True) == expected


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("B", "bare"), ("<answer>B</answer>", "tag"), (r"\boxed{B}", "box"),
        ('{"answer": "B"}', "json"), ("Answer: B", "declared"), ("B. It is blue.", "opening"),
        ("", "empty"), ("A or B", "hedge"), ("A, B", "several"),
        ("B. Neon colours", "contradiction"), ("<think>B", "only_reasoning"),
        ("I cannot see the video.", "refusal"), ("Answer: E", "not_an_option"), (ECHO, "echo"),
    ],
)  # fmt: skip
def test_the_rule_is_named(reply, rule):
    assert read(reply).rule == rule


def test_an_open_question_has_no_choice():
    assert read("B") == Reading(("B",), "bare")
    with pytest.raises(ValueError, match="open-ended"):
        read_choice("B", QuestionType.OPEN_ENDED, ())
