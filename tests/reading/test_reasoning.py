import pytest

from videoaesbench.grading.reading import split_reasoning


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (" Warm light. ", ("Warm light.", None)), ("a < b [sic]", ("a < b [sic]", None)),
        ("<think>Hm.</think>\nB", ("B", "Hm.")), ("<Thinking>Hm.</Thinking>B", ("B", "Hm.")),
        ("[THINK]Hm.[/THINK]B", ("B", "Hm.")), ("◁think▷Hm.◁/think▷B", ("B", "Hm.")),
        ("<seed:think>Hm.</seed:think>B", ("B", "Hm.")),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channe"
         "l|>final<|message|>B",
         ("B", "Hm.")),
        ("<think>\n\n</think>B", ("B", None)), ("Hm.</think>B", ("B", "Hm.")),
        ("Hm.</think>", ("", "Hm.")), ("<think>Hm, B", ("", "Hm, B")),
        ("<think>Hm.</think>B<think>Or", ("", "B\nHm.\nOr")),
        ("<think><think>Hm.</think>B", ("B", "Hm.")),
        ("<think>One.</think>B<think>Two.</think>", ("B", "One.\nTwo.")),
        ("<think>Hm.</think>B</think>", ("B", "Hm.")),
        ("<think>One<reflection>two</reflection>three</think>B", ("B", "One\ntwo\nthree")),
        ("<answer>B</answer><reason>It is blue.</reason>", ("<answer>B</answer>", "It is blue.")),
    ],
)  # fmt: skip
def test_reasoning_is_parted_from_the_answer(reply, expected):
    assert split_reasoning(reply) == expected
