"""Reading a rating from a reply."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from videoaesbench import InputError, Reply
from videoaesbench.grading.rating import Method, NoScore, read_reasons, read_scores
from videoaesbench.questions.ratings.criteria import WHOLE_VIDEO, choose_criteria

THREE = choose_criteria(["lighting", "colour", "shot size"], [])[1:]  # Shot size comes first.


def scores(reply, criteria=(WHOLE_VIDEO,), method=Method.NUMBER):
    found = read_scores(reply, criteria, method)
    return [None if isinstance(score, NoScore) else score for score in found]


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("3.7", 3.7),
        ("**4.2**", 4.2),
        ("4.", 4),
        ("3,5", 3.5),
        ("3.5/5", 3.5),
        ("3.5 out of 5.0", 3.5),
        ("4.0 (good)", 4),
        ("Good.", 4),
        ("Score: 2.5", 2.5),
        ('```json\n{"rating": 4.1}\n```', 4.1),
        ("\\boxed{3.2}", 3.2),
        ("<answer>3.2</answer>", 3.2),
        ("<think>Perhaps 2.0, or 5?</think>3.4", 3.4),
        ("3.8 - warm light on 2 people.", 3.8),
        ("3.8\n\nThe 16 frames are sharp.", 3.8),
        ("There are 2 dogs, and the light is flat.\n2.6", 2.6),
        ("On a scale from 1.0 (bad) to 5.0 (excellent), I would rate this video a 3.5.", 3.5),
        ("The aesthetic quality is 4.5 because of the light.", 4.5),
        ("It is a solid 3.5/5.", 3.5),
        ("Overall: 3.5<|im_end|>", 3.5),
        ("The quality is about 3.5.", 3.5),
        ("The 16 frames show a beach. 3.5", 3.5),
        ("Good (4.0)", 4),
        ("It lasts about 3.5 seconds.", None),
        ("", None),
        ("0", None),
        ("-2", None),
        ("7.5", None),
        ("72", None),
        ("4/10", None),
        ("I'd give it 4 out of 10.", None),
        ("3 or 4", None),
        ("3-4", None),
        ("Score: 3.5 to 4", None),
        ("Score: 2\nScore: 4", None),
        ("Not good.", None),
        ("There are 3 people in the video.", None),
        ("The frame at 2.50 s is blurred.", None),
        ("1. The light is flat.\n2. The colours are dull.", None),
        ("I can't give a rating from 1 to 5.", None),
        ("I cannot rate this a 5.", None),
        ("<think>I would say 4.0", None),
    ],
)
def test_a_written_number(text, score):
    assert scores(Reply(text)) == [score]


def test_a_number_that_may_have_been_cut_short_or_was_refused_is_no_rating():
    assert scores(Reply("4", "cut_off")) == scores(Reply("4", "refusal")) == [None]
    assert scores(Reply("4.5\nThe light is", "cut_off")) == [4.5]


@pytest.mark.parametrize(
    ("probabilities", "score"),
    [
        ({"good": 0.25, "fair": 0.25}, 3.5),
        ({"bad": 0.1, "poor": 0.2, "fair": 0.3, "good": 0.3, "excellent": 0.1}, 3.1),
        ({"good": 0.01}, None),
        ({"good": math.nan}, None),
        ({}, None),
        (None, None),
    ],
)
def test_the_weighted_level_never_falls_back_on_the_text(probabilities, score):
    reply = Reply("good", probabilities=probabilities)
    assert scores(reply, method=Method.PROBABILITIES) == [score]


@pytest.mark.parametrize(
    "text",
    [
        "shot size: 2.5\nlighting: 3.0\ncolor: 4.5",
        "Here you are.\n1. **Colour:** 4.5\n2. **Lighting:** 3\n3. **Shot size** (how much): 2.5/5",
        '{"shot_size": 2.5, "lighting": 3, "color": 4.5}',
        "| Aspect | Score |\n|---|---|\n| Shot size | 2.5 |\n| Lighting | 3.0 |\n| Color | 4.5 |",
        "Shot size - 2.5; lighting - 3; color - 4.5",
    ],
)
def test_several_numbers_are_found_by_name(text):
    assert scores(Reply(text), THREE) == [2.5, 3, 4.5]


def test_a_missing_or_doubled_line_costs_only_its_own_score():
    assert scores(Reply("lighting: 3\ncolor: 2\ncolor: 4"), THREE) == [None, 3, None]
    assert scores(Reply("2.5\n3\n4.5"), THREE) == [None] * 3


def test_several_levels_are_weighed_where_each_was_written():
    half = math.log(0.5)
    places = [
        *({token: 0} for token in ("shot", " size", ":")),
        {" poor": half, " Bad": half},
        *({token: 0} for token in ("\n", "color", ":")),
        {" Exc": half, " good": half},
        *({token: 0} for token in ("ellent", "\n", "lighting", ":")),
        {" unclear": 0, " good": -9},
    ]
    reply = Reply("".join(next(iter(place)) for place in places), logprobs=places)
    assert scores(reply, THREE, Method.PROBABILITIES) == [1.5, None, 4.5]
    assert scores(Reply(reply.text), THREE, Method.PROBABILITIES) == [None] * 3


def test_reasons_are_found_by_name():
    reply = Reply("**Lighting:** Soft, color-rich light.\ncolor: Muddy, lighting-wise fine.")
    assert read_reasons(reply, THREE) == [
        None,
        "Soft, color-rich light.",
        "Muddy, lighting-wise fine.",
    ]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0159.,/-: \n*é", "score", "color", "out of", "<think>"])))
def test_any_reply_gives_a_score_on_the_scale_or_none(pieces):
    for criteria in ([WHOLE_VIDEO], THREE):
        assert all(s is None or 1 <= s <= 5 for s in scores(Reply("".join(pieces)), criteria))


def test_criteria_come_in_one_order_and_a_typing_slip_is_refused():
    names = [c.name for c in choose_criteria(["color,Composition"], ["Brand fit=our look"])]
    assert names == ["overall", "composition", "color", "brand_fit"]
    assert len(choose_criteria(["all", "color", "overall"], [])) == 13
    for dimensions, own in (["lightning"], []), ([], ["color=mine"]), ([], ["a=1", "a=2"]):
        with pytest.raises(InputError):
            choose_criteria(dimensions, own)
