"""The habits of OpenAI's service, and of the servers that imitate it."""

import pytest
from service import Fail, Say, plainly
from support import everything_in, run_command

from videoaesbench import InputError, evaluate


def test_an_unknown_reasoning_model_works_with_no_options(data, service):
    def reasoning(seen):
        if "max_tokens" in seen.body:
            return Fail(
                400, "'max_tokens' is not supported with this model.", "unsupported_parameter"
            )
        if "temperature" in seen.body:
            return Fail(400, "'temperature' does not support 0.", "unsupported_value")
        return plainly(seen) if seen.body["max_completion_tokens"] > 4000 else Say(None, "length")

    service.behave = reasoning

    result = evaluate(data, service.spec())

    assert result.complete
    assert result.info.sent == [{"model": service.spec(), "max_completion_tokens": 16384}]


def test_a_known_reasoning_model_wastes_no_call(data, service):
    evaluate(data, service.spec(name="gpt-5.2"), limit=1)

    assert service.seen[0].body.keys() == {"model", "messages", "max_completion_tokens"}
    assert service.seen[0].body["messages"][0]["content"][2]["image_url"]["detail"] == "low"


@pytest.mark.parametrize(
    "refusal",
    [
        Fail(400, "'max_tokens' or 'max_completion_tokens' is too large"),
        Fail(400, "This model's maximum context length is 16384 tokens. You requested 19000."),
        Fail(429, "Request too large for model on tokens per min (TPM)"),
    ],
)
def test_a_small_context_gets_all_the_room_that_it_has(data, service, refusal):
    service.behave = lambda seen: refusal if "max_tokens" in seen.body else plainly(seen)

    result = evaluate(data, service.spec(), concurrency=1)

    assert result.complete
    assert len(service.seen) == 9


@pytest.mark.parametrize("message", ["prompt is past the context window", "At most 32 image(s)"])
def test_one_oversized_request_leaves_anthropics_limit_alone(data, service, message):
    service.behave = lambda seen: Fail(400, message) if "<0>" in seen.text else plainly(seen)

    result = evaluate(data, service.spec("anthropic"), concurrency=1)

    assert result.summary["status"]["failed"] == 1
    assert [sent["max_tokens"] for sent in result.info.sent] == [16384]


@pytest.mark.parametrize(
    "say", [Say("A", "abort"), Say(None, "insufficient_system_resource"), Say(None, None)]
)
def test_a_reply_that_the_server_gave_up_on_has_no_score(data, service, say):
    service.behave = lambda seen: say

    assert evaluate(data, service.spec(), limit=1).grades[0].status == "failed"


def test_a_failure_while_measuring_frames_pays_for_no_answer_twice(data, service):
    def cheap(seen):
        if len(service.seen) in (2, 3):
            return Fail(429)
        return Say("A", input_tokens=len(seen.text) // 4 + 64 * len(seen.images))

    service.behave = cheap

    assert evaluate(data, service.spec(), limit=1).complete
    assert sum(len(seen.images) == 16 for seen in service.seen) == 1


def test_a_deployment_in_the_query_is_part_of_the_model_and_a_key_is_not(data, service):
    for query in ("deployment=a&key=one", "deployment=a&key=two", "deployment=b&key=two"):
        evaluate(data, f"{service.spec()}?{query}", limit=1, out="run")

    assert len(service.seen) == 2


def test_a_routers_key_never_goes_to_anthropic(data, service, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", service.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-the-vendor")
    monkeypatch.setenv("ROUTER", "for-the-router")

    judges = ["anthropic:model", service.spec()]
    evaluate(data, "baseline:random", judge=judges, judge_key_env="ROUTER", audit=0)

    assert all(
        ("for-the-router" in str(s.headers)) == (s.service == "openai") for s in service.seen
    )


@pytest.mark.parametrize(
    ("each", "kept", "sound"),
    [
        (64, 16, True),
        (9, 16, True),
        (1500, 16, True),
        (64, 0, False),
        (64, 13, False),
        (256, 1, False),
        (256, 4, False),
        (765, 5, False),  # All that fits in a context of 4,096.
    ],
)
def test_dropped_frames_are_told_from_cheap_ones(data, service, each, kept, sound):
    service.behave = lambda seen: Say(
        "A", input_tokens=10 + len(seen.text) // 4 + each * min(kept, len(seen.images))
    )

    result = evaluate(data, service.spec(), limit=2)

    assert result.complete == sound
    assert len(service.seen) <= 4  # Measuring takes two small calls, once.


def test_a_count_that_never_changes_proves_nothing(data, service):
    service.behave = lambda seen: Say("A", input_tokens=500)

    assert evaluate(data, service.spec(), limit=2).complete


def test_a_key_in_the_url_is_sent_but_never_shown(data, service):
    url = service.url.replace("://", "://me:hunter2-password@") + "/v1?api_key=query-secret-1"
    service.behave = lambda seen: (
        Fail(400, f"bad {seen.path} hunter2-password") if "<0>" in seen.text else plainly(seen)
    )

    done = run_command(
        "run", data, "--model", f"openai:model@{url}", "--extra", '{"api_key": "inside"}'
    )

    assert done.exit_code == 1
    assert service.seen[0].path == "/v1/chat/completions?api_key=query-secret-1"
    assert service.seen[0].headers["authorization"].startswith("Basic ")
    shown = done.output + everything_in("runs")
    assert not [secret for secret in ("hunter2", "query-secret", '"inside') if secret in shown]


def test_a_key_typed_in_place_of_its_variable_is_not_echoed(data, service):
    done = run_command("run", data, "--model", service.spec(), "--key-env", "abc123realkey")

    assert done.exit_code == 2
    assert "abc123realkey" not in done.output + everything_in("runs")


def test_native_video_goes_as_a_data_url(data, service):
    result = evaluate(data, service.spec(), native_video=True, limit=1)

    assert service.seen[0].videos == [(data.parent / "v0.mp4").read_bytes()]
    assert not service.seen[0].images
    assert result.summary["native_video"]


def test_a_server_that_ignores_the_video_fails_the_call(data, service):
    service.behave = lambda seen: Say("A", input_tokens=len(seen.text) // 4)

    assert evaluate(data, service.spec(), native_video=True, limit=1).grades[0].status == "failed"


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("openai:gpt-5", {"native_video": True}, "can't take a whole video"),
        ("anthropic:claude", {"native_video": True}, "can't take a whole video"),
        ("anthropic:claude", {"frames": 101}, "at most 100 frames"),
        ("openai:m@http://127.0.0.1:1", {"native_video": True, "fps": 2}, "Leave out --fps"),
    ],
)
def test_media_that_a_service_cannot_take_is_refused_before_any_call(
    data, service, model, options, message
):
    with pytest.raises(InputError, match=message):
        evaluate(data, model, judge=service.spec(), **options)
    assert not service.seen
