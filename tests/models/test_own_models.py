"""Functions, plugins and the random baseline."""

import json
import sys
from collections import Counter
from pathlib import Path

import pytest
from support import question_rows, run_command, write_rows

from videoaesbench import InputError, Request, evaluate
from videoaesbench.grading.prompts import well_formed_replies
from videoaesbench.models.base import Access, Generation
from videoaesbench.models.registry import open_model
from videoaesbench.questions.question import Question


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    sys.modules.pop("mine", None)


def test_a_function_gets_the_prompt_and_the_images(data):
    requests = []

    def answer(request):
        requests.append(request)
        return "A"

    assert evaluate(data, answer, limit=1).accuracy == 100
    assert requests[0].prompt.startswith("Question <0>?\nA. Warm light")
    assert [image.size for image in requests[0].images] == [(64, 48)] * 16


def test_a_function_whose_weights_changed_gets_no_stale_score(data):
    weights = {"says": "A"}

    def answer(request):
        return weights["says"]

    assert evaluate(data, answer, limit=1).accuracy == 100
    assert evaluate(data, answer, limit=1, name="step-1").accuracy == 100
    weights["says"] = "B"
    assert evaluate(data, answer, limit=1).accuracy == 0
    assert evaluate(data, answer, limit=1, name="step-1").accuracy == 100


@pytest.mark.parametrize("answer", [lambda request: 1 / 0, lambda request: None])
def test_a_function_that_breaks_fails_and_scores_nothing(data, answer):
    result = evaluate(data, answer)

    assert result.summary["status"]["failed"] == 8
    assert result.accuracy is None


def test_a_function_that_always_breaks_is_not_called_for_every_question(data):
    write_rows(data, question_rows(100))

    with pytest.raises(InputError, match=r"first 20 calls all failed.*ZeroDivisionError"):
        evaluate(data, lambda request: 1 / 0)


def test_an_async_function_works(data):
    async def answer(request):
        return "A"

    assert evaluate(data, answer, limit=1).accuracy == 100


def test_a_module_may_print_and_editing_it_asks_again(data):
    words = ["run", data, "--model", "python:mine:answer", "--limit", 1, "--json"]
    for letter, accuracy in (("A", 100), ("B", 0)):
        Path("mine.py").write_text(
            f"def answer(request):\n    print('hi')\n    return '{letter}'\n"
        )
        sys.modules.pop("mine", None)
        assert json.loads(run_command(*words).stdout)["closed"]["accuracy"] == accuracy


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gpt-5", "not a model spec"),
        ("openai:", "names no model"),
        ("openai:m@localhost:8000/v1", "http://host:8000/v1"),
        ("openai:m@localhost/v1", "http://host:8000/v1"),
        ("baseline:best", "baseline:random"),
        ("python:absent:answer", "no module absent"),
        ("python:json:absent", "no attribute"),
        ("python:os:getcwd", "one argument"),
    ],
)
def test_a_bad_spec_is_one_line(data, spec, message):
    done = run_command("run", data, "--model", spec)

    assert done.exit_code == 2
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_another_package_adds_a_back_end_by_entry_point(data, monkeypatch):
    Path("mine.py").write_text(
        "from videoaesbench import Model, Reply\n"
        "class Parrot(Model):\n"
        "    def ask(self, request):\n"
        "        return Reply(self.name)\n"
    )
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text(
        "[videoaesbench.models]\nparrot = mine:Parrot"
    )
    monkeypatch.syspath_prepend(Path.cwd())

    result = evaluate(data, "parrot:A", limit=1)

    assert (result.summary["model"], result.accuracy) == ("parrot:A", 100)


def test_the_baseline_is_seeded_and_spreads_evenly_over_the_eleven_sets():
    choices = well_formed_replies(Question.from_row(question_rows()[1]))

    def picks(seed):
        model = open_model("baseline:random", Generation(seed=seed), Access())
        return [model.ask(Request((f"q{n}",), choices)).text for n in range(2200)]

    assert picks(0) == picks(0) != picks(1)
    assert len(choices) == 11
    assert all(150 < count < 250 for count in Counter(picks(0)).values())
