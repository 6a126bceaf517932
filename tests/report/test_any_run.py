"""Whatever became of a set's questions, every form of its results can be made."""

import json
import random

import pytest
from analysis.made_up import make_run, question

from videoaesbench import compare, write_report
from videoaesbench.grading.grade import Grade, Status, Verdict
from videoaesbench.questions.taxonomy import DIMENSIONS, QuestionType


def any_question(dice, id):
    probe = {"edit": dice.choice(["none", "tilt"]), "asks_about": "tilt", "strength": id % 3}
    return question(
        id,
        dice.choice(list(QuestionType)),
        videos=(f"{dice.randrange(6)}.mp4",),
        dimension=dice.choice([None, *DIMENSIONS[:4]]),
        extra=dice.choice([{}, probe]),
    )


def any_grade(dice, q):
    status = dice.choice(list(Status)[: 3 if q.closed else 4])
    if status is not Status.GRADED:
        return Grade(q.id, status, score=0.0 if status is Status.NO_ANSWER else None)
    if q.closed:
        chosen = dice.choice([q.answer, ("C",) if q.options else False])
        return Grade(q.id, status, "text", chosen, float(chosen == q.answer))
    points = dice.randrange(3)
    return Grade(q.id, status, "text", score=points / 2, verdicts=(Verdict("j", 0, points, ""),))


@pytest.mark.parametrize("seed", range(12))
def test_any_runs(seed, tmp_path):
    dice = random.Random(seed)
    questions = [any_question(dice, n) for n in range(dice.choice([0, 2, 6, 30]))]
    runs = [
        make_run(
            tmp_path / str(number),
            [question("common"), *questions],
            [Grade("common", Status.GRADED, score=1.0), *(any_grade(dice, q) for q in questions)],
            control=dice.choice([None, None, "blind", "rotated"]),
            judges=dice.choice([(), ("j",)]),
            official=dice.random() < 0.5,
        )
        for number in range(dice.choice([2, 3, 9]))
    ]
    compared = compare(runs)
    comparison = compared.summary
    json.dumps([comparison, *(run.summary for run in runs)], allow_nan=False)
    for score in comparison["ranking"]:
        assert 0 <= score["ci95"][0] <= score["accuracy"] <= score["ci95"][1] <= 100
    for pair in comparison["pairs"]:
        assert pair["ci95"][0] <= pair["difference"] <= pair["ci95"][1]
        assert 0 < pair["p_raw"] <= pair["p_value"] <= 1
    printed = [repr(compared), *map(repr, runs)]
    assert all(text.count("\n") < 27 for text in printed)
    parts = []
    for run in runs:
        rows = dice.sample(range(len(run.questions)), dice.randint(1, len(run.questions)))
        parts.append(
            run.with_answers(*([own[n] for n in rows] for own in (run.questions, run.grades)))
        )
    for some in (runs[:1], dice.choice([runs, parts])):
        write_report(some, out=tmp_path / "report.html")
        shown = (tmp_path / "report.html").read_text(encoding="utf-8") + "".join(printed)
        assert ">None<" not in shown and " nan" not in shown
