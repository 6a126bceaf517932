"""What a call costs, in US dollars."""

import re
from collections.abc import Callable
from typing import Any

from videoaesbench.models.base import Model, Reply
from videoaesbench.models.hosted import HostedModel

Price = Callable[[Reply], float | None]

_VENDOR_MODEL = re.compile(r"gpt-\d|o\d|claude-|gemini-")


def find_price(model: Model, own: tuple[float, float] | None = None) -> Price | None:
    """`own` is the user's price for a million input and output tokens."""
    if own is not None:
        return lambda reply: own_price(reply, *own)
    if not isinstance(model, HostedModel):
        return None
    for provider in _providers(model):
        try:
            _list_price(Reply("", input_tokens=1), model.name, provider)
        except LookupError:
            continue
        return lambda reply: _list_price(reply, model.name, provider)
    return None


def _providers(model: HostedModel) -> list[dict[str, Any]]:
    """Who might sell this model. Asking about a user's own server would only slow the start."""
    by_url = [{"provider_api_url": model.endpoint.shown}]
    by_name: list[dict[str, Any]] = [{}] if _VENDOR_MODEL.match(model.name) else []
    return (by_url if model.endpoint.shown.startswith("https") else []) + by_name


def own_price(reply: Reply, input_price: float, output_price: float) -> float | None:
    if reply.input_tokens is None:
        return None
    return (reply.input_tokens * input_price + (reply.output_tokens or 0) * output_price) / 1e6


def _list_price(reply: Reply, name: str, provider: dict[str, Any]) -> float | None:
    import genai_prices

    if reply.input_tokens is None:
        return None
    usage = genai_prices.Usage(
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cache_read_tokens=min(reply.cached_tokens or 0, reply.input_tokens) or None,
    )
    return float(genai_prices.calc_price(usage, name, **provider).total_price)
