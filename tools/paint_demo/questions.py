"""What the seed decides about each scene, and the questions that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from paint_demo.balloon import STRIPES
from paint_demo.flower import PETALS
from videoaesbench.questions.authoring import (
    Dealer,
    Item,
    multiple_choice,
    open_ended,
    single_choice,
    true_false,
)
from videoaesbench.questions.question import Question

CLIPS = ("mountains.mp4", "sea.mp4", "flower.mp4", "balloon.mp4")

Asked = Iterator[tuple[str, Item]]  # Each with its dimension.


@dataclass(frozen=True)
class Design:
    figure_side: str
    warm_dusk: bool
    boat_side: str
    high_horizon: bool
    flower_side: str
    petals: str
    stripes: str

    @classmethod
    def draw(cls, dealer: Dealer) -> "Design":
        sides, choose = ("left", "right"), dealer.random.choice
        return cls(
            figure_side=dealer.deal(sides, "side"),
            warm_dusk=choose((True, False)),
            boat_side=dealer.deal(sides, "side"),
            high_horizon=choose((True, False)),
            flower_side=dealer.deal(sides, "side"),
            petals=choose(list(PETALS)),
            stripes=choose(list(STRIPES)),
        )


def ask(design: Design, dealer: Dealer) -> list[Question]:
    return [
        item.about(clip, id=f"{PurePath(clip).stem}-{number}", dimension=dimension, source="demo")
        for clip, scene in zip(CLIPS, (_mountains, _sea, _flower, _balloon), strict=True)
        for number, (dimension, item) in enumerate(scene(design, dealer), 1)
    ]


def _either(dealer: Dealer, wording: str, yes: str, no: str, fact: bool = True) -> Item:
    """A statement that is true as often as not. `yes` fills its gap truly where `fact` holds."""
    true = dealer.deal((True, False), "truth")
    return true_false(wording.format(yes if true == fact else no), true)


def _mountains(design: Design, dealer: Dealer) -> Asked:
    places = {
        "left": "On the left third line",
        "right": "On the right third line",
        "centre": "In the exact centre",
        "corner": "In a top corner",
    }
    text = "Where does the composition place the person?"
    right = places[design.figure_side]
    yield "composition", single_choice(dealer, text, list(places.values()), right)

    wording = "The palette is dominated by {}."
    yield "color", _either(dealer, wording, "warm reds and oranges", "cool blues", design.warm_dusk)

    wording = "The person is shown in {}."
    yield "shot_size", _either(dealer, wording, "an extreme long shot", "a medium close-up")

    text = "Describe how the person is lit, in one sentence."
    reference = "From behind, by a light low in the sky, so the person is a dark silhouette."
    yield "lighting", open_ended(text, reference)


def _sea(design: Design, dealer: Dealer) -> Asked:
    lightings = [
        "Low-key: mostly dark, with one bright source",
        "High-key: mostly bright, with few shadows",
        "Hard midday sun from overhead",
        "Flat, even light from an overcast sky",
    ]
    yield "lighting", single_choice(dealer, "How is the scene lit?", lightings, lightings[0])

    wording = "The horizon lies {} the middle of the frame."
    yield "composition", _either(dealer, wording, "above", "below", design.high_horizon)

    other_side = "right" if design.boat_side == "left" else "left"
    facts = [f"The boat is {design.boat_side} of centre", "The horizon is level"]
    errors = [f"The boat is {other_side} of centre", "The boat is seen in close-up"]
    yield "composition", multiple_choice(dealer, "Which describe the framing?", facts, errors)

    text = "Describe the colour palette, in one sentence."
    reference = "Cool and nearly monochrome: deep blues, with silver-white moonlight."
    yield "color", open_ended(text, reference)


def _flower(design: Design, dealer: Dealer) -> Asked:
    sizes = ["Close-up", "Long shot", "Extreme long shot", "Aerial shot"]
    yield "shot_size", single_choice(dealer, "Which shot size is used?", sizes, sizes[0])

    wording = "The depth of field is {}."
    yield "depth_of_field", _either(dealer, wording, "shallow", "deep")

    facts = [
        "It is sharp, and the background is blurred",
        f"Its {design.petals} petals stand out against green",
        f"It is large, and {design.flower_side} of centre",
    ]
    errors = ["It is a black silhouette against the sky"]
    text = "What makes the flower the subject?"
    yield "visual_subject", multiple_choice(dealer, text, facts, errors)

    text = "Describe how focus is used, in one sentence."
    reference = "The flower is sharp and the background is blurred into bokeh, which isolates it."
    yield "depth_of_field", open_ended(text, reference)


def _balloon(design: Design, dealer: Dealer) -> Asked:
    text = "Which colour is the accent in this pale scene?"
    colours = [name.capitalize() for name in STRIPES]
    yield "color", single_choice(dealer, text, colours, design.stripes.capitalize())

    wording = "The lighting is {}."
    yield (
        "lighting",
        _either(dealer, wording, "high-key: bright and airy", "low-key: dark and heavy"),
    )

    wording = "The composition is {}."
    yield "composition", _either(dealer, wording, "centred and symmetrical", "weighted to one side")

    facts = ["A reflection in still water", "Open space around a single subject"]
    errors = ["A frame of dark branches", "A road that leads into the distance"]
    text = "Which elements build the picture?"
    yield "elements_and_structure", multiple_choice(dealer, text, facts, errors)
