"""Tokens, latency and money."""

import statistics
from collections.abc import Sequence
from typing import Any

from videoaesbench.runs.sending.store import Record


def summarise_usage(records: Sequence[Record]) -> dict[str, Any]:
    """`cost` is in US dollars. A total is null where no reply reported its part."""
    by_model: dict[str, list[Record]] = {}
    for record in records:
        by_model.setdefault(record.model, []).append(record)
    return _totals(records) | {"by_model": {name: _totals(own) for name, own in by_model.items()}}


def _totals(records: Sequence[Record]) -> dict[str, Any]:
    seconds = sorted(record.seconds for record in records)
    return {
        "calls": len(records),
        "input_tokens": _sum([record.reply.input_tokens for record in records]),
        "output_tokens": _sum([record.reply.output_tokens for record in records]),
        "cost": _sum([record.cost for record in records]),
        "median_seconds": round(statistics.median(seconds), 3) if seconds else None,
        "p95_seconds": seconds[int(0.95 * len(seconds))] if seconds else None,
    }


def _sum(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known), 6) if known else None
