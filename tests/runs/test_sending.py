import threading
import time
from collections import Counter

import pytest
from service import Fail, plainly
from support import question_rows, write_rows

from videoaesbench import InputError, evaluate
from videoaesbench.runs.retries import Throttle


def test_the_throttle_narrows_once_for_a_burst_and_widens_again():
    throttle, sent_at = Throttle(16), time.monotonic()
    for _ in range(3):
        throttle.narrow(sent_at)
    assert throttle.width == 8

    for _ in range(100):
        throttle.widen()
    assert throttle.width == 16


def test_a_service_that_allows_three_calls_at_once_sees_few_refused(data, service):
    write_rows(data, question_rows(120))
    room, refused = threading.Semaphore(3), []

    def limited(seen):
        if not room.acquire(blocking=False):
            refused.append(seen)
            return Fail(429)
        time.sleep(0.01)
        room.release()
        return plainly(seen)

    service.behave = limited

    assert evaluate(data, service.spec(), control="blind", concurrency=32).complete
    assert len(refused) < 120


def test_a_server_that_only_errs_stops_the_run(data, service, monkeypatch):
    monkeypatch.setattr("videoaesbench.runs.retries.DEAD_SECONDS", 0.02)
    write_rows(data, question_rows(200))
    service.behave = service.identify = lambda seen: Fail(502)

    with pytest.raises(InputError, match="every call has failed"):
        evaluate(data, service.spec(), control="blind", concurrency=4)
    assert len(service.seen) < 100


def test_an_account_that_runs_dry_leaves_an_incomplete_run(data, service):
    empty = Fail(429, code="insufficient_quota")
    service.behave = lambda seen: empty if len(service.seen) > 2 else plainly(seen)

    result = evaluate(data, service.spec(), control="blind", concurrency=1)

    assert not result.complete
    assert result.summary["closed"]["n"] == 2
    assert len(result.summary["notes"]) == 1
    assert "out of credit" in result.summary["notes"][0]


def test_quick_errors_beside_slow_replies_are_no_dead_server(data, service, monkeypatch):
    monkeypatch.setattr("videoaesbench.runs.retries.DEAD_SECONDS", 0)
    tries = Counter()
    recovered = threading.Event()

    def slow_or_failing(seen):
        tries[seen.text] += 1
        if "<0>" in seen.text:
            recovered.wait(30)
        elif tries[seen.text] <= 4:
            return Fail(503)
        recovered.set()
        return plainly(seen)

    service.behave = slow_or_failing

    assert evaluate(data, service.spec(), control="blind").complete


def test_requests_that_always_err_do_not_keep_the_model_from_judging(data, service, monkeypatch):
    monkeypatch.setattr("videoaesbench.runs.retries.DEAD_SECONDS", 0)
    service.behave = lambda seen: Fail(500) if "A. Warm" in seen.text else plainly(seen)

    result = evaluate(data, service.spec(), judge=service.spec(), control="blind")

    assert result.summary["status"].items() >= {"graded": 4, "failed": 4}.items()
