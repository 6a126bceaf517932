"""The task's functions are called as lmms-eval calls them. Set LMMS_EVAL_PYTHON to run it too."""

import io
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from service import Fail
from support import question_rows, write_rows

from videoaesbench import evaluate, score


class Dataset(list):
    @classmethod
    def from_list(cls, rows):
        return cls(rows)


@pytest.fixture(scope="module")
def folder():
    command = [sys.executable, "-m", "videoaesbench.integrations.lmms"]
    return Path(subprocess.check_output(command, text=True).strip())


@pytest.fixture
def task(folder, data, monkeypatch):
    """The functions that the YAML names, each from its own run of their file."""
    monkeypatch.chdir(data.parent)
    monkeypatch.setenv("VIDEOAESBENCH_DATA", str(data))
    names = re.findall(r"!function utils\.(\w+)", (folder / "videoaesbench.yaml").read_text())
    yield {name: runpy.run_path(str(folder / "utils.py"))[name] for name in names}
    if server := getattr(sys.modules.pop("videoaesbench_task"), "server", None):
        server.close()


def finish(task, replies):
    """The figures, and the sample log."""
    values, log = {}, []
    for position, doc in enumerate(task["process_docs"](Dataset())):
        reply = replies[doc["id"]]
        results = task["process_results"](doc, [reply])
        for name, value in results.items():
            values.setdefault(name, []).append(value)
        row = {"doc_id": position, "target": task["doc_to_target"](doc), "filtered_resps": reply}
        row.update(results)
        log.append(row | {"input": task["doc_to_text"](doc)})
    figures = {name: task["aggregate"](rows) for name, rows in values.items()}
    return figures, write_rows(Path("samples.jsonl"), log)


def pixels(image):
    return Image.open(io.BytesIO(image)).convert("RGB").tobytes()


def shown(requests):
    return sorted((seen.text, list(map(pixels, seen.images))) for seen in requests)


def test_it_shows_and_scores_what_run_does(task, data, server, monkeypatch):
    options = {"frames": 5, "max_side": 32, "control": "shuffled", "seed": 2, "limit": 11}
    for name, value in options.items():
        monkeypatch.setenv(f"VIDEOAESBENCH_{name.upper()}", str(value))
    ours = evaluate(data, server.spec(), **options)
    asked = []
    for doc in task["process_docs"](Dataset()):
        ((_, parts),) = (turn.values() for turn in task["doc_to_messages"](doc))
        images = [part["url"].tobytes() for part in parts if part["type"] == "image"]
        assert images == [image.tobytes() for image in task["doc_to_visual"](doc)]
        asked.append(("\n".join(part["text"] for part in parts if "text" in part), images))
    assert sorted(asked) == shown(server.seen)

    figures, _ = finish(task, {grade.id: grade.reply for grade in ours.grades})
    assert figures == {
        "closed": ours.accuracy,
        "closed_ci_low": ours.ci95[0],
        "closed_ci_high": ours.ci95[1],
        "exact_match": ours.summary["exact_match"]["accuracy"],
        "coverage": 100,
    }


@pytest.mark.parametrize("with_ids", [True, False])
def test_failures_are_never_scored_here_or_from_the_log(task, data, server, with_ids):
    rows = question_rows(12)
    rows[0]["video"] = "broken.mp4"
    Path("broken.mp4").write_bytes(b"not a video")
    ids = [row["id"] if with_ids else str(n) for n, row in enumerate(rows, 1)]
    for row in [] if with_ids else rows:
        del row["id"]
    write_rows(data, rows)
    replies = [
        None,
        "[LMMS_EVAL_REQUEST_FAILED after 5 retries] A, C",
        "[LMMS_EVAL_BUDGET_EXCEEDED]",
        "[GENERATION_FAILED] out of memory",
        "",
        "<think>Let me see",
        "[SAFETY_BLOCKED:unknown]",
        "The light is warm.",
        "A",
        "A, C",
        "<think>False?</think>True",
        "[LMMS_EVAL_REQUEST_FAILED after 5 retries] timed out",
    ]
    figures, log = finish(task, dict(zip(ids, replies, strict=True)))
    assert (figures["closed"], figures["coverage"]) == (75, pytest.approx(400 / 9))

    judged = score(data, log, judge=server.spec(), audit=0)
    scored = [number for number, grade in enumerate(judged.grades) if grade.score is not None]
    assert scored == [6, 7, 8, 9, 10]
    assert judged.summary["closed"]["accuracy"] == 75


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("CONTROL", "rotated", "asks each question once"), ("DATA", "absent.jsonl", "absent.jsonl")],
)
def test_bad_settings_stop_it_with_a_message(task, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"VIDEOAESBENCH_{name}", value)
    with pytest.raises(SystemExit, match=cause):
        task["process_docs"](Dataset())


def test_a_python_that_is_not_there_is_explained(task, monkeypatch, tmp_path):
    monkeypatch.setenv("VIDEOAESBENCH_PYTHON", str(tmp_path / "python"))
    with pytest.raises(SystemExit, match="Set VIDEOAESBENCH_PYTHON"):
        task["process_docs"](Dataset())


@pytest.mark.skipif("LMMS_EVAL_PYTHON" not in os.environ, reason="LMMS_EVAL_PYTHON is not set")
@pytest.mark.parametrize("flags", [[], ["--force_simple"]], ids=["chat", "simple"])
def test_lmms_eval_itself(folder, data, server, tmp_path, flags):
    rows = question_rows(12)
    rows[1]["video"] = "absent.mp4"
    write_rows(data, rows)
    usual = server.behave
    server.behave = lambda seen: Fail(400) if "<2>" in seen.text else usual(seen)
    ours = evaluate(data, server.spec(), judge=server.spec(), out=tmp_path / "run")
    expected = shown(server.answered)
    server.seen.clear()
    environment = {
        "VIDEOAESBENCH_PYTHON": sys.executable,
        "VIDEOAESBENCH_DATA": str(data),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "1",
    }
    model = f"model=model,base_url={server.url}/v1,api_key=unused,max_retries=1"
    command = [os.environ["LMMS_EVAL_PYTHON"], "-m", "lmms_eval", "--model", "openai", *flags]
    command += ["--model_args", model, "--include_path", folder, "--tasks", "videoaesbench"]
    command += ["--log_samples", "--output_path", tmp_path / "out"]
    subprocess.run(command, env=os.environ | environment, cwd=tmp_path, check=True)

    (results,), (log,) = (tmp_path.glob(f"out/*/*{end}") for end in ("results.json", ".jsonl"))
    figures = json.loads(results.read_text())["results"]["videoaesbench"]
    judged = score(data, log, judge=server.spec(), out=tmp_path / "score")
    assert figures["closed,none"] == judged.summary["closed"]["accuracy"]
    assert figures["coverage,none"] == pytest.approx(700 / 9)
    if flags:
        assert {len(seen.images) for seen in server.answered} == {16}
    else:
        assert shown(server.answered) == expected
        assert judged.summary["overall"] == ours.summary["overall"]
