"""The engine, which gets any task's calls their replies. Start at `engine`.

`config` declares the options, and `respondents` opens the models that they name. A task makes
`calls` on `views` of videos. The `ledger` finds those that the `store` already holds, once
`identity` knows which weights are answering. An executor sends the rest: `live`, with its `retries`
and inside the `budget`, on `workers` here or `on_ray/`; `batches/`, which waits for half the price;
or `dry_run`, which only counts them. A `schedule` says how far each model goes next, and
`folder` saves the results.
"""
