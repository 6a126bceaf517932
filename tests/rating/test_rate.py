"""`rate` and `Rater`, against the vendors' SDKs."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from service import Fail, Say
from support import run_command

from videoaesbench import InputError, Rater, agree, rate
from videoaesbench.questions.taxonomy import DIMENSIONS


def table(folder="out"):
    with Path(folder, "ratings.csv").open() as file:
        return list(csv.DictReader(file))


def overall(folder="out"):
    return {
        row["video"]: float(row["overall"]) if row["overall"] else None for row in table(folder)
    }


@pytest.mark.parametrize(
    ("vendor", "method"), [("openai", "probabilities"), ("anthropic", "number")]
)
def test_folders_are_rated_and_ranked_and_nothing_is_asked_twice(clips, critic, vendor, method):
    words = ("rate", "clips", "--model", critic.spec(vendor), "--out", "out", "--json")
    done = run_command(*words)
    summary = json.loads(done.stdout)

    assert (done.exit_code, summary["complete"], summary["method"]) == (0, True, method)
    assert overall() == clips
    assert list(table()[0]) == ["video", "group", "overall"]
    assert [(n, g["n"], g["overall"]["value"]) for n, g in summary["groups"].items()] == [
        ("lit", 4, 3.375),
        ("dim", 4, 1.875),
    ]
    assert [(p["paired"], p["real"]) for p in summary["pairs"]] == [(True, True)]
    assert len(critic.seen) == 8 + (method == "number")
    critic.seen.clear()
    assert json.loads(run_command(*words).stdout)["groups"] == summary["groups"]
    assert not critic.seen and not Path("out/earlier").exists()


@pytest.mark.parametrize(
    ("vendor", "name", "frames", "calls"),
    [
        ("openai", "gpt-5.4-mini", 16, 13),
        ("openai", "gpt-5.4-mini", 4, 2),
        ("anthropic", "claude-sonnet-5-6", 16, 2),
        ("gemini", "gemini-3.8-flash", 16, 2),
    ],
)
def test_thirteen_ratings_cost_at_most_three(clips, critic, vendor, name, frames, calls):
    judge, cached = critic.behave, set()

    def as_billed(seen):
        """Only OpenAI gives probabilities, and here only its cache ever hits."""
        shared = 200 * len(seen.images) // 128 * 128
        hit = vendor == "openai" and shared >= 1024 and seen.images[0] in cached
        cached.add(seen.images[0])
        say = replace(judge(seen), cached_tokens=shared * hit)
        return say if vendor == "openai" else replace(say, logprobs=None)

    critic.behave, spec = as_billed, critic.spec(vendor, name)
    one = rate("clips/lit", spec, frames=frames, out="one")
    cached.clear()
    every = rate("clips/lit", spec, frames=frames, dimension="all", out="out")

    assert list(table()[0]) == ["video", "group", "overall", *DIMENSIONS]
    assert [(v.overall, v["lighting"], v["color"] + 0.5) for v in every.videos] == [
        (v.overall,) * 3 for v in one.videos
    ]
    assert every.usage["calls"] - one.usage["calls"] == 4 * (calls - 1)
    assert every.usage["cost"] <= 3 * one.usage["cost"]


def test_a_failure_is_an_empty_cell_and_is_asked_again(clips, critic):
    judge = critic.behave
    mishaps = {
        1.5: Say("I can't help with that.", finish="refusal"),
        2.0: Say("good"),  # With no probabilities.
        3.0: Say("Sorry", logprobs=[{"Sorry": -0.01, "good": -6}]),
        3.25: Fail(400),
    }
    critic.behave = lambda seen: (
        mishaps.get(float(judge(replace(seen, text="")).text)) or judge(seen)
    )
    Path("clips/lit/broken.mp4").write_text("no video")
    words = ("rate", "clips", "--model", critic.spec(), "--out", "out")

    done = run_command(*words)

    assert done.exit_code == 1 and done.stdout.startswith("Incomplete")
    expected = {video: None if score in mishaps else score for video, score in clips.items()}
    assert overall() == expected | {"clips/lit/broken.mp4": None}
    critic.behave = judge
    critic.seen.clear()
    Path("clips/lit/broken.mp4").unlink()
    assert run_command(*words).exit_code == 0
    assert (overall(), len(critic.seen)) == (clips, 4)


def test_earlier_ratings_are_never_lost_or_mixed(clips, critic):
    spec = critic.spec()
    rate("clips/dim", spec, out="out")
    rate("clips", spec, out="out", dimension="color")
    assert len(critic.seen) == 16 and not Path("out/earlier").exists()

    rate("clips/lit", lambda request: "2.0", out="out")
    assert set(overall().values()) == {2}
    assert overall(*Path("out/earlier").iterdir()) == clips

    whole, part = rate("clips", spec).folder, rate("clips/lit", spec).folder
    assert (overall(whole), len(overall(part)), len(critic.seen)) == (clips, 4, 24)
    assert rate("clips/lit", spec).folder == part


def test_a_file_that_rate_did_not_write_is_left_alone(clips, critic):
    Path("ratings.csv").write_text("video,score\n")
    with pytest.raises(InputError, match="didn't write"):
        rate("clips", critic.spec(), out=".")


def test_a_table_gives_groups_and_reasons_stay_text(clips, critic):
    Path("list.csv").write_text("video,generator\ndim/0,one\nlit/0,one\ndim/0,one\nlit/3.mp4,two\n")
    rate(
        "list.csv",
        critic.spec(),
        videos="clips",
        criterion="Brand fit=calm",
        reasons=True,
        out="out",
    )
    assert [list(row.values())[:5] for row in table()] == [
        [video, group, score, score, f"'=Its <b>brightness</b> is {score}."]
        for video, group, score in [
            ("dim/0", "one", "1.5"),
            ("lit/0", "one", "3.0"),
            ("lit/3.mp4", "two", "3.75"),
        ]
    ]
    assert "<b>brightness" not in Path("out/report.html").read_text()


def test_folders_of_one_name_are_separate_groups_and_one_score_for_all_is_said_first(clips):
    shutil.copytree("clips", "later")
    ratings = rate(["clips/lit", "later/lit"], lambda request: "4")
    assert list(ratings.groups) == ["clips/lit", "later/lit"]
    assert "nearly every video the same score" in ratings.warnings[0]


def test_a_dry_run_sends_nothing_and_a_cost_limit_holds(clips, critic):
    words = (
        "rate",
        "clips",
        "--model",
        critic.spec(),
        "--price",
        "100,0",
        "--out",
        "out",
        "--json",
    )
    assert json.loads(run_command(*words, "--dry-run").stdout)["calls"] == 8
    assert not critic.seen and not Path("out").exists()

    stopped = json.loads(run_command(*words, "--max-cost", 1.5).stdout)

    assert 0 < stopped["scored"] < 8 and stopped["usage"]["cost"] <= 1.5
    assert json.loads(run_command(*words, "--dry-run").stdout)["calls"] == 8 - stopped["scored"]


def test_a_rater_takes_paths_and_frames_and_writes_nothing(clips, critic):
    array = np.full((20, 48, 64, 3), 96, np.uint8)
    pictures = [Image.new("RGB", (64, 48), (192,) * 3)] * 3
    with Rater(critic.spec(), dimension="color") as rater:
        assert rater("clips/lit/1.mp4").scores == {"overall": 3.25, "color": 2.75}
        assert (rater.method, len(critic.seen)) == ("probabilities", 2)
        assert [rater(video).overall for video in (array, list(array), pictures)] == [2, 2, 4]
        several = rater([pictures, "gone.mp4", array, Path("clips/dim/0.mp4")])
        assert [rating.overall for rating in several] == [4, None, 2, 1.5]
        assert "gone.mp4" in several[1].problems["overall"]
        assert len(rater(np.stack([array, array]))) == 2 and rater([]) == []
        with pytest.raises(InputError, match="uint8"):
            rater(array / 255)
    assert [path.name for path in Path().iterdir()] == ["clips"]


def test_a_rater_retries_what_passes_and_raises_for_a_bad_key(clips, critic):
    pytest.importorskip("anthropic")
    judge, faults = critic.behave, [Fail(503), Fail(429)]
    critic.behave = lambda seen: faults.pop() if faults else judge(seen)
    with Rater(critic.spec("anthropic")) as rater:
        assert (rater("clips/dim/1.mp4").overall, rater.method) == (1.75, "number")
        faults.append(Fail(401))
        with pytest.raises(InputError):
            rater("clips/dim/1.mp4")


def test_awkward_file_names_stay_paths_and_come_back_through_agree(clips):
    names = ["-dash.mp4", "=sum.mp4", "two  spaces.mp4", "9.00\u202fAM.mp4"]
    for name, video in zip(names, clips, strict=False):
        shutil.copy(video, name)
    Path("people.csv").write_text("video,score\n'-dash,1\n=sum,2\ntwo  spaces,3\n9.00 AM,4\n")

    rate(names, lambda request: f"{np.mean(request.images[0]) / 48:.1f}", out="out")

    assert list(overall()) == ["./-dash.mp4", "./=sum.mp4", *names[2:]]
    for ratings in ("out", "out/ratings.csv"):
        found = agree("people.csv", ratings).main
        assert (found.n, found.models[0].main.value) == (4, 1)


def test_the_random_baseline_rates_too(clips):
    ratings = rate("clips", "baseline:random")
    assert ratings.complete and len({video.overall for video in ratings.videos}) > 3
