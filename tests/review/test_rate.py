"""Rating a folder of videos, and the labels that it gives."""

import json
import shutil
from pathlib import Path

import pytest
from support import run_command

from videoaesbench.errors import InputError
from videoaesbench.video.pictures import pictures


def rate_by_brightness(tab, name, places=range(5)):
    for place in places:
        card = tab.card(name, place)
        with tab.http.get(tab.post("prepare", video=card["videos"][0])["url"]) as video:
            Path("seen.mp4").write_bytes(video.data)
        level = next(pictures(Path("seen.mp4"), 0, None, 16))[1].mean()
        tab.decide(name, card, "rate", int(level // 40) + 1)


def test_each_rating_is_exported_under_its_videos_path(client, clips):
    shutil.copy(clips / "secret-a" / "secret-0.mp4", clips / "=copy.mp4")
    tab = client(clips)
    assert (tab.post("start")["mode"], tab.card("Ann", 0)["of"]) == ("rate", 5)
    tab.decide("=Zoë", 0, "rate", 5)
    rate_by_brightness(tab, "=zoË")
    assert tab.card("Ben", 0)["rating"] is None
    (clips / "secret-b").rename(clips / "b")

    result = json.loads(run_command("review", clips, "--export", "labels.csv", "--json").stdout)

    assert (result["videos"], result["ratings"], result["raters"]) == (6, 6, ["=Zoë"])
    assert Path("labels.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "video,score,rater",
        "./=copy.mp4,1,'=Zoë",
        "b/secret-0.mp4,2,'=Zoë",
        "b/secret-1.mp4,4,'=Zoë",
        "secret-a/secret-0.mp4,1,'=Zoë",
        "secret-a/secret-1.mp4,3,'=Zoë",
        "secret-a/secret-2.mp4,5,'=Zoë",
    ]


def test_agree_reads_the_export(client, clips):
    tab = client(clips)
    for name in ("Ann", "Ben"):
        rate_by_brightness(tab, name)
    run_command("review", clips, "--export", "labels.csv")
    scores = {"a/secret-0": 1, "b/secret-0": 2, "a/secret-1": 3, "b/secret-1": 5, "a/secret-2": 4}
    rows = [f"secret-{video}.mp4,{score}\n" for video, score in scores.items()]
    Path("model.csv").write_text("".join(["video,score\n", *rows]))

    result = json.loads(run_command("agree", "labels.csv", "model.csv", "--json").stdout)

    assert result["models"][0]["srcc"]["value"] == pytest.approx(0.9)
    assert result["people"]["srcc"]["value"] == pytest.approx(1)


def test_a_video_that_is_added_or_replaced_is_still_to_do(client, clips, small_videos):
    tab = client(clips)
    rate_by_brightness(tab, "Ann")
    shutil.copy(small_videos[0], clips / "secret-a" / "secret-0.mp4")
    shutil.copy(small_videos[1], clips / "secret-a" / "new.mp4")
    assert tab.post("progress", name="Ann")["done"].count(False) == 2
    assert "1 decision by Ann" in tab.told[-1]


def test_an_export_that_no_longer_holds_is_named(client, clips):
    tab = client(clips)
    rate_by_brightness(tab, "=Zoë")
    run_command("review", clips, "--export", "labels.csv")
    tab.decide("Ben", 0, "rate", 3)
    tab.post("update")
    assert tab.told == []  # A further rating takes nothing back.

    tab.decide("=Zoë", 0, "rate", tab.card("=Zoë", 0)["rating"] % 5 + 1)
    tab.post("update")

    assert "labels.csv has 1 rating that people no longer give: secret-" in tab.told[-1]
    assert "labels.csv has 1" in run_command("review", clips, "--export", "other.csv").stderr
    assert "no longer" not in run_command("review", clips, "--export", "labels.csv").stderr


def test_bad_ratings_and_options_are_refused(client, clips):
    tab = client(clips)
    for value in (0, 6, True, "3", 3.0, None):
        tab.decide("Ann", 0, "rate", value, status=422)
    Path("empty").mkdir()
    with pytest.raises(InputError, match="holds no videos"):
        client("empty")
    with pytest.raises(InputError, match="drop --where"):
        client(clips, where=["source=ugc"])
    tab.decide("Ann", 0, "rate", 3)
    Path("mine.csv").write_text("video,score\n")
    for path, cause in (("labels.xlsx", "name a .csv"), ("mine.csv", "holds work")):
        assert cause in run_command("review", clips, "--export", path).stderr
