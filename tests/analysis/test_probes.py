import random

import pytest
from analysis.made_up import TRUE_FALSE, answered, question, summarise


def probes(edits=("exposure",), each=16, always_true=False):
    def probe(edit, strength, n):
        extra = {
            "edit": edit if strength else "none",
            "asks_about": edit,
            "strength": strength,
            "unit": "stops of exposure",
            "source_video": f"v{n % 3}",
        }
        key = strength > 0 if always_true else n % 2 == 0
        return question(f"{edit}{strength}-{n}", TRUE_FALSE, answer=key, extra=extra)

    return [probe(e, s, n) for e in edits for s in (0, 0.3, 0.7, 1.5) for n in range(each)]


def curves(questions, answer):
    return summarise(questions, answered(questions, map(answer, questions)))["probes"]


def sees_from(threshold):
    return lambda q: q.answer if not 0 < q.extra["strength"] < threshold else False


@pytest.mark.parametrize("always_true", [False, True])
def test_the_smallest_change_noticed(always_true):
    curve = curves(probes(always_true=always_true), sees_from(0.7))["exposure"]
    assert (curve["threshold"], curve["words"]) == (0.7, "0.7 stops of exposure")
    assert [point["strength"] for point in curve["points"]] == [0, 0.3, 0.7, 1.5]
    assert [point["accuracy"] for point in curve["points"]][2:] == [100, 100]


@pytest.mark.parametrize("always_true", [False, True])
@pytest.mark.parametrize("habit", [True, False])
@pytest.mark.parametrize("catches", [True, False])
def test_a_fixed_answer_earns_no_threshold(always_true, habit, catches):
    questions = [q for q in probes(always_true=always_true) if catches or q.extra["strength"]]
    assert curves(questions, lambda q: habit)["exposure"]["threshold"] is None


def test_guessing_earns_no_threshold_even_with_every_unchanged_clip_right():
    questions, dice = probes(edits="abcdefgh", each=4), random.Random(0)

    def guess(q):
        return dice.random() < 0.5 if q.extra["strength"] else q.answer

    lucky = [any(c["threshold"] for c in curves(questions, guess).values()) for _ in range(60)]
    assert sum(lucky) <= 1


def test_missing_the_strongest_edit_is_not_noticing():
    curve = curves(probes(), lambda q: q.extra["strength"] < 1 and q.answer)["exposure"]
    assert curve["outcome"] == "none"


def test_a_few_right_answers_prove_nothing():
    assert curves(probes(each=2), sees_from(0))["exposure"]["outcome"] == "too_few"


@pytest.mark.parametrize("strength", [None, "high", [1], "nan", 10**400])
def test_other_sets_may_use_the_same_field_names(strength):
    questions = [question(0, extra={"edit": "cut", "strength": strength})]
    assert curves(questions, lambda q: q.answer) is None
