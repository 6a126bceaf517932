"""The edits: how strong each can be, what can be said of it, and which can be told apart."""

from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.text import one_line


@dataclass(frozen=True)
class Edit:
    name: str
    dimension: str
    ladder: tuple[float, ...]  # From subtle to blatant.
    unit: str
    wording: str  # Of the second half, with a gap for one of the two directions.
    directions: tuple[str, str]  # Up, then down.
    quality: str  # What stays the same without this edit.
    one_way: bool = False  # It can only be added, so the way down is to show it first.


@dataclass(frozen=True)
class Change:
    """What one edit does between a clip's halves."""

    edit: Edit
    strength: float
    up: bool

    @property
    def amounts(self) -> tuple[float, float]:
        """How much of the edit each half gets."""
        if self.up:
            return 0, self.strength
        return (self.strength, 0) if self.edit.one_way else (0, -self.strength)

    def __str__(self) -> str:
        return self.edit.wording.format(self.edit.directions[not self.up])


# fmt: off
EDITS = {edit.name: edit for edit in (
    Edit("exposure", "lighting", (0.15, 0.35, 0.7, 1.5), "stops of exposure",
         "the picture is {}", ("brighter", "darker"), "exposure"),
    Edit("contrast", "lighting", (8, 16, 32, 60), "percent of contrast",
         "the contrast is {}", ("higher", "lower"), "contrast"),
    Edit("flicker", "lighting", (0.2, 0.4, 0.8, 1.6), "stops of flicker",
         "the light flickers {}", ("more", "less"), "steadiness of the light", one_way=True),
    Edit("white_balance", "color", (10, 25, 50, 100), "mireds of white balance",
         "the colours are {}", ("warmer", "cooler"), "white balance"),
    Edit("saturation", "color", (10, 25, 50, 90), "percent of saturation",
         "the colours are more {}", ("vivid", "muted"), "colour saturation"),
    Edit("key", "visual_tone", (0.2, 0.5, 1, 1.8), "stops in the mid-tones",
         "the tones are more {}", ("high-key (light and airy)", "low-key (dark and heavy)"),
         "lightness of the tones"),
    Edit("tilt", "composition", (1.5, 3, 6, 12), "degrees of tilt",
         "the picture is tilted {}", ("clockwise", "anticlockwise"), "tilt of the picture"),
    Edit("framing", "shot_size", (5, 12, 25, 50), "percent of zoom",
         "the framing is {}", ("tighter", "wider"), "tightness of the framing", one_way=True),
    Edit("off_centre", "composition", (2, 4, 8, 16), "percent of the frame's width",
         "everything sits further {} in the frame", ("right", "left"),
         "position of things in the frame"),
    Edit("focus", "depth_of_field", (0.6, 1.2, 2.5, 5), "pixels of blur",
         "the focus is {}", ("softer", "sharper"), "sharpness", one_way=True),
    Edit("shake", "composition", (1, 2, 5, 10), "percent of the frame in shake",
         "the camera shakes {}", ("more", "less"), "steadiness of the camera", one_way=True),
    Edit("compression", "elements_and_structure", (1.25, 2.5, 5, 10),
         "times JPEG's standard quantisation",
         "compression artefacts are {}", ("stronger", "weaker"), "amount of compression",
         one_way=True),
)}
# fmt: on

# Pairs in which neither edit looks like the other, or hides it. Only these share a question.
# Exposure, for one, also changes contrast and saturation, and blur and compression both soften.
_DISTINCT = {
    "exposure": ("white_balance", "tilt", "focus", "shake"),
    "contrast": ("tilt", "shake"),
    "flicker": ("white_balance", "saturation", "tilt", "framing", "off_centre", "focus", "shake"),
    "white_balance": ("tilt", "focus", "shake", "compression"),
    "saturation": ("tilt", "shake", "compression"),
    "key": ("tilt", "shake"),
    "tilt": ("framing", "focus", "compression"),
    "off_centre": ("focus", "compression"),
    "shake": ("focus", "compression"),
}


def distinct(a: Edit, b: Edit) -> bool:
    return b.name in _DISTINCT.get(a.name, ()) or a.name in _DISTINCT.get(b.name, ())


def edits_named(names: Sequence[str] | None) -> list[Edit]:
    """In the catalogue's order, so that the order of the names can't change a set."""
    wanted = {name.strip().lower().replace("-", "_") for name in names or EDITS}
    if unknown := sorted(wanted - EDITS.keys()):
        raise InputError(f"no edit is called '{one_line(unknown[0])}'; use {', '.join(EDITS)}")
    return [edit for name, edit in EDITS.items() if name in wanted]
