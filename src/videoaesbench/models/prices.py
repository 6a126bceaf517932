"""What a call costs, in US dollars."""

import re
from collections.abc import Callable
from typing import Any

from videoaesbench.models.base import Model, Reply
from videoaesbench.models.hosted import HostedModel

Price = Callable[[Reply], float | None]

BATCH_SHARE = 0.5  # Of the ordinary price, at every service that has batches.

_VENDOR_MODEL = re.compile(r"gpt-\d|o\d|claude-|gemini-")


def find_price(
    model: Model, own: tuple[float, float] | None = None, batch: bool = False
) -> Price | None:
    """What each of a model's replies costs, or None where no price is known.

    `own` is the user's price for a million input and output tokens in ordinary calls.
    """
    if own is not None:
        share = BATCH_SHARE if batch else 1
        return lambda reply: own_price(reply, own[0] * share, own[1] * share)
    if not isinstance(model, HostedModel):
        return None
    name = model.name.removeprefix("models/")
    for provider in _providers(model, name):
        try:
            _list_price(Reply("", input_tokens=1), name, provider, batch)
        except LookupError:
            continue
        return lambda reply: _list_price(reply, name, provider, batch)
    return None


def _providers(model: HostedModel, name: str) -> list[dict[str, Any]]:
    """Who might sell this model. Asking about a user's own server would only slow the start."""
    url = model.service.url if model.service.login else model.endpoint.shown
    by_url = [{"provider_api_url": url}] if url.startswith("https") else []
    return by_url + ([{}] if _VENDOR_MODEL.match(name) else [])


def own_price(reply: Reply, input_price: float, output_price: float) -> float | None:
    """What a reply costs at these prices for a million tokens, with no rates for the cache."""
    if reply.input_tokens is None:
        return None
    return (reply.input_tokens * input_price + (reply.output_tokens or 0) * output_price) / 1e6


def _list_price(reply: Reply, name: str, provider: dict[str, Any], batch: bool) -> float | None:
    import genai_prices

    if reply.input_tokens is None:
        return None
    read = min(reply.cached_tokens or 0, reply.input_tokens)
    usage = genai_prices.Usage(
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cache_read_tokens=read or None,
        cache_write_tokens=min(reply.cache_write_tokens or 0, reply.input_tokens - read) or None,
    )
    live = float(genai_prices.calc_price(usage, name, **provider).total_price)
    if not batch:
        return live
    context = {"processing": "batch"}
    listed = genai_prices.calc_price(usage, name, price_context=context, **provider).total_price
    return (
        float(listed) if float(listed) < live else live * BATCH_SHARE
    )  # Not every rate is listed.
