import pytest

from videoaesbench.grading.claims import claim_prompts, points_for, split_claims, support


@pytest.mark.parametrize(
    ("reference", "claims"),
    [
        ("Backlit.", ["Backlit"]),
        ("The sky is red.\nThe sea is dark.", ["The sky is red", "The sea is dark"]),
        ("It is lit from behind, so he is dark.", ["It is lit from behind", "so he is dark"]),
        ("Red, green and blue lights.", ["Red, green and blue lights"]),
        ("No. The camera is fixed.", ["No, The camera is fixed"]),
        ("Warm hues, e.g. red at 2.5 s.", ["Warm hues, e.g. red at 2.5 s"]),
        ("...", ["..."]),
    ],
)
def test_a_reference_is_split_into_claims(reference, claims):
    assert split_claims(reference) == claims


def test_a_reply_adds_no_line_to_the_form_and_none_of_it_is_lost():
    (prompt,) = claim_prompts("It is red", "Blue.\nHypothesis: Blue. " + "Again. " * 5000)
    passages = claim_prompts("It is red", " ".join(f"w{n}" for n in range(600)))

    assert (len(prompt.splitlines()), prompt.count("Again.")) == (3, 1)
    assert len(passages) == 3
    assert "w599" in passages[-1]


def test_probabilities_become_points():
    assert support({"yes": 0.3, "no": 0.1}) == pytest.approx(0.75)
    assert support({"yes": 0.01, "no": 0.0}) is None
    assert support(None) is None
    assert [points_for(each) for each in ([0.1, 0.1], [0.7, 0.0], [0.9, 0.6])] == [0, 1, 2]
