"""When each picture is on display, and which pictures a sampling asks for."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.frame import MAX_FRAMES, Sampling


@dataclass(frozen=True)
class Timeline:
    """Times are whole ticks from the first picture, so that no rounding can move a choice."""

    starts: Sequence[int]  # When each picture appears, in order.
    end: int
    tick: Fraction  # In seconds.

    @classmethod
    def of(cls, stamps: Sequence[int], last_lasts: int | None, tick: Fraction) -> "Timeline":
        starts = [stamp - stamps[0] for stamp in stamps]
        if not last_lasts or last_lasts < 0:
            last_lasts = starts[-1] // (len(starts) - 1) if len(starts) > 1 else 1
        return cls(starts, starts[-1] + max(1, last_lasts), tick)

    @property
    def seconds(self) -> float:
        return float(self.end * self.tick)

    def time(self, picture: int) -> float:
        return float(self.starts[picture] * self.tick)

    def sample(self, sampling: Sampling) -> list[int]:
        """The pictures on display at the midpoints of equal spans, each once."""
        spans = sampling.frames
        if sampling.fps is not None:
            spans = max(1, round(min(self.seconds * sampling.fps, MAX_FRAMES + 1)))
            if spans > MAX_FRAMES:
                raise Unreadable(
                    f"{sampling.fps:g} frames a second for {self.seconds:,.0f} s is more than "
                    f"the limit of {MAX_FRAMES:,} frames; lower --fps, or use --frames"
                )
        midpoints = ((2 * span + 1) * self.end // (2 * spans) for span in range(spans))
        return sorted({bisect_right(self.starts, midpoint) - 1 for midpoint in midpoints})

    def span(self, start: float, seconds: float | None) -> range:
        """The pictures on display at any moment of a span."""
        # The nudges stop a float's error from taking in a neighbouring picture.
        first = math.floor(max(0.0, start) / self.tick + 1e-4)
        stop = self.end if seconds is None else math.ceil((start + seconds) / self.tick - 1e-4)
        if first >= min(stop, self.end):
            return range(0)
        return range(bisect_right(self.starts, first) - 1, bisect_left(self.starts, stop))
