"""A run asks again exactly what changed or failed, however it was stopped."""

import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from service import HANG, Fail, Say, plainly
from support import (
    COMMAND,
    by_id,
    make_video,
    question_rows,
    read_rows,
    run_command,
    write_rows,
)

from videoaesbench import InputError, evaluate, load_run
from videoaesbench.runs.folder import lock


def asked(service):
    """The numbers of the questions asked since the last look."""
    numbers = sorted(int(seen.text.split("<")[1].split(">")[0]) for seen in service.answered)
    service.seen.clear()
    return numbers


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_repeats_only_the_calls_that_were_in_flight(data, service, how):
    write_rows(data, question_rows(20))
    stuck = threading.Semaphore(0)
    lock_step = threading.Lock()
    served = []

    def stall(seen):
        with lock_step:
            served.append(seen)
            if len(served) <= 9:
                return plainly(seen)
        stuck.release()
        return HANG

    service.behave = stall
    words = ["run", data, "--model", service.spec(), "--concurrency", "2", "--out", "run"]
    process = subprocess.Popen([COMMAND, *words], stderr=subprocess.PIPE, text=True)
    assert stuck.acquire(timeout=60)
    assert stuck.acquire(timeout=60)
    assert "another run is writing" in run_command(*words).stderr
    process.send_signal(how)
    assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == (1 if how == signal.SIGINT else -how)
    assert len(read_rows("run/replies.jsonl")) == 9
    with Path("run/replies.jsonl").open("ab") as replies:
        replies.write(b'{"hash": "torn \xe2\x80')
    service.seen.clear()
    service.behave = plainly

    assert run_command(*words).exit_code == 0
    assert len(asked(service)) == 11
    assert run_command(*words).exit_code == 0
    assert asked(service) == []
    assert load_run("run").grades == evaluate(data, service.spec(), out="whole").grades


def test_a_replaced_video_is_asked_again_and_a_renamed_one_is_not(data, service):
    evaluate(data, service.spec())
    old = {seen.images[0] for seen in service.seen}
    service.seen.clear()
    video = data.parent / "v1.mp4"
    before = video.stat()
    make_video(video, seed=99)
    os.utime(video, ns=(before.st_atime_ns, before.st_mtime_ns))
    (data.parent / "v2.mp4").rename(data.parent / "moved.mp4")
    data.write_text(data.read_text().replace("v2.mp4", "moved.mp4"))

    assert evaluate(data, service.spec()).complete
    assert not old & {seen.images[0] for seen in service.seen}
    assert asked(service) == [1, 5]


def test_a_changed_question_is_asked_again_and_a_changed_key_is_only_regraded(data, service):
    assert by_id(evaluate(data, service.spec()))["q0"].score == 1
    service.seen.clear()
    rows = question_rows()
    rows[0]["answer"] = "B"
    rows[2]["question"] += " Really?"

    assert by_id(evaluate(write_rows(data, rows[::-1]), service.spec()))["q0"].score == 0
    assert asked(service) == [2]


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"frames": 8}, 2),
        ({"fps": 3}, 2),
        ({"max_side": 32}, 2),
        ({"temperature": 1}, 2),
        ({"extra": {"top_p": 0.5}}, 2),
        ({"control": "shuffled"}, 2),
        ({"concurrency": 3, "timeout": 50, "dtype": "float32"}, 0),
    ],
)
def test_only_a_setting_that_can_change_an_answer_asks_again(data, service, change, calls):
    evaluate(data, service.spec(), out="run", limit=2)
    service.seen.clear()

    evaluate(data, service.spec(), out="run", limit=2, **change)

    assert len(service.seen) == calls


def test_another_judge_reuses_the_answers(data, service):
    unjudged = evaluate(data, service.spec())
    service.seen.clear()

    judged = evaluate(data, service.spec(), judge=service.spec(name="judge"))

    assert (unjudged.complete, unjudged.summary["overall"]) == (True, None)
    assert judged.summary["overall"]["n"] == 8
    assert asked(service) == []


def test_a_broken_verdict_is_retried_then_unjudged_and_never_reused(data, service):
    service.behave = lambda seen: Say("I'd give it top marks.") if seen.judging else plainly(seen)
    words = ["run", data, "--model", service.spec(), "--judge", service.spec(), "--audit", 0]

    broken = run_command(*words, "--json")

    assert broken.exit_code == 1
    assert json.loads(broken.stdout)["status"]["unjudged"] == 2
    assert sum(seen.judging and "begins ===\nA\n" in seen.text for seen in service.seen) == 2 * 3
    service.behave = plainly
    assert json.loads(run_command(*words, "--json").stdout)["overall"]["n"] == 8


def test_a_missing_or_broken_video_is_named_and_fails_only_its_questions(data, service):
    (data.parent / "v0.mp4").unlink()
    whole = (data.parent / "v1.mp4").read_bytes()
    (data.parent / "v1.mp4").write_bytes(whole[: len(whole) // 2])

    done = run_command("run", data, "--model", service.spec(), "--out", "run")

    assert done.exit_code == 1
    assert "v0.mp4" in done.stderr
    assert "v1.mp4" in done.stderr
    assert asked(service) == [2, 3, 6, 7]
    failed = [row["id"] for row in read_rows("run/results.jsonl") if row["status"] == "failed"]
    assert failed == ["q0", "q1", "q4", "q5"]


def test_a_bad_row_stops_the_run_before_any_call(data, service):
    rows = question_rows()
    rows[4]["answer"] = "F"

    with pytest.raises(InputError, match="line 5"):
        evaluate(write_rows(data, rows), service.spec())
    assert not service.seen


def test_a_full_disk_loses_nothing_that_was_stored(data, service):
    write_rows(data, question_rows(60))
    words = ["run", data, "--model", service.spec(), "--concurrency", "1", "--out", "run"]
    limited = ["sh", "-c", 'ulimit -f 16; exec "$@"', "sh", COMMAND, *words]

    full = subprocess.run(limited, capture_output=True, text=True, check=False)

    assert full.returncode == 1
    assert "disk is full" in full.stderr
    stored = Path("run/replies.jsonl").read_text().count("\n")
    assert 0 < stored < 60
    service.seen.clear()
    assert run_command(*words).exit_code == 0
    assert len(service.seen) == 60 - stored


def test_a_folder_of_the_users_own_files_is_not_overwritten(data):
    mine = write_rows(data.with_name("results.jsonl"), [{"mine": True}])

    with pytest.raises(InputError, match="would be overwritten"):
        evaluate(data, "baseline:random", out=data.parent)
    assert read_rows(mine) == [{"mine": True}]


def test_a_mistyped_model_leaves_good_results_alone(data, service):
    good = evaluate(data, service.spec(), out="run")
    service.behave = lambda seen: Fail(404)

    with pytest.raises(InputError):
        evaluate(data, service.spec(name="typo"), out="run")
    assert load_run("run").summary == good.summary


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("The user asks about the light. Let me look at the fir", ["failed", "failed"]),
        ("The sky is blue and the sea is blue. " * 20, ["no_answer", "unjudged"]),
    ],
)
def test_a_cut_off_reply_has_no_score_unless_it_was_looping(data, service, text, statuses):
    service.behave = lambda seen: Say(text, "length")

    result = evaluate(data, service.spec(), where=["id=q0", "id=q3"])

    assert [grade.status for grade in result.grades] == statuses


def test_two_runs_in_one_process_cannot_share_a_folder(data):
    with lock(Path("run")), pytest.raises(InputError, match="another run"):
        evaluate(data, "baseline:random", out="run")


def test_a_reply_that_is_not_valid_unicode_is_stored_and_reused(data, service):
    service.behave = lambda seen: Say("A\n\ud83d \x1b[2J \u2028 é")

    first = evaluate(data, service.spec(), limit=1)

    assert evaluate(data, service.spec(), limit=1).grades == load_run(first.folder).grades
    assert len(service.seen) == 1


def test_a_run_from_a_newer_format_or_with_damage_is_named(data):
    folder = evaluate(data, "baseline:random", limit=2).folder
    results = folder / "results.jsonl"
    results.write_text(results.read_text().replace('"graded"', '"great"'))
    with pytest.raises(InputError, match=r"results.jsonl, line 1 is damaged: status"):
        load_run(folder)
    (folder / "run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer videoaesbench"):
        evaluate(data, "baseline:random", limit=2)
