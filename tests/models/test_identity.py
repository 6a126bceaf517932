"""A swapped checkpoint is told from a server that is only noisy."""

import random

import pytest
from service import Fail, Say, plainly

from videoaesbench import evaluate

WORDS = ["fox", "violin", "lamp", "sea", "salt", "amber", "gull", "tide", "moth", "bell", "fog"]


def checkpoint(drift=0.0, jitter=0.0, sampled=False, logprobs=True, dice=None, **reported):
    """A toy language model: `drift` moves its weights for good, and `jitter` in each call."""

    def tell(seen):
        places, story = [], ""
        for _ in range(40):
            weights, moved = random.Random(story), random.Random(f"moved {story}")
            scores = {
                f" {word}": min(0, -weights.uniform(0.3, 5) + moved.gauss(0, drift))
                + (dice.gauss(0, jitter) if jitter else 0)
                for word in weights.sample(WORDS, 5)
            }
            chosen = dice.choice(list(scores)) if sampled else max(scores, key=scores.get)
            places.append({chosen: scores[chosen]} | scores)
            story += chosen
        return Say(story, "length", logprobs=places if logprobs else None, **reported)

    return tell


@pytest.fixture
def same(service, opened):
    """Whether a model served first by one behaviour, and then by another, passes as the same."""
    back_end = opened(service.spec())

    def probe(behaviour):
        service.identify = behaviour
        return [back_end.ask(request) for request in back_end.identity_probes()]

    return lambda before, now: back_end.is_same_model(probe(before), probe(now))


@pytest.mark.parametrize(("jitter", "drift"), [(0, 0.05), (0.02, 0.1), (0.1, 1)])
def test_logprobs_tell_drift_from_jitter(same, jitter, drift):
    dice = random.Random(0)
    old, new = (checkpoint(each, jitter, dice=dice) for each in (0, drift))

    assert all(same(old, old) for _ in range(8))
    assert not any(same(old, new) for _ in range(8))


def test_a_noisy_server_resumes_and_the_next_checkpoint_is_asked_afresh(data, service):
    dice, scores = random.Random(0), []
    for drift, behave in [(0, plainly), (0, plainly), (0.2, lambda seen: Say("B"))]:
        service.identify, service.behave = checkpoint(drift, 0.02, dice=dice), behave
        scores.append(evaluate(data, service.spec(), limit=1).accuracy)

    assert scores == [100, 100, 0]
    assert len(service.seen) == 2


def test_long_text_tells_near_checkpoints_apart_without_logprobs(same):
    old, new = (checkpoint(drift, logprobs=False) for drift in (0, 0.2))

    assert same(old, old)
    assert not same(old, new)


@pytest.mark.parametrize("logprobs", [False, True])
def test_a_model_that_cannot_be_greedy_is_the_same_as_itself(same, logprobs):
    sampling = checkpoint(sampled=True, logprobs=logprobs, dice=random.Random(0))

    assert all(same(sampling, sampling) for _ in range(8))


def test_text_that_forks_late_is_noise_and_another_story_is_not(same):
    endings = iter(range(100))

    def noisy(story):
        return lambda seen: Say(f"{story * 20} {next(endings)}")

    assert same(noisy("The fox sang. "), noisy("The fox sang. "))
    assert not same(noisy("The fox sang. "), noisy("The sea slept. "))


@pytest.mark.parametrize("logprobs", [False, True])
def test_a_new_fingerprint_is_no_change_and_a_new_name_is(same, logprobs):
    def served(**reported):
        return checkpoint(logprobs=logprobs, **reported)

    assert same(served(fingerprint="fp_1"), served(fingerprint="fp_2"))
    assert not same(served(model="/my runs/step-1"), served(model="/my runs/step-2"))


def test_the_folder_that_a_server_lists_tells_what_text_cannot(same, service):
    def loaded(folder):
        def tell(seen):
            service.listed = [{"id": "other"}, {"id": "model", "root": folder}]
            return checkpoint()(seen)

        return tell

    assert same(loaded("step-1"), loaded("step-1"))
    assert not same(loaded("step-1"), loaded("step-2"))


@pytest.mark.parametrize(
    "outcome",
    [
        Say(None, "length"),
        Say(None, reasoning="Let me think about foxes."),
        Fail(400, "Could not finish the message because max_tokens limit was reached."),
    ],
)
def test_a_probe_that_is_spent_on_thought_does_not_fail(same, outcome):
    assert same(lambda seen: outcome, lambda seen: outcome)
    assert not same(checkpoint(), lambda seen: outcome)


def test_probes_are_small_and_greedy_whatever_the_user_chose(service, opened, vendor):
    extra = {"thinking": {"type": "enabled"}} if vendor != "anthropic" else {}
    back_end = opened(service.spec(vendor), temperature=0.9, extra=extra)

    for request in back_end.identity_probes():
        back_end.ask(request)

    assert [seen.max_tokens for seen in service.probes] == [128, 128]
    for seen in service.probes:
        assert seen.body.get("generationConfig", seen.body)["temperature"] == 0
        assert "thinking" not in seen.body


def test_a_vendor_gets_one_tiny_probe(opened, vendor):
    assert [probe.max_tokens for probe in opened(f"{vendor}:any").identity_probes()] == [16]
