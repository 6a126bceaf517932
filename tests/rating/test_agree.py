"""`agree` through the command, its manual, and both pages in a browser."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest
from browser import browser, page  # noqa: F401
from scipy import stats
from support import run_command

from videoaesbench import InputError, agree, rate

MANUAL = (Path(__file__).parents[2] / "docs" / "rating.md").read_text()
PEOPLE = [1, 3, 2, 2, 4, 3, 5, 5]


def save(name, header, rows):
    with Path(name).open("w") as file:
        csv.writer(file).writerows([header.split(","), *rows])


@pytest.fixture
def names(clips):
    names = [video.removeprefix("clips/").removesuffix(".mp4") for video in clips]
    save("people.csv", "video,score,color", zip(names, PEOPLE, PEOPLE[::-1], strict=True))
    return names


def test_a_trial_in_the_default_folder_does_not_cut_the_whole_down(clips, critic, names):
    rate("clips", critic.spec(name="critic"))
    rate(list(clips)[:2], critic.spec(name="critic"))
    folders = list(Path("runs").glob("ratings-*"))

    found = agree("people.csv", folders).summary

    assert (len(folders), found["n"]) == (2, 8)
    assert [each["name"] for each in found["models"]] == ["critic"]


def test_people_alone_convert_to_a_data_frame_with_no_model(names):
    pytest.importorskip("pandas")
    rows = [(name, who, score) for name, score in zip(names, PEOPLE, strict=True) for who in "xy"]
    save("raters.csv", "video,rater,score", rows)

    assert agree("raters.csv").to_pandas().empty


def test_results_show_as_tables_and_convert_to_data_frames(clips, critic, names):
    Path("clips/dim/0.mp4").write_text("broken")
    ratings = rate("clips", critic.spec(name="critic"), dimension="color")
    found = agree("people.csv", ratings)

    videos, models = ratings.to_pandas(), found.to_pandas()

    assert list(videos) == ["video", "group", "overall", "color"]
    assert videos.overall.isna().tolist() == [True] + [False] * 7
    assert models.dimension.tolist() == ["overall", "color"]
    assert models.srcc[0] == pytest.approx(found.summary["models"][0]["srcc"]["value"], abs=1e-6)
    assert models.srcc_low[0] < models.srcc[0] < models.srcc_high[0]
    assert repr(ratings).startswith("Incomplete") and "lit is rated highest" in repr(ratings)
    assert "SRCC" in repr(found) and "<table" in found._repr_html_()


def test_a_model_is_rated_first_and_set_beside_another_tools_table(clips, critic, names):
    save("tool.csv", "video,score", [*zip(names, [5, 1, 4, 2, 3, 8, 7, 6], strict=True), ("x", 1)])
    model = f"{critic.spec()} name=ours"

    done = run_command(
        "agree", "people.csv", "tool.csv", "--model", model, "--videos", "clips", "--json"
    )

    found, truth = json.loads(done.stdout), list(clips.values())
    best = found["models"][0]
    assert [each["name"] for each in found["models"]] == ["ours", "tool"]
    assert [best[key]["value"] for key in ("srcc", "plcc", "krcc")] == pytest.approx(
        [f(truth, PEOPLE)[0] for f in (stats.spearmanr, stats.pearsonr, stats.kendalltau)], abs=1e-6
    )
    assert found["by_dimension"]["color"]["models"][0]["srcc"]["value"] < -0.5
    assert (found["people"], found["pairs"][0]["real"]) == (None, False)
    assert found["unmatched"]["tool"]["not_labelled"] == ["x"] and "no label: x" in done.stderr
    rate("clips", critic.spec(), name="ours", dimension="color")
    assert len(critic.seen) == 16


def test_models_are_measured_on_the_same_videos_and_the_rest_are_named(names):
    save("full.csv", "video,score", zip(names, PEOPLE, strict=True))
    save("part.csv", "video,score", [*zip(names, PEOPLE[:6], strict=False), (names[6], "")])
    found = agree("people.csv", "full.csv", "part.csv")
    assert found.main.n == 6
    assert (found.unmatched["part"].no_score, found.unmatched["part"].not_rated) == (
        ["lit/2"],
        ["lit/3"],
    )

    save("other.csv", "video,score", [("veo/0", 1)])
    with pytest.raises(InputError, match="no video of people"):
        agree("people.csv", "other.csv")


def test_each_column_of_a_table_of_metrics_is_a_model(names):
    save("m.csv", "video,up,down", zip(names, range(8), range(8, 0, -1), strict=True))
    assert [model.name for model in agree("people.csv", "m.csv").main.models] == ["m:up", "m:down"]


def test_fetvs_raters_agree_as_published(shared, tmp_path):
    people = agree(shared / "people" / "fetv.csv", out=tmp_path).summary["people"]
    assert [round(rater["srcc"]["value"], 2) for rater in people["raters"]] == [0.77, 0.75, 0.69]


def test_the_manuals_examples(clips, critic, names, monkeypatch):
    pytest.importorskip("anthropic")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{critic.url}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", critic.url)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "a-key-for-the-test")
    save("dover.csv", "video,score", zip(names, range(8), strict=True))
    save("fetv.csv", "video,static_quality", zip(names, PEOPLE, strict=True))
    Path("assets").symlink_to("clips")
    commands = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).replace("\\\n", "")
    for command in commands.replace("local:HuggingFaceTB/", "openai:").splitlines():
        done = run_command(*shlex.split(command)[1:])
        assert done.exit_code == 0, done.output
    (script,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(script, variables := {})
    assert variables["keep"] == [Path("clips/lit/3.mp4")]


def test_both_pages_in_a_browser(clips, critic, names, page):  # noqa: F811
    ratings = rate("clips", critic.spec(), dimension="color", reasons=True, frames=4, out="out")
    page.goto(Path("out/report.html").absolute().as_uri())
    badges = page.locator(".clip:visible > summary .badge")
    assert badges.all_inner_texts() == [f"{s:.2f}" for s in sorted(clips.values(), reverse=True)]
    for name, label in (("group", "dim"), ("criterion", "Color"), ("order", "Worst first")):
        page.select_option(f"[name={name}]", label=label)
    assert badges.all_inner_texts() == ["1.00", "1.25", "1.50", "1.75"]
    page.locator(".clip:visible").first.click()
    assert page.locator(".strip .still:visible").count() == 4
    assert "Its <b>brightness</b> is 1.0." in page.locator(".seen:visible").inner_text()

    rows = [("dim/0", "lit/0", "B"), ("dim/1", "lit/1", "A"), ("dim/2", "lit/2", "same")]
    save("pairs.csv", "video_a,video_b,preference", rows)
    for labels, dots in (("people.csv", 8), ("pairs.csv", 2)):
        found = agree(labels, ratings)
        page.goto(found.report.absolute().as_uri())
        assert page.locator(".scatter circle").count() == dots
    assert found.summary["models"][0]["pair_accuracy"]["value"] == 50
    assert page.locator(".differs small").all_inner_texts() == ["dim/1", "lit/1"]
    assert page.locator(".differs .still").count() == 2
