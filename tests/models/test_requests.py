"""What a request can ask of a hosted model: a ceiling, probabilities and a cache."""

import json
from math import log

import pytest
from service import Fail, Say, plainly, write_response

from videoaesbench import CallError, evaluate
from videoaesbench.models.base import Reply, Request, VideoFile
from videoaesbench.models.prices import find_price
from videoaesbench.video.frame import Frame

FRAMES = tuple(Frame(n, b"\xff\xd8" + bytes([n]), 512, 288) for n in range(16))
LEVELS = ("bad", "poor", "fair", "good", "excellent")
RATE = Request(("Rate it.",), choices=LEVELS, weigh=True)
CHANCES = {"Good": 0.4, " good": 0.2, "Ex": 0.15, "FAIR": 0.1, "The": 0.1, "goodness": 0.01}
PLACE = {token: log(chance) for token, chance in CHANCES.items()}


@pytest.mark.parametrize(
    ("options", "limit"),
    [({}, 16384), ({"max_tokens": 700}, 700), ({"extra": {"max_completion_tokens": 900}}, 900)],
)
def test_a_ceiling_only_ever_lowers_the_limit(service, opened, model, options, limit):
    back_end = opened(model, **options)

    for ceiling in (None, 300, 10**6):
        back_end.ask(Request(("Hello",), max_tokens=ceiling))

    assert back_end.max_reply_tokens == limit
    assert [seen.max_tokens for seen in service.seen] == [limit, 300, limit]
    assert all(json.dumps(seen.body).count('okens"') == 1 for seen in service.seen)


def test_a_reply_that_stops_at_exactly_the_ceiling_is_cut_off(opened, model):
    finishes = [opened(model).ask(Request(("Hi",), max_tokens=n)).finish for n in (10, 11)]

    assert finishes == ["cut_off", "stop"]


def test_an_unusable_reply_is_billed(service, opened, model):
    service.behave = lambda seen: Say("A", "content_filter", input_tokens=700)

    with pytest.raises(CallError) as raised:
        opened(model).ask(Request(("Hello",)))

    assert (raised.value.billed.input_tokens, raised.value.billed.output_tokens) == (700, 10)


@pytest.mark.parametrize("vendor", ["openai", "gemini"])
@pytest.mark.parametrize("lead_in", [[], [{"\n": 0.0}, {"**": -0.1, "bad": -3.0}]])
def test_the_spellings_of_each_choice_are_summed(service, opened, model, lead_in):
    service.behave = lambda seen: Say("Good", logprobs=[*lead_in, PLACE, {"poor": 0.0}])

    reply = opened(model).ask(RATE)

    expected = {"bad": 0, "poor": 0, "fair": 0.1, "good": 0.6, "excellent": 0.15}
    assert reply.probabilities == pytest.approx(expected, abs=1e-5)
    assert reply.logprobs is None


def test_a_token_that_could_begin_two_choices_counts_for_neither(service, opened):
    service.behave = lambda seen: Say("Fa", logprobs=[{"Fa": log(0.5), "Fal": log(0.25)}])

    reply = opened(service.spec()).ask(Request(("?",), choices=("fair", "false"), weigh=True))

    assert reply.probabilities == pytest.approx({"fair": 0, "false": 0.25}, abs=1e-5)


@pytest.mark.parametrize(
    "say",
    [
        Say("Good"),
        Say("Good", reasoning="Hmm.", logprobs=[PLACE]),
        Say("<think>Good light.</think>Fair", logprobs=[PLACE]),
    ],
)
def test_probabilities_that_are_missing_or_follow_reasoning_are_none(service, opened, model, say):
    service.behave = lambda seen: say

    assert opened(model).ask(RATE).probabilities is None


@pytest.mark.parametrize("vendor", ["openai", "gemini"])
@pytest.mark.parametrize(
    "refusal",
    [
        Fail(400, "'logprobs' is not supported with this model.", "unsupported_parameter"),
        Fail(403, "You are not allowed to request logprobs from this model"),
        Fail(400, "Request contains an invalid argument."),
    ],
)
def test_a_refusal_of_logprobs_is_learnt_once(service, opened, model, refusal):
    service.behave = lambda seen: refusal if seen.wants_logprobs else Say("Good")
    back_end = opened(model)

    replies = [back_end.ask(RATE) for _ in range(3)]

    assert {(reply.text, reply.probabilities) for reply in replies} == {("Good", None)}
    assert len(service.seen) == 4


def test_one_odd_refusal_does_not_end_logprobs_that_have_worked(service, opened):
    say = Say("Good", logprobs=[PLACE])
    service.behave = lambda seen: Fail(400) if len(service.seen) == 2 else say
    back_end = opened(service.spec())
    back_end.ask(RATE)

    with pytest.raises(CallError):
        back_end.ask(RATE)

    assert back_end.ask(RATE).probabilities


def test_a_server_with_a_lower_cap_still_gives_logprobs(service, opened):
    refusal = Fail(400, "Range of top_logprobs should be [0, 5]")
    service.behave = lambda seen: (
        refusal if seen.body["top_logprobs"] > 5 else Say("Good", logprobs=[PLACE])
    )

    (place,) = opened(service.spec()).ask(Request(("?",), logprobs=True)).logprobs

    assert list(place) == list(PLACE)


@pytest.mark.parametrize(
    ("spec", "mark"),
    [
        ("openai:gpt-6.1-terra", "prompt_cache_breakpoint"),
        ("anthropic:claude-opus-5", "cache_control"),
    ],
)
def test_only_frames_that_are_shared_are_marked_for_the_cache(
    service, opened, rerouted, spec, mark
):
    back_end = opened(spec)

    for key in ("video-1", None):
        back_end.ask(Request(("Frames:", *FRAMES, "Why?"), cache_key=key))

    shared, lone = (seen.body for seen in service.seen)
    assert back_end.caches_prompts
    assert [mark in block for block in shared["messages"][0]["content"]][-3:] == [
        False,
        True,
        False,
    ]
    assert json.dumps(shared).count(mark) == 1
    assert mark not in json.dumps(lone)
    if spec.startswith("openai"):
        assert shared["prompt_cache_key"] == "video-1"
        assert (
            shared["prompt_cache_options"] == lone["prompt_cache_options"] == {"mode": "explicit"}
        )


def test_a_gateway_that_refuses_cache_marks_gets_none(service, opened):
    refusal = Fail(400, "Unrecognized request argument supplied: prompt_cache_options")
    service.behave = lambda seen: refusal if "cache" in str(seen.body) else plainly(seen)
    back_end = opened(service.spec(name="gpt-6-luna"))

    assert {back_end.ask(Request((*FRAMES, "?"), cache_key="k")).text for _ in range(2)} == {"A"}
    assert len(service.seen) == 3


@pytest.mark.parametrize("spec", ["openai:gpt-6.2-sol", "anthropic:claude-sonnet-5-6"])
def test_a_cache_write_costs_a_quarter_more_and_a_read_far_less(data, service, rerouted, spec):
    costs = []
    for n, counts in enumerate([{}, {"cache_write_tokens": 8000}, {"cached_tokens": 8000}]):
        say = Say(input_tokens=8000, output_tokens=0, **counts)
        service.behave = lambda seen, say=say: say
        costs.append(evaluate(data, spec, limit=1, out=f"run{n}").summary["usage"]["cost"])

    assert costs[1] == pytest.approx(1.25 * costs[0])
    assert 0 < costs[2] <= 0.1 * costs[0]


def test_reasoning_that_only_the_total_shows_is_billed(data, service):
    def like_xai(seen):
        body = write_response(seen, Say())
        body["usage"]["total_tokens"] += 500
        return body

    service.behave = like_xai

    assert evaluate(data, service.spec(), limit=1).summary["usage"]["output_tokens"] == 510


@pytest.mark.parametrize(
    "spec", ["openai:gpt-5.4", "anthropic:claude-opus-5", "gemini:models/gemini-3.5-flash"]
)
@pytest.mark.parametrize("own", [None, (1, 4)])
def test_a_batch_costs_half(opened, spec, own):
    reply, back_end = Reply("", input_tokens=3000, output_tokens=100), opened(spec)

    live, batched = (find_price(back_end, own, batch)(reply) for batch in (False, True))

    assert batched == pytest.approx(live / 2)
    assert live > 0


@pytest.mark.parametrize(
    ("spec", "each"),
    [
        ("openai:gpt-5.2", 173),
        ("anthropic:claude-sonnet-5-6", 209),
        ("gemini:gemini-3.8-flash", 1120),
        ("gemini:gemini-flash-latest", 1120),
        ("gemini:gemini-2.5-flash", 258),
        ("openai:google/gemini-3.8-flash@https://openrouter.ai/api/v1", 1120),
    ],
)
def test_frames_are_counted_as_each_service_counts_them(opened, spec, each):
    counted = opened(spec).count_input_tokens(Request((*FRAMES, "Why?")))

    assert 16 * each <= counted <= 16 * each * 1.03


def test_a_native_video_is_counted_by_its_length_and_rate(opened, small_videos):
    request = Request((VideoFile(small_videos[0], "two seconds", fps=5), "Why?"))

    counted = opened("gemini:gemini-3.8-flash").count_input_tokens(request)

    assert counted == pytest.approx(2 * (5 * 70 + 32), abs=10)
