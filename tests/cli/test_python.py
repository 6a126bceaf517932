import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import read_rows

import videoaesbench

ROOT = Path(__file__).parents[2]


def test_every_public_name_loads():
    assert all(getattr(videoaesbench, name).__name__ == name for name in videoaesbench.__all__)


def test_it_works_inside_a_running_event_loop(data, service):
    async def cell():
        return videoaesbench.evaluate(data, service.spec(), judge=service.spec())

    assert asyncio.run(cell()).accuracy == 50


def test_a_result_is_a_data_frame_and_a_table(data):
    pytest.importorskip("pandas")
    questions = videoaesbench.load_questions(data, where="type=single_choice")
    result = videoaesbench.evaluate(questions, lambda request: "A")

    assert result.to_pandas()[["id", "score"]].values.tolist() == [["q0", 1], ["q4", 0]]
    assert "50.00" in repr(result)
    assert "<table" in result._repr_html_()
    assert "--where type=single_choice" in result.info.command
    other = videoaesbench.evaluate(questions, lambda request: "C", name="other")
    assert videoaesbench.compare(result, other.folder).to_pandas()["difference"].tolist() == [0]


def test_a_mistyped_option_is_refused(data):
    with pytest.raises(videoaesbench.InputError, match="frame: no such option"):
        videoaesbench.evaluate(data, "baseline:random", frame=4)


def test_the_training_example_runs_with_no_main_guard(tmp_path):
    example = ROOT / "examples" / "score_during_training.py"

    done = subprocess.run(
        [sys.executable, example], cwd=tmp_path, capture_output=True, text=True, check=True
    )

    assert done.stdout.count("step 0: 0.0%") == done.stdout.count("step 20: 100.0%") == 1


def test_a_run_of_format_1_opens_whole_and_its_replies_are_still_found(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    rows, replies = read_rows("run/results.jsonl"), Path("run/replies.jsonl").read_text()

    stored = videoaesbench.load_run("run")
    again = videoaesbench.evaluate(
        "questions.jsonl", "baseline:random", judge="baseline:random", audit=0, out="run"
    )

    assert [(g.id, g.reply, g.score) for g in stored.grades] == [
        (r["id"], r["reply"], r["score"]) for r in rows
    ]
    assert again.grades == stored.grades
    assert again.accuracy == json.loads(Path("run/summary.json").read_text())["overall"]["accuracy"]
    assert Path("run/replies.jsonl").read_text() == replies


def test_a_run_and_ratings_of_the_second_release_open_and_resume(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/stored/format-2", tmp_path / "format-2"))
    asked, ratings = [], Path("ratings/replies.jsonl").read_text()

    def answer(request):
        asked.append(request)
        return "A"

    stored = videoaesbench.load_run("run")
    again = videoaesbench.evaluate("questions.jsonl", answer, name="always-A", limit=3, out="run")
    videoaesbench.rate("v0.mp4", "baseline:random", dimension="lighting", out="ratings")

    assert [grade.status for grade in stored.grades] == ["graded", "graded", "not_asked"]
    assert stored.summary["subset"] == {"n": 3, "of": 4, "by": "first 3"}
    assert (again.grades[:2], len(asked)) == (stored.grades[:2], 1)
    assert Path("ratings/replies.jsonl").read_text() == ratings
    assert "v0.mp4,format-2,1.8" in Path("ratings/ratings.csv").read_text()
