import json
import subprocess
import sys
from math import isnan
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai._util.error import PrerequisiteError
from inspect_ai.log import read_eval_log
from service import Fail, Say
from support import question_rows, write_rows

from videoaesbench import evaluate
from videoaesbench.integrations.inspect_scoring import coverage, grade

TASK, MODEL, JUDGE = "videoaesbench/videoaesbench", "openai-api/own/model", "openai-api/own/judge"


@pytest.fixture(autouse=True)
def only_our_server(server, monkeypatch, tmp_path):
    """This provider goes where its variables say, and needs no tokenizer."""
    monkeypatch.setenv("OWN_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OWN_API_KEY", "unused")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "inspect"))
    monkeypatch.setenv("INSPECT_DISPLAY", "log")
    monkeypatch.chdir(tmp_path)


def inspect(data, flags=None, **options):
    arguments = {"data": str(data), **options}
    flags = {"max_retries": 0, "ctl_server": False, "log_realtime": False, **(flags or {})}
    (log,) = inspect_ai.eval(TASK, MODEL, task_args=arguments, display="log", **flags)
    return log


def metrics(log, scorer="grade"):
    (found,) = [score for score in log.results.scores if score.name == scorer]
    return {name: metric.value for name, metric in found.metrics.items()}


def scores(log):
    values = {sample.id: sample.scores["grade"].value for sample in log.samples}
    return {id: None if isnan(value) else value for id, value in values.items()}


def take_messages(server):
    sent = (json.dumps(seen.body["messages"], sort_keys=True) for seen in server.seen)
    messages = sorted(each.replace('"detail": "auto", ', "") for each in sent)  # The default.
    server.seen.clear()
    return messages


def test_the_command_sends_and_scores_what_run_does(data, server):
    ours = evaluate(data, server.spec(), judge=server.spec(name="judge"), audit=0)
    expected = take_messages(server)
    command = [Path(sys.executable).with_name("inspect"), "eval", TASK, "--model", MODEL]
    subprocess.run([*command, "-T", f"data={data}", "-T", f"judge={JUDGE}"], check=True)

    assert [len(seen.images) for seen in server.answered] == [16] * 12
    assert {seen.body["temperature"] for seen in server.seen} == {0}
    sent = take_messages(server)
    assert sent == expected
    log = read_eval_log(next(Path("logs").glob("*.eval")))
    assert scores(log) == {grade.id: grade.score for grade in ours.grades}
    found = metrics(log)
    assert 0 < found["overall"] == ours.accuracy < 100
    assert (found["overall_ci_low"], found["overall_ci_high"]) == ours.ci95
    assert found["exact_match"] == ours.summary["exact_match"]["accuracy"]
    assert found["type:open_ended"] == ours.summary["by_type"]["open_ended"]["accuracy"]
    assert metrics(log, "coverage") == {"percent": 100, "n": 12, "of": 12}


@pytest.mark.parametrize(
    "options",
    [
        {"control": "blind", "limit": 3},
        {"control": "one-frame", "where": ["type=true_false", "id=q2", "id=q6"]},
        {"control": "shuffled", "seed": 3, "frames": 5, "max_side": 32, "limit": 3},
        {"control": "rotated", "fps": 1, "limit": 5, "prompts": "prompts.toml"},
    ],
    ids=lambda options: options["control"],
)
def test_options_mean_what_they_do_to_run(data, server, options):
    Path("prompts.toml").write_text('frames = "Look."')
    ours = evaluate(data, server.spec(), **options)
    expected = take_messages(server)
    log = inspect(data, **options)
    assert take_messages(server) == expected
    assert metrics(log)["closed"] == ours.summary["closed"]["accuracy"]


def test_fields_videos_and_pairs(data, server):
    row = {"id": "a", "film": ["v0.mp4", "v1.mp4"], "question": "Alike?", "answer": True}
    Path("elsewhere").mkdir()
    other = write_rows(Path("elsewhere/set.jsonl"), [row])
    log = inspect(other, videos=str(data.parent), fields="video=film", frames=2)
    assert scores(log) == {"a": 1}
    assert len(server.seen[0].images) == 4 and "Video 2 of 2" in server.seen[0].text


def test_no_judge_is_used_unasked_and_one_can_be_added_later(data, server):
    log = inspect(data, {"model_roles": {"grader": JUDGE}}, limit=4, frames=1)
    assert not any(seen.judging or "secret" in seen.text for seen in server.seen)
    assert "overall" not in metrics(log) and scores(log)["q3"] is None
    assert metrics(log, "coverage") == {"percent": 100, "n": 3, "of": 3}

    judged = inspect_ai.score(log, [grade(JUDGE), coverage()], action="overwrite")
    assert len(server.answered) == 4 and scores(judged)["q3"] is not None
    assert metrics(judged, "coverage") == {"percent": 100, "n": 4, "of": 4}


def test_failures_are_never_scored(data, server):
    rows = question_rows(12)
    rows[4]["video"], rows[5]["video"] = "broken.mp4", "absent.mp4"
    Path("broken.mp4").write_bytes(b"not a video")
    replies = {
        "<0>": Fail(400),
        "<1>": Say("Let me think about the", "length"),
        "<2>": Fail(400, "True, it is too long", "context_length_exceeded"),
        "<6>": Say("I won't say whether that is False.", "refusal"),
        "<8>": Say("The answer is A.\n\nThat is because the", "length"),
    }
    verdicts = {"<3>": Say("Quite good, I think."), "<7>": Fail(400), "<11>": Say("Score: 1")}

    def behave(seen):
        special = verdicts if seen.judging else replies
        return next((action for mark, action in special.items() if mark in seen.text), Say("?"))

    server.behave = behave
    log = inspect(write_rows(data, rows), judge=JUDGE, frames=1)
    scored = {"q6": 0, "q8": 1, "q9": 0, "q10": 0, "q11": 0.5}
    assert scores(log) == dict.fromkeys(row["id"] for row in rows) | scored
    assert metrics(log)["overall"] == 30
    assert metrics(log, "coverage") == {"percent": pytest.approx(500 / 12), "n": 5, "of": 12}
    errors = {sample.id: sample.error.message for sample in log.samples if sample.error}
    assert errors.keys() == {"q0", "q4", "q5"} and "broken.mp4" in errors["q4"]
    assert not any("<4>" in seen.text or "<5>" in seen.text for seen in server.seen)


def test_a_failed_call_has_no_figure_until_it_is_retried(data, server):
    server.behave = lambda seen: Fail(400)
    log = inspect(data, limit=1, frames=1)
    assert all(map(isnan, metrics(log).values()))
    assert metrics(log, "coverage") == {"percent": 0, "n": 0, "of": 1}

    server.behave = lambda seen: Say("A")
    (log,) = inspect_ai.eval_retry(log, display="log", ctl_server=False)
    assert metrics(log)["closed"] == metrics(log, "coverage")["percent"] == 100


def test_only_the_samples_that_run_are_decoded_and_counted(data, cache):
    log = inspect(data, {"sample_id": "q2", "epochs": 2})
    assert len(list(cache.rglob("*.frames"))) == 1
    assert metrics(log)["closed"] == 100
    assert metrics(log, "coverage") == {"percent": 100, "n": 2, "of": 2}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"frames": 0}, "--frames"), ({"fields": "video"}, "OURS=THEIRS"), ({"where": "a=b"}, "'a'")],
)
def test_bad_options_are_refused_before_any_call(data, server, options, cause):
    with pytest.raises(PrerequisiteError, match=cause):
        inspect(data, **options)
    assert not server.seen
