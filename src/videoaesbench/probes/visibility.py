"""Which strengths of an edit can be seen on a moment of footage."""

from dataclasses import dataclass

import numpy as np

from videoaesbench.probes.clip import FRAMES, Moment
from videoaesbench.probes.edits import Edit

# How far, in levels out of 255, an edit must move at least a twentieth of the picture.
_FAINT = 3
_PLAIN = 10
_CHECKED = (FRAMES // 4, FRAMES * 3 // 4)  # All that a model sees of a half, at four frames.
_FINE = ("focus", "compression")


@dataclass(frozen=True)
class Visible:
    strengths: tuple[float, ...]
    plain: float  # A strength that stands out even beside other edits.


def visible(moment: Moment, edit: Edit) -> Visible | None:
    """None where even the strongest form of the edit is hard to see."""
    strengths: list[float] = []
    for rung, strength in enumerate(edit.ladder):
        difference = _difference(moment, edit, strength)
        if difference >= _PLAIN:
            stronger = edit.ladder[rung:]
            return Visible((*strengths, *stronger), max(strength, edit.ladder[-2]))
        if difference >= _FAINT:
            strengths.append(strength)
    return None


def _difference(moment: Moment, edit: Edit, strength: float) -> float:
    """The least over both directions, since a key that only one could have would be guessable."""
    # Averaging keeps grain, which moves with the picture but shows nothing, from counting.
    block = 1 if edit.name in _FINE else max(2, max(moment.size) // 128)

    def levels(frame: int, amount: float) -> np.ndarray:
        return np.asarray(moment.picture(frame, {edit.name: amount}).reduce(block), np.int16)

    return min(
        float(np.quantile(np.abs(levels(frame, amount) - levels(frame, 0)).max(axis=2), 0.95))
        for frame in _CHECKED
        for amount in ((strength,) if edit.one_way else (strength, -strength))
    )
