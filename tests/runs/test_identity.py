"""A model never gets another model's score."""

import json
import sys
from pathlib import Path

import pytest
from service import STORY, Fail, Say, for_free, plainly
from support import question_rows, read_rows, run_command, write_rows

from videoaesbench import InputError, Model, Reply, evaluate, load_run
from videoaesbench.models.base import Access, Generation

OTHER_STORY = "Once, below a crooked lighthouse, a violin dreamt that it had become a silver fox."
FIRST = {"where": "id=q0"}  # Its key is A.


def serve_next_checkpoint(service):
    service.identify = for_free(OTHER_STORY)
    service.behave = lambda seen: Say("C")


@pytest.mark.parametrize("out", [None, "run"])
def test_the_next_checkpoint_on_the_same_port_is_a_new_run(data, service, out):
    first = evaluate(data, service.spec(), out=out, **FIRST)
    serve_next_checkpoint(service)

    second = evaluate(data, service.spec(), out=out, **FIRST)
    larger = evaluate(data, service.spec(), out=out, where="type=single_choice")

    assert (first.accuracy, second.accuracy) == (100, 0)
    assert [grade.reply for grade in larger.grades] == ["C", "C"]
    assert len(service.seen) == 3


def test_a_checkpoint_that_only_sees_differently_is_a_new_run(data, service):
    assert evaluate(data, service.spec(), **FIRST).accuracy == 100
    serve_next_checkpoint(service)
    service.identify = lambda seen: Say(OTHER_STORY if seen.images else STORY)

    assert evaluate(data, service.spec(), **FIRST).accuracy == 0


@pytest.mark.parametrize("of_a_picture", [Say("A"), Fail(400, "No pictures.")])
def test_a_model_that_tells_no_story_of_a_picture_is_asked_without(data, service, of_a_picture):
    scores = []
    for story, reply in [(STORY, "A"), (STORY, "B"), (OTHER_STORY, "C")]:
        service.identify = lambda seen, story=story: of_a_picture if seen.images else Say(story)
        service.behave, service.probes = lambda seen, reply=reply: Say(reply), []
        scores.append(evaluate(data, service.spec(), **FIRST).accuracy)

    assert scores == [100, 100, 0]
    assert len(service.probes) <= 5


def test_checkpoints_that_stop_telling_stories_of_pictures_stay_apart(data, service):
    evaluate(data, service.spec(), **FIRST)
    for story, reply in [(STORY, "B"), (OTHER_STORY, "C")]:
        service.identify = lambda seen, story=story: Say("A" if seen.images else story)
        service.behave = lambda seen, reply=reply: Say(reply)

        assert evaluate(data, service.spec(), **FIRST).grades[0].reply == reply


def test_a_blind_model_and_a_judge_are_shown_no_picture(data, service):
    evaluate(data, service.spec(), control="blind", judge=service.spec(name="judge"), audit=0)

    assert service.probes
    assert not any(seen.images for seen in service.probes)


def test_the_first_checkpoint_served_again_still_has_its_replies(data, service):
    evaluate(data, service.spec(), **FIRST)
    serve_next_checkpoint(service)
    evaluate(data, service.spec(), **FIRST)
    service.identify, service.probes, service.seen = for_free(STORY), [], []

    assert evaluate(data, service.spec(), **FIRST).accuracy == 100
    assert not service.seen
    assert 0 < len(service.probes) <= 5


def test_a_change_in_the_middle_of_a_run_gives_no_score(data, service):
    def change_after_three(seen):
        if len(service.seen) == 3:
            serve_next_checkpoint(service)
        return plainly(seen)

    service.behave = change_after_three
    words = ["run", data, "--model", service.spec(), "--concurrency", 1, "--out", "run"]

    mixed = run_command(*words)

    assert mixed.exit_code == 1
    assert "changed during the run" in mixed.stderr
    assert not Path("run/summary.json").exists()
    service.identify = for_free(STORY)  # Even the first can't be told from the second's replies.
    service.behave = lambda seen: Say("B")
    assert run_command(*words).exit_code == 0
    assert {row["reply"] for row in read_rows("run/results.jsonl")} == {"B"}


@pytest.mark.parametrize("sign", ["name", "fingerprint", "outage"])
def test_a_change_that_is_undone_before_the_end_is_still_seen(data, service, monkeypatch, sign):
    monkeypatch.setattr("videoaesbench.runs.retries.RESTART_SECONDS", 1e-9)
    report = {"name": {"model": "other"}, "fingerprint": {"fingerprint": "new"}}.get(sign, {})

    def change_for_a_while(seen):
        changed = 3 <= len(service.seen) < 7
        service.identify = for_free(OTHER_STORY if changed else STORY)
        if sign == "outage" and len(service.seen) == 3:
            return Fail(502)
        return Say("C", **report) if changed else Say("A")

    service.behave = change_for_a_while

    with pytest.raises(InputError, match="changed during the run"):
        evaluate(data, service.spec(), concurrency=1)
    assert len(service.seen) < 7


def test_a_server_of_many_machines_is_not_asked_again_for_each(data, service):
    service.behave = lambda seen: Say("A", fingerprint=str(len(service.seen)))

    assert evaluate(data, service.spec(), concurrency=1).complete
    assert len(service.probes) <= 10


def test_stored_replies_are_not_reused_for_a_server_that_cannot_be_asked(data, service):
    good = evaluate(data, service.spec(), out="run")
    service.identify = lambda seen: Fail(503)

    with pytest.raises(InputError, match="rescore"):
        evaluate(data, service.spec(), out="run")
    assert load_run("run").grades == good.grades


def as_format_1(folder):
    Path(folder, "instances.jsonl").unlink()
    rows = read_rows(Path(folder, "replies.jsonl"))
    write_rows(Path(folder, "replies.jsonl"), [row | {"format": 1} for row in rows])


@pytest.mark.parametrize(("changed", "calls"), [(False, 3), (True, 3 + 8)])
def test_replies_of_format_1_are_checked_by_asking_a_few_again(data, service, changed, calls):
    evaluate(data, service.spec(), out="run")
    as_format_1("run")
    service.seen.clear()
    if changed:
        serve_next_checkpoint(service)

    for _ in range(2):
        result = evaluate(data, service.spec(), out="run")

    assert result.grades[0].reply == ("C" if changed else "A")
    assert len(service.seen) == calls


@pytest.mark.parametrize(
    "fault",
    [
        {"text": "", "output_tokens": 0},
        {"text": "", "finish": "refusal"},
        {"text": "", "reasoning": "Hmm."},
        {"text": "Let me look at", "output_tokens": 16384},
    ],
)
def test_faults_that_format_1_stored_as_replies_are_asked_again(data, service, fault):
    evaluate(data, service.spec(), out="run", **FIRST)
    (row,) = read_rows("run/replies.jsonl")
    write_rows(Path("run/replies.jsonl"), [row | {"reply": row["reply"] | fault}])
    as_format_1("run")

    for _ in range(2):
        assert evaluate(data, service.spec(), out="run", **FIRST).accuracy == 100
    assert len(service.seen) == 2


@pytest.fixture
def weights(data, monkeypatch):
    """`python:mine:answer` says what the file holds, and fails on q4 while `broken` exists."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(
        "from pathlib import Path\n"
        "calls = []\n"
        "def answer(request):\n"
        "    calls.append(request)\n"
        "    assert '<4>' not in request.prompt or not Path('broken').exists()\n"
        "    return Path('weights').read_text()\n"
    )
    Path("weights").write_text("A")
    yield Path("weights")
    sys.modules.pop("mine", None)


def score_of(*words):
    return json.loads(run_command(*words, "--json").stdout)["closed"]["accuracy"]


def test_a_modules_finished_run_is_reused_only_under_a_name(data, weights):
    words = ["run", data, "--model", "python:mine:answer", "--limit", 1, "--out", "run"]
    assert score_of(*words) == score_of(*words, "--name", "step-1") == 100
    weights.write_text("B")

    assert score_of(*words) == score_of(*words, "--name", "step-2") == 0
    assert score_of(*words, "--name", "step-1") == 100


def test_a_modules_unfinished_run_resumes(data, weights):
    words = ["run", data, "--model", "python:mine:answer"]
    Path("broken").touch()
    assert run_command(*words).exit_code == 1
    Path("broken").unlink()
    sys.modules["mine"].calls.clear()

    assert run_command(*words).exit_code == 0
    assert len(sys.modules["mine"].calls) == 1


def test_an_unreadable_video_does_not_keep_old_weights_alive(data, weights):
    (data.parent / "v3.mp4").write_text("no video")
    words = ["run", data, "--model", "python:mine:answer", "--where", "id=q0", "--where", "id=q3"]
    assert score_of(*words) == 100
    weights.write_text("B")

    assert score_of(*words) == 0


class Checkpoint(Model):
    says = "A"

    def ask(self, request):
        return Reply(self.says, sent={"temperature": self.generation.temperature})


def test_an_instance_is_treated_as_a_function_and_takes_the_options(data):
    model = Checkpoint("mine", Generation(), Access())
    assert evaluate(data, model, **FIRST).accuracy == 100
    named = evaluate(data, model, name="step-1", temperature=0.5, **FIRST)
    model.says = "B"

    assert evaluate(data, model, **FIRST).accuracy == 0
    assert evaluate(data, model, name="step-1", temperature=0.5, **FIRST).accuracy == 100
    assert (named.info.settings.name, named.info.sent[0]["temperature"]) == ("step-1", 0.5)
    assert model.generation == Generation()


@pytest.mark.parametrize("name", ["hf_checkpoint_{}", "sk-" + "a" * 40 + "{}"])
def test_names_that_look_like_keys_stay_apart(data, name):
    write_rows(data, question_rows(1))

    wrong = evaluate(data, lambda request: "B", name=name.format(100), out="run")
    right = evaluate(data, lambda request: "A", name=name.format(200), out="run")

    assert (wrong.accuracy, right.accuracy) == (0, 100)
    assert (right.info.settings.name == "***") == name.startswith("sk-")


FAULTS = [Say("", output_tokens=0), Say("", "blocked"), Fail(400, "Send a picture.")]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_the_last_probe_loses_no_reply(data, service, fault):
    service.identify = lambda seen: fault if service.seen else Say(STORY)
    assert evaluate(data, service.spec(), **FIRST).complete
    service.identify = for_free(STORY)

    assert evaluate(data, service.spec(), **FIRST).accuracy == 100
    assert len(service.seen) == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_server_that_answers_no_probe_gets_no_old_score(data, service, fault):
    service.identify = lambda seen: fault
    assert evaluate(data, service.spec(), name="one", **FIRST).accuracy == 100
    service.behave = lambda seen: Say("C")

    assert evaluate(data, service.spec(), name="two", **FIRST).accuracy == 0


def test_one_empty_probe_is_not_taken_for_the_model(data, service):
    service.identify = lambda seen: Say(STORY) if service.probes[2:] else FAULTS[0]

    assert evaluate(data, service.spec(), **FIRST).complete


def test_a_run_with_no_reply_gives_up_its_default_folder(data, service):
    service.identify = service.behave = lambda seen: FAULTS[0]
    failed = evaluate(data, service.spec(), **FIRST)
    service.identify, service.behave = for_free(STORY), plainly

    assert evaluate(data, service.spec(), **FIRST).folder == failed.folder


def test_a_larger_run_checks_its_server_in_five_calls(data, service):
    service.measure = plainly
    evaluate(data, service.spec(), **FIRST)
    service.probes, service.measured = [], []

    evaluate(data, service.spec())

    assert len(service.probes + service.measured) <= 5
