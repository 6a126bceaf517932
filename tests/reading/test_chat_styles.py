"""Replies in the manner of chat models, on one question about composition."""

import pytest

from videoaesbench.grading.reading import read_choice
from videoaesbench.questions.taxonomy import QuestionType

OPTIONS = [
    "Rule of thirds",
    "Centered composition",
    "Leading lines toward the subject",
    "The frame is not balanced",
]

SINGLE = [
    ("**Answer: B**\n\n**Explanation:**\n- **A. Rule of thirds** – "
     "Incorrect; the subject is centered.\n- **B. Centered composition** "
     "– Correct.\n- **C** – no lines.",
     "B"),
    ("Looking at the frames, the subject stays in the middle. This is a "
     "classic example of **centered composition**.\n\n**Answer: B**",
     "B"),
    ("While the rule of thirds is common, this video uses a centered composition.", "B"),
    ("Although option A is plausible, option B is more accurate.", "B"),
    ("Although A is a possible answer, B is the most accurate.", "B"), ("B is better than A.", "B"),
    ("I prefer B over A.", "B"), ("A is close, but B.", "B"),
    ("The answer is B; A and C are wrong.", "B"), ("The answer is B, A and C are wrong.", "B"),
    ("Answer: B\nConfidence: 90%", "B"),
    ("Answer: B\nReason: the answer is not A, as the subject is central.", "B"),
    ("Answer: B\nExplanation: If we choose A, the subject would be off-centre.", "B"),
    ("B\n\nThe reason the answer is B and not A is symmetry.", "B"),
    ("The correct answer is B. A common mistake is to choose A.", "B"),
    ("Answer: B. The second best answer is C.", "B"),
    ("Answer: B. Another possible answer is C.", "B"),
    ("Answer: B. The least likely answer is C.", "B"),
    ("The answer is B. Many people answer A.", "B"),
    ("The answer is B. The closest distractor is A.", "B"),
    ("The correct option letter is B.", "B"), ("The letter is B", "B"), ("Letter: B", "B"),
    ("Option (B) is the answer", "B"), ("B is my answer", "B"), ("The answer is\nB", "B"),
    ("The answer is...B", "B"), ("The answer is 'B'.", "B"), ("Answer:**B**", "B"),
    ("Answer: [[B]]", "B"), ("B.Centered composition", "B"), ("B)Centered composition", "B"),
    ("B、Centered composition", "B"), ("(B). Centered composition", "B"), ("B. B", "B"),
    ("B B B B", "B"), ("B\nB\nB", "B"), ("A: B", "B"), ("Q: Which?\nA: B", "B"),
    ("Assistant: B", "B"), ("assistant\nB", "B"), ("✅ **B. Centered composition**", "B"),
    ("✅ Correct Answer: **B**", "B"), ("👉 B", "B"), ("**Final Answer:** ✅ B", "B"),
    ("The composition is B.", "B"), ("The video uses B. Centered composition.", "B"),
    ("The video's composition is **B**.", "B"), ("The frame is not balanced", "D"),
    ("The answer is D. The frame is not balanced.", "D"),
    ("Answer: D — the frame isn't balanced", "D"), ("Answer: A. The subject is not centered.", "A"),
    ("A. Not centered.", "A"), ("A) Rule of thirds is used here, not centered composition.", "A"),
    ("Answer: A since the subject is left", "A"), ("The answer is A given the placement.", "A"),
    ("The answer is A in this case.", "A"), ("Answer: A The subject is left.", "A"),
    ("I would say A fits.", "A"), ("The answer is A based on the frames.", "A"),
    ("The answer is A (rule of thirds), which is not B.", "A"), ("So the answer must be A!", "A"),
    ("The answer is: A person walks through the frame.", None),
    ("I'd say a lot is going on.", None), ("The answer is a bit unclear.", None),
    ("The answer can't be A. It must be C.", "C"),
    ("The answer cannot be A or B, so it must be C.", "C"),
    ("We can rule out A, B and D. That leaves C.", "C"),
    ("The answer is probably B, but it could also be C.", None),
    ("I'm torn between B and C.", None), ("B or C, but I lean towards C.", "C"),
    ("Answer: B/C", None), ("The answer is B. Actually, I think C is correct.", "C"),
    ("Answer: B\n\nHmm, on closer look the lines converge. C.", "C"),
    ("Answer: B\nSorry, I meant C.", "C"), ("B. Wait, no, C.", "C"),
    ("The answer is B. However, C is the more accurate answer.", "C"),
    ("My initial answer was B, but now I choose C.", "C"), ("Answer: B -> C", None),
    ("I don't think the answer is B.", None), ("I don't know.", None),
    ("As an AI, I cannot watch videos, but option A is typical of films.", None),
    ("Please answer with A, B, C or D.", None),
    ("Answer with the option's letter from the given choices directly.", None),
    ("Answer: <letter>", None), ("Answer: (A/B/C/D)", None),
    ("Answer with the letter only (A, B, C, or D).\nB", "B"),
    ("Final Answer: The final answer is $\\boxed{B}$. I hope it is correct.", "B"),
    ("<answer>Centered composition</answer>", "B"),
    ("<answer>B. Centered composition</answer> Option A is correct for landscapes.", "B"),
    ("<answer>The video shows centered composition.</answer>", "B"),
    ("<answer>B</answer>\nThe answer A would be wrong.", "B"), ("answer: B\nreason: lines", "B"),
    ('{"answer": "B. Centered composition"}', "B"), ('{"answer": "b"}', "B"), ("{answer: B}", "B"),
    ('{"result": "B"}', "B"),
    ("Step 1: A subject appears.\nStep 2: A line leads in.\nFinal: C", "C"),
    ("In frame A the subject is left; in frame B, right. Answer: C", "C"),
    ("答案：B。A选项错误，因为主体居中。", "B"), ("A项错误；B项正确；C项错误。", "B"),
    ("我认为是B", "B"), ("这个视频的构图是B。", "B"), ("B（居中构图）", "B"),
    ("最终答案：**B**", "B"), ("正确答案是 **B. Centered composition**。", "B"),
    ("Answer: B\n\nWould you like me to explain why A is wrong?", "B"),
    ("Answer: B. Want me to explain?", "B"), ("B?", None),
    ("Answer: B, as opposed to A or C.", "B"),
    ("The answer is B because the subject is neither left nor right, or A would apply.", "B"),
    ("Whether by design or not, the answer is B.", "B"),
    ("With no lines and no thirds the answer is B.", "B"),
    ("Since there are no leading lines the best answer is B.", "B"),
    ("Even if it moves, the answer is B.", "B"),
    ("If you look at the subject, the answer is B.", "B"),
    ("The answer is B if we consider the whole clip.", "B"),
    ("It is a (B) centered composition.", "B"), ("B. The composition is the rule of thirds.", None),
    ("Option A is correct in part. Final answer: the look comes from (B).", "B"),
    ("B. Centered composition?", "B"),
    ("I can't answer this for sure, yet the best option is B.", "B"),
    ("It looks like the rule of thirds, but that is not among the options.", None),
]  # fmt: skip
MULTIPLE = [
    ("A, C and D", "ACD"), ("A,B,D.", "ABD"),
    ("**Answer: A, C**\n\n**Explanation:**\n- **A** is right.\n- **B** is "
     "partly true.\n- **C** is right.",
     "AC"),
    ("A. Rule of thirds\nC. Leading lines toward the subject\n\nThe subject"
     " is left. Centered composition is not used.",
     "AC"),
    ("The correct answers are A (Rule of thirds), C (Leading lines), and D (unbalanced).", "ACD"),
    ("A and also C", "AC"), ("A, and C as well", "AC"),
    ("A. Rule of thirds; C. Leading lines toward the subject", "AC"),
    ("The answer is A, along with C.", "AC"), ("A is correct. So is C.", "AC"),
    ("A is correct, and so is C.", "AC"), ("Not only A but also C.", "AC"),
    ("A, C. B is wrong.", "AC"), ("A and C, B is wrong", "AC"),
    ("The video uses the rule of thirds (A) and leading lines (C).", "AC"),
    ("1. **Rule of thirds**: yes\n2. **Centered composition**: no\n3. "
     "**Leading lines toward the subject**: yes\n4. **The frame is not "
     "balanced**: no",
     "AC"),
    ("**A** – Yes, the subject is left.\n**B** – No, it is not central.\n"
     "**C** – Yes, the road.\n**D** – No.",
     "AC"),
    ("Option A: True. The subject is left.\nOption B: False. It is "
     "correct that..\nOption C: True.\nOption D: False.",
     "AC"),
    ("A. Rule of thirds\nThe subject is left.\nCorrect.\n\nB. Centered "
     "composition\nIt's off-centre.\nIncorrect.\n\nC. Leading lines toward "
     "the subject\nRoad.\nCorrect.\n\nD. The frame is not balanced\n"
     "Incorrect.",
     "AC"),
    ("A, C, and possibly D", None), ("A and C; maybe D.", None), ("A,C,", "AC"), ("A.C", "AC"),
    ("A.C.", "AC"), ("A.B.D", "ABD"), ("a c", "AC"), ("a,b,d", "ABD"), ("DCA", "ACD"),
    ("Answer: A C D", "ACD"), ("A|C", "AC"), ("A, A, C", "AC"),
    ("The correct answers are A and C. The incorrect answers are B and D.", "AC"),
    ("Selected options: A, C", "AC"), ("The options that apply are A and C.", "AC"),
    ("A and C apply.", "AC"), ("Applicable options:\n- A\n- C", "AC"),
    ("The answer is A and C. Option A is the best choice for the framing.", "AC"),
    ("Answer: A, C\n\nA is the correct answer because it is left. C is the"
     " correct answer because of the road.",
     "AC"),
    ("Answer: A, C\n\nI chose A because it's left. I chose C for the road.", "AC"),
    ("I choose A because it is left, and C because of the road.", "AC"),
    ("Answer: A and C. Actually, D is correct too.", "ACD"),
    ("Answer: A, B, C. Wait, B is wrong.", None), ("Answer: A,\nC", "AC"),
    ("The correct answers are A and\nC.", "AC"),
    ("Answer: Rule of thirds, Leading lines toward the subject", "AC"),
    ("Answer: rule of thirds and leading lines", None),
    ("A. Rule of thirds\nB. Centered composition\nC. Leading lines toward the subject", "ABC"),
    ("A, B, C and D are all correct", "ABCD"), ("答案为A、C、D。", "ACD"), ("ACD都正确", "ACD"),
    ("A is true. B is false. C is false. Final answer: B and C are false.", None),
    ("A is true. B is false. So the only false statement is B.", None), ("A-C-D", "ACD"),
]  # fmt: skip
TRUTHS = [
    ("True.\n\nThe statement is accurate: the light is soft.", True),
    ("False. The statement is true only for the first frame.", False),
    ("**False** — the video is not in slow motion.", False),
    ("The statement is **true**. No harsh shadows appear.", True),
    ("Yes, the video has no blur, so the statement is false.", False),
    ("True. There is no blur, no noise, no.", True),
    ("Answer: False\nThe correct answer would be true if it were dark.", False),
    ("My answer: True", True),
    ("It is false to say the video is dark.", False),
    ("TRUE ✅", True),
    ("The video is dark. Therefore, true.", True),
    ("I would say yes.", True),
    ("I'd say no.", False),
    ("No, false.", False),
    ("No. The statement is false.", False),
    ("Mostly true.", True),
    ("True (Yes)", True),
    ("False: the light is hard", False),
    ("The answer is not true.", False),
    ("The answer is not False, it's True.", True),
    ("True and False", None),
    ("True, False", None),
    ("Answer: True/False", None),
    ("Statement: The video is dark.\nTrue", True),
    ("This statement is false, as there is no blur.", False),
    ("正确。视频没有模糊。", True),
    ("不正确，视频很清晰。", False),
    ("答案是：否", False),
    ("答案是正确", True),
    ("答案是是", True),
    ("是", True),
    ("对的", True),
    ("没错", True),
    ("这是错误的", False),
    ("该陈述为真。", True),
    ("不是的", False),
    ("No doubt about it: yes.", True),
    ("No, wait. Yes.", True),
    ("True. Actually, no, it's false.", False),
    ("The claim holds.", None),
    ("There is no way to tell.", None),
    ("No, I cannot view the video.", None),
    ("No, I can't determine that.", None),
    ("Yes, I can help with that. The statement is false.", False),
    ("Yes, I can see the video. False.", False),
    ("0", None),
    ("False positives are common.", None),
    ("True to life.", None),
    ("It is neither true nor false", None),
    ("Yes/No", None),
    ("The answer is no because it's dark", False),
    ("The answer is no longer clear.", None),
    ("Answer: No blur is visible.", None),
    ("True. Hmm, let me check again... yes, true.", True),
]


@pytest.mark.parametrize(("reply", "expected"), SINGLE)
def test_single_choice(reply, expected):
    chosen = read_choice(reply, QuestionType.SINGLE_CHOICE, OPTIONS).chosen
    assert (chosen and "".join(chosen)) == expected


@pytest.mark.parametrize(("reply", "expected"), MULTIPLE)
def test_multiple_choice(reply, expected):
    chosen = read_choice(reply, QuestionType.MULTIPLE_CHOICE, OPTIONS).chosen
    assert (chosen and "".join(chosen)) == expected


@pytest.mark.parametrize(("reply", "expected"), TRUTHS)
def test_true_false(reply, expected):
    assert read_choice(reply, QuestionType.TRUE_FALSE, ()).chosen is expected
