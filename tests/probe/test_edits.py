"""Each edit is measured on the frames that a model would be sent."""

import io
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageFilter

from videoaesbench.probes.clip import FRAMES, SWINGS, Moment
from videoaesbench.probes.edits import EDITS, Change, distinct
from videoaesbench.probes.footage import read_moment
from videoaesbench.video.frame import Sampling
from videoaesbench.video.pool import FramePool


def still_life(width=260, height=176):
    """Soft colours and fine texture, with two white marks from which to read the geometry."""
    rng = np.random.default_rng(0)
    patches = Image.fromarray(rng.integers(70, 130, (14, 20, 3), np.uint8)).resize((width, height))
    grain = Image.fromarray(rng.integers(0, 80, (height, width), np.uint8))
    grain = np.asarray(grain.filter(ImageFilter.GaussianBlur(0.6)), float) - 40
    pixels = np.asarray(patches) + grain[..., None]
    y, x = np.mgrid[:height, :width]
    for side in (-1, 1):
        pixels[np.hypot(x - (width - 1) / 2 - side * 40, y - (height - 1) / 2) < 7] = 255
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def luma(half):
    return half @ [0.299, 0.587, 0.114]


def marks(half):
    """For each frame, the two marks as x + iy."""
    found = []
    for frame in luma(half):
        floor = (frame.max() * 3 + np.median(frame)) / 4
        y, x = np.nonzero(frame > floor)
        spots, weights = x + 1j * y, frame[y, x] - floor
        sides = (x < x.mean(), x >= x.mean())
        found.append([np.average(spots[side], weights=weights[side]) for side in sides])
    return np.array(found)


def stops(level):
    return 2.2 * np.log2(level)


def edges(half):
    return np.abs(np.diff(luma(half), axis=2))


# Each rises with the "up" direction of its edit.
MEASURES = {
    "exposure": lambda half: stops(luma(half).mean()),
    "key": lambda half: stops(np.median(luma(half))),
    "contrast": lambda half: np.log(luma(half).std(axis=(1, 2)).mean() / luma(half).mean()),
    "flicker": lambda half: np.ptp(stops(luma(half).mean(axis=(1, 2)))),
    "white_balance": lambda half: np.log(half[..., 0].mean() / half[..., 2].mean()),
    "saturation": lambda half: np.log(
        (half - luma(half)[..., None]).std(axis=(1, 2)).mean() / luma(half).mean()
    ),
    "tilt": lambda half: np.degrees(np.angle(np.diff(marks(half)).mean())),
    "framing": lambda half: np.log(np.abs(np.diff(marks(half))).mean()),
    "off_centre": lambda half: 100 * marks(half).real.mean() / half.shape[2],
    "shake": lambda half: 100 * np.ptp(marks(half).real.mean(axis=1)) / half.shape[2],
    "focus": lambda half: -np.log(edges(half).mean() / luma(half).mean()),
    "compression": lambda half: edges(half)[..., 7::8].mean() / edges(half).mean(),
}


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDEOAESBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        with FramePool(1) as pool:
            yield pool


@pytest.fixture(scope="module")
def halves(pool, tmp_path_factory):
    folder, still, made = tmp_path_factory.mktemp("clips"), Moment([still_life()] * FRAMES), {}

    def halves(*changes, frames=4, moment=still):
        if (moment, changes) not in made:
            made[moment, changes] = folder / f"{len(made)}.mp4"
            made[moment, changes].write_bytes(moment.clip(changes))
        sent = pool.submit(made[moment, changes], Sampling(frames)).result()
        assert len(sent) == frames
        return np.split(np.array([Image.open(io.BytesIO(f.jpeg)) for f in sent], float), 2)

    return halves


def shift(name, halves):
    first, second = halves
    return MEASURES[name](second) - MEASURES[name](first)


@pytest.mark.parametrize("name", EDITS)
def test_each_rung_is_stronger_and_each_direction_is_as_worded(halves, name):
    edit = EDITS[name]
    rises = [shift(name, halves(Change(edit, strength, True))) for strength in edit.ladder]
    assert shift(name, halves()) == 0 < rises[0]
    assert all(weaker < stronger for weaker, stronger in pairwise(rises))
    assert shift(name, halves(Change(edit, edit.ladder[1], False))) < -rises[1] / 2


@pytest.mark.parametrize("name", ["exposure", "flicker", "tilt", "off_centre", "shake"])
def test_strength_is_in_the_stated_unit(halves, name):
    strength = EDITS[name].ladder[2]
    measured = shift(name, halves(Change(EDITS[name], strength, True)))
    assert measured == pytest.approx(strength, rel=0.2)


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_does_not_make_another_option_true(halves, name):
    """At its strongest it moves what may be offered beside it less than that edit's weakest."""
    edit = EDITS[name]
    for other in (other for other in EDITS.values() if distinct(edit, other)):
        subtlest = shift(other.name, halves(Change(other, other.ladder[0], True)))
        side_effect = shift(other.name, halves(Change(edit, edit.ladder[-1], True)))
        assert abs(side_effect) < subtlest, other.name


def test_four_edits_at_once_each_still_show(halves):
    names = ("exposure", "white_balance", "tilt", "focus")
    changes = [Change(EDITS[name], EDITS[name].ladder[2], True) for name in names]
    for change in changes:
        name = change.edit.name
        assert shift(name, halves(*changes)) == pytest.approx(shift(name, halves(change)), rel=0.4)


@pytest.mark.parametrize("frames", [4, 8, 16])
@pytest.mark.parametrize("name", ["flicker", "shake"])
def test_flicker_and_shake_survive_sampling(halves, name, frames):
    strength = EDITS[name].ladder[2]
    sent = halves(Change(EDITS[name], strength, True), frames=frames)
    assert shift(name, sent) == pytest.approx(strength, rel=0.2)


def test_no_number_of_frames_aliases_the_swings():
    for frames in range(4, 2 * FRAMES + 1):
        picked = [(2 * span + 1) * FRAMES // frames for span in range(frames)]
        for half in (0, 1):
            assert {SWINGS[i % FRAMES] for i in picked if i // FRAMES == half} == {1, -1}


@pytest.mark.parametrize("size", [(16, 16), (17, 31), (128, 16), (90, 160), (1024, 428)])
def test_no_move_shows_a_border(size):
    moment = Moment([Image.new("RGB", size, "white")] * FRAMES)
    for name in ("tilt", "off_centre", "shake"):
        for amount in (EDITS[name].ladder[-1], -EDITS[name].ladder[-1]):
            pictures = [moment.picture(frame, {name: amount}) for frame in (0, 2, 6, 18)]
            assert np.min(pictures) > 250


@pytest.mark.parametrize("frames", [4, 8, 16])
def test_without_a_change_real_footage_gives_the_same_frames_twice(halves, shared, frames):
    moment = read_moment(shared / "clips" / "robot_arm_table.mp4", 0, 2)
    first, second = halves(frames=frames, moment=moment)
    assert np.array_equal(first, second) and np.abs(first[0] - first[-1]).mean() > 2
