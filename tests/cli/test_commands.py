import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hub_server import serve_hub, zipped
from support import COMMAND, question_rows, read_rows, run_command, write_rows

ROOT = Path(__file__).parents[2]


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "videoaesbench", "run", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--model" in done.stdout
    assert not imported & {"av", "numpy", "openai", "jinja2", "PIL", "torch", "huggingface_hub"}


def test_the_command_reference_is_up_to_date():
    reference = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]

    assert reference() == (ROOT / "docs" / "commands.md").read_text(), "run `make docs`"


def test_a_run_writes_the_files_and_the_summary_of_the_design(data):
    done = run_command("run", data, "--model", "baseline:random", "--out", "run", "--json")

    summary = json.loads(done.stdout)
    assert done.exit_code == 0
    assert summary == json.loads(Path("run/summary.json").read_text())
    assert (summary["complete"], summary["overall"]) == (True, None)
    assert {name: n for name, n in summary["status"].items() if n} == {"graded": 6, "unjudged": 2}
    assert summary["closed"].keys() >= {"n", "of", "accuracy", "ci95"}
    assert read_rows("run/results.jsonl")[0].keys() >= {"id", "status", "reply", "chosen", "score"}
    assert Path("run/report.html").stat().st_size


def test_the_stored_command_reproduces_the_run(data):
    options = ["--frames", 4, "--seed", 3, "--where", "type=true_false", "--control", "shuffled"]
    run_command("run", data, "--model", "baseline:random", "--out", "my run", *options)
    before = read_rows("my run/results.jsonl")
    command = json.loads(Path("my run/run.json").read_text())["command"]
    Path("my run/replies.jsonl").unlink()

    subprocess.run(command.replace("videoaesbench", COMMAND, 1), shell=True, check=True)

    assert len(before) == 2
    assert read_rows("my run/results.jsonl") == before


def test_the_official_set_is_downloaded_once_and_its_revision_recorded(data, tmp_path):
    videos = {f"videos/{path.name}": path.read_bytes() for path in data.parent.glob("*.mp4")}
    files = {
        "videoaesbench_qa.jsonl": data.read_bytes(),
        "final_video_released.zip": zipped(videos),
    }
    with serve_hub() as hub:
        revision = hub.publish("chris-123/VideoAesBench", files)
        environment = os.environ | {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hub")}
        checked, _ = (
            subprocess.run(
                [COMMAND, *words], env=environment, capture_output=True, text=True, check=True
            )
            for words in (["check"], ["run", "--model", "baseline:random", "--out", "run"])
        )

    assert "1,804" in checked.stdout
    assert len(hub.downloads) == 2
    stored = json.loads(Path("run/run.json").read_text())["data"]
    assert (stored["official"], stored["revision"]) == (True, revision)


def test_check_lists_every_problem_at_once(data):
    rows = question_rows()
    rows[0]["answer"] = "Z"
    rows[5]["id"] = "q6"
    write_rows(data, rows)
    (data.parent / "v2.mp4").unlink()
    (data.parent / "v3.mp4").write_text("not a video")

    done = run_command("check", data)

    assert done.exit_code == 2
    assert all(part in done.stdout for part in ("line 1", "q6", "v2.mp4", "v3.mp4"))
    assert len(json.loads(run_command("check", data, "--json").stdout)["problems"]) == 4


def test_frames_writes_what_a_model_is_sent_and_nothing_stale(data, service):
    video = data.parent / "v0.mp4"
    run_command("frames", video, "--out", "frames")

    listed = json.loads(
        run_command("frames", video, "--out", "frames", "--frames", 4, "--json").stdout
    )

    run_command("run", data, "--model", service.spec(), "--limit", 1, "--frames", 4)
    assert [frame["time"] for frame in listed] == [0.25, 0.75, 1.25, 1.75]
    assert [Path(frame["path"]).read_bytes() for frame in listed] == service.seen[0].images
    assert len(list(Path("frames").iterdir())) == 4


def test_a_sweep_ends_in_the_comparison_that_compare_gives(data, service):
    models = ["--model", service.spec(), "--model", "baseline:random"]

    swept = json.loads(run_command("run", data, *models, "--out", "sweep", "--json").stdout)

    (pair,) = json.loads(run_command("compare", *swept["folders"], "--json").stdout)["pairs"]
    assert swept["pairs"] == [pair]
    assert pair.keys() >= {"a", "b", "difference", "ci95", "p_value"}
    written = json.loads(run_command("report", *swept["folders"], "--json").stdout)
    assert {Path(name).suffix for name in written["files"]} >= {".md", ".tex", ".csv", ".svg"}


def test_a_sweeps_folder_stands_for_its_runs_and_a_bad_judge_is_flagged(data, service):
    models = ["--model", service.spec(), "--model", "baseline:random", "--judge", service.spec()]
    run_command("run", data, *models, "--out", "sweep")

    for paths in (["sweep"], sorted(Path("sweep").iterdir())):
        comparison = json.loads(run_command("compare", *paths, "--json").stdout)
        assert comparison["runs"] == ["openai-model", "random"]
        assert sum("failed the judge audit" in caveat for caveat in comparison["caveats"]) == 1


def test_a_sweep_finds_a_mistyped_model_before_it_starts(data, service):
    done = run_command("run", data, "--model", service.spec(), "--model", "basline:random")

    assert done.exit_code == 2
    assert not service.seen


def test_probe_takes_a_folder_and_run_says_that_a_video_is_no_set(data):
    made = run_command("probe", data.parent, "--per-video", 2, "--out", "probes", "--json")

    assert json.loads(made.stdout)["questions"] == 8
    assert "is a video" in run_command("run", "set/v0.mp4", "--model", "baseline:random").stderr


def test_the_cache_can_be_cleared(data, cache, monkeypatch):
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(cache))
    run_command("check", data, "--limit", 1)

    assert json.loads(run_command("cache", "--json").stdout)["bytes"] > 0
    assert json.loads(run_command("cache", "--clear", "--json").stdout)["bytes"] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--frames", 0], "--frames"),
        (["--frames", 10**9], "--frames"),
        (["--fps", "nan"], "--fps"),
        (["--frames", 4, "--fps", 1], "can't go together"),
        (["--control", "deaf"], "one-frame"),
        (["--extra", "{"], "--extra takes JSON"),
        (["--extra", "[1]"], "--extra"),
        (["--price", "3"], "IN,OUT"),
        (["--field", "answer"], "OURS=THEIRS"),
        (["--where", "source=moon"], "ugc"),
        (["--prompts", "absent.toml"], "absent.toml"),
        (["--out", "set/v0.mp4"], "is a file"),
    ],
)
def test_a_bad_option_is_one_line_and_status_2(data, words, message):
    done = run_command("run", data, "--model", "baseline:random", *words)

    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_missing_extra_names_the_install_command(data, service, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)

    done = run_command("run", data, "--model", service.spec("anthropic"))

    assert done.exit_code == 2
    assert 'pip install "videoaesbench[anthropic]"' in done.stderr


def test_text_in_a_set_cannot_drive_the_terminal(data):
    rows = [
        row | {"aspect": "\x1b]0;x\x07[red]s[/bold]", "video": "\x1b[2J.mp4"}
        for row in question_rows(1)
    ]
    write_rows(data, question_rows()[1:] + rows)

    for words in (["check", data], ["run", data, "--model", "baseline:random"]):
        shown = run_command(*words).output
        assert "\x1b" not in shown
        assert "[red]" in shown


def test_output_that_is_not_utf8_still_gets_the_result(data):
    write_rows(data, [row | {"source": "电影"} for row in question_rows()])
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}

    done = subprocess.run(
        [COMMAND, "run", data, "--model", "baseline:random"], env=environment, capture_output=True
    )

    assert done.returncode == 0
    assert b"Closed questions" in done.stdout
