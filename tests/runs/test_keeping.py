"""A result is never lost, and a part never passes for the whole."""

import json
import os
import shutil
from pathlib import Path

import pytest
from service import Say, plainly
from support import question_rows, run_command, write_rows

from videoaesbench import evaluate, load_run, rescore, score


def results_in(folder):
    return [load_run(path.parent) for path in Path(folder).rglob("summary.json")]


def other_set(data):
    shutil.copytree(data.parent, "elsewhere/set")
    rows = [row | {"answer": "D"} for row in question_rows() if row["type"] == "single_choice"]
    return {"data": write_rows(Path("elsewhere/set/questions.jsonl"), rows)}


def no_videos(data):
    for video in data.parent.glob("*.mp4"):
        video.unlink()
    return {}


CHANGES = {
    "where": lambda data: {"where": "type=true_false"},
    "limit": lambda data: {"limit": 2},
    "sample": lambda data: {"sample": 2},
    "no judge": lambda data: {"judge": None},
    "another judge": lambda data: {"judge": "baseline:random", "audit": 0},
    "another set": other_set,
    "no videos": no_videos,
}


@pytest.mark.parametrize("out", [None, "run"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_full_result_outlives_the_next_command(data, service, change, out):
    options = {"data": data, "model": service.spec(), "judge": service.spec(name="j"), "out": out}
    full = evaluate(**options)
    service.seen.clear()

    options |= CHANGES[change](data)
    for _ in range(2):
        later = evaluate(**options)

    kept = [run for run in results_in(".") if run.summary == full.summary]
    assert [(run.folder / "report.html").exists() for run in kept] == [True]
    assert len(results_in(".")) == 2
    assert load_run(later.folder).grades == later.grades != full.grades
    assert (later.folder == full.folder) if out else (kept[0].folder == full.folder)
    assert not service.answered


def test_a_trial_grows_into_the_full_run_in_its_default_folder(data, service):
    trial = evaluate(data, service.spec(), sample=2)
    full = evaluate(data, service.spec())
    judged = evaluate(data, service.spec(), judge=service.spec(name="j"))

    assert trial.folder == full.folder == judged.folder
    assert trial.summary["subset"] == {"n": 2, "of": 8, "by": "sample of 2"}
    assert full.summary["subset"] is None
    assert len(service.answered) == 8


def test_a_folder_beside_the_default_one_resumes_by_itself(data, service):
    evaluate(data, service.spec())
    part = evaluate(data, service.spec(), limit=3)
    service.seen.clear()

    assert evaluate(data, service.spec(), limit=3, out=part.folder).grades == part.grades
    assert not service.seen


def test_scoring_under_another_name_keeps_the_first(data):
    first = score(data, {"q0": "A"}, name="one", limit=1, out="run")
    score(data, {"q0": "B"}, name="two", limit=1, out="run")

    assert load_run("run/earlier/1-one-first-1").summary == first.summary
    assert load_run("run").accuracy == 0


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_of_saving_leaves_the_old_results_or_the_new(data, monkeypatch):
    old = score(data, {"q0": "A"}, limit=1, out="old").summary
    new = score(data, {"q0": "B", "q1": "A, C"}, limit=2, out="new").summary
    rename, found = os.replace, []

    for step in range(9):
        shutil.copytree("old", f"run{step}")
        steps = iter(range(step))

        def rename_until_killed(source, target, steps=steps):
            if next(steps, None) is None:
                raise Killed
            rename(source, target)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(os, "replace", rename_until_killed)
            score(data, {"q0": "B", "q1": "A, C"}, limit=2, out=f"run{step}")
        run = load_run(f"run{step}")
        assert len(run.grades) == run.summary["subset"]["n"]
        assert json.loads(Path(f"run{step}/summary.json").read_text()) in (old, new)
        found.append([old, new].index(run.summary))

    assert found == sorted(found)
    assert set(found) == {0, 1}


@pytest.mark.parametrize("verdict", ["Score: 0", "Score: 2"])
def test_a_judge_that_fails_its_audit_does_not_count(data, service, verdict):
    service.behave = lambda seen: Say(verdict) if seen.judging else plainly(seen)
    words = ["run", data, "--model", service.spec(), "--judge", service.spec(name="j"), "--json"]

    failed = run_command(*words)

    assert failed.exit_code == 1
    assert "failed its audit" in failed.stderr.splitlines()[0]
    assert [seen.judging for seen in service.seen] == [True] * 8 + [False] * 8
    assert json.loads(failed.stdout)["status"]["unjudged"] == 2
    assert json.loads(run_command(*words, "--audit", 0).stdout)["overall"]["n"] == 8


def test_rescore_needs_no_model_set_or_videos(data, service):
    first = evaluate(data, service.spec(), judge=service.spec(name="j"), control="rotated")
    shutil.rmtree(data.parent)
    service.close()

    again = rescore(first.folder, judge=lambda request: "Score: 1", audit=0)

    assert [grade.score for grade in again.grades] == [
        0.5 if grade.verdicts else grade.score for grade in first.grades
    ]
    assert load_run(first.folder).summary == first.summary
    model = first.info.settings.model
    assert again.summary["usage"]["by_model"][model] == first.summary["usage"]["by_model"][model]
    assert rescore(first.folder).summary == first.summary


def test_a_run_rescored_into_another_folder_brings_its_replies(data, service):
    judge = service.spec(name="j")
    first = evaluate(data, service.spec(), judge=judge)
    service.seen.clear()

    assert rescore(first.folder, judge=judge, out="copy").accuracy == first.accuracy
    assert evaluate(data, service.spec(), judge=judge, out="copy").accuracy == first.accuracy
    assert not service.seen


def test_a_run_rescored_into_another_folder_keeps_peoples_grades(tmp_path):
    stored = Path(__file__).parents[1] / "stored"
    for part in ("format-1", "reviews-format-1"):
        shutil.copytree(stored / part / "run", tmp_path / "run", dirs_exist_ok=True)
    graded = load_run(tmp_path / "run")

    copy = rescore(graded.folder, out=tmp_path / "copy")

    assert any(v.judge.startswith("human:") for grade in copy.grades for v in grade.verdicts)
    assert copy.accuracy == graded.accuracy


def test_another_sweep_leaves_the_first_ones_report(data):
    for frames in ("1,2", "1,3", "2,1"):
        run_command("run", data, "--model", "baseline:random", "--frames", frames, "--limit", 2)

    assert len(list(Path("runs").glob("*.html"))) == 2


@pytest.mark.parametrize("set_is_there", [True, False])
def test_a_slice_in_format_1_says_so(data, set_is_there):
    folder = evaluate(data, "baseline:random", limit=3).folder
    info = json.loads((folder / "run.json").read_text())
    del info["data"]["subset"]
    (folder / "run.json").write_text(json.dumps(info | {"format": 1}))
    if not set_is_there:
        write_rows(data, question_rows(5))

    run = load_run(folder)

    if set_is_there:
        assert run.summary["subset"] == {"n": 3, "of": 8, "by": "--limit 3"}
    else:
        assert "--limit 3" in run.notes[0]
