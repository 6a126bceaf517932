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


def test_the_room_to_think_shrinks_to_fit_a_small_context(data, service):
    too_large = Fail(400, "'max_tokens' or 'max_completion_tokens' is too large")
    service.behave = lambda seen: too_large if seen.body["max_tokens"] > 5000 else plainly(seen)

    assert evaluate(data, service.spec()).info.sent[0]["max_tokens"] == 4096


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
