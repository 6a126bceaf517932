"""A server that drops frames in silence gets no score, and one with cheap frames does."""

import pytest
from service import Fail, Say

from videoaesbench import evaluate
from videoaesbench.models.base import Request
from videoaesbench.video.frame import Frame


def counting(tokens_for):
    return lambda seen: Say(input_tokens=10 + len(seen.text) // 4 + tokens_for(len(seen.images)))


@pytest.mark.parametrize(
    ("each", "kept"), [(64, 0), (1500, 1), (1500, 2), (256, 8), (64, 13), (256, 15), (765, 5)]
)
def test_a_server_that_keeps_only_some_frames_gets_no_score(data, service, each, kept):
    service.behave = service.measure = counting(lambda frames: each * min(kept, frames))

    result = evaluate(data, service.spec(), limit=3)

    assert all(grade.score is None and "dropped" in grade.error for grade in result.grades)
    assert len(service.measured) <= (3 if kept <= 2 else 4)


@pytest.mark.parametrize("each", [9, 64, 1500])
def test_a_sound_server_is_measured_once_with_five_frames(data, service, each):
    service.behave = service.measure = counting(lambda frames: each * frames)

    result = evaluate(data, service.spec(), limit=3)

    assert result.complete
    assert [(len(s.images), s.max_tokens) for s in service.measured] == [(2, 16), (3, 16)]
    assert result.summary["usage"]["output_tokens"] == 10 * (3 + 2)


@pytest.mark.parametrize(
    ("tokens_for", "frames"),
    [
        (lambda frames: min(1000 * frames, 4096) + 4 * frames, 16),  # One budget for all frames.
        (lambda frames: 2052 if frames == 1 else 730 * frames, 2),  # A lone image tiled finely.
        (lambda frames: 730 * frames, 1),
    ],
)
def test_frames_whose_cost_depends_on_their_number_pass(data, service, tokens_for, frames):
    service.behave = service.measure = counting(tokens_for)

    assert evaluate(data, service.spec(), limit=2, frames=frames).complete


def test_each_further_size_takes_one_call_and_sharpens_the_estimate(service, opened):
    service.behave = service.measure = lambda seen: Say(
        input_tokens=12 + sum(100 * image[2] for image in seen.images)
    )
    back_end = opened(service.spec())

    for n in (1, 2, 3, 2):
        request = Request((*[Frame(0, b"\xff\xd8" + bytes([n]), 64 * n, 64)] * 16, "Why?"))
        back_end.ask(request)

    assert len(service.measured) == 4
    assert back_end.count_input_tokens(request) == pytest.approx(3200, rel=0.02)


@pytest.mark.parametrize(
    ("count", "sound"),
    [
        (lambda frames, text: 100, True),  # A count that never changes proves nothing.
        (lambda frames, text: 50 + 85 * frames, True),  # The text isn't counted.
        (lambda frames, text: 50 + 1500 * min(frames, 2), False),
        (lambda frames, text: min(text + 1300 * frames, 2048), False),  # The context is full.
        # Each dropped frame leaves a token behind.
        (lambda frames, text: text + frames + 1300 * min(frames, 1), False),
        (lambda frames, text: text + frames + 1300 * min(frames, 8), False),
    ],
)
def test_other_ways_of_counting(data, service, count, sound):
    service.behave = service.measure = lambda seen: Say(
        input_tokens=count(len(seen.images), len(seen.text) // 4)
    )

    assert evaluate(data, service.spec(), limit=2).complete == sound


def test_a_failure_while_measuring_pays_for_no_answer_twice(data, service):
    service.behave = sound = counting(lambda frames: 64 * frames)
    service.measure = lambda seen: Fail(429) if len(service.measured) in (1, 3) else sound(seen)

    assert evaluate(data, service.spec(), limit=1).complete
    assert len(service.seen) == 1
