import json
from pathlib import Path

import pytest
from service import Say, plainly
from support import question_rows, read_rows, run_command, write_rows

from videoaesbench import evaluate


@pytest.fixture
def bare(data):
    """As the official set is: aspects, but no dimensions. The last row has one already."""
    rows = [row | {"aspect": "visual_style", "dimension": None} for row in question_rows()]
    rows[-1]["dimension"] = "lighting"
    return write_rows(data, rows)


def label(bare, service, out="labelled/set.jsonl"):
    return run_command("label", bare, "--model", service.spec(), "--out", out, "--json")


@pytest.mark.parametrize("reply", ["visual_tone", "**Visual tone**", "C", "It tests visual tone."])
def test_a_label_is_read_and_credited_to_the_model(bare, service, reply):
    service.behave = lambda seen: Say(reply)

    assert label(bare, service).exit_code == 0

    *labelled, own = read_rows("labelled/set.jsonl")
    assert {(r["dimension"], r["dimension_labelled_by"]) for r in labelled} == {
        ("visual_tone", "model")
    }
    assert own["dimension"] == "lighting"
    assert "dimension_labelled_by" not in own
    assert not any(
        "secret reference" in seen.text or "emotion" in seen.text for seen in service.seen
    )


def test_a_run_on_the_labelled_set_reuses_the_answers_and_says_model_labelled(bare, service):
    before = evaluate(bare, service.spec())
    service.behave = lambda seen: Say("colour")
    label(bare, service)
    service.seen.clear()
    service.behave = plainly

    after = evaluate("labelled/set.jsonl", service.spec())

    assert not service.seen
    assert after.summary["closed"] == before.summary["closed"]
    assert "color" in after.summary["by_dimension"]
    assert "model-labelled" in repr(after)


def test_a_dimension_outside_the_aspect_is_no_label_and_only_it_is_asked_again(bare, service):
    service.behave = lambda seen: Say("emotion" if "<0>" in seen.text else "color")

    first = label(bare, service)

    assert first.exit_code == 1
    assert json.loads(first.stdout)["model_labelled"] == 6
    assert "dimension" not in read_rows("labelled/set.jsonl")[0]
    service.seen.clear()
    service.behave = lambda seen: Say("color")
    assert label(bare, service).exit_code == 0
    assert len(service.seen) == 1


def test_neither_the_set_nor_a_corrected_label_is_overwritten(bare, service):
    service.behave = lambda seen: Say("color")
    label(bare, service, "out.jsonl")
    corrected = Path("out.jsonl").read_text().replace('"color"', '"lighting"')
    Path("out.jsonl").write_text(corrected)

    assert label(bare, service, bare).exit_code == 2
    assert label(bare, service, "out.jsonl").exit_code == 2
    assert Path("out.jsonl").read_text() == corrected


def test_a_correction_saved_while_the_command_runs_is_kept(bare, service):
    def correct_meanwhile(seen):
        Path("out.jsonl").write_text("my corrections")
        return Say("color")

    service.behave = correct_meanwhile

    assert label(bare, service, "out.jsonl").exit_code == 2
    assert Path("out.jsonl").read_text() == "my corrections"
