"""What every hosted back end must do, through its real SDK."""

import json
import random
import socket
import threading
from pathlib import Path

import pytest
from service import DROP, HANG, JUNK, KEY, TRICKLE, Fail, Say, Service, plainly
from support import by_id, everything_in, question_rows, read_rows, run_command, write_rows

from videoaesbench import InputError, evaluate
from videoaesbench.models.endpoint import SERVICES
from videoaesbench.video.frame import Sampling
from videoaesbench.video.pool import read_frames


def for_first_question(action):
    return lambda seen: action if "<0>" in seen.text else plainly(seen)


def test_a_call_has_the_16_distinct_frames_their_times_and_no_key(data, service, model):
    result = evaluate(data, model, judge=model)

    assert result.complete
    assert (
        result.accuracy == 50.0
    )  # One of two single, no multiple, one of two True/False, all open.
    assert len(service.answered) == 8
    for seen in service.answered:
        number = int(seen.text.partition("<")[2][0])
        frames = read_frames(data.parent / f"v{number % 4}.mp4", Sampling())
        assert seen.images == [frame.jpeg for frame in frames]
        assert len(set(seen.images)) == 16
        assert all(f"{frame.time:.2f} s" in seen.text for frame in frames)
        assert "secret reference" not in json.dumps(seen.body)
        assert ".mp4" not in seen.text
        assert KEY in str(seen.headers)
    assert not any(seen.images for seen in service.seen if seen.judging)
    assert result.summary["usage"]["output_tokens"] == 10 * len(service.seen)


def test_a_fifth_of_calls_failing_changes_no_score(data, service, model):
    write_rows(data, question_rows(32))
    healthy = evaluate(data, model, judge=model, out="healthy", audit=2)
    calls, dice = len(service.seen), random.Random(1)
    service.behave = lambda seen: (
        Fail(dice.choice([429, 500, 503, 529])) if dice.random() < 0.2 else plainly(seen)
    )

    flaky = evaluate(data, model, judge=model, out="flaky", audit=2)

    assert len(service.seen) > 2 * calls
    assert flaky.complete
    assert flaky.grades == healthy.grades


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Fail(401, f"Incorrect API key provided: {KEY}"), "API_KEY"),
        (Fail(400, "API key not valid. Please pass a valid API key."), "API_KEY"),
        (Fail(404, "no such thing"), "Check the model's name"),
        (Fail(429, "You exceeded your quota", "insufficient_quota"), "out of credit"),
        (Fail(400, "Your credit balance is too low"), "out of credit"),
        (Fail(402), "out of credit"),
        (Fail(400, "model is not a multimodal model"), "can't take this media"),
    ],
)
def test_a_hopeless_call_stops_at_once_and_a_rerun_scores_in_full(
    data, service, model, failure, advice
):
    service.behave = lambda seen: failure
    service.identify = plainly if "media" in advice else service.behave
    words = ["run", data, "--model", model, "--out", "run", "--concurrency", 2]

    stopped = run_command(*words)

    assert stopped.exit_code == 2
    assert advice in stopped.stderr
    assert len(stopped.stderr.splitlines()) == 1
    assert len(service.seen) <= (4 if "media" in advice else 0)
    assert KEY not in stopped.output + everything_in("run")
    assert all(
        row["score"] is None
        for each in Path("run").glob("results.jsonl")
        for row in read_rows(each)
    )
    service.behave = service.identify = plainly
    assert json.loads(run_command(*words, "--json").stdout)["closed"]["n"] == 6


@pytest.mark.parametrize(
    ("action", "status", "calls"),
    [
        (Say(None), "no_answer", 1),
        (Say(None, output_tokens=0), "failed", 3),
        (Say(" ", output_tokens=0), "failed", 3),
        (Say("A", "content_filter"), "failed", 1),
        (Say(None, reasoning="The answer is A"), "failed", 1),
        (Say("<think>The answer is A</think>\n"), "failed", 1),
        (Say("<think>The answer is A"), "failed", 1),
        (Say("<think>Perhaps B?</think>A"), "graded", 1),
        (Say("Let me look at the", "max_tokens"), "failed", 1),
        (Say("Let me look at the", output_tokens=16384), "failed", 1),
        (Say(finish="blocked"), "failed", 1),
        (Say(None, "length", "Let me think. The answer is A"), "failed", 1),
        (Say("A", reasoning="Perhaps B? The answer is B."), "graded", 1),
        (Fail(413), "failed", 1),
        (Fail(500), "failed", 8),
        (DROP, "failed", 8),
        (JUNK, "failed", 8),
    ],
)
def test_one_odd_response_gets_its_status_and_spares_the_rest(
    data, service, model, action, status, calls
):
    service.behave = for_first_question(action)

    result = evaluate(data, model, limit=3)

    first, *others = result.grades
    assert first.status == status
    assert first.score == {"failed": None, "no_answer": 0, "graded": 1}[status]
    assert sum("<0>" in seen.text for seen in service.seen) == calls
    assert all(grade.status == "graded" for grade in others)
    assert result.complete == (status != "failed")
    service.behave = plainly
    again = evaluate(data, model, limit=3).grades[0]
    assert again.status == ("graded" if status == "failed" else status)


@pytest.mark.parametrize("mishap", [HANG, TRICKLE])
def test_a_call_that_never_ends_times_out(data, service, model, mishap):
    evaluate(data, model, where="id=q1", out="warm")  # So that the time-out isn't spent on imports.
    service.behave = lambda seen: mishap

    (grade,) = evaluate(data, model, limit=1, timeout=0.2).grades

    assert (grade.status, grade.score) == ("failed", None)
    assert "--timeout" in grade.error


def test_reasoning_is_kept_apart_and_a_cut_off_reply_is_counted(data, service, model):
    service.behave = lambda seen: (
        Say(None, "length", "Hmm") if "<1>" in seen.text else Say("A", reasoning="Surely B.")
    )

    result = evaluate(data, model, limit=2)

    assert (result.grades[0].reply, result.grades[0].reasoning) == ("A", "Surely B.")
    assert result.summary["cut_off"] == 1
    assert "--max-tokens" in result.summary["notes"][0]


def test_retry_after_is_honoured(data, service, model):
    limited = Fail(429, headers={"Retry-After": "0.3"})
    service.behave = lambda seen: limited if len(service.seen) == 1 else plainly(seen)

    assert evaluate(data, model, limit=1).complete
    assert service.seen[1].at - service.seen[0].at >= 0.3


def test_a_refused_temperature_is_dropped_unless_the_user_set_it(data, service, model):
    refusal = Fail(400, "'temperature' does not support 0 with this model", "unsupported_value")
    service.behave = lambda seen: refusal if "temperature" in str(seen.body) else plainly(seen)

    result = evaluate(data, model)

    assert result.complete
    assert "temperature" not in result.info.sent[0]
    assert 16384 in result.info.sent[0].values()
    with pytest.raises(InputError, match="leave out --temperature"):
        evaluate(data, model, temperature=0.5)


def test_generation_options_and_extra_fields_are_sent_and_recorded(data, service, model):
    extra = {"chat_template_kwargs": {"enable_thinking": False}}

    result = evaluate(data, model, limit=1, max_tokens=77, temperature=0.5, extra=extra, out="run")

    body = service.seen[0].body
    assert body["chat_template_kwargs"] == {"enable_thinking": False}
    assert {77, 0.5} <= {
        v for v in body.get("generationConfig", body).values() if not isinstance(v, dict | list)
    }
    sent = json.loads(Path("run/run.json").read_text())["sent"][0]
    assert sent["temperature"] == 0.5
    assert sent["chat_template_kwargs"] == {"enable_thinking": False}
    assert result.info.served_by == ["model-1"]


def test_a_server_that_drops_the_frames_fails_the_call(data, service, model):
    service.behave = service.measure = lambda seen: Say("A", input_tokens=len(seen.text) // 3)

    result = evaluate(data, model)

    assert result.summary["status"]["failed"] == 8
    assert "dropped" in result.grades[0].error


def test_a_dead_server_stops_the_run(data, service, vendor):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        spec = f"{vendor}:model@http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=r"can't connect.*server is up"):
            evaluate(data, spec)


def test_a_named_server_gets_only_the_key_that_the_user_names(data, service, vendor, monkeypatch):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, KEY)
    for each in SERVICES.values():
        for name in each.key_variables:
            monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"Authorization: Bearer {KEY}\nX-Gateway: {KEY}")
    monkeypatch.setenv("MINE", "my-own-key-0123456789")

    assert evaluate(data, service.spec(vendor), limit=1, out="bare").complete
    assert evaluate(data, service.spec(vendor), limit=1, out="keyed", key_env="MINE").complete

    assert KEY not in str([(seen.path, seen.headers) for seen in service.seen])
    assert "my-own-key" in str(service.seen[1].headers)
    assert "my-own-key" not in everything_in("keyed")


def test_a_redirect_does_not_carry_the_key_elsewhere(data, service, model):
    elsewhere = Service()
    service.behave = lambda seen: Fail(307, headers={"Location": elsewhere.url + seen.path})

    with pytest.raises(InputError):
        evaluate(data, model, limit=1)

    assert not elsewhere.seen
    elsewhere.close()


def test_a_missing_key_is_named_before_any_call(data, service, model, vendor, monkeypatch):
    variable = SERVICES[vendor].key_variables[-1]
    monkeypatch.delenv(variable)

    with pytest.raises(InputError, match=variable):
        evaluate(data, model)
    assert not service.seen


def test_a_bad_judge_is_found_before_any_answer_is_paid_for(data, service, model):
    service.behave = lambda seen: Fail(404) if seen.judging else plainly(seen)

    with pytest.raises(InputError, match=r"judge .*no such model"):
        evaluate(data, model, judge=model + "-judge")
    assert not service.answered


def test_many_calls_are_in_flight_at_once(data, service, model):
    write_rows(data, question_rows(4))
    all_there = threading.Barrier(4, timeout=20)
    service.behave = lambda seen: (all_there.wait(), plainly(seen))[1]

    assert by_id(evaluate(data, model))["q0"].score == 1
    assert len(service.seen) == 4
