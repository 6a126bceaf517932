"""Score a checkpoint as it trains.

The "checkpoint" here is a two-weight classifier, so that the example runs in seconds. It learns
to tell whether a clip gets brighter or darker, and is scored on exposure probes of the demo's
clips. Put your own model in `answer`, and your own training step in `train`.
"""

import re
from pathlib import Path

import numpy as np

import videoaesbench

demo = videoaesbench.load_questions("demo")
clips = sorted({demo.locate(question.videos[0]) for question in demo})
probes = videoaesbench.make_probes(clips, Path("probes"), edits=["exposure"])
questions = videoaesbench.load_questions(probes.path, where="type=single_choice")

weights = np.array([1.0, -1.0])  # On the brightness of each half. It starts out backwards.
dice = np.random.default_rng(0)


def train():
    halves = dice.random((64, 2))
    brighter = halves[:, 1] > halves[:, 0]
    weights[:] += halves.T @ (brighter - 1 / (1 + np.exp(-halves @ weights))) / 8


def answer(request):
    levels = np.array([np.mean(image) / 255 for image in request.images])
    before, after = (half.mean() for half in np.array_split(levels, 2))
    word = "brighter" if weights / np.abs(weights) @ [before, after] > 0 else "darker"
    option = re.search(rf"^(\w)\. .*{word}", request.prompt, re.MULTILINE | re.IGNORECASE)
    return option[1] if option else "A"


for step in range(21):
    if step % 20 == 0:
        # Frames are decoded once and cached. The name keeps each step's replies apart.
        result = videoaesbench.evaluate(questions, answer, name=f"step-{step}", quiet=True)
        print(f"step {step}: {result.accuracy}% {result.ci95}")
    train()
