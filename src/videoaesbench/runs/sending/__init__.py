"""From calls to their outcomes. Start at `runner`.

It reuses what the `store` holds and makes a `batch` of the rest. The batch has `workers` decode and
ask, under the `sender`'s retries, while the `account` can pay. `usage` totals it all at the end.
"""
