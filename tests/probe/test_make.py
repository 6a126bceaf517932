import json

import numpy as np
import pytest
from PIL import Image

from videoaesbench.errors import InputError
from videoaesbench.probes import make_probes
from videoaesbench.probes.edits import EDITS
from videoaesbench.probes.footage import read_moment
from videoaesbench.video.encode import write_video
from videoaesbench.video.pictures import duration, pictures


def scene(width=96, height=64):
    colours = np.random.default_rng(0).integers(20, 235, (height // 3, width // 3, 3), np.uint8)
    return np.asarray(Image.fromarray(colours).resize((width, height), Image.Resampling.NEAREST))


def film(path, picture, frames=10, fps=10):
    write_video(path, (np.roll(picture, frame, axis=1) for frame in range(frames)), fps)
    return path


def rows(made):
    return [json.loads(line) for line in made.path.read_text().splitlines()]


@pytest.fixture
def video(tmp_path):
    return film(tmp_path / "holiday.mp4", scene())


def test_a_set_has_every_type_and_clips_that_differ_only_by_the_edit(video, tmp_path):
    heard = []
    made = make_probes([video], tmp_path / "out", per_video=10, progress=lambda *p: heard.append(p))
    assert (made.count, made.skipped, made.failed) == (10, (), ())
    assert heard == [(done, 10) for done in range(1, 11)]
    assert len({row["type"] for row in rows(made)}) == 4
    assert {row["source_video"] for row in rows(made)} == {"holiday.mp4"}
    clips = [made.path.parent / row["video"] for row in rows(made)]
    assert set(clips) == set((tmp_path / "out" / "clips").iterdir()) and len(set(clips)) == 10
    assert all(int(clip.stem, 16) for clip in clips)
    assert len({(duration(c), next(pictures(c, 0, 1, 512))[1].shape) for c in clips}) == 1
    for row, clip in zip(rows(made), clips, strict=True):
        first, second = np.split(np.array([p for _, p in pictures(clip, 0, None, 512)], float), 2)
        assert np.array_equal(first, second) == (row["edit"] == "none")


def test_a_seed_decides_the_set_and_a_new_one_leaves_old_clips_alone(video, tmp_path):
    first = make_probes([video], tmp_path / "a", per_video=4)
    text = first.path.read_text()
    assert make_probes([video], tmp_path / "b", per_video=4).path.read_text() == text
    clips = {clip: clip.read_bytes() for clip in (tmp_path / "a" / "clips").iterdir()}
    before = rows(first)
    after = rows(make_probes([video], tmp_path / "a", per_video=4, seed=1))
    assert [row["changes"] for row in before] != [row["changes"] for row in after]
    assert not {row["id"] for row in before} & {row["id"] for row in after}
    assert all(clip.read_bytes() == content for clip, content in clips.items())


@pytest.mark.parametrize("began_as_probes", [False, True])
def test_a_users_questions_are_never_overwritten(video, tmp_path, began_as_probes):
    if began_as_probes:
        make_probes([video], tmp_path, per_video=1)
    with (tmp_path / "questions.jsonl").open("a") as file:
        file.write('{"id": "mine"}\n')
    content = (tmp_path / "questions.jsonl").read_bytes()
    with pytest.raises(InputError, match="not written by probe"):
        make_probes([video], tmp_path, per_video=1)
    assert (tmp_path / "questions.jsonl").read_bytes() == content


def test_what_cannot_be_seen_or_read_is_named_and_the_rest_go_on(tmp_path):
    grey = film(tmp_path / "grey.mp4", scene()[..., [0, 0, 0]])
    dark = film(tmp_path / "dark.mp4", scene() // 60)
    speck = film(tmp_path / "speck.mp4", scene(12, 12))
    broken = tmp_path / "broken.mp4"
    broken.write_text("not a video")
    heard = []
    made = make_probes(
        [broken, grey, dark, speck, tmp_path / "absent.mp4"],
        tmp_path / "out",
        per_video=6,
        edits=["saturation", "exposure"],
        progress=lambda *p: heard.append(p),
    )
    assert made.skipped[:2] == (
        "grey.mp4: saturation can't be seen on it",
        "dark.mp4: exposure, saturation can't be seen on it",
    )
    assert "multiple choice" in made.skipped[2]
    for name, message in zip(("broken", "speck", "absent"), made.failed, strict=True):
        assert f"{name}.mp4" in message
    assert made.count == 6 and heard[-1] == (6, 6)
    assert {row["asks_about"] for row in rows(made)} == {"exposure"}
    with pytest.raises(InputError, match=r"(?s)no probes.*broken\.mp4.*dark\.mp4"):
        make_probes([dark, broken], tmp_path / "empty")
    assert not (tmp_path / "empty" / "questions.jsonl").exists()


def test_odd_sources_and_shared_names(tmp_path):
    still = film(tmp_path / "a" / "clip.mp4", scene(), frames=1)
    portrait = film(tmp_path / "b" / "clip.mp4", scene(32, 96))
    hour = film(tmp_path / "hour.mp4", scene(48, 32), frames=360, fps=0.1)
    twice = tmp_path / "a" / ".." / "hour.mp4"
    made = make_probes([still, portrait, hour, twice], tmp_path / "out", per_video=2)
    assert made.count == 6 and not made.failed
    sources = {row["source_video"] for row in rows(made)}
    assert sources == {still.as_posix(), portrait.as_posix(), "hour.mp4"}


def test_black_bars_are_left_out_of_every_edit(tmp_path):
    picture = np.zeros((96, 160, 3), np.uint8)
    picture[:, 52:108] = 200
    write_video(tmp_path / "bars.mp4", [picture] * 3, 10)
    moment = read_moment(tmp_path / "bars.mp4", 0, 0.3)
    for name in ("tilt", "off_centre"):
        assert np.min(moment.picture(0, {name: EDITS[name].ladder[-1]})) > 180


@pytest.mark.parametrize("name", ["hdr_pq_av1_240p.webm", "vfr_444.mp4"])
def test_awkward_real_videos(shared, tmp_path, name):
    assert make_probes([shared / "formats" / name], tmp_path, per_video=1).count == 1


def test_bad_arguments(video, tmp_path):
    with pytest.raises(InputError, match="at least one video"):
        make_probes([], tmp_path)
    with pytest.raises(InputError, match="--per-video"):
        make_probes([video], tmp_path, per_video=0)
    with pytest.raises(InputError, match="can't write probes in"):
        make_probes([video], video)
