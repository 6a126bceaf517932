"""What the seed decides about each scene, and the questions that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from paint_demo.balloon import STRIPES
from paint_demo.flower import PETALS
from videoaesbench.questions.counterbalance import (
    Counterbalancer,
    KeyedQuestion,
    multiple_choice,
    open_ended,
    single_choice,
    true_false,
)
from videoaesbench.questions.question import Question

CLIPS = ("mountains.mp4", "sea.mp4", "flower.mp4", "balloon.mp4")

Asked = Iterator[tuple[str, KeyedQuestion]]  # Each with its dimension.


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
    def draw(cls, balancer: Counterbalancer) -> "Design":
        sides, choose = ("left", "right"), balancer.random.choice
        return cls(
            figure_side=balancer.choose(sides, "side"),
            warm_dusk=choose((True, False)),
            boat_side=balancer.choose(sides, "side"),
            high_horizon=choose((True, False)),
            flower_side=balancer.choose(sides, "side"),
            petals=choose(list(PETALS)),
            stripes=choose(list(STRIPES)),
        )


def ask(design: Design, balancer: Counterbalancer) -> list[Question]:
    return [
        keyed.about(clip, id=f"{PurePath(clip).stem}-{number}", dimension=dimension, source="demo")
        for clip, scene in zip(CLIPS, (_mountains, _sea, _flower, _balloon), strict=True)
        for number, (dimension, keyed) in enumerate(scene(design, balancer), 1)
    ]


def _either(
    balancer: Counterbalancer, wording: str, yes: str, no: str, fact: bool = True
) -> KeyedQuestion:
    """A statement that is true as often as not. `yes` fills its gap truly where `fact` holds."""
    true = balancer.choose((True, False), "truth")
    return true_false(wording.format(yes if true == fact else no), true)


def _mountains(design: Design, balancer: Counterbalancer) -> Asked:
    places = {
        "left": "On the left third line",
        "right": "On the right third line",
        "centre": "In the exact centre",
        "corner": "In a top corner",
    }
    text = "Where does the composition place the person?"
    right = places[design.figure_side]
    yield "composition", single_choice(balancer, text, list(places.values()), right)

    wording = "The palette is dominated by {}."
    yield (
        "color",
        _either(balancer, wording, "warm reds and oranges", "cool blues", design.warm_dusk),
    )

    wording = "The person is shown in {}."
    yield "shot_size", _either(balancer, wording, "an extreme long shot", "a medium close-up")

    text = "Describe how the person is lit, in one sentence."
    reference = "From behind, by a light low in the sky, so the person is a dark silhouette."
    yield "lighting", open_ended(text, reference)


def _sea(design: Design, balancer: Counterbalancer) -> Asked:
    lightings = [
        "Low-key: mostly dark, with one bright source",
        "High-key: mostly bright, with few shadows",
        "Hard midday sun from overhead",
        "Flat, even light from an overcast sky",
    ]
    yield "lighting", single_choice(balancer, "How is the scene lit?", lightings, lightings[0])

    wording = "The horizon lies {} the middle of the frame."
    yield "composition", _either(balancer, wording, "above", "below", design.high_horizon)

    other_side = "right" if design.boat_side == "left" else "left"
    facts = [f"The boat is {design.boat_side} of centre", "The horizon is level"]
    errors = [f"The boat is {other_side} of centre", "The boat is seen in close-up"]
    yield "composition", multiple_choice(balancer, "Which describe the framing?", facts, errors)

    text = "Describe the colour palette, in one sentence."
    reference = "Cool and nearly monochrome: deep blues, with silver-white moonlight."
    yield "color", open_ended(text, reference)


def _flower(design: Design, balancer: Counterbalancer) -> Asked:
    sizes = ["Close-up", "Long shot", "Extreme long shot", "Aerial shot"]
    yield "shot_size", single_choice(balancer, "Which shot size is used?", sizes, sizes[0])

    wording = "The depth of field is {}."
    yield "depth_of_field", _either(balancer, wording, "shallow", "deep")

    facts = [
        "It is sharp, and the background is blurred",
        f"Its {design.petals} petals stand out against green",
        f"It is large, and {design.flower_side} of centre",
    ]
    errors = ["It is a black silhouette against the sky"]
    text = "What makes the flower the subject?"
    yield "visual_subject", multiple_choice(balancer, text, facts, errors)

    text = "Describe how focus is used, in one sentence."
    reference = "The flower is sharp and the background is blurred into bokeh, which isolates it."
    yield "depth_of_field", open_ended(text, reference)


def _balloon(design: Design, balancer: Counterbalancer) -> Asked:
    text = "Which colour is the accent in this pale scene?"
    colours = [name.capitalize() for name in STRIPES]
    yield "color", single_choice(balancer, text, colours, design.stripes.capitalize())

    wording = "The lighting is {}."
    yield (
        "lighting",
        _either(balancer, wording, "high-key: bright and airy", "low-key: dark and heavy"),
    )

    wording = "The composition is {}."
    yield (
        "composition",
        _either(balancer, wording, "centred and symmetrical", "weighted to one side"),
    )

    facts = ["A reflection in still water", "Open space around a single subject"]
    errors = ["A frame of dark branches", "A road that leads into the distance"]
    text = "Which elements build the picture?"
    yield "elements_and_structure", multiple_choice(balancer, text, facts, errors)
