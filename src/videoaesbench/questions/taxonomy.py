"""The benchmark's question types, aspects, dimensions and sources."""

from collections.abc import Iterable
from enum import StrEnum


class QuestionType(StrEnum):
    SINGLE_CHOICE = "single_choice"
    MULTIPLE_CHOICE = "multiple_choice"
    TRUE_FALSE = "true_false"
    OPEN_ENDED = "open_ended"


ASPECTS: dict[str, tuple[str, ...]] = {
    "visual_form": (
        "composition",
        "elements_and_structure",
        "shot_size",
        "depth_of_field",
        "visual_subject",
    ),
    "visual_style": ("lighting", "color", "visual_tone", "creativity"),
    "visual_affectiveness": ("emotion", "theme_and_communication", "viewer_interest"),
}
ASPECT_OF = {dimension: aspect for aspect, group in ASPECTS.items() for dimension in group}
DIMENSIONS = tuple(ASPECT_OF)
SOURCES = ("ugc", "aigc", "rgc", "compressed", "game")

# Each field that results are sliced by, and the order of its known values.
SLICES: dict[str, tuple[str, ...]] = {
    "type": tuple(kind.value for kind in QuestionType),
    "aspect": tuple(ASPECTS),
    "dimension": DIMENSIONS,
    "source": SOURCES,
}

# The prompts of `label` and `draft` quote these, so a change makes users pay for those again.
MEANINGS = {
    "composition": "how things are arranged in the frame: balance, symmetry, thirds, lines",
    "elements_and_structure": "shapes, textures, patterns and layers, and how they fit together",
    "shot_size": "how much of the subject the frame takes in, from extreme wide to close-up",
    "depth_of_field": "what is sharp and what is blurred",
    "visual_subject": "what the main subject is, and how well it stands out",
    "lighting": "the direction, hardness, exposure and contrast of the light",
    "color": "the palette, its saturation, temperature and harmony",
    "visual_tone": "the overall look: high key or low key, bright, muted or gritty",
    "creativity": "how original the idea or the technique is",
    "emotion": "the feeling that the pictures stir",
    "theme_and_communication": "what the video says, and how clearly its pictures say it",
    "viewer_interest": "what draws and holds attention",
}


def in_slice_order(field: str, names: Iterable[str]) -> list[str]:
    """The benchmark's values first, in its order, then any others by name."""
    known, present = SLICES[field], set(names)
    return [name for name in known if name in present] + sorted(present.difference(known))
