"""Time `compare` and `report` on many runs of the official set's size.

python benchmarks/many_runs.py [--runs 100] [--keep FOLDER]
"""

import argparse
import random
import tempfile
from pathlib import Path

from measure import COMMAND, OPTIONS, in_a_child, timed

SIZES = {"single_choice": 735, "multiple_choice": 322, "true_false": 385, "open_ended": 362}
VIDEOS = 1641


def make_runs(folder, count):
    """Stored runs of models from 35% to 75% right, with a judge's verdicts."""
    from videoaesbench.grading.grade import Grade, Status, Verdict
    from videoaesbench.grading.prompts import PROMPTS
    from videoaesbench.questions.question import Question, spelt
    from videoaesbench.questions.taxonomy import ASPECT_OF, DIMENSIONS, SOURCES, QuestionType
    from videoaesbench.tasks.quiz.run import FORMAT, DataInfo, Run, RunInfo, save_run
    from videoaesbench.tasks.quiz.settings import Settings

    dice = random.Random(0)
    keys = dict(zip(SIZES, [("A",), ("A", "B"), True, "Warm, low light."], strict=True))
    wrong = dict(zip(SIZES, [("C",), ("A", "C"), False, None], strict=True))
    kinds = [QuestionType(kind) for kind, size in SIZES.items() for _ in range(size)]
    dice.shuffle(kinds)
    questions = []
    for n, kind in enumerate(kinds):
        dimension, options = dice.choice(DIMENSIONS), tuple(OPTIONS) * ("choice" in kind)
        text = f"How does the light of shot {n} shape the mood of the scene, and what does it add?"
        labels = ASPECT_OF[dimension], dimension, SOURCES[n % VIDEOS % 5]
        questions.append(
            Question(f"q{n}", (f"{n % VIDEOS}.mp4",), kind, text, keys[kind], options, *labels)
        )

    def grade(question, accuracy, model):
        prompt = f"{question.question}\n{PROMPTS[question.type]}"
        if question.closed:
            chosen = question.answer if dice.random() < accuracy else wrong[question.type]
            right = chosen == question.answer
            return Grade(
                question.id,
                Status.GRADED,
                spelt(chosen),
                chosen,
                float(right),
                right,
                "bare",
                prompt=prompt,
            )
        points = sum(dice.random() < accuracy for _ in range(2))
        reply = (
            f"{model} on {question.id}: " + "The light is low and warm, and calms the scene. " * 4
        )
        verdict = Verdict(
            "openai:judge", 0, points, f"{reply[:120]} This is close to the reference."
        )
        return Grade(
            question.id, Status.GRADED, reply, score=points / 2, prompt=prompt, verdicts=(verdict,)
        )

    for number in range(count):
        model = f"openai:Model-{number}-VL-8B-Instruct"
        grades = [grade(question, 0.35 + 0.4 * number / count, model) for question in questions]
        settings = Settings(model, prompts=PROMPTS, judges=("openai:judge",))
        info = RunInfo(FORMAT, settings, DataInfo("made-up", "", ""), "videoaesbench run", {})
        (place := folder / "runs" / f"{number:03}").mkdir(parents=True, exist_ok=True)
        save_run(Run(place, info, questions, grades, {}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="Leave the runs and the report in this folder.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        in_a_child(make_runs, folder, given.runs)
        for words in (["compare"], ["compare", "--json"], ["report"]):
            timing = timed([COMMAND, *words, "runs"], folder, {})
            print(f"{' '.join(words):15} {timing.seconds:5.1f} s {timing.megabytes:6.0f} MB")


if __name__ == "__main__":
    main()
