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
    evaluate(data, service.spec(name="gpt-5.5"), limit=1)

    assert service.seen[0].body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    "refusal",
    [
        Fail(400, "'max_tokens' or 'max_completion_tokens' is too large"),
        Fail(400, "This model's maximum context length is 16384 tokens. You requested 19000."),
        Fail(429, "Request too large for model on tokens per min (TPM)"),
        Fail(402, "You requested up to 16384 tokens, but can only afford 5000."),
    ],
)
def test_a_limit_that_is_too_large_goes_lower_and_never_away(data, service, refusal):
    service.behave = lambda seen: refusal if seen.max_tokens > 5000 else plainly(seen)

    result = evaluate(data, service.spec(), concurrency=1)

    assert result.complete
    assert [seen.max_tokens for seen in service.seen] == [16384, 8192] + [4096] * 8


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


def test_a_deployment_in_the_query_is_part_of_the_model_and_a_key_is_not(data, service):
    for query in ("deployment=a&key=one", "deployment=a&key=two", "deployment=b&key=two"):
        evaluate(data, f"{service.spec()}?{query}", limit=1, out="run")

    assert len(service.seen) == 2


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
        ("anthropic:claude-haiku-4-5", {"frames": 101}, "at most 100 frames"),
        ("anthropic:claude-sonnet-5-6", {"frames": 601}, "at most 600 frames"),
        ("openai:m@http://127.0.0.1:1", {"native_video": True, "fps": 2}, "Leave out --fps"),
    ],
)
def test_media_that_a_service_cannot_take_is_refused_before_any_call(
    data, service, model, options, message
):
    with pytest.raises(InputError, match=message):
        evaluate(data, model, judge=service.spec(), **options)
    assert not service.seen
