import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from service import HANG, Say
from support import question_rows, run_command, write_rows

from videoaesbench import InputError, Reply, estimate, evaluate, load_run, sweep


def test_the_users_price_gives_the_runs_cost(data, service):
    service.behave = lambda seen: Say("A", input_tokens=3000)

    usage = evaluate(data, service.spec(), price=(2, 100)).summary["usage"]

    assert (usage["calls"], usage["input_tokens"], usage["output_tokens"]) == (8, 24000, 80)
    assert usage["cost"] == pytest.approx(8 * (0.006 + 0.001))


def test_a_vendors_model_has_its_list_price(data, service):
    service.behave = lambda seen: Say("A", input_tokens=3000)

    usage = evaluate(data, service.spec(name="gpt-4o-2024-08-06"), limit=1).summary["usage"]

    assert usage["cost"] == pytest.approx(3000 * 2.5e-6 + 10 * 10e-6)


def test_max_cost_stops_under_the_limit_and_the_run_resumes(data, service):
    write_rows(data, question_rows(40))
    service.behave = lambda seen: Say("A", input_tokens=10_000)
    words = ["run", data, "--model", service.spec(), "--price", "10,0", "--json"]

    stopped = run_command(*words, "--max-cost", 1.05)

    assert stopped.exit_code == 1
    assert "--max-cost" in stopped.stderr
    assert len(service.seen) == 10
    assert run_command(*words, "--max-cost", 1.05).exit_code == 1
    assert len(service.seen) == 10
    assert json.loads(run_command(*words, "--max-cost", 5).stdout)["complete"]
    assert len(service.seen) == 40


def test_max_cost_without_a_price_is_refused(data, service):
    with pytest.raises(InputError, match="--price"):
        evaluate(data, service.spec(), max_cost=1)
    assert not service.seen


def test_a_dry_run_counts_the_calls_and_makes_none(data, service):
    options = {"judge": service.spec(name="judge"), "price": (1, 1), "judge_price": (1, 1)}

    before = estimate(data, service.spec(), **options)

    assert not service.seen
    assert not Path("runs").exists()
    assert before["first_request"]["parts"][-1].startswith("Question <0>?")
    assert before["cost"] > 0
    evaluate(data, service.spec(), **options)
    assert before["calls"] == len(service.seen)
    assert estimate(data, service.spec(), **options)["calls"] == 0


def test_a_dry_run_needs_no_key(data, service):
    done = run_command("run", data, "--model", "openai:gpt-4o", "--dry-run")

    assert done.exit_code == 0
    assert done.stdout.count("[image, 64x48") == 16
    assert "$" in done.stdout


def test_a_price_given_later_applies_to_the_stored_replies(data):
    def answer(request):
        return Reply("A", input_tokens=np.int64(1000), output_tokens=np.int64(0))

    assert evaluate(data, answer, name="mine").summary["usage"]["cost"] is None
    assert evaluate(data, answer, name="mine", price=(1, 1)).summary["usage"]["cost"] == 0.008


class Billing:
    """A service that charges $10 a million tokens, in and out, for whatever it is sent."""

    def __init__(self, service, output_tokens):
        self.dollars, self._output_tokens = [], output_tokens
        service.behave = self

    def __call__(self, seen):
        wanted = self._output_tokens(len(self.dollars))
        written = min(wanted, seen.max_tokens)
        self.dollars.append((100 + written) * 1e-5)
        finish = "stop" if written == wanted else "length"
        return Say("A" if written == wanted else "", finish, None, 100, written)


@pytest.mark.parametrize("seed", range(3))
def test_one_cheap_reply_does_not_open_the_gates(data, service, seed):
    write_rows(data, question_rows(100))
    lengths = np.random.default_rng(seed).integers(10, 16_000, 200).tolist()
    billing = Billing(service, lambda call: lengths[call] if call else 1)
    options = {"price": (10, 10), "max_cost": 1, "concurrency": 64, "control": "blind"}

    for _ in range(2):
        result = evaluate(data, service.spec(), **options)

    assert 0.8 < sum(billing.dollars) <= 1
    assert result.summary["usage"]["cost"] == pytest.approx(sum(billing.dollars))
    assert result.summary["status"]["not_asked"] > 70
    assert not result.summary["status"]["failed"]


def test_a_limit_below_one_long_reply_still_buys_short_ones(data, service):
    billing = Billing(service, lambda call: 5)

    result = evaluate(data, service.spec(), price=(10, 10), max_cost=0.05, control="blind")

    assert result.complete
    assert all(seen.max_tokens < 5000 for seen in service.seen)
    assert len(billing.dollars) == 8


@pytest.mark.parametrize("action", [HANG, Say(None, reasoning="Hmm.", input_tokens=10_000)])
def test_calls_that_time_out_or_are_rejected_count_as_billed(data, service, action):
    service.behave = lambda seen: action
    options = {"price": (10, 100), "max_tokens": 1000, "timeout": 0.5, "control": "blind"}

    for _ in range(2):
        with suppress(InputError):
            evaluate(data, service.spec(), max_cost=0.45, **options)

    assert 3 <= len(service.seen) <= 5


def test_a_dry_run_after_a_trial_uses_the_measured_tokens(data, service):
    write_rows(data, question_rows(40))
    service.behave = lambda seen: Say("A", input_tokens=20_000, output_tokens=900)
    trial = evaluate(data, service.spec(), price=(1, 10), limit=2)

    rest = estimate(data, service.spec(), price=(1, 10))

    assert rest["calls"] == 38
    assert rest["cost"] == pytest.approx(19 * trial.summary["usage"]["cost"])
    assert "Total" in run_command("run", data, "--model", service.spec(), "--dry-run").stdout


def bill_everything(service, input_tokens, output_tokens, text="A"):
    """At $10 a million, with checks billed like questions and token limits ignored."""
    dollars = []

    def answer(seen):
        counts = input_tokens(seen), output_tokens(len(dollars))
        dollars.append(sum(counts) * 1e-5)
        return Say(text, "stop", None, *counts)

    service.behave = service.identify = service.measure = answer
    return dollars


@pytest.mark.parametrize(
    ("input_tokens", "output_tokens", "limit"),
    [
        (lambda seen: 1000, lambda call: 10, 0.2),
        (lambda seen: 50 + 1500 * len(seen.images), lambda call: 1, 0.6),
        (lambda seen: 50 + 85 * len(seen.images), lambda call: 1 if call < 5 else 8000, 0.5),
    ],
)
def test_checks_of_the_server_keep_to_the_limit_too(
    data, service, input_tokens, output_tokens, limit
):
    write_rows(data, question_rows(40))
    dollars = bill_everything(service, input_tokens, output_tokens)

    results = [evaluate(data, service.spec(), price=(10, 10), max_cost=limit) for _ in range(4)]

    assert limit / 2 < sum(dollars) <= limit
    assert results[-1].accuracy == results[0].accuracy is not None
    assert not results[-1].complete


def test_what_a_later_run_of_a_sweep_has_spent_counts_from_the_start(data, service):
    write_rows(data, question_rows(40))
    dollars = bill_everything(service, lambda seen: 1000, lambda call: 10)
    models = [f"{service.spec(name=name)} price=10,10" for name in "ab"]

    for _ in range(3):
        sweep(data, models, max_cost=0.5, control="blind")

    assert 0.4 < sum(dollars) <= 0.5


@pytest.mark.parametrize(
    ("words", "limit"),
    [(["rate", "set"], 0.11), (["draft", "set/v0.mp4", "--out", "drafts.jsonl"], 0.16)],
)
def test_work_in_several_stages_keeps_to_the_limit_when_repeated(data, service, words, limit):
    dollars = bill_everything(service, lambda seen: 1000, lambda call: 5, "good")

    for _ in range(3):
        run_command(*words, "--model", service.spec(), "--price", "10,10", "--max-cost", limit)

    assert limit - 0.03 < sum(dollars) <= limit


def test_a_large_system_prompt_does_not_make_every_call_look_dear(data, service):
    bill_everything(service, lambda seen: 1000, lambda call: 10)

    assert evaluate(data, service.spec(), price=(10, 10), max_cost=0.14, control="blind").complete


def test_replies_that_cannot_be_checked_within_the_limit_make_no_complete_score(data, service):
    bill_everything(service, lambda seen: 1000, lambda call: 10)
    evaluate(data, service.spec(), price=(10, 10), out="run")

    with pytest.raises(InputError, match="--max-cost"):
        evaluate(data, service.spec(), price=(10, 10), out="run", max_cost=0.01)
    assert load_run("run").complete
