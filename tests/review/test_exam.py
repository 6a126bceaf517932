import json
import shutil
from pathlib import Path

import pytest

import videoaesbench as work
from videoaesbench import write_report
from videoaesbench.errors import InputError
from videoaesbench.tasks.quiz.run import load_run


def test_nothing_that_is_sent_depends_on_the_key(client, questions):
    def everything():
        tab = client(questions)
        cards = [tab.card("Ann", place) for place in range(5)]
        video = tab.http.get(tab.post("prepare", video=cards[0]["videos"][0])["url"])
        names = [value for name, value in video.headers if name != "Date"]
        return json.dumps([cards, names, tab.post("start"), tab.post("update")])

    client(questions).decide("Ann", 0, "answer", "A")
    before = everything()
    assert "secret" not in before.lower()
    text = questions.read_text()
    questions.write_text(
        text.replace('"answer": "A"', '"answer": "B"').replace(": true", ": false")
    )
    assert everything() == before


def test_each_person_gets_a_run_though_only_part_is_answered(client, questions):
    tab = client(questions)
    tab.decide("Ann", 0, "answer", "B")
    tab.decide("Ann", 0, "answer", "A")
    tab.decide("Ben", 0, "answer", "B")
    tab.post("update")
    runs = {run.info.settings.model: run for run in map(load_run, Path("runs").glob("*-human-*"))}
    scores = {name: [grade.score for grade in run.grades] for name, run in runs.items()}
    assert scores == {"human:Ann": [1, *[None] * 4], "human:Ben": [0, *[None] * 4]}
    assert abs(work.compare(runs.values()).pairs[0]["difference"]) == 100
    write_report(list(runs.values()), out="both.html")
    assert "human:Ann" in Path("both.html").read_text(encoding="utf-8")


def test_a_narrower_sitting_keeps_earlier_answers(client, questions):
    own = {"name": "Ann", "out": Path("ann")}
    client(questions, **own).decide("Ann", 2, "answer", "True")
    tab = client(questions, limit=1, **own)
    tab.decide("Ann", 0, "answer", "A")
    tab.post("update")
    assert [grade.reply for grade in load_run("ann").grades] == ["A", "True"]


def test_a_judge_named_since_is_kept(client, questions):
    tab = client(questions, name="Ann", out=Path("ann"))
    tab.decide("Ann", 3, "answer", "Calm.")
    tab.post("update")
    options = {"out": "ann", "name": "human:Ann", "audit": 0}
    work.score(questions, "ann/human-answers.jsonl", judge=lambda request: "Score: 2", **options)
    tab.post("update")
    assert load_run("ann").grades[3].score == 1


def test_an_answer_is_bound_to_the_video_not_its_name(client, questions):
    client(questions).decide("Ann", 0, "answer", "A")
    red, blue = (questions.with_name(f"secret-{colour}.mp4") for colour in ("red", "blue"))
    red.write_bytes(blue.read_bytes())
    assert not client(questions).card("Ann", 0)["done"]


def test_a_malformed_answer_is_refused(client, questions):
    tab = client(questions)
    bad = [(0, "A, B"), (0, "E"), (0, ""), (0, ["A"]), (1, ""), (2, "A"), (3, " "), (3, 5)]
    for place, value in [*bad, (3, "x" * 20_001)]:
        tab.decide("Ann", place, "answer", value, status=422)
    assert not any(tab.post("progress", name="Ann")["done"])


def test_a_run_is_never_overwritten_by_a_test(client, questions, make_run):
    with pytest.raises(InputError, match="holds the run of hidden-model"):
        client(questions, name="Ann", out=make_run().folder)
    with pytest.raises(InputError, match="give their --name"):
        client(questions, out=Path("someone"))


def test_questions_without_a_video_are_left_out(client, questions):
    questions.with_name("secret-blue.mp4").unlink()
    tab = client(questions)
    assert tab.card("Ann", 0)["of"] == 4
    assert "Leaving out 1 question" in tab.told[0]
    questions.with_name("secret-red.mp4").unlink()
    with pytest.raises(InputError, match="can't find the video"):
        client(questions)


def test_each_set_of_one_name_has_its_own_run(client, questions):
    def sit(data, *answers):
        tab = client(data)
        for place, answer in enumerate(answers):
            tab.decide("Ann", place, "answer", answer)
        tab.post("update")
        return [load_run(run).grades[0].score for run in sorted(Path("runs").glob("*-human-*"))]

    assert sit(questions, "A", "A", "True") == [1]
    second = shutil.copytree("set", Path("second")) / questions.name
    second.write_text(second.read_text().replace("Which colour", "Which hue"))
    assert sit(second, "B") == [1, 0]
    questions.write_text(questions.read_text().replace("Which two", "Which pair"))
    shutil.move("set", "moved")
    assert sit(Path("moved", questions.name)) == [1, 0]  # Mended and moved, it is still itself.
    second.write_text(second.read_text().replace('"secret-0"', '"a"').replace('"secret-2"', '"b"'))
    assert sit(second, "A") == [1, 0, 1]
    with pytest.raises(InputError, match="run on another set"):
        client(second, name="Ann", out=min(Path("runs").glob("*-human-*")))


def test_the_demo_is_a_test_whose_decisions_stay_out_of_the_package(client):
    client("demo", where="type=true_false").decide("Ann", 0, "answer", "True")
    assert len(list(Path("runs", "demo-reviews").iterdir())) == 1
