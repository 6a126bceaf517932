"""What --batch promises, through each vendor's real SDK."""

import json
import subprocess
import threading
from collections import Counter
from pathlib import Path

import pytest
from service import DROP, KEY, Fail, Say, plainly
from support import COMMAND, by_id, everything_in, question_rows, run_command, write_rows

from videoaesbench import InputError, evaluate, load_run
from videoaesbench.errors import Unfinished
from videoaesbench.models.batches import AnthropicBatches, GeminiBatches, OpenAIBatches

PRICES = {"price": (2, 10), "judge_price": (2, 10)}


def times_asked(service):
    return Counter(int(seen.text.split("<")[1].split(">")[0]) for seen in service.answered)


ONCE_EACH = Counter(range(8))


def test_a_batched_run_is_the_live_run_at_half_the_price(data, service, model):
    write_rows(data, question_rows(videos=2))
    service.behave = lambda seen: plainly(seen) if seen.judging else Say("A\u2028é")
    options = {"judge": model.replace("model", "judge"), "audit": 1, **PRICES}
    live = evaluate(data, model, out="live", **options)
    sent_live = sorted(json.dumps(seen.body, sort_keys=True) for seen in service.seen)
    service.seen.clear()

    batched = evaluate(data, model, out="batched", batch=True, **options)

    assert batched.complete
    assert batched.grades == live.grades
    assert sorted(json.dumps(seen.body, sort_keys=True) for seen in service.seen) == sent_live
    assert [len(job.requests) for job in service.created] == [7, 2]  # Answers, then verdicts.
    usage, usual = batched.summary["usage"], live.summary["usage"]
    assert all(usage[name] == usual[name] for name in ("calls", "input_tokens", "output_tokens"))
    rows = [json.loads(line) for line in Path("batched/replies.jsonl").read_bytes().splitlines()]
    in_full = sum(row["cost"] for row in rows if not row["batch"])
    assert usage["cost"] == pytest.approx((usual["cost"] + in_full) / 2, abs=2e-6)
    assert service.is_clean
    assert not Path("batched/batches").exists()
    assert "--batch" in batched.info.command

    service.seen.clear()
    again = evaluate(data, model, out="batched", batch=True, **options)
    assert (again.grades, again.summary["usage"], service.seen) == (live.grades, usage, [])


@pytest.mark.parametrize(
    ("vendor", "step"),
    [
        (vendor, step)
        for vendor in ("openai", "anthropic", "gemini")
        for step in ("upload", "create", "poll", "download", "delete")
        if (vendor, step) != ("anthropic", "upload")
    ],
)
def test_a_kill_at_any_step_pays_for_nothing_twice(data, service, vendor, step):
    """Each step has taken effect at the service, and the command never hears of it."""
    words = ["run", data, "--model", f"{vendor}:model", "--batch", "--out", "run"]

    def kill(now):
        if now == step:
            process.kill()
            process.wait()

    service.at_step = kill
    process = subprocess.Popen([COMMAND, *words], stderr=subprocess.DEVNULL)
    assert process.wait(100) == -9
    service.at_step = lambda step: None
    assert KEY not in everything_in("run")

    assert run_command(*words).exit_code == 0
    assert times_asked(service) == ONCE_EACH
    assert len(service.created) == 1
    assert load_run("run").summary["usage"]["calls"] == 8
    assert service.is_clean
    assert not Path("run/batches").exists()


def test_ctrl_c_says_that_the_batches_go_on(data, service):
    words = ["run", data, "--model", "openai:model", "--batch", "--out", "run"]
    service.paused, polled = True, threading.Semaphore(0)
    service.at_step = lambda step: polled.release() if step == "poll" else None
    process = subprocess.Popen([COMMAND, *words], stderr=subprocess.PIPE, text=True)
    assert all(polled.acquire(timeout=60) for _ in range(2))
    process.send_signal(2)
    said = process.communicate(timeout=20)[1]

    assert process.returncode == 1
    assert "Waiting for 1 batch of openai:model" in said
    assert "The batches go on" in said
    assert "Traceback" not in said


def test_results_that_were_half_stored_are_not_stored_twice(data, service, leave, monkeypatch):
    leave(evaluate, data, "openai:model")
    answer, calls = OpenAIBatches.answer, iter(range(3, -1, -1))

    def stop_at_the_fourth(self, line):
        if not next(calls):
            raise KeyboardInterrupt
        return answer(self, line)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OpenAIBatches, "answer", stop_at_the_fourth)
        evaluate(data, "openai:model")

    assert evaluate(data, "openai:model").summary["usage"]["calls"] == 8
    assert times_asked(service) == ONCE_EACH


@pytest.mark.parametrize(("when", "mishap"), [("refuse", DROP), ("at_step", Fail(500))])
def test_an_unclear_creation_is_looked_for_before_it_is_repeated(
    data, service, model, when, mishap
):
    mishaps = [mishap]
    setattr(service, when, lambda step: mishaps.pop() if step == "create" and mishaps else None)

    assert evaluate(data, model, batch=True).complete
    assert (times_asked(service), len(service.created)) == (ONCE_EACH, 1)
    assert service.is_clean


def test_another_runs_batch_of_the_same_size_is_never_taken_or_removed(data, service, leave):
    leave(evaluate, data, "anthropic:model", out="theirs")
    mishaps = [DROP]
    service.refuse = lambda step: mishaps.pop() if step == "create" and mishaps else None

    assert evaluate(data, "anthropic:model", batch=True, out="ours").complete
    assert [job.id for job in service.jobs.values()] == [service.created[0].id]
    assert evaluate(data, "anthropic:model", out="theirs").complete
    assert times_asked(service) == ONCE_EACH + ONCE_EACH


def test_a_rerun_without_batch_or_on_other_questions_waits_for_them(data, service, leave):
    leave(evaluate, data, "gemini:model", limit=6)

    assert (
        evaluate(data, "gemini:model", where="type=multiple_choice").summary["usage"]["calls"] == 2
    )
    assert evaluate(data, "gemini:model").summary["usage"]["calls"] == 8
    assert (times_asked(service), len(service.created)) == (ONCE_EACH, 1)
    assert service.is_clean


def test_a_batch_that_this_run_does_not_need_is_not_waited_for(data, service, leave, capsys):
    leave(evaluate, data, "openai:model", where="type=true_false")
    service.paused = True
    assert evaluate(data, "openai:model", where="type=single_choice").complete
    assert "still at work on 1 batch" in capsys.readouterr().err


@pytest.mark.parametrize("fate", ["expired", "cancelled", "failed"])
def test_what_a_batch_left_unanswered_is_asked_again(data, service, model, fate):
    fates = [fate]
    service.fate = lambda job: fates.pop() if fates else "completed"

    assert evaluate(data, model, batch=True).complete
    assert (times_asked(service), len(service.created)) == (ONCE_EACH, 2)
    assert service.is_clean


def test_a_failed_request_gets_three_batches_and_a_refused_one_gets_one(data, service, model):
    def behave(seen):
        if "batch" in seen.headers and re_asked.setdefault("fails", seen.text) == seen.text:
            return Fail(500, f"it broke {KEY}")
        if "batch" in seen.headers and re_asked.setdefault("refused", seen.text) == seen.text:
            return Fail(400, "it is odd")
        return plainly(seen)

    re_asked, service.behave = {}, behave
    result = evaluate(data, model, batch=True, out="run")

    assert sorted(times_asked(service).values()) == [1] * 7 + [3]
    errors = sorted(grade.error for grade in result.grades if grade.status == "failed")
    assert [error[:18] for error in errors] == ["HTTP 400: it is od", "HTTP 500: it broke"]
    assert KEY not in everything_in("run")
    service.behave = plainly
    assert evaluate(data, model, batch=True, out="run").complete


def test_batches_are_split_by_bytes_and_by_count(data, service, model, monkeypatch):
    evaluate(data, model, batch=True, out="whole")
    most = service.created.pop().size // 2
    for each in (OpenAIBatches, AnthropicBatches, GeminiBatches):
        monkeypatch.setattr(each, "max_bytes", most)
    assert evaluate(data, model, batch=True, out="bytes").complete
    assert len(service.created) == 3
    assert max(job.size for job in service.created) <= most

    for each in (OpenAIBatches, AnthropicBatches, GeminiBatches):
        monkeypatch.setattr(each, "max_requests", 2)
    assert evaluate(data, model, batch=True, out="count").complete
    assert [len(job.requests) for job in service.created[3:]] == [2, 2, 2, 1]


def test_a_full_queue_gets_smaller_batches(data, service):
    service.fate = lambda job: "queue_full" if len(job.requests) > 2 else "completed"
    assert evaluate(data, "openai:model", batch=True).complete
    assert times_asked(service) == ONCE_EACH
    assert service.is_clean


def test_one_live_call_settles_the_parameters(data, service):
    def behave(seen):
        if "temperature" in seen.body:
            return Fail(400, "temperature is not supported")
        return Fail(400, "unknown cache field") if "prompt_cache_key" in seen.body else Say()

    service.behave = behave
    rows = question_rows()
    rows[1]["video"] = rows[5]["video"] = "v3.mp4"  # Only one video has its frames cached.
    assert evaluate(write_rows(data, rows), "openai:gpt-5.2", batch=True).complete
    assert len({seen.text for seen in service.live}) == 1
    assert [len(job.requests) for job in service.created] == [7]


def test_an_outage_while_waiting_loses_nothing(data, service, model, monkeypatch):
    monkeypatch.setattr("videoaesbench.runs.retries.OUTAGE_SECONDS", 0.05)
    service.refuse = lambda step: Fail(503) if step == "poll" else None
    with pytest.raises(Unfinished, match="the same command picks them up"):
        evaluate(data, model, batch=True)

    monkeypatch.setattr("videoaesbench.runs.retries.OUTAGE_SECONDS", 60)
    monkeypatch.setattr("videoaesbench.runs.batches.open_batches.LISTING_SECONDS", 60)
    mishaps = {"download": [DROP, Fail(500)], "delete": [Fail(500)], "poll": [Fail(429), Fail(404)]}
    service.refuse = lambda step: mishaps[step].pop() if mishaps.get(step) else None
    assert evaluate(data, model, batch=True).complete
    assert times_asked(service) == ONCE_EACH
    assert service.is_clean


def test_a_batch_that_is_gone_is_sent_again_unless_the_key_has_changed(
    data, service, leave, monkeypatch
):
    leave(evaluate, data, "anthropic:model")
    service.jobs.clear()
    with monkeypatch.context() as patch, pytest.raises(InputError, match="another key"):
        patch.setenv("ANTHROPIC_API_KEY", "another-key-0123456789")
        evaluate(data, "anthropic:model", batch=True)

    assert evaluate(data, "anthropic:model", batch=True).complete
    assert times_asked(service) == ONCE_EACH


@pytest.mark.parametrize("left", [False, True])
def test_weights_that_change_during_the_wait_make_no_score(data, service, leave, left):
    def change(job=None):
        service.identify = lambda seen: Say("Quite another tale, of a ferry and a drum, at dawn.")
        service.behave = lambda seen: Say("B")
        return "completed"

    if left:
        leave(evaluate, data, service.spec())
        change()
    else:
        service.fate = change
        with pytest.raises(Unfinished, match="changed during the run"):
            evaluate(data, service.spec(), batch=True)

    assert {grade.reply for grade in evaluate(data, service.spec(), batch=True).grades} == {"B"}
    assert service.is_clean


def test_frames_that_a_server_dropped_in_a_batch_make_no_answer(data, service):
    def drop_frames(seen):
        return Say(input_tokens=1000 if "batch" in seen.headers else None)

    service.measure, service.behave = lambda seen: Say("OK"), drop_frames
    grades = evaluate(data, service.spec(), batch=True).grades
    assert sum("dropped some" in (grade.error or "") for grade in grades) == 7


def test_a_named_server_gets_its_own_key_and_never_the_vendors(data, service, model, monkeypatch):
    monkeypatch.setenv("MINE", "my-own-key-0123456789")
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Private: {KEY}")
    spec = service.spec(model.partition(":")[0])

    assert evaluate(data, spec, batch=True, key_env="MINE").complete
    assert KEY not in str(service.steps)
    assert all("my-own-key" in str(sent) for step, sent in service.steps if step != "upload")


def test_whole_videos_go_in_a_batch_too(data, service):
    assert evaluate(data, "gemini:model", batch=True, native_video=True).complete
    assert len(service.uploads) == 4
    assert all(seen.videos for seen in service.created[0].requests.values())


def test_an_unreadable_video_fails_only_its_own_questions(data, service):
    (data.parent / "v0.mp4").write_bytes(b"not a video")
    grades = by_id(evaluate(data, "openai:model", batch=True))
    assert {id for id, grade in grades.items() if grade.status == "failed"} == {"q0", "q4"}
    assert len(service.live) == 1
