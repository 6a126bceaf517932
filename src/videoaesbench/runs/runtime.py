"""What the runs of one command share: the decoders or the cluster, the budget and the terminal."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from videoaesbench.errors import InputError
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
    live_if_need_be: Collection[Respondent] = ()  # Under --batch, the judges beside a model.


@contextmanager
def open_runtime(
    options: SendingOptions, *models: Respondent, judges: Collection[Respondent] = ()
) -> Iterator[Runtime]:
    """Closes the models and the judges at the end."""
    budget, progress = Budget(options.max_cost), Progress(options.quiet)
    judges = [judge for judge in judges if judge not in models]
    with ExitStack() as stack:
        for who in (*models, *judges):
            stack.callback(who.close)
            budget.require_price(who)
        if options.batch:
            if options.ray:
                options.refuse_both("batch", "ray")
            _require_batches(models or [judge for judge in judges if judge.batches] or judges)
        pool = stack.enter_context(FramePool())
        workers: Callable[[Respondent], Workers] = partial(LocalWorkers, pool=pool)
        if options.ray:
            workers = stack.enter_context(open_cluster(options.ray, options.gpus_per_model))
        try:
            yield Runtime(options, budget, progress, pool, workers, judges if models else ())
        except KeyboardInterrupt:
            if any(budget.batches):
                progress.note("The batches go on at the service, and nothing is paid for twice.")
            raise


def _require_batches(models: Sequence[Respondent]) -> None:
    if lacking := next((who for who in models if not who.batches), None):
        raise InputError(
            f"{lacking.spec} has no batches. --batch works with openai:, anthropic: and gemini: "
            "models, and not on Vertex or Bedrock. Leave it out."
        )
