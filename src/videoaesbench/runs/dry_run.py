"""A dry run: the first request, and what the calls that are still to make would take."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import fmean

from videoaesbench.errors import InputError
from videoaesbench.models.base import Part, Reply, VideoFile, VideoFrames
from videoaesbench.runs.calls import Call, with_media
from videoaesbench.runs.ledger import Ledger, Shape, shape_of
from videoaesbench.runs.live import Keyed
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.views import View
from videoaesbench.runs.workers import Parts, load_view
from videoaesbench.video.frame import Frame, VideoError
from videoaesbench.video.pool import FramePool

SAMPLED_VIDEOS = 8
CLOSED_TOKENS, OPEN_TOKENS = 5, 100


@dataclass(frozen=True)
class FirstRequest:
    id: str
    parts: list[str]


@dataclass(frozen=True)
class ModelCost:
    model: str
    billed: bool
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # In US dollars. None where no price is known.
    measured: bool  # Whether the tokens come from this model's stored replies.


@dataclass(frozen=True)
class CostEstimate:
    first_request: FirstRequest
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    models: list[ModelCost]


@dataclass
class _Counter:
    """An executor that makes its replies up."""

    who: Respondent
    ledger: Ledger
    batch: bool
    calls: dict[str, Call] = field(default_factory=dict)

    def run(self, calls: Iterable[Keyed]) -> Iterator[tuple[str, Reply]]:
        for key, call in calls:
            self.calls[key] = call
            yield key, Reply(call.choices[0] if call.choices else "word" * OPEN_TOKENS)


class DryRun:
    """Give it to each `Engine`, run the tasks as usual, and then ask for the `estimate`."""

    def __init__(self, pool: FramePool) -> None:
        self._first: list[Call] = []  # Those that could be shown, even if their replies are stored.
        self._pool = pool
        self._counters: list[_Counter] = []

    def executor(self, who: Respondent, ledger: Ledger, batch: bool) -> _Counter:
        self._counters.append(_Counter(who, ledger, batch and who.batches is not None))
        return self._counters[-1]

    def note(self, first: Sequence[Call]) -> None:
        self._first = self._first or list(first[:SAMPLED_VIDEOS])

    def estimate(self) -> CostEstimate:
        rows = [self._row(counter) for counter in self._counters]
        costs = [row.cost for row in rows if row.billed]
        return CostEstimate(
            self._first_request(),
            sum(row.calls for row in rows),
            sum(row.input_tokens for row in rows),
            sum(row.output_tokens for row in rows),
            None if None in costs else round(sum(filter(None, costs)), 6),
            rows,
        )

    def _first_request(self) -> FirstRequest:
        for call in self._first:
            for media in self._load([call.view]) if call.view else [()]:
                parts = with_media(call.request, media).parts
                return FirstRequest(call.id, list(map(_describe, parts)))
        raise InputError("none of the first videos can be read; `videoaesbench check` says why.")

    def _load(self, views: Sequence[View]) -> Iterator[Parts]:
        for loading in [load_view(view, self._pool) for view in views]:
            with suppress(VideoError):  # The run will name it. It says nothing of the others' cost.
                yield loading.result()

    def _row(self, counter: _Counter) -> ModelCost:
        who, calls = counter.who, list(counter.calls.values())
        measured = {
            shape: mean
            for (spec, shape), meter in counter.ledger.by_shape.items()
            if spec == who.spec and (mean := meter.mean)
        }
        by_shape = {
            shape: measured.get(shape) or self._guess(who, calls, shape, measured)
            for shape in set(map(shape_of, calls))
        }
        kinds = Counter((shape_of(call), counter.batch and not call.urgent) for call in calls)
        usual = [
            (count, by_shape[shape], who.batch_price if batched else who.price)
            for (shape, batched), count in kinds.items()
        ]
        cost = sum(count * (price(reply) or 0) for count, reply, price in usual if price)
        return ModelCost(
            who.spec,
            who.model.billed or who.price is not None,
            len(calls),
            sum(count * (reply.input_tokens or 0) for count, reply, _ in usual),
            sum(count * (reply.output_tokens or 0) for count, reply, _ in usual),
            round(cost, 6) if who.price else None,
            bool(measured),
        )

    def _guess(
        self, who: Respondent, calls: list[Call], shape: Shape, measured: dict[Shape, Reply]
    ) -> Reply:
        """Measured calls of another shape still show how media count, and how long it thinks."""
        has_media, has_choices, must_choose = shape
        alike = [call for call in calls if shape_of(call) == shape]
        usual = CLOSED_TOKENS if has_choices and not must_choose else OPEN_TOKENS
        output = max([usual, *(reply.output_tokens or 0 for reply in measured.values())])
        output = min(output, alike[0].max_tokens or output)
        if has_media and (seen := [mean for other, mean in measured.items() if other[0]]):
            return replace(seen[0], output_tokens=output)
        spread = alike[:: max(1, len(alike) // SAMPLED_VIDEOS)][:SAMPLED_VIDEOS]
        counts = [
            who.model.count_input_tokens(with_media(call.request, media))
            for call in spread
            for media in (self._load([call.view]) if call.view else [()])
        ]
        return Reply("", input_tokens=round(fmean(counts or [0])), output_tokens=output)


def _describe(part: Part) -> str:
    if isinstance(part, Frame):
        return f"[image, {part.width}x{part.height}, {len(part.jpeg) / 1000:.0f} kB]"
    if isinstance(part, VideoFrames):
        return f"[video, {len(part.frames)} frames]"
    return f"[video, {part.path.name}]" if isinstance(part, VideoFile) else part
