"""`compare` and `report` on stored runs: names, slices, gates, labels and trackers."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from analysis.made_up import by_luck, graded, make_run, varied
from hub_server import serve_hub, zipped
from service import Say, plainly
from support import question_rows, read_rows, run_command, write_rows

from videoaesbench import GateFailed, InputError, compare, evaluate, load_run, sweep
from videoaesbench.models.base import Generation
from videoaesbench.tasks.quiz.naming import folder_name
from videoaesbench.tasks.quiz.run import save_run
from videoaesbench.video.frame import Sampling

QUESTIONS = varied(240)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def store(name, scores, questions=QUESTIONS):
        grades = (
            by_luck(questions, scores) if isinstance(scores, float) else graded(questions, scores)
        )
        Path("runs", name).mkdir(parents=True)
        save_run(make_run(Path("runs", name), questions, grades, model=f"openai:{name}"))
        return Path("runs", name)

    return store


def standings(*settings, **options):
    """Of runs in their default folders, in the order given."""
    runs = [make_run(Path(), QUESTIONS[:8], by_luck(QUESTIONS[:8], 1), **own) for own in settings]
    runs = [replace(run, folder=Path(f"set-{folder_name(run.info.settings)}")) for run in runs]
    return compare(runs, **options).scores.ranking


@pytest.mark.parametrize(
    "settings, labels",
    [
        (
            [{"model": "anthropic:claude-sonnet-4-5"}, {"model": "anthropic:claude-opus-4-1"}],
            ["claude-sonnet-4-5", "claude-opus-4-1"],
        ),
        ([{"model": "local:/x/a/last"}, {"model": "local:/x/b/last"}], ["a/last", "b/last"]),
        (
            [{"model": "openai:m@http://h:1/v1"}, {"model": "openai:m@http://h:2/v1"}],
            ["m@h:1", "m@h:2"],
        ),
        ([{"sampling": Sampling(4)}, {}], ["m (4 frames)", "m (16 frames)"]),
        (
            [{"sampling": Sampling(fps=2.0)}, {"native_video": True}],
            ["m (2 fps)", "m (whole video)"],
        ),
        ([{"generation": Generation(temperature=0.7)}, {}], ["m (temperature 0.7)", "m"]),
        (
            [{"model": "openai:a"}, {"model": "openai:b"}, {"sampling": Sampling(1)}],
            ["a", "b", "m (1 frame)"],
        ),
        (
            [{"prompts": {"frames": "x"}}, {"prompts": {"frames": "y"}}],
            ["m (prompt 1)", "m (prompt 2)"],
        ),
        ([{}, {"judges": ("openai:k",)}], ["m (judge j)", "m (judge k)"]),
        ([{}, {"control": "blind"}], ["m", "m (blind control)"]),
        ([{"name": "Ours"}, {"model": "openai:b"}], ["Ours", "b"]),
        ([{"model": "qwen3:8b"}, {"model": "human:Al"}], ["qwen3:8b", "human:Al"]),
        ([{}, {}], ["m", "m (2)"]),
    ],
)
def test_a_run_is_called_by_its_model_and_what_sets_it_apart(settings, labels):
    found = standings(*settings)
    assert [own.label for own in found] == labels
    assert not any(re.search("[0-9a-f]{6}$", own.name) for own in found)


def test_new_weights_under_one_spec_are_told_apart_by_their_folders():
    run = make_run(Path("set-openai-m"), QUESTIONS[:8], by_luck(QUESTIONS[:8], 1))
    ranking = compare(run, replace(run, folder=Path("set-openai-m-0a1b2c"))).scores.ranking
    assert [own.label for own in ranking] == ["m (set-openai-m)", "m (set-openai-m-0a1b2c)"]


def test_renaming_a_model_or_one_run():
    settings = [{"sampling": Sampling(4)}, {}]
    assert [own.label for own in standings(*settings, rename={"m": "lr=1"})] == [
        "lr=1 (4 frames)",
        "lr=1 (16 frames)",
    ]
    assert standings(*settings, rename=["m (4 frames)=Few"])[0].label == "Few"
    with pytest.raises(InputError, match="should be OLD=NEW"):
        standings(*settings, rename=["other=x"])


def test_a_function_that_was_run_again_still_has_its_controls(data):
    def model(request):
        return "A"

    evaluate(data, model, out="plain")
    runs = evaluate(data, model, out="plain"), evaluate(data, model, out="blind", control="blind")
    assert [own["run"] for own in compare(runs).summary["controls"]] == ["plain"]


def test_where_narrows_a_comparison_and_says_so(store):
    a = store("a", [float(q.source == "aigc") for q in QUESTIONS])
    b = store("b", [0.0] * 240)
    done = run_command(
        "compare", a, f"{b}/", "--where", "source=AIGC", "--rename", f"{b}/=B", "--json"
    )

    found = json.loads(done.stdout)
    assert (found["runs"], found["n"], found["pairs"][0]["difference"]) == (["a", "B"], 48, -100)
    assert (found["subset"]["n"], found["subset"]["of"]) == (48, 240)
    assert run_command("compare", a, b, "--where", "source=film").exit_code == 2


def test_the_gate_fails_only_on_a_real_loss_and_never_passes_an_incomplete_run(store):
    first, near, weak = store("first", 0.7), store("near", 0.69), store("weak", 0.4)
    flaky = store("flaky", [None] + [1.0] * 239)

    def status(*runs):
        return run_command("compare", *runs, "--fail-if-worse").exit_code

    assert [status(first, near), status(weak, first), status(first, flaky)] == [0, 0, 1]
    assert status(first, near, weak) == 3 and run_command("compare", first, weak).exit_code == 0
    with pytest.raises(GateFailed, match="first beats weak") as failed:
        compare(first, weak, fail_if_worse=True)
    assert failed.value.result.summary["worse"] == ["weak"]


def test_a_report_of_everything_in_a_folder_names_the_runs_with_no_scores(store):
    a, _, dead = store("a", 0.7), store("b", 0.6), store("dead", [None] * 240)
    (store("killed", 0.5) / "summary.json").unlink()
    assert run_command("report", a, dead, "--out", "runs/set-sweep.html").exit_code == 0
    assert "dead has no score" in Path("runs/set-sweep.html").read_text()

    assert run_command("report", *Path("runs").glob("*")).exit_code == 0

    page = Path("report.html").read_text()
    assert "2 runs on 240" in page and "dead has no score" in page and "killed has no score" in page
    assert "dead has none" in run_command("compare", a, dead).stderr
    assert run_command("compare", "runs", "--fail-if-worse").exit_code in (1, 3)


def test_a_report_of_a_default_folder_ranks_the_whole_runs_and_shows_the_rest(data, service):
    whole = [evaluate(data, service.spec(name=name)) for name in "ab"]
    for where in ("type=single_choice", "type=true_false"):
        evaluate(data, service.spec(name="a"), where=where)
    evaluate("demo", "baseline:random", control="blind", out="runs/sweep/demo")
    Path("runs/ratings").mkdir()
    Path("runs/ratings/rating.json").write_text("{}")
    everything = sorted(Path("runs").glob("*"))

    for given in (everything, ["runs"]):
        assert run_command("report", *given).exit_code == 0
        board = Path("report-files/leaderboard.md").read_text()
        assert f"| b | {whole[1].scores.headline.n} |" in board and "Not ranked" in board
        table = Path("report-files/main.md").read_text()
        assert "a (type=true\\_false, subset" in table and "on demo" in table
    refused = run_command("compare", *everything).stderr
    assert "Leave out" in refused and not re.search("-[0-9a-f]{6}", refused)
    found = compare(everything[:-1], where="type=true_false").summary
    assert (len(found["runs"]), len(found["unscored"])) == (3, 1)


def test_runs_with_no_question_in_common_are_reported_and_not_ranked(store):
    a, b = store("a", 0.7, QUESTIONS[:100]), store("b", 0.6, QUESTIONS[100:])
    assert run_command("report", a, b).exit_code == 0
    assert "2 runs with no question in common" in Path("report.html").read_text()
    table = Path("report-files/main.md").read_text()
    assert "| a |" in table and "| b (" in table and "**" not in table


def test_a_run_from_before_the_set_was_edited_is_marked_and_the_rest_compete(store):
    edited = [replace(QUESTIONS[0], question="Another?"), *QUESTIONS[1:]]
    runs = store("old", 0.9), store("a", 0.7, edited), store("b", 0.4, edited)
    assert run_command("report", *runs).exit_code == 0
    table = Path("report-files/main.md").read_text()
    assert "| a | **" in table and "| old (on another version of the set) |" in table


def test_the_terminal_is_plain_about_cost_parts_and_ablations(data, service):
    free = " ".join(repr(evaluate(data, "baseline:random", sample=4)).split())
    assert "Cost: free" in free and ") (" not in free
    assert "no price is known" in repr(evaluate(data, service.spec()))
    words = repr(sweep(data, service.spec(), frames=[1, 2, 4]))
    assert words.count("tied") == 1 and "sampling" not in words
    again = run_command("run", data, "--model", service.spec(), "--frames", "1,2,4")
    assert again.stderr.count("Reused") == 1


def test_metrics_and_frames_suit_a_tracker(data, service):
    rows = [row | {"note": [1, "x", None, [2]][n % 4]} for n, row in enumerate(question_rows())]
    rows[0]["source"] = "odd (1): name?"
    result = evaluate(write_rows(data, rows), service.spec())
    comparison = compare(result, evaluate(data, "baseline:random"))

    assert result.metrics()["accuracy"] == result.accuracy and "overall" not in result.metrics()
    assert result.metrics()["type/single_choice"] == 50
    for each in (result, comparison):
        assert all(type(value) is float for value in each.metrics().values())
        assert all(re.fullmatch(r"[\w./-]+", name) for name in each.metrics())
        frame = each.to_pandas()
        assert all(len(set(map(type, frame[name]))) == 1 for name in frame)
        frame.to_parquet("frame.parquet")
    assert list(result.to_pandas()["answer"][:3]) == ["A", "A, C", "True"]


@pytest.fixture
def official(data, service, monkeypatch):
    rows = [row | {"aspect": "visual_style", "dimension": None} for row in question_rows()]
    videos = zipped({path.name: path.read_bytes() for path in data.parent.glob("*.mp4")})
    files = {"videoaesbench_qa.jsonl": write_rows(data, rows).read_bytes(), "videos.zip": videos}
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(Path("cache").absolute()))
    with serve_hub() as hub:
        hub.publish("chris-123/VideoAesBench", files)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        service.behave = lambda seen: (
            Say("color") if "quiz question" in seen.text else plainly(seen)
        )
        done = run_command("label", "--model", service.spec(), "--out", "labels.jsonl")
        assert done.exit_code == 0, done.stderr
        yield hub


def test_the_labelled_official_set_is_the_official_set_on_any_machine(official, service):
    before = evaluate(None, service.spec())
    assert [row["video"] for row in read_rows("labels.jsonl")][:2] == ["v0.mp4", "v1.mp4"]
    shutil.rmtree("cache")
    service.seen.clear()

    after = evaluate("labels.jsonl", service.spec())

    assert after.complete and not service.seen and after.folder == before.folder
    assert after.summary["data"]["official"] and list(after.summary["by_dimension"]) == ["color"]
    assert "labels.jsonl --model" in after.info.command
    assert "Claude-Sonnet" in (after.folder / "report.html").read_text()

    rows = read_rows("labels.jsonl")
    part = evaluate(write_rows(Path("part.jsonl"), rows[:4]), service.spec())
    assert part.summary["subset"] == {"n": 4, "of": 8, "by": "in part"}
    rows[0]["answer"] = "B"
    edited = evaluate(write_rows(Path("edited.jsonl"), rows), service.spec())
    assert edited.complete and not edited.summary["data"]["official"]


def test_labels_apply_to_finished_runs_with_no_hub_videos_or_model(official, service):
    run = evaluate(None, service.spec())
    shutil.rmtree("cache")
    official.repos.clear()
    service.seen.clear()

    assert run_command("report", run.folder, "--labels", "labels.jsonl").exit_code == 0

    table = Path("report-files/dimensions.md").read_text()
    assert "model-labelled" in table and f"| {run.accuracy:.2f} | {run.accuracy:.2f} |" in table
    assert "Claude-Sonnet" in Path("report-files/main.md").read_text() and not service.seen
    assert load_run(run.folder).summary == run.summary


def test_labels_from_any_table_or_from_another_run(store):
    bare = [replace(q, dimension=None) for q in QUESTIONS]
    a, b, labelled = store("a", 0.7, bare), store("b", 0.6, bare), store("labelled", 0.5)
    Path("labels.csv").write_text("ID,Dimension\nq0,Colour\nq1,depth of field\nq2,\n")

    assert list(compare(a, b, labels="labels.csv").summary["by_dimension"]) == [
        "depth_of_field",
        "color",
    ]
    assert compare(a, labelled, where="dimension=color").summary["n"] == 20
    for text, cause in [
        ("id,dimension,question\nq0,color,Another set's question?\n", "no row has the id"),
        ("id,dimension\nq0,color\nq0,lighting\n", "line 3: the id 'q0' already has another"),
        ("id,topic\nq0,color\n", "needs the columns id and dimension"),
    ]:
        Path("labels.csv").write_text(text)
        with pytest.raises(InputError, match=cause):
            compare(a, b, labels="labels.csv")


def test_a_slice_of_the_official_set_in_format_1_says_so(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/format-1/run", tmp_path / "run")
    info = json.loads((folder / "run.json").read_text())
    info["data"]["official"] = True
    info["command"] += " --where source=ugc"
    (folder / "run.json").write_text(json.dumps(info))

    assert load_run(folder).summary["subset"] == {"n": 4, "of": 1804, "by": "--where source=ugc"}
