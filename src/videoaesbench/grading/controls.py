"""Ways of taking something away from a model, to see what its score rests on."""

from enum import StrEnum


class Control(StrEnum):
    BLIND = "blind"  # No frames.
    ONE_FRAME = "one-frame"  # Only the middle frame.
    SHUFFLED = "shuffled"  # The frames out of order, without their times.
    ROTATED = "rotated"  # Every order of the options, all of which must be answered right.
