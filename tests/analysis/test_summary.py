import json
from dataclasses import replace
from itertools import combinations

import pytest
from analysis.made_up import (
    MULTIPLE,
    OPEN,
    SINGLE,
    TRUE_FALSE,
    answered,
    graded,
    question,
    summarise,
)
from statsmodels.stats.inter_rater import cohens_kappa

from videoaesbench.analysis.judges import same_model
from videoaesbench.grading.grade import AuditResult, Grade, Status, Verdict


def test_the_papers_row_for_claude():
    counts = {SINGLE: (539, 735), MULTIPLE: (209, 322), TRUE_FALSE: (265, 385), OPEN: (211, 362)}
    questions = [question(f"{t}{n}", t) for t, (_, of) in counts.items() for n in range(of)]
    scores = [float(n < right) for right, of in counts.values() for n in range(of)]
    scores[-1] = 0.5
    summary = summarise(questions, graded(questions, scores), judges=["openai:j"])
    assert summary["complete"]
    assert [summary["overall"][key] for key in ("n", "of", "accuracy")] == [1804, 1804, 67.88]
    assert summary["overall"]["ci95"] == pytest.approx([65.7, 70.0], abs=0.05)
    types = summary["by_type"].values()
    assert [own["accuracy"] for own in types] == [73.33, 64.91, 68.83, 58.43]
    assert [own["chance"] for own in types] == [25, 9.09, 50, None]
    assert summary["by_type"]["true_false"]["chance_corrected"]["value"] == 37.66
    assert summary["macro"]["type"]["value"] == pytest.approx(66.37, abs=0.01)
    assert summary["status"] == {
        "graded": 1804,
        "no_answer": 0,
        "failed": 0,
        "unjudged": 0,
        "not_asked": 0,
    }
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary


def test_without_a_judge_slices_cover_closed_questions():
    questions = [question(n, t, source="ugc") for n, t in enumerate([SINGLE, OPEN, OPEN])]
    grades = [
        Grade("0", Status.GRADED, score=1.0, exact=True),
        Grade("1", Status.UNJUDGED),
        Grade("2", Status.NO_ANSWER, score=0.0),
    ]
    summary = summarise(questions, grades)
    assert summary["complete"] and summary["closed_only"] and summary["overall"] is None
    assert summary["by_source"]["ugc"].items() >= {"n": 1, "of": 3, "accuracy": 100}.items()
    assert summary["by_type"]["open_ended"].items() >= {"accuracy": None, "ci95": None}.items()
    assert summary["exact_match"]["accuracy"] == 100
    assert not summarise(questions, grades, judges=["openai:j"])["complete"]

    grades[1] = Grade("1", Status.GRADED, score=0.5, verdicts=(Verdict("human:Al", 0, 1, ""),))
    assert summarise(questions, grades)["overall"]["accuracy"] == 50


def test_failures_are_never_wrong_answers():
    questions = [question(n) for n in range(5)]
    grades = graded(questions, [1.0, 1.0, 0.0, None, None])
    grades[3] = replace(grades[3], cut_off=True)
    summary = summarise(questions, grades[:4])
    assert not summary["complete"] and summary["cut_off"] == 1
    assert summary["overall"]["accuracy"] == 66.67 and summary["exact_match"]["n"] == 3
    assert summary["reach"] == {"coverage": 60, "lowest": 40, "highest": 80}


@pytest.mark.parametrize("kinds", [[], [SINGLE, MULTIPLE, TRUE_FALSE, OPEN], [OPEN]])
@pytest.mark.parametrize("judges", [[], ["openai:j"]])
def test_nothing_scored_is_still_json(kinds, judges):
    summary = summarise([question(kind, kind) for kind in kinds], [], judges=judges)
    assert json.loads(json.dumps(summary, allow_nan=False))["closed"]["accuracy"] is None


def test_chance_follows_the_set_and_the_control():
    def chance(questions, control=None):
        grades = graded(questions, [1.0] * len(questions))
        return summarise(questions, grades, control=control)["overall"]["chance"]

    assert chance([question(0, options=("a", "b", "c"))]) == 33.33
    assert chance([question(0, MULTIPLE), question(1, MULTIPLE, answer=("C",))]) == 6.67
    assert chance([question(0)], "rotated") == 0.39
    assert chance([question(0, options=("a", "b", "c", "All of the above"))], "rotated") == 1.56
    assert chance([question(0, TRUE_FALSE)], "rotated") == 50


def test_edits_of_one_video_are_one_unit():
    questions = [question(n, extra={"source_video": f"v{n % 4}"}) for n in range(200)]
    overall = summarise(questions, graded(questions, [n % 2 for n in range(200)]))["overall"]
    assert overall["videos"] == 4 and overall["ci95"][0] < 20


def test_pairs_that_share_videos_are_not_independent():
    pairs = list(combinations("abcdefghij", 2))
    questions = [question(n, videos=pair) for n, pair in enumerate(pairs)]
    scores = [float("a" not in pair and "b" not in pair) for pair in pairs]
    overall = summarise(questions, graded(questions, scores))["overall"]
    assert overall["videos"] == 10 and overall["ci95"][1] - overall["ci95"][0] > 50


def test_response_bias():
    questions = [question(n, answer=("ABCD"[n % 4],)) for n in range(40)]
    questions += [question("m1", MULTIPLE), question("m2", MULTIPLE, answer=("A", "B", "C"))]
    questions += [question(f"t{n}", TRUE_FALSE, answer=n < 3) for n in range(4)]
    choices = [("C",)] * 40 + [("A", "C", "D"), ("A",)] + [True] * 4
    habits = summarise(questions, answered(questions, choices))["habits"]
    assert habits["single_choice"]["lean"].items() >= {"letter": "C", "value": 75}.items()
    assert habits["single_choice"]["lean"]["real"]
    assert [figure["value"] for figure in habits["multiple_choice"].values()] == [50, 40]
    assert habits["true_false"]["balanced_accuracy"]["value"] == 50
    assert habits["true_false"]["share_true"].items() >= {"value": 100, "keys": 75}.items()


def test_judges_their_agreement_and_their_audit():
    points = {"openai:a": [2, 2, 1, 0, 0, 1], "human:Al": [2, 1, 1, 0, 2, None]}
    questions = [question(n, OPEN) for n in range(6)]
    grades = [
        Grade(
            str(n),
            Status.GRADED,
            score=points["openai:a"][n] / 2,
            verdicts=(
                *(Verdict(judge, 0, own[n], "") for judge, own in points.items()),
                Verdict("openai:a", 1, points["openai:a"][n], ""),
            ),
        )
        for n in range(6)
    ]
    audit = [AuditResult("openai:a", "order", str(n), 0, p) for n, p in enumerate([0, 2, None])]
    judging = summarise(
        questions, grades, judges=["openai:a", "human"], model="openai:a@http://h/v1", audit=audit
    )["judging"]
    model, person = judging["each"]
    assert (model["score"]["value"], person["score"]["value"], person["score"]["n"]) == (50, 60, 5)
    assert model["is_model_under_test"] and not person["is_model_under_test"]
    assert model["audit"]["order"].items() >= {"n": 2, "of": 3, "value": 50}.items()
    people, rounds = judging["agreement"]
    assert (people["between"], people["value"]) == ("judge_and_person", 60)
    kappa = cohens_kappa([[1, 0, 1], [0, 1, 0], [0, 1, 1]]).kappa
    assert people["kappa"]["value"] == pytest.approx(100 * kappa, abs=0.01)
    assert (rounds["between"], rounds["value"]) == ("rounds", 100)


@pytest.mark.parametrize(
    "a, b, same",
    [
        ("openai:Qwen/Qwen3@http://a/v1", "local:/models/qwen3/", True),
        ("openai:gpt-5", "openai:gpt-5-2025-08-07", True),
        ("openai:gpt-5", "openai:gpt-5-mini", False),
        ("openai:a@http://h/v1", "openai:b@http://h/v1", False),
        ("python:a:ask", "python:b:ask", False),
        ("", "", False),
    ],
)
def test_a_judge_that_is_the_model(a, b, same):
    assert same_model(a, b) is same


def test_model_labels_are_named():
    questions = [question(0), question(1, extra={"dimension_labelled_by": "model"})]
    assert summarise(questions, [])["model_labelled"] == ["dimensions"]
