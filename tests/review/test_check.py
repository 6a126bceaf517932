import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from videoaesbench.analysis.scores import model_labelled
from videoaesbench.cli import app
from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set
from videoaesbench.review.export import export_accepted
from videoaesbench.review.target import Target

KEPT = Path("far/away/kept.jsonl")
EDIT = {"question": "Which hue?", "options": ["Red", "Teal", "Blue", "Grey"], "answer": "A"}


def check(tab, name, place, answer, verdict, value=None):
    return tab.decide(name, tab.decide(name, place, "answer", answer), verdict, value)


def test_the_answer_comes_first_and_stays(client, drafts):
    tab = client(drafts)
    assert tab.post("start")["mode"] == "check"
    for action in ("accept", "reject", "edit"):
        tab.decide("Ann", 0, action, EDIT, status=422)
    assert tab.decide("Ann", 0, "answer", "B")["key"] == "A"
    assert not {"key", "flags", "about"} & tab.card("Ben", 0).keys()
    tab.decide("Ann", 0, "answer", "A", status=422)
    assert client(drafts).card("Ann", 0)["answer"] == "B"


def test_an_edit_needs_fresh_acceptances(client, drafts):
    tab = client(drafts)
    stale = check(tab, "Ann", 0, "A", "accept")
    check(tab, "Ben", 0, "A", "edit", EDIT)
    assert export_accepted(Target(str(drafts)), KEPT, reviewers=2).accepted == 0
    tab.decide("Ann", stale, "accept", status=409)
    assert not tab.card("Ann", 0)["done"]
    check(tab, "Ann", 0, "A", "accept")
    export_accepted(Target(str(drafts)), KEPT, reviewers=2)
    [kept] = open_set(KEPT)
    assert (kept.question, kept.extra["edited"]) == ("Which hue?", True)
    assert kept.extra["blind_answers"] == 0  # Both had seen the key by then.


def test_a_corrected_key_keeps_blind_answers(client, drafts):
    tab = client(drafts)
    stale = check(tab, "Ann", 2, "False", "reject")
    check(tab, "Ben", 2, "False", "edit", {"question": stale["question"], "answer": False})
    tab.decide("Ann", stale, "accept", status=409)
    tab.decide("Ann", 2, "accept")
    result = export_accepted(Target(str(drafts)), KEPT, reviewers=2)
    assert open_set(KEPT)[0].answer is False
    assert result.blind_match.accepted.value == 100


def test_a_bad_edit_is_refused(client, drafts):
    tab = client(drafts)
    for place, answer in enumerate(["A", "A", "True", "Calm"]):
        tab.decide("Ann", place, "answer", answer)
    for place, edit, cause in [
        (0, EDIT | {"question": " "}, "question must be text"),
        (0, EDIT | {"question": "\ud800"}, "Not saved"),
        (0, EDIT | {"answer": "E"}, "not one of the options"),
        (0, EDIT | {"options": ["Red", " red"]}, "two options are the same"),
        (0, EDIT | {"options": ["Red", ""]}, "options must be text"),
        (0, "text", "an edit has"),
        (1, EDIT | {"answer": ["A"]}, "two or more"),
        (2, {"question": "Red?", "answer": "yes"}, "neither true nor false"),
        (3, {"question": "Mood?", "answer": "n/a"}, "it has no key"),
    ]:
        assert cause in tab.decide("Ann", place, "edit", edit, status=422)["error"]
    assert not any(tab.post("progress", name="Ann")["done"])


def test_a_changed_draft_inherits_nothing(client, drafts):
    check(client(drafts), "Ann", 0, "A", "accept")
    drafts.write_text(drafts.read_text().replace('"answer": "A"', '"answer": "B"'))
    assert "key" not in client(drafts).card("Ann", 0)


def test_export_of_three_peoples_merged_files(client, drafts):
    decisions = {
        "Ann": [("A", "accept"), ("A, C", "accept"), ("True", "accept"), ("Calm", "reject")],
        "Ben": [("A", "accept"), ("A, B", "reject"), ("True", "accept"), ("Calm", "reject")],
        "Cat": [("B", "accept"), ("A, B", "accept"), ("True", "accept"), ("Calm", "reject")],
    }
    for name, own in decisions.items():
        tab = client(drafts, reviews=Path(name))
        for place, (answer, verdict) in enumerate(own):
            check(tab, name, place, answer, verdict)
        shutil.copytree(name, drafts.with_name("drafts-reviews"), dirs_exist_ok=True)
    shutil.copy(next(Path("Ann").iterdir()), drafts.with_name("drafts-reviews") / "again.jsonl")

    words = ["review", str(drafts), "--export", str(KEPT)]
    result = json.loads(CliRunner().invoke(app, [*words, "--json"]).stdout)
    assert [result[name] for name in ("accepted", "rejected", "waiting")] == [2, 2, 1]
    # Of each draft's three pairs, 3, 1, 3 and 3 agree. Eight of the twelve votes accept.
    assert result["agreement"]["value"] == 83.33
    assert result["agreement"]["kappa"]["value"] == 62.5
    assert [figure["value"] for figure in result["blind_match"].values()] == [66.67, 83.33]

    kept = open_set(KEPT).select()
    assert all(kept.locate(name).is_file() for question in kept for name in question.videos)
    assert model_labelled(kept) == []
    marks = {"drafted_by": "model", "accepted_by": 3, "blind_answers": 3, "blind_matches": 2}
    assert marks.items() <= kept[0].extra.items()
    assert client(KEPT).post("start")["mode"] == "test"
    assert "83.3%" in CliRunner().invoke(app, words).stdout
    assert CliRunner().invoke(app, [*words, "--reviewers", "4"]).exit_code == 1


def test_export_overwrites_neither_drafts_nor_decisions(client, drafts):
    with pytest.raises(InputError, match="nobody has checked"):
        export_accepted(Target(str(drafts)), KEPT)
    check(client(drafts), "Ann", 0, "A", "accept")
    for path in (drafts, next(drafts.with_name("drafts-reviews").iterdir()), Path("kept.csv")):
        with pytest.raises(InputError, match="--export"):
            export_accepted(Target(str(drafts)), path, reviewers=1)
    export_accepted(Target(str(drafts)), KEPT, reviewers=1)
    export_accepted(Target(str(drafts)), KEPT, reviewers=1)
    KEPT.write_text(KEPT.read_text() + "an edit of mine")
    with pytest.raises(InputError, match="holds work"):
        export_accepted(Target(str(drafts)), KEPT, reviewers=1)
