"""What the runs of one command share: the decoders or the cluster, the budget and the terminal."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from videoaesbench.runs.budget import Budget
from videoaesbench.runs.config import SendingOptions
from videoaesbench.runs.on_ray.cluster import open_cluster
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.workers import LocalWorkers, Workers
from videoaesbench.video.pool import FramePool


@dataclass(frozen=True)
class Runtime:
    options: SendingOptions
    budget: Budget
    progress: Progress
    pool: FramePool  # Its processes start with the first decode.
    workers: Callable[[Respondent], Workers]


@contextmanager
def open_runtime(options: SendingOptions, *respondents: Respondent) -> Iterator[Runtime]:
    """Closes `respondents` at the end."""
    budget = Budget(options.max_cost)
    with ExitStack() as stack:
        for who in respondents:
            stack.callback(who.close)
            budget.require_price(who)
        pool = stack.enter_context(FramePool())
        workers: Callable[[Respondent], Workers] = partial(LocalWorkers, pool=pool)
        if options.ray:
            workers = stack.enter_context(open_cluster(options.ray, options.gpus_per_model))
        yield Runtime(options, budget, Progress(options.quiet), pool, workers)
