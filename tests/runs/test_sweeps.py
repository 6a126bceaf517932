"""Several models in one command: settings of their own, a shared limit, and stopping early."""

import json
import random
from pathlib import Path

import pytest
from service import Say, Service, plainly
from support import OPTIONS, question_rows, run_command, write_rows

import videoaesbench
from videoaesbench import GateFailed, InputError, ModelConfig, Reply, evaluate, load_run, sweep


@pytest.fixture
def second_service(service):
    server = Service()
    yield server
    server.close()


def blind_set(data, count):
    row = {"type": "single_choice", "options": OPTIONS, "answer": "A"}
    rows = [row | {"id": f"q{n}", "video": f"{n}.mp4", "question": f"{n}?"} for n in range(count)]
    return write_rows(data, rows)


def test_a_sweeps_folder_keeps_its_first_model_first(data, service):
    service.behave = lambda seen: Say("A" if seen.model == "step-500" else "B")
    models = [service.spec(name=name) for name in ("step-500", "step-1000")]
    sweep(blind_set(data, 20), models, control="blind", out="sweep")

    gated = run_command("compare", "sweep", "--fail-if-worse")

    assert gated.exit_code == 3


def test_each_model_and_judge_has_settings_of_its_own(data, service, monkeypatch):
    monkeypatch.setenv("ONE", "first-key-0123456789")
    one = f'{service.spec(name="a")} name=step 500 key_env=ONE extra={{"top_p": 0.5}}'
    two = ModelConfig(spec=service.spec(name="b"), max_tokens=77)
    judge = {"spec": service.spec(name="j"), "max_tokens": 99}

    folders = sweep(data, [one, two], judge=judge, max_tokens=55).summary["folders"]

    sent = {
        (seen.model, seen.max_tokens, seen.body.get("top_p"), "authorization" in seen.headers)
        for seen in service.seen
    }
    assert sent == {("a", 55, 0.5, True), ("b", 77, None, False), ("j", 99, None, False)}
    assert load_run(folders[0]).info.settings.name == "step 500"
    assert "max_tokens=99" in load_run(folders[0]).info.command


def test_one_key_never_goes_to_two_hosts(data, service, second_service, monkeypatch):
    monkeypatch.setenv("MINE", "first-key-0123456789")
    models = ["--model", service.spec(), "--model", second_service.spec()]

    done = run_command("run", data, *models, "--key-env", "MINE")

    assert done.exit_code == 2
    assert "key_env=VARIABLE" in done.stderr
    assert not service.probes + second_service.probes


def test_a_free_checkpoints_price_does_not_make_the_paid_model_free(data, service):
    write_rows(data, question_rows(40, videos=4))
    service.behave = lambda seen: Say("A", input_tokens=10_000)
    models = [service.spec(name="checkpoint"), service.spec(name="gpt-4o-2024-08-06")]

    comparison = sweep(data, models, price=(0, 0), max_cost=0.5, max_tokens=20)

    free, paid = (load_run(folder) for folder in comparison.summary["folders"])
    assert free.complete
    assert 0.4 < paid.summary["usage"]["cost"] <= 0.5


def test_a_price_with_no_clear_owner_is_refused(data, service, second_service):
    with pytest.raises(InputError, match="price=IN,OUT"):
        sweep(data, [service.spec(), second_service.spec()], price=(0, 0))


def test_a_capped_sweep_leaves_every_model_on_the_same_fair_sample(data, service):
    service.behave = lambda seen: Say("A", input_tokens=1000)
    models = [f"{service.spec(name=name)} price=10,0" for name in "abc"]

    comparison = sweep(blind_set(data, 200), models, control="blind", max_cost=1)

    assert 97 <= len(service.seen) <= 100
    assert comparison.summary["n"] >= 32
    assert not comparison.summary["complete"]
    run = load_run(comparison.summary["folders"][0])
    assert run.summary["status"]["not_asked"] >= 166
    assert {g.id for g in run.grades if g.reply} != {q.id for q in run.questions[:33]}


def with_accuracy(name, accuracy, asked):
    def answer(request):
        asked.append(name)
        return "A" if random.Random(name + request.prompt).random() < accuracy else "B"

    return ModelConfig(spec=answer, name=name)


def test_until_decided_stops_a_model_whose_place_is_settled(data):
    asked = []
    levels = {"good": 0.9, "twin": 0.9, "poor": 0.3}
    models = [with_accuracy(name, level, asked) for name, level in levels.items()]

    comparison = sweep(blind_set(data, 400), models, control="blind", until_decided=True).summary

    assert (asked.count("good"), asked.count("twin")) == (400, 400)
    assert asked.count("poor") <= 80
    assert comparison["complete"]
    good, _, poor = map(load_run, comparison["folders"])
    assert good.summary["subset"] is None
    assert poor.summary["subset"] == {"n": asked.count("poor"), "of": 400, "by": "until decided"}
    later = videoaesbench.compare(comparison["folders"]).pairs
    assert [(pair["n"], pair["real"]) for pair in later] == [
        (400, False),
        *[(asked.count("poor"), True)] * 2,
    ]


def test_several_frame_counts_make_a_sweep(data, service):
    words = ["run", data, "--model", service.spec(), "--frames", "2,4", "--frames", 8, "--json"]

    folders = json.loads(run_command(*words).stdout)["folders"]

    assert [load_run(folder).info.settings.sampling.frames for folder in folders] == [2, 4, 8]
    assert sorted(len(seen.images) for seen in service.seen) == [2] * 8 + [4] * 8 + [8] * 8
    assert evaluate(data, service.spec(), frames=4).folder == Path(folders[1])
    assert len(service.seen) == 24


def test_a_study_file_describes_a_sweep_and_the_command_overrides_it(data, service):
    (data.parent / "study.toml").write_text(
        'data = "questions.jsonl"\nout = "results"\nmax-side = 32\nlimit = 4\n'
        f'[[model]]\nspec = "{service.spec()}"\nname = "mine"\nprice = [1, 2]\n'
        '[[model]]\nspec = "baseline:random"\n'
    )

    done = run_command("run", "--study", "set/study.toml", "--limit", 3, "--json")

    mine = load_run(json.loads(done.stdout)["folders"][0])
    assert mine.folder.parent == Path("set/results")
    assert (mine.info.settings.sampling.max_side, len(mine.grades)) == (32, 3)
    assert mine.summary["usage"]["cost"] > 0


@pytest.mark.parametrize("text", ["frame = 4", "frames = ", '[[model]]\nname = "no spec"'])
def test_a_bad_study_file_is_named(data, text):
    Path("study.toml").write_text(text)

    done = run_command("run", "--study", "study.toml")

    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)
    assert "study.toml" in done.stderr


def test_fail_under_gates_a_finished_run_only(data, service):
    words = ["run", data, "--model", service.spec(), "--where", "type=single_choice", "--json"]

    assert run_command(*words, "--fail-under", 50).exit_code == 0
    low = run_command(*words, "--fail-under", 50.01)
    assert (low.exit_code, json.loads(low.stdout)["closed"]["accuracy"]) == (3, 50)
    with pytest.raises(GateFailed) as failed:
        evaluate(data, lambda request: Reply("D"), fail_under=1)
    assert failed.value.result.accuracy == 0
    (data.parent / "v0.mp4").unlink()
    service.behave = plainly
    assert run_command(*words, "--fail-under", 99).exit_code == 1
