"""Who may ask, and which videos they get."""

import shutil
import socket

import numpy as np
import pytest
from typer.testing import CliRunner

from videoaesbench.cli import app
from videoaesbench.errors import InputError
from videoaesbench.review.guard import Guard
from videoaesbench.review.playable import Copies, plays_as_it_is
from videoaesbench.review.server import _listen
from videoaesbench.video.pictures import duration, pictures


def test_only_the_page_itself_is_answered(client, questions):
    tab = client(questions)
    video = tab.post("prepare", video=tab.card("Ann", 0)["videos"][0])["url"]
    key = {"Authorization": f"Bearer {tab.guard.token}"}
    for foreign in (
        {"Host": "rebound.test"},
        {"Host": "localhost.rebound.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert tab.http.post("/api/start", json={}, headers=key | foreign).status_code == 403
        assert tab.http.get(video, headers=foreign).status_code == 403
    earlier_token, others_pass = Guard("a review").token, Guard("another review").tab_pass
    for wrong in ("", "é", earlier_token, others_pass):
        headers = {"Authorization": f"Bearer {wrong}"}
        assert tab.http.post("/api/start", json={}, headers=headers).status_code == 403
    with tab.http.get("/") as shell:
        assert "frame-ancestors 'none'" in shell.headers["Content-Security-Policy"]
        assert tab.guard.token not in shell.text


def test_bad_requests_get_a_short_refusal(client, questions):
    tab = client(questions, name="Ann")
    tab.post("card", 400, place=0)
    tab.post("card", 409, name="Ann", place=-1)
    tab.post("card", 403, name="Ben")
    tab.post("progress", 422, name=" ")
    tab.post("decide", 409, name="Ann", card="none", seen="", action="answer")
    tab.post("progress", 413, name="x" * 2**21)


def test_only_the_sets_videos_are_served_with_ranges(client, questions):
    tab = client(questions)
    url = tab.post("prepare", video=tab.card("Ann", 0)["videos"][0])["url"]
    with tab.http.get(url, headers={"Range": "bytes=10-19"}) as part:
        whole = questions.with_name("secret-red.mp4").read_bytes()
        assert (part.status_code, part.data) == (206, whole[10:20])
    tab.post("prepare", 404, video="secret-red.mp4")
    for path in ("/video/secret-red.mp4", "/video/../set/quiz.jsonl", "/static/../app.py"):
        assert tab.http.get(path).status_code == 404


def test_a_broken_video_is_named_only_in_the_terminal(client, questions):
    questions.with_name("secret-red.mp4").write_bytes(b"not a video")
    tab = client(questions)
    refusal = tab.post("prepare", 422, video=tab.card("Ann", 0)["videos"][0])
    assert "secret" not in refusal["error"]
    assert "secret-red.mp4: not a video" in tab.told[0]


def test_a_runs_videos_can_have_moved(client, make_run):
    folder = make_run().folder
    shutil.move("set", "moved")
    for options, status in (({}, 422), ({"videos": "moved"}, 200)):
        tab = client(folder, **options)
        tab.post("prepare", status, video=tab.card("Ann", 0)["videos"][0])


@pytest.mark.parametrize(
    "name", ["iphone_dolbyvision_hlg_rot.mov", "vfr_444.mp4", "10bit_vp9_bt2020.webm"]
)
def test_a_copy_looks_as_the_model_saw_it(shared, name):
    path, copies = shared / "formats" / name, Copies()
    assert not plays_as_it_is(path)
    copy = copies.of(path).result()
    copies.close()
    assert plays_as_it_is(copy)
    assert duration(copy) == pytest.approx(duration(path), abs=0.05)
    seen, shown = (next(pictures(video, 0, None, 24))[1].astype(int) for video in (path, copy))
    assert np.abs(seen - shown).mean() < 6  # 4:2:0 blurs the edges of a colour chart.


def test_a_taken_port_is_a_message():
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(InputError, match="taken"):
        _listen(own.getsockname()[1])


def test_a_mode_that_does_not_fit_is_a_message(questions, make_run):
    for target, mode in ((questions, "grade"), (make_run().folder, "test")):
        result = CliRunner().invoke(app, ["review", str(target), "--mode", mode])
        assert (result.exit_code, f"--mode {mode} takes" in result.stderr) == (2, True)


def test_a_folder_that_cannot_hold_decisions_is_refused_at_the_start(client, questions):
    with pytest.raises(InputError, match="can't be saved"):
        client(questions, reviews=questions / "reviews")
