"""A video's frames are paid for once, at a service that bills by the vendors' rules."""

import pytest
from batch_service import PromptCache
from service import plainly
from support import question_rows, write_rows

from videoaesbench import evaluate

MODELS = [
    "openai:gpt-5.2",
    "openai:gpt-6.1-terra",
    "anthropic:claude-sonnet-5-6",
    "gemini:gemini-3.8-flash",
]


def cost(data, service, model, out, caches=True, **options):
    cache = PromptCache(plainly, seconds=0.02)
    service.behave = cache if caches else cache.uncached
    return evaluate(data, model, out=out, **options).summary["usage"]["cost"]


@pytest.mark.parametrize("model", MODELS)
def test_four_questions_a_video_cost_under_half(data, service, model):
    write_rows(data, question_rows(16))
    separately = cost(data, service, model, "apart", caches=False)
    cached = cost(data, service, model, "live")

    assert cached <= 0.45 * separately
    assert cost(data, service, model, "batch", batch=True) <= 0.62 * cached


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("batch", [False, True])
def test_a_lone_question_pays_for_no_cache_write(data, service, model, batch):
    write_rows(data, question_rows(4))
    usual = cost(data, service, model, "apart", caches=False, batch=batch)
    assert cost(data, service, model, "run", batch=batch) == pytest.approx(usual, abs=1e-5)
