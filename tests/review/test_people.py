"""Reviewers' files, and their grades in a run."""

import json
import random
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import read_rows

import videoaesbench as work
from videoaesbench.errors import InputError
from videoaesbench.review.decisions import Reviews, add_peoples_grades, clean_name, file_stem
from videoaesbench.review.export import export_accepted
from videoaesbench.review.target import Target
from videoaesbench.tasks.quiz.run import claim, load_run


def add(reviews, name, item, points):
    reviews.add(name, mode="grade", id="q", item=item, action="grade", value=points)


def points(folder, item):
    return {name: d.value for name, d in Reviews(folder).latest("grade", item).items()}


def grade_all(client, folder, name, value):
    tab = client(folder)
    for place in (0, 1):
        tab.decide(name, place, "grade", value)
    assert tab.post("update") == {"updated": True}
    return tab


def test_no_two_names_share_a_file(tmp_path):
    names = ["Ann", "Änn", "a/b", "a\\b", "../a-b", "..", "CON", "nul.txt", "𠮷" * 100, "𠮷" * 99]
    reviews = Reviews(tmp_path / "reviews")
    for name in names:
        add(reviews, clean_name(name), "one", 1)
    assert len({path.name.casefold() for path in reviews.folder.iterdir()}) == len(names)
    assert list(points(reviews.folder, "one")) == names


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(min_size=1))
def test_any_name_is_one_short_path_component(name):
    stem = file_stem(name)
    assert not set(stem) & set('./\\:*?"<>|\0')
    assert len(stem.encode()) < 200


def test_a_name_has_one_spelling():
    assert clean_name(" Zoe\u0308  B\n") == "Zoë B"
    for bad in ("", "  ", "a\x1b[2J", "x" * 101):
        with pytest.raises(InputError, match="A name needs"):
            clean_name(bad)


def test_a_line_torn_anywhere_loses_nothing_else(tmp_path):
    add(Reviews(tmp_path), "李", "one", 1)
    line = next(tmp_path.iterdir()).read_bytes()
    for torn in [*(line[:cut] for cut in range(1, len(line) - 1, 7)), line[:28], b"\0\0\0"]:
        [path] = tmp_path.iterdir()
        path.write_bytes(line + torn)
        add(Reviews(tmp_path), "李", "two", 2)
        assert (points(tmp_path, "one"), points(tmp_path, "two")) == ({"李": 1}, {"李": 2})


def test_a_later_decision_wins_though_the_clock_went_back(tmp_path):
    add(Reviews(tmp_path), "Ann", "one", 0)
    [path] = tmp_path.iterdir()
    row = json.loads(path.read_text()) | {"at": f"{datetime.now().year + 1}-01-01T00:00:00+00:00"}
    path.unlink()
    (tmp_path / "z copy.jsonl").write_text(json.dumps(row), encoding="utf-8-sig")
    add(Reviews(tmp_path), "Ann", "one", 2)
    assert points(tmp_path, "one") == {"Ann": 2}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "newer videoaesbench"),
        ('"value": 1', '"value": 7', "no value for 'grade'"),
        ('"value": 1', '"value": true', "no value for 'grade'"),
        ('"reviewer"', '"who"', "reviewer: Field required"),
        ("{", "id,points", "not a reviewer's decision"),
    ],
)
def test_a_bad_line_is_named(tmp_path, old, new, message):
    add(Reviews(tmp_path), "Ann", "one", 1)
    [path] = tmp_path.iterdir()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"{path.name}, line 1.*{message}"):
        Reviews(tmp_path)


def test_grades_are_bound_to_the_reply(client, make_run):
    grade_all(client, make_run().folder, "Ann", 2)
    rerun = make_run({"secret-3": "Another reply.", "secret-4": "It is harsh."})
    assert [grade.score for grade in rerun.grades[3:]] == [None, 1.0]


def test_adding_grades_is_idempotent_and_follows_the_files(client, make_run):
    before = make_run()
    grade_all(client, before.folder, "Ann", 2)
    run = load_run(before.folder)
    again = add_peoples_grades(run.folder, run.questions, run.grades, ())
    assert all(new is old for new, old in zip(again, run.grades, strict=True))
    shutil.rmtree(run.folder / "reviews")
    assert add_peoples_grades(run.folder, run.questions, run.grades, ()) == list(before.grades)


def test_people_give_agreement_beside_a_judge_and_stay_blind(client, make_run):
    def hidden_judge(request):
        return "For a hidden reason.\nScore: 2"

    folder = make_run(judge=hidden_judge, audit=0).folder
    tab = grade_all(client, folder, "Hidden Ann", 0)
    run = load_run(folder)
    assert [grade.score for grade in run.grades[3:]] == [1, 1]
    [agreement] = run.summary["judging"]["agreement"]
    assert (agreement["between"], agreement["value"]) == ("judge_and_person", 0)

    card = tab.card("Ben", 0)
    assert (card["points"], card["done"]) == (None, False)
    seen = [card, tab.post("start"), tab.post("progress", name="Ben"), tab.post("update")]
    assert "hidden" not in json.dumps(seen).lower()
    assert make_run(judge="human").grades[3].score == 0


def test_files_merge_by_being_copied(client, make_run):
    folder = make_run().folder
    shutil.copytree(folder, "elsewhere")
    tab = grade_all(client, folder, "Ann", 2)
    grade_all(client, "elsewhere", "Ben", 1)
    shutil.copytree("elsewhere/reviews", folder / "reviews", dirs_exist_ok=True)
    assert tab.post("progress", name="Ben")["done"] == [True, True]
    assert work.load_run(folder).grades[3].score == 0.75
    tab.post("update")
    assert json.loads(Path(folder, "summary.json").read_text())["overall"]["accuracy"] == 70


def test_results_wait_for_a_run_that_is_writing(client, make_run):
    folder = make_run().folder
    tab = client(folder)
    with claim(folder):
        tab.decide("Ann", 0, "grade", 2)
        assert tab.post("update") == {"updated": False}
    assert "another run is writing" in tab.told[0]


def test_only_real_replies_are_graded(client, make_run):
    tab = client(make_run({"secret-3": "", "secret-4": "Soft."}).folder)
    assert tab.card("Ann", 0)["of"] == 1
    for value in (3, -1, True, "2", None, 1.0):
        tab.decide("Ann", 0, "grade", value, status=422)
    with pytest.raises(InputError, match="no open-ended reply"):
        client(make_run({}).folder)


def test_copying_folders_over_each_other_in_any_order_loses_nothing(tmp_path):
    dice, folders, latest = random.Random(0), [tmp_path / name for name in "abc"], {}
    for _ in range(80):
        source, target = dice.sample(folders, 2)
        name, item, value = dice.choice(["Ann", "Ben"]), dice.choice("uvwxyz"), dice.randrange(3)
        add(Reviews(source), name, item, value)
        latest.setdefault(item, {})[name] = value
        if dice.random() < 0.4:
            shutil.copytree(source, target, dirs_exist_ok=True)
    for source in folders[1:]:
        shutil.copytree(source, folders[0], dirs_exist_ok=True)
    assert {item: points(folders[0], item) for item in latest} == latest


def test_review_files_of_format_1_open_whole(client):
    stored = Path(__file__).parents[1] / "stored"
    for folder in ("format-1", "reviews-format-1"):
        shutil.copytree(stored / folder, ".", dirs_exist_ok=True)
    exported = read_rows("checked.jsonl")
    result = export_accepted(Target("drafts.jsonl"), Path("checked.jsonl"), reviewers=2)
    assert (read_rows("checked.jsonl"), result.notes) == (exported, [])
    assert (result.agreement.value, result.agreement.kappa.value) == (75, -14.29)
    assert result.agreement.kappa.ci95[0] == -100

    test = client("questions.jsonl", reviews=Path("test-reviews"))
    test.decide("R1", 1, "answer", "A, C")
    assert [test.card("R1", at)["answer"] for at in range(4)] == [
        "A",
        "A, C",
        "True",
        "Soft light.",
    ]
    assert [client("run").card(name, 0)["points"] for name in ("R1", "R2")] == [1, 2]
