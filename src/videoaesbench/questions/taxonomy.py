"""The benchmark's question types, aspects, dimensions and sources."""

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
