import io
import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from videoaesbench.demo import balloon, flower, mountains, render_demo, sea
from videoaesbench.demo.cache import CLIPS
from videoaesbench.demo.paint import HEIGHT, WIDTH
from videoaesbench.demo.questions import Design, ask
from videoaesbench.errors import InputError
from videoaesbench.questions.authoring import Dealer
from videoaesbench.video.frame import Sampling
from videoaesbench.video.pool import FramePool

ASK = (
    "import sys; from videoaesbench.demo import render_demo; print(render_demo());"
    "print(bool({'numpy', 'PIL', 'av'} & set(sys.modules)))"
)


def test_two_processes_share_one_rendering_and_a_third_imports_nothing_heavy(cache):
    def start():
        return subprocess.Popen([sys.executable, "-c", ASK], stdout=subprocess.PIPE, text=True)

    racers = [start(), start()]
    paths = {racer.communicate()[0].splitlines()[0] for racer in racers}
    path = render_demo()
    assert paths == {str(path)} and path.is_relative_to(cache)
    assert start().communicate()[0].splitlines() == [str(path), "False"]

    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert {row["video"] for row in rows} == set(CLIPS)
    assert {file.name for file in path.parent.iterdir()} - {".lock"} == {*CLIPS, path.name}
    with FramePool(1) as pool:
        for clip in CLIPS:
            frames = pool.submit(path.with_name(clip), Sampling()).result()
            pixels = np.array([Image.open(io.BytesIO(frame.jpeg)) for frame in frames], np.int16)
            assert len(pixels) == 16
            assert np.abs(np.diff(pixels, axis=0)).max(axis=(1, 2, 3)).min() > 20


def test_a_cache_that_cannot_be_written_is_a_short_message(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="VIDEOAESBENCH_CACHE"):
        render_demo()


@pytest.mark.parametrize("seed", range(12))
def test_keys_are_balanced_and_follow_the_design(seed):
    dealer = Dealer(str(seed))
    design = Design.draw(dealer)
    questions = {question.id: question for question in ask(design, dealer)}
    assert Counter(question.type for question in questions.values()) == {
        "single_choice": 4,
        "multiple_choice": 3,
        "true_false": 6,
        "open_ended": 3,
    }
    keys = Counter(question.answer for question in questions.values())
    assert keys[True] == keys[False] and all(keys[letter,] == 1 for letter in "ABCD")
    assert all(question.aspect and question.source == "demo" for question in questions.values())

    def right(id):
        question = questions[id]
        return " ".join(question.options["ABCD".index(key)] for key in question.answer).lower()

    def says(id, words):
        return (words in questions[id].question) == questions[id].answer

    assert design.figure_side in right("mountains-1")
    assert design.boat_side in right("sea-3")
    assert design.flower_side in right("flower-3") and design.petals in right("flower-3")
    assert design.stripes == right("balloon-1")
    assert says("mountains-2", "warm") == design.warm_dusk
    assert says("sea-2", "above") == design.high_horizon
    assert says("flower-2", "shallow") and says("balloon-2", "high-key")


def shot(module, *design):
    return np.asarray(module.scene(np.random.default_rng(0), *design)(0.5), float)


def across(mask):
    return np.nonzero(mask)[1].mean() / WIDTH


@pytest.mark.parametrize(
    ("side", "third", "warm"), [("left", 1 / 3, True), ("right", 2 / 3, False)]
)
def test_a_tiny_silhouette_stands_on_a_third(side, third, warm):
    picture = shot(mountains, side, warm)
    walker = picture[:290].max(axis=2) < 30
    assert across(walker) == pytest.approx(third, abs=0.01)
    assert 0.05 < walker.any(axis=1).sum() / HEIGHT < 0.12
    assert (picture[..., 0] - picture[..., 2]).mean() * (1 if warm else -1) > 50


@pytest.mark.parametrize(
    ("side", "third", "high"), [("left", 1 / 3, True), ("right", 2 / 3, False)]
)
def test_the_sea_is_dark_and_blue_with_its_boat_and_horizon_on_thirds(side, third, high):
    picture = shot(sea, side, high)
    assert np.median(picture) < 50 and picture[..., 2].mean() > 2 * picture[..., 0].mean()
    sail = (picture == (0x9D, 0xB7, 0xDB)).all(axis=2)
    assert across(sail) == pytest.approx(third, abs=0.03)
    open_water = picture[:, :100] if side == "left" else picture[:, -100:]
    horizon = np.diff(open_water.mean(axis=(1, 2))).argmin() / HEIGHT
    assert horizon == pytest.approx(1 / 3 if high else 2 / 3, abs=0.01)


def test_the_flower_fills_the_frame_and_alone_is_sharp():
    picture = shot(flower, "right", "pink")
    petals = picture[..., 0] > picture[..., 1] + 20
    assert across(petals) == pytest.approx(2 / 3, abs=0.02) and petals.any(axis=1).mean() > 0.75
    detail = np.abs(np.diff(picture[..., 1], 2, axis=1))
    assert detail[:, 400:620].mean() > 8 * detail[:, :300].mean()


def test_the_balloon_is_the_one_accent_in_the_middle_of_a_bright_picture():
    picture = shot(balloon, "green")
    accent = np.ptp(picture, axis=2) > 80
    assert across(accent) == pytest.approx(0.5, abs=0.01)
    assert picture[accent].mean(axis=0).argmax() == 1 and np.quantile(picture, 0.1) > 170
