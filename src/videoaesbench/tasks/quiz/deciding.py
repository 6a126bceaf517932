"""--until-decided: compare models in rounds, and stop asking one when its place is settled."""

import math
from collections.abc import Sequence
from itertools import chain, combinations

import numpy as np

from videoaesbench.analysis.clusters import units_of
from videoaesbench.analysis.paired import ALPHA, Gap
from videoaesbench.questions.question import Question
from videoaesbench.runs.schedule import Scores

LOOKS = (0.04, 0.08, 0.12, 0.18, 0.26, 0.35, 0.5, 0.7, 1)  # The share of the videos asked at each.
# Each look holds most of the next one's data. So, as in Pocock's test, the nine give no more
# chances of a false finding than seven separate ones would, at any level down to 0.0002.
INDEPENDENT_LOOKS = 7
FEWEST_VIDEOS = 10  # With fewer, no gap could reach the level.


class UntilDecided:
    """A `Schedule` that stops a model once its gap to every other is real.

    The looks are fixed beforehand, and they and the pairs share the 5% level equally. So the chance
    of any false finding stays under it wherever the runs stop, and `compare` can repeat the test.
    """

    def __init__(self, videos: Sequence[Sequence[Question]]) -> None:
        self._videos = videos
        sizes = {math.ceil(share * len(videos)) for share in LOOKS}
        usable = sorted(size for size in sizes if size >= min(FEWEST_VIDEOS, len(videos)))
        self.looks = min(len(usable), INDEPENDENT_LOOKS)
        self._to_come = iter(usable)

    def next_round(self, so_far: Sequence[Scores]) -> Sequence[int] | None:
        unsettled = self.unsettled(so_far)
        if not unsettled or (size := next(self._to_come, None)) is None:
            return None
        return [size if model in unsettled else len(own) for model, own in enumerate(so_far)]

    def unsettled(self, so_far: Sequence[Scores]) -> set[int]:
        """The models that are still tied with another."""
        pairs = list(combinations(range(len(so_far)), 2))
        level = ALPHA / self.looks / max(1, len(pairs))
        tied = [(a, b) for a, b in pairs if self._p_value(so_far[a], so_far[b]) >= level]
        return set(chain.from_iterable(tied))

    def _p_value(self, one: Scores, other: Scores) -> float:
        rows = zip(chain(*self._videos), chain(*one), chain(*other), strict=False)
        both = [(q, a - b) for q, a, b in rows if a is not None and b is not None]
        if not both:
            return 1
        questions, differences = zip(*both, strict=True)
        return Gap.of(np.array(differences), units_of(questions)).p_value()
