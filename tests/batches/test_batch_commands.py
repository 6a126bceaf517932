"""--batch beside the other options and in the other commands."""

import json
from collections import Counter
from pathlib import Path

import pytest
from service import Fail, Say, plainly
from support import question_rows, run_command, write_rows

from videoaesbench import InputError, estimate, evaluate, rate, rescore, sweep

PRICE = (2, 10)


def billed(service, length=lambda seen: 10):
    """Makes replies this long, within their limits. Returns what has been billed so far."""
    bill = []

    def behave(seen):
        wanted, tokens = length(seen), len(seen.text) // 4 + 200 * len(seen.images)
        written = min(wanted, seen.max_tokens)
        bill.append((tokens * 2 + written * 10) / (2e6 if "batch" in seen.headers else 1e6))
        text = plainly(seen).text if written == wanted else "Let me think"
        return Say(text, "stop" if written == wanted else "length", output_tokens=written)

    service.behave, service.identify = behave, lambda seen: Say("OK", "stop", None, 1, 0)
    return bill


def test_a_modest_cost_limit_lowers_the_token_limit_and_needs_few_batches(data, service, model):
    write_rows(data, question_rows(40))
    options = {
        "batch": True,
        "price": PRICE,
        "judge_price": PRICE,
        "judge": f"{model}2",
        "audit": 1,
    }
    bill = billed(service)
    whole = evaluate(data, model, out="free", **options)
    cost, _ = sum(bill), bill.clear()
    service.created.clear()

    capped = evaluate(data, model, out="capped", max_cost=cost * 1.5, **options)

    assert capped.grades == whole.grades
    assert sum(bill) == pytest.approx(cost)
    assert len(service.created) <= 3
    assert all(256 <= seen.max_tokens < 1000 for seen in service.created[0].requests.values())


@pytest.mark.parametrize("limit", [0.03, 0.1, 0.3])
def test_the_cost_limit_holds_when_replies_run_to_any_token_limit(data, service, limit):
    write_rows(data, question_rows(40))
    bill = billed(service, lambda seen: 10**6 if "batch" in seen.headers else 10)
    result = evaluate(data, "openai:model", batch=True, price=PRICE, max_cost=limit)

    assert limit / 2 < sum(bill) <= limit
    assert result.summary["usage"]["cost"] == pytest.approx(sum(bill), abs=1e-5)
    assert {grade.status for grade in result.grades if grade.score is None} <= {
        "not_asked",
        "unjudged",
    }
    assert "--max-cost" in result.summary["notes"][0]


def test_a_reply_that_our_limit_cut_off_is_asked_again_with_more_room(data, service):
    bill = billed(
        service, lambda seen: 1500 if "batch" in seen.headers and "<1>" in seen.text else 9
    )
    assert evaluate(data, "openai:model", batch=True, price=PRICE, max_cost=0.07).complete
    assert [len(job.requests) for job in service.created] == [7, 1]
    assert sum(bill) <= 0.07


def test_a_limit_too_low_for_all_buys_judged_results_on_a_part(data, service):
    write_rows(
        data, [row | {"video": f"v{n // 4 % 4}.mp4"} for n, row in enumerate(question_rows(64))]
    )
    options = {"batch": True, "price": PRICE, "judge_price": PRICE, "judge": "openai:j", "audit": 0}
    bill = billed(service)
    evaluate(data, "openai:model", limit=4, **options)
    grades = evaluate(data, "openai:model", max_cost=0.15, **options).grades

    assert sum(bill) <= 0.15
    assert sum(bool(grade.verdicts) and grade.score is not None for grade in grades) >= 4
    assert any(grade.status == "not_asked" for grade in grades)


def test_an_open_batch_counts_at_its_worst_in_the_next_command(data, service, leave):
    bill = billed(service, lambda seen: 10**6 if "batch" in seen.headers else 10)
    leave(evaluate, data, "openai:model", limit=4, price=PRICE, max_cost=0.1)
    polls = iter(range(100))  # It ends only after the live calls have had their chance.
    service.paused = True
    service.at_step = lambda step: setattr(service, "paused", next(polls) < 3)
    billed_live = billed(service, lambda seen: 10**6)

    evaluate(data, "openai:model", price=PRICE, max_cost=0.1)
    assert sum(bill) + sum(billed_live) <= 0.1


def test_a_sweep_sends_every_models_batches_before_it_waits(data, service):
    models = ["openai:one", "anthropic:two", "gemini:three"]
    write_rows(data, question_rows(12))
    order = []
    service.at_step = lambda step: order.append((step, len(service.created)))

    assert sweep(data, models, batch=True, judge=["openai:j", "openai:k"], audit=1).summary[
        "complete"
    ]
    polled_after = sorted({created for step, created in order if step == "poll"})
    assert polled_after == [3, 5, 7, 9]  # Each model's answers, and then all the verdicts.
    judging = [next(iter(job.requests.values())).judging for job in service.created]
    assert judging == [False] * 3 + [True] * 6


def test_a_capped_sweep_shares_the_money(data, service):
    write_rows(data, question_rows(40))
    bill = billed(service)
    models = [f"openai:{name} price=2,10" for name in ("one", "two")]
    sweep(data, models, batch=True, max_cost=0.16)

    asked = Counter(seen.model for seen in service.seen)
    assert sum(bill) <= 0.16
    assert 10 <= min(asked.values()) <= max(asked.values()) <= 30


def test_an_invalid_verdict_is_asked_again_with_a_reminder(data, service):
    def forgetful(seen):
        first_try = "batch" in seen.headers and len(service.created) == 1
        return Say("It is fine.") if first_try else plainly(seen)

    evaluate(data, "baseline:random", out="run")
    service.behave = forgetful
    assert rescore("run", judge="anthropic:judge", batch=True, audit=1).complete
    first, second = (max(len(s.text) for s in job.requests.values()) for job in service.created)
    assert second > first


def test_a_judge_with_no_batches_runs_live(data, service):
    judged = evaluate(data, "openai:model", batch=True, judge=lambda _: "Score: 2", audit=0)
    assert judged.complete

    service.refuse = lambda step: Fail(404) if step == "upload" else None
    assert evaluate(data, "anthropic:model", batch=True, judge=service.spec(), audit=1).complete
    assert {job.service for job in service.created[1:]} == {"anthropic"}


def test_a_model_with_no_batches_is_refused(data, service):
    for words in (["baseline:random"], ["openai:model", "--model", "baseline:random"]):
        refused = run_command("run", data, "--batch", "--judge", "openai:judge", "--model", *words)
        assert (refused.exit_code, service.seen) == (2, [])
        assert "baseline:random has no batches" in refused.stderr

    service.refuse = lambda step: Fail(404)
    with pytest.raises(InputError, match=r"offers no batches .* Leave out --batch"):
        evaluate(data, service.spec(), batch=True, out="run")
    assert not Path("run/batches").exists()
    assert evaluate(data, service.spec(), out="run").complete


def test_a_dry_run_uses_batch_rates(data, service):
    live, batched = (
        estimate(data, "openai:gpt-5.2", batch=batch)["cost"] for batch in (False, True)
    )
    assert batched == pytest.approx(live / 2, rel=0.01)
    assert service.steps == service.seen == []


def test_ratings_by_batch_are_the_live_ones_and_keep_their_plan(data, service, leave):
    levels = [{"good": -0.3, "fair": -1.5}]
    service.behave = lambda seen: Say("good", logprobs=levels)
    live = rate(data.parent, "openai:gpt-5.2", out="live")
    batched = rate(data.parent, "openai:gpt-5.2", batch=True, out="batched")
    assert Path("batched/ratings.csv").read_text() == Path("live/ratings.csv").read_text()
    assert (live.complete, batched.complete) == (True, True)
    assert [len(job.requests) for job in service.created] == [3]

    service.seen.clear()
    service.behave = lambda seen: Say("good", logprobs=levels, input_tokens=20_000)
    leave(rate, data.parent, "openai:gpt-5.2", dimension="all", out="all")
    rate(data.parent, "openai:gpt-5.2", dimension="all", out="all")
    assert len({json.dumps(seen.body["messages"]) for seen in service.seen}) <= 4 * 2 + 2
