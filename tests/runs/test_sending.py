import socket
import threading
import time
from collections import Counter

import pytest
from service import DROP, Fail, plainly
from support import question_rows, write_rows

from videoaesbench import InputError, Model, Reply, evaluate
from videoaesbench.models.base import Access, Generation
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


@pytest.mark.parametrize("mishap", [Fail(502), DROP])
def test_an_outage_is_waited_out_and_shown(data, service, monkeypatch, capsys, mishap):
    monkeypatch.setattr("videoaesbench.runs.retries.DEAD_SECONDS", 0)
    monkeypatch.setattr("videoaesbench.runs.sender.NOTICE_SECONDS", 0)
    write_rows(data, question_rows(40))
    service.behave = lambda seen: mishap if 5 < len(service.seen) < 80 else plainly(seen)

    assert evaluate(data, service.spec(), control="blind", concurrency=4).complete
    assert "Waiting up to 10 minutes" in capsys.readouterr().err


def test_refused_connections_are_waited_out(data, service):
    def restart():
        service.shutdown()
        service.socket.close()
        time.sleep(1)
        service.socket = socket.create_server(service.server_address)
        service.serve_forever(0.01)

    def go_down_once(seen):
        if len(service.seen) != 3:
            return plainly(seen)
        threading.Thread(target=restart, daemon=True).start()
        time.sleep(0.2)
        return DROP

    service.behave = go_down_once

    assert evaluate(data, service.spec(), control="blind", concurrency=1).complete


def test_an_outage_that_lasts_leaves_the_rest_not_asked(data, service, monkeypatch):
    monkeypatch.setattr("videoaesbench.runs.retries.OUTAGE_SECONDS", 0.5)
    service.behave = lambda seen: Fail(502) if len(service.seen) > 2 else plainly(seen)

    status = evaluate(data, service.spec(), control="blind", concurrency=1).summary["status"]

    assert (status["failed"], status["not_asked"]) == (1, 5)


@pytest.mark.parametrize("odd", [Fail(401), Fail(404), Fail(429, code="insufficient_quota")])
def test_one_odd_error_ends_neither_the_run_nor_its_resume(data, service, odd):
    service.behave = lambda seen: odd if "<2>" in seen.text else plainly(seen)

    for _ in range(2):
        result = evaluate(data, service.spec(), control="blind")
        assert [grade.id for grade in result.grades if grade.error] == ["q2"]


def test_a_function_that_timed_out_is_not_called_while_it_runs(data):
    running, overlaps = threading.Lock(), []

    def slow_once(request):
        overlaps.append(running.locked())
        with running:
            time.sleep(1.5 if "<0>" in request.prompt else 0)
        return "A"

    result = evaluate(data, slow_once, timeout=0.5, control="blind")

    assert overlaps == [False] * 8
    assert [grade.id for grade in result.grades if grade.error] == ["q0"]


def test_a_videos_first_call_is_served_before_its_others_are_sent(data, service):
    class Caching(Model):
        caches_prompts = True

        def ask(self, request):
            log.append((request.cache_key, "sent"))
            time.sleep(0.02)
            log.append((request.cache_key, "served"))
            return Reply("A")

    log = []
    write_rows(data, [*question_rows(6, videos=2), question_rows(7)[6]])

    evaluate(data, Caching("model", Generation(), Access()))

    keys = Counter(key for key, _ in log)
    assert sorted(keys.values()) == [2, 6, 6]
    assert keys[None] == 2
    for key in keys:
        assert [event for own, event in log if own == key][:2] == ["sent", "served"]


def test_a_refused_key_in_a_healthy_run_is_tried_once_more(data, service):
    service.behave = lambda seen: Fail(401) if len(service.seen) == 3 else plainly(seen)

    assert evaluate(data, service.spec(), concurrency=1).complete
