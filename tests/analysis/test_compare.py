import json
from dataclasses import replace

import pytest
from analysis.made_up import OPEN, by_luck, graded, question, varied

from videoaesbench.analysis import compare
from videoaesbench.analysis.matching import ScoredRun, flatten
from videoaesbench.analysis.summary import in_order, summarise
from videoaesbench.errors import InputError
from videoaesbench.grading.grade import Grade, Status

QUESTIONS = varied(400)


def scored(name, questions, grades, settings=None, videos=None):
    settings, grades = settings or {}, in_order(questions, grades)
    summary = summarise(
        questions, grades, judges=settings.get("judges", ()), control=settings.get("control")
    )
    model = settings.get("model", name)
    return ScoredRun(
        name, name, model, questions, grades, summary, dict(flatten(settings)), videos or {}
    )


def compare_runs(runs):
    return compare.compare_runs(runs).to_json()


def run(name, accuracy, seed=0, **settings):
    usual = {"model": name, "judges": ("j",), "sampling": {"frames": 16}}
    return scored(name, QUESTIONS, by_luck(QUESTIONS, accuracy, seed), usual | settings)


def test_ranking_shows_ties_and_real_gaps():
    comparison = compare_runs([run("weak", 0.3, 1), run("a", 0.7, 2), run("b", 0.7, 3)])
    assert [entry["rank"] for entry in comparison["ranking"]] == [1, 1, 3]
    first, _, last = comparison["pairs"]
    scores = {entry["name"]: entry["accuracy"] for entry in comparison["ranking"]}
    assert (first["a"], first["b"]) == ("weak", "a")
    assert first["difference"] == pytest.approx(scores["a"] - scores["weak"])
    assert first["ci95"][0] < first["difference"] < first["ci95"][1]
    assert first["real"] and first["p_value"] > first["p_raw"] and not last["real"]
    words = " ".join(comparison["findings"])
    assert "are tied" in words and "beats weak" in words and "would detect a gap" in words
    assert "are tied" in comparison["findings"][0] and "beats weak" in comparison["findings"][1]
    assert comparison["caveats"] == []
    assert json.loads(json.dumps(comparison, allow_nan=False)) == comparison


def test_equal_models_rarely_show_a_gap_in_any_slice():
    questions, alarms = varied(144), 0
    for seed in range(25):
        runs = [scored(str(n), questions, by_luck(questions, 0.6, 3 * seed + n)) for n in range(3)]
        alarms += "No gap within" not in " ".join(compare_runs(runs)["findings"])
    assert alarms <= 2


def test_every_differing_setting_is_named():
    other = run("b", 0.5, judges=("k",), sampling={"frames": 8})
    other = replace(other, grades=[replace(grade, reply="B") for grade in other.grades])
    comparison = compare_runs([run("a", 0.5), other])
    assert comparison["differences"]["sampling.frames"] == {"a": 16, "b": 8}
    assert set(comparison["differences"]) == {"model", "judges", "sampling.frames"}
    assert "Different judges" in comparison["caveats"][-1]


@pytest.mark.parametrize(
    "change",
    [{"question": "Other?"}, {"options": ("w", "x")}, {"answer": ("B",)}, {"videos": ("x",)}],
)
def test_only_common_scored_questions_count(change):
    ours = [question(n) for n in range(4)]
    theirs = [replace(ours[0], **change), *ours[1:], question(9)]
    a = scored("a", ours, graded(ours, [1, 1, None, 0]))
    b = scored("b", theirs[::-1], graded(theirs, [0, 1, 1, 1, 1]))
    comparison = compare_runs([a, b])
    assert (comparison["n"], comparison["changed"]) == (2, 1)
    assert comparison["pairs"][0]["difference"] == 50
    assert comparison["left_out"] == {"a": 2, "b": 3}


def test_videos_go_by_their_content():
    def side(name, video, digest):
        questions = [question(0, videos=(video,))]
        return scored(name, questions, graded(questions, [1]), videos={video: digest})

    assert compare_runs([side("a", "x.mp4", "1"), side("b", "renamed.mp4", "1")])["n"] == 1
    with pytest.raises(InputError, match="no scored question in common"):
        compare_runs([side("a", "x.mp4", "1"), side("b", "x.mp4", "2")])


def test_refusals_alone_never_stand_for_open_ended_questions():
    questions = [question(0), question(1, OPEN)]
    unjudged = [Grade("0", Status.GRADED, score=1), Grade("1", Status.NO_ANSWER, score=0)]
    judged = scored("b", questions, graded(questions, [1, 1]), {"judges": ["j"]})
    comparison = compare_runs([scored("a", questions, unjudged), judged])
    assert comparison["n"] == 1 and comparison["closed_only"]


def test_adding_controls_changes_no_verdict_between_models():
    models = [run("m", 0.8), run("other", 0.7)]
    controls = [run(name, 0.3, model="m", control=name) for name in ("blind", "shuffled")]

    alone, beside = (compare_runs(runs)["pairs"][0] for runs in (models, models + controls))

    assert alone == beside


def test_controls_say_where_the_score_comes_from():
    runs = [
        run("blind", 0.3, model="m", control="blind"),
        run("other", 0.9),
        run("m", 0.8),
        run("still", 0.79, model="m", control="one-frame", sampling={"frames": 8}),
    ]
    comparison = compare_runs(runs)
    seeing, motion = comparison["controls"]
    assert seeing["run"] == "m" and seeing["real"] and 40 < seeing["ci95"][0] < 50
    assert 0 < motion["difference"] < 3 and not motion["real"]
    assert motion["also_differs"] == ["sampling.frames"]
    assert "points from seeing the video, a gap that is real" in " ".join(comparison["findings"])


def test_a_control_is_no_contestant():
    comparison = compare_runs(
        [run("m", 0.8), run("blind", 0.6, model="m", control="blind"), run("other", 0.4)]
    )
    ranks = [(own["name"], own["rank"]) for own in comparison["ranking"]]
    assert ranks == [("m", 1), ("other", 2), ("blind", None)]
    assert comparison["findings"][0].startswith("m beats other")
    assert comparison["worse"] == ["other"]


def test_equal_scores_share_a_rank():
    questions = [question(n) for n in range(100)]
    right = {"top": range(60), "unlike": range(50, 100), "like": range(50)}
    runs = [
        scored(name, questions, graded(questions, [n in own for n in range(100)]))
        for name, own in right.items()
    ]
    assert [own["rank"] for own in compare_runs(runs)["ranking"]] == [1, 2, 2]


def test_the_same_replies_under_two_judges_are_one_model():
    strict, other = run("m", 0.5), run("other", 0.55, seed=1)
    other = replace(other, grades=[replace(grade, reply="B") for grade in other.grades])
    kind = [
        g if q.closed else replace(g, score=1)
        for q, g in zip(QUESTIONS, strict.grades, strict=True)
    ]
    lenient = scored("lenient", QUESTIONS, kind, {"model": "m", "judges": ("k",)})

    comparison = compare_runs([lenient, strict, other])

    standings = {own["name"]: own for own in comparison["ranking"]}
    assert standings["lenient"]["rank"] == standings["m"]["rank"]
    assert standings["lenient"]["same_replies_as"] == "m"
    assert comparison["pairs"][0]["family"] == "judges" and "m" not in comparison["worse"]
    words = " ".join(comparison["findings"])
    assert "are the same replies" in words and "lenient beats" not in words


def test_runs_that_could_stop_early_pay_for_each_look_and_keep_their_evidence():
    a, b = run("a", 0.75, 1), run("b", 0.6, 2)
    dropped = scored("dropped", QUESTIONS[:24], graded(QUESTIONS[:24], [0] * 24))
    plain = compare_runs([a, b])["pairs"][0]

    comparison = compare_runs([replace(each, looks=7) for each in (a, b, dropped)])

    pair = comparison["pairs"][0]
    assert (pair["n"], pair["p_raw"]) == (400, pytest.approx(7 * plain["p_raw"]))
    assert pair["ci95"][0] < plain["ci95"][0] and pair["detectable"] > plain["detectable"]
    ranking = [(own["name"], own["rank"], own["n"]) for own in comparison["ranking"]]
    assert ranking == [("a", 1, 400), ("b", 2, 400), ("dropped", 3, 24)]
    assert "could stop early" in comparison["caveats"][0]
