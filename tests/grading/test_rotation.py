import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from videoaesbench.grading.rotation import rotations
from videoaesbench.questions.question import LETTERS, Question
from videoaesbench.questions.taxonomy import QuestionType


def question(options, key=("A",)):
    return Question("q", ("v",), QuestionType.MULTIPLE_CHOICE, "Which?", key, tuple(options))


def right_options(asked):
    return {asked.options[LETTERS.index(letter)] for letter in asked.answer}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.booleans(), min_size=2, max_size=8).filter(any))
def test_each_option_takes_each_place_and_the_key_follows(rights):
    key = tuple(letter for letter, right in zip(LETTERS, rights, strict=False) if right)
    original = question([f"option {n}" for n in range(len(rights))], key)

    turned = rotations(original)

    assert turned[0] == original
    assert all(right_options(each) == right_options(original) for each in turned)
    for place in range(len(rights)):
        assert {each.options[place] for each in turned} == set(original.options)


@pytest.mark.parametrize(
    "last",
    ["All of the above", "None of these.", "all of the above are correct", "以上都不对", "Neither"],
)
def test_an_option_about_the_others_stays_in_place(last):
    turned = rotations(question(["Warm", "Cold", "Flat", last]))

    assert [each.options[3] for each in turned] == [last] * 3


@pytest.mark.parametrize(
    "last", ["All light comes from above", "Both warm and cold", "A cold glow"]
)
def test_an_ordinary_option_moves(last):
    assert len(rotations(question(["Warm", "Cold", "Flat", last]))) == 4


def test_options_that_another_names_by_letter_stay_too():
    turned = rotations(question(["Warm", "Cold", "Flat", "Hard", "Both A and B"]))

    assert [each.options for each in turned[1:]] == [
        ("Warm", "Cold", "Hard", "Flat", "Both A and B")
    ]
