"""Order, memory and shutting down."""

import gc
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import torch
from local.tiny_models import ask_all, request

from videoaesbench.models.base import CallError, Fault
from videoaesbench.models.local import completions, fast, scheduler

REQUESTS = [request("Which light? " * (1 + n % 3), n // 2) for n in range(12)]


@contextmanager
def before_each_pass(action):
    def hook(module, args):
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings > 256:
            action(module, *args[0].shape)

    with torch.nn.modules.module.register_module_forward_pre_hook(hook):
        yield


@pytest.fixture
def endless(monkeypatch):
    """Open-ended replies never end; the event is set once one has begun."""
    begun, add = threading.Event(), completions.Continuation.add

    def endlessly(completion, token):
        if completion._prompt_length < 30:
            return add(completion, token)
        completion.tokens.append(token)
        begun.set()
        return False

    monkeypatch.setattr(completions.Continuation, "add", endlessly)
    return begun


def test_closed_answers_pass_open_ones_and_closing_frees_all(local, endless, monkeypatch):
    monkeypatch.setattr(scheduler, "MOST_ROWS", 3)
    model, weights = local("llama"), []
    with (
        before_each_pass(lambda module, *_: weights.append(weakref.ref(module))),
        ThreadPoolExecutor(5) as pool,
    ):
        slow = [pool.submit(model.ask, request("z" * (40 + n))) for n in range(5)]
        endless.wait()
        for _ in range(3):
            assert model.ask(request("Which?", choices=("A", "B"))).output_tokens
        assert not any(call.done() for call in slow)
        model.close()
        assert {call.exception().fault for call in slow} == {Fault.FATAL}
    for thread in threading.enumerate():
        if thread.name == "local-model":
            thread.join()
    gc.collect()
    assert weights[0]() is None
    with pytest.raises(CallError, match="closed"):
        model.ask(request("Which?"))
    model.prepare()
    assert model.ask(request("Which?")).output_tokens


def test_the_prompts_that_wait_on_a_video_take_one_pass(local):
    asked = [request(f"{n}?", 1, choices=("a", "b"), weigh=True, max_tokens=1) for n in range(13)]
    model, widths = local("qwen"), []
    alone = [model.ask(one).probabilities for one in asked]

    def wait_for_the_rest(module, rows, tokens):
        widths.append(tokens)
        if len(widths) == 1:
            with model._engine._changed:
                model._engine._changed.wait_for(lambda: model._engine._ready[11:])

    with before_each_pass(wait_for_the_rest), ThreadPoolExecutor(1) as pool:
        first = pool.submit(model.ask, asked[0])
        while not widths:
            time.sleep(0.01)
        together = [*ask_all(model, asked[1:]), first.result()]
    assert len(widths) == 2
    for reply, expected in zip(together, alone[1:] + alone[:1], strict=True):
        assert reply.probabilities == pytest.approx(expected, rel=1e-3)


def test_the_batch_halves_when_memory_runs_out(local):
    unhindered, model = (local("qwen", extra={"min_new_tokens": 12}) for _ in range(2))
    expected, refused, waited = ask_all(unhindered, REQUESTS), [], []

    def at_most_two_rows(module, rows, tokens):
        if not waited:  # Hold the first pass until there is enough to fill a batch.
            with model._engine._changed:
                waited.append(model._engine._changed.wait_for(lambda: model._engine._ready[2:]))
        if rows > 2:
            refused.append(rows)
            raise torch.OutOfMemoryError("CUDA out of memory")

    with before_each_pass(at_most_two_rows):
        assert ask_all(model, REQUESTS) == expected
    assert refused == [3]


@pytest.mark.parametrize("family", ["qwen", "hybrid"])
@pytest.mark.parametrize("error", [RuntimeError("MPS backend out of memory"), IndexError("odd")])
def test_a_request_that_cannot_run_fails_alone(family, error, local):
    def refuse_long(module, rows, tokens):
        if tokens > 400:
            raise type(error)(*error.args)

    model = local(family)
    expected = ask_all(model, REQUESTS[:4])
    with before_each_pass(refuse_long), ThreadPoolExecutor(5) as pool:
        calls = [pool.submit(model.ask, one) for one in REQUESTS[:4]]
        assert pool.submit(model.ask, request("z" * 500, 7)).exception().fault is Fault.REJECTED
        assert [call.result() for call in calls] == expected


def test_a_reply_that_outgrows_memory_is_not_tried_for_ever(local):
    def refuse_steps(module, rows, tokens):
        if tokens == 1:
            raise torch.OutOfMemoryError("CUDA out of memory")

    model = local("qwen", extra={"min_new_tokens": 5})
    model.ask(REQUESTS[0])
    with before_each_pass(refuse_steps), pytest.raises(CallError, match="out of memory"):
        model.ask(REQUESTS[5])


def test_the_batch_keeps_to_its_memory_budget(local, passes, monkeypatch):
    monkeypatch.setattr(fast, "memory_budget", lambda network: 1)
    model = local("qwen")
    model.ask(REQUESTS[0])  # The trial of the fast path has two rows.
    passes.clear()
    ask_all(model, REQUESTS)
    assert {rows for rows, _ in passes} == {1}


def test_torch_loads_late_and_exit_is_clean_in_mid_reply(checkpoint):
    script = """
import sys, threading
from videoaesbench.models.base import Access, CallError, Generation, Request
from videoaesbench.models.local import LocalModel

model = LocalModel(sys.argv[1], Generation(2000, extra={"min_new_tokens": 2000}), Access())
assert model.version and not model.media and "torch" not in sys.modules

def ask():
    try:
        model.ask(Request(("Describe",)))
    except CallError:
        pass

model.prepare()
threading.Thread(target=ask, daemon=True).start()
print(model.ask(Request(("Which?",), ("A",), must_choose=True)).text)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, checkpoint("llama")], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "A\n", "")
