import json
import shutil
from pathlib import Path

import pytest
from support import read_rows, run_command, write_rows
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
        (0, EDIT | {"question": " "}, "The question is empty"),
        (0, EDIT | {"question": "\ud800"}, "broken character"),
        (0, EDIT | {"answer": "E"}, "not one of the options"),
        (0, EDIT | {"options": ["Red", " red"]}, "Options A and B are the same"),
        (0, EDIT | {"options": ["Red", ""]}, "Option B is empty"),
        (0, EDIT | {"answer": ""}, "Mark the right option"),
        (0, EDIT | {"options": ["B. Warm", "A. Cool"]}, "Leave out the letters"),
        (0, EDIT | {"options": ["2) Warm", "3) Dull", "1) Cool"]}, "Leave out the letters"),
        (0, EDIT | {"options": ["A. Warm", "B. Warm"]}, "are the same"),
        (1, EDIT | {"answer": ["A"]}, "two or more"),
        (2, {"question": "Red?", "answer": "yes"}, "neither true nor false"),
        (3, {"question": "Mood?", "answer": "n/a"}, "out in words"),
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
    assert result["agreement"]["kappa"]["ci95"][0] >= -100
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
    with pytest.raises(InputError, match="nobody has reviewed"):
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


def unchanged(card):
    return {"question": card["question"], "options": card["options"], "answer": card["key"]}


def test_saving_with_nothing_changed_only_accepts(client, drafts):
    ann, ben = client(drafts), client(drafts, reviews=Path("ben"))
    card = ann.decide("Ann", 0, "answer", "B")
    ann.decide("Ann", card, "edit", unchanged(card) | {"answer": "B"})
    assert not check(ben, "Ben", 0, "A", "edit", unchanged(card))["edited"]
    [file] = Path("ben").iterdir()
    answer, accept = read_rows(file)
    as_released = accept | {"action": "edit", "value": unchanged(card)}
    for last in (accept, as_released):
        write_rows(drafts.with_name("drafts-reviews") / file.name, [answer, last])
        merged = ann.card("Ben", 0)
        assert (merged["key"], merged["done"]) == ("B", False)
        assert merged["changes"] == [{"part": "Key", "old": "A", "new": "B"}]


def test_an_edit_that_replaces_an_unseen_one_is_named(client, drafts):
    check(client(drafts), "Ann", 0, "A", "edit", EDIT | {"answer": "B"})
    check(client(drafts, reviews=Path("ben")), "Ben", 0, "A", "edit", EDIT)
    shutil.copytree("ben", drafts.with_name("drafts-reviews"), dirs_exist_ok=True)
    [note] = export_accepted(Target(str(drafts)), KEPT).notes
    assert note.startswith("secret-0: Ben's edit replaces Ann's")


def test_what_is_not_counted_is_named(client, drafts):
    tab, folder = client(drafts), drafts.with_name("drafts-reviews")
    check(tab, "Ann", 0, "A", "edit", EDIT)
    check(tab, "Ben", 0, "A", "accept")
    check(tab, "Cat", 2, "True", "accept")
    check(tab, "Dan", 1, "A", "accept")
    next(folder.glob("Ann-*")).rename(folder / "ann.jsonl.txt")
    drafts.write_text(drafts.read_text().replace("redder", "bluer"))
    said = run_command("review", drafts, "--export", KEPT, "--limit", 1).stderr
    assert "ann.jsonl.txt. Only the .jsonl files" in said
    assert "2 decisions by Ben on what has since changed or is not here: secret-0" in said
    assert "2 decisions by Cat on what has since changed or is not here: secret-2" in said
    assert "Dan" not in said


def test_spellings_of_a_name_are_one_reviewer(client, drafts):
    for number, name in enumerate(["Ann", "ann", "ANN"]):
        check(client(drafts, reviews=Path(str(number))), name, 0, "A", "accept")
        shutil.copytree(str(number), drafts.with_name("drafts-reviews"), dirs_exist_ok=True)
    result = export_accepted(Target(str(drafts)), KEPT)
    assert (result.accepted, result.reviewers) == (0, ["Ann"])
    assert client(drafts, name="aNN").post("progress", name="aNN")["done"][0]


def test_an_export_that_no_longer_holds_is_named_and_then_set_aside(client, drafts):
    tab, words = client(drafts), ["review", drafts, "--export", KEPT, "--reviewers", 1]
    check(tab, "Ann", 0, "A", "accept")
    assert run_command(*words).exit_code == 0
    tab.post("update")
    assert not tab.told
    assert run_command(*words, "--where", "id=secret-1").exit_code == 1
    exported = KEPT.read_text()

    tab.decide("Ann", 0, "reject")
    tab.post("update")
    assert "1 question that people no longer accept: secret-0. Export it again" in tab.told[0]
    done = run_command(*words)
    assert (done.exit_code, "no longer holds" in done.stderr, KEPT.exists()) == (1, True, False)
    assert Path(f"{KEPT}.withdrawn").read_text() == exported
