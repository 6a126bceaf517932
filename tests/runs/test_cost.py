import json
from pathlib import Path

import numpy as np
import pytest
from service import Say
from support import question_rows, run_command, write_rows

from videoaesbench import InputError, Reply, estimate, evaluate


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
