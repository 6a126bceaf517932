"""Time every command, and its Python twin, at the official size and at ten times that.

    python benchmarks/scale.py [--sizes 1 10] [--steps check run ...] [--keep DIR]

The videos are tiny and the model is a function that replies at once, so what is timed is our own
work. A step that builds on another, as `resume` does on `run`, runs that one first, untimed.
"""

import argparse
import json
import random
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from measure import COMMAND, OPTIONS, in_a_child, print_table, remux, say, timed, write_rows

HERE = Path(__file__).absolute().parent
VIDEOS = 1641
TYPES = {"single_choice": 735, "multiple_choice": 322, "true_false": 385, "open_ended": 362}
SOURCES = {"ugc": 1085, "aigc": 395, "rgc": 154, "compressed": 86, "game": 84}
ASPECTS = {"visual_form": 52, "visual_style": 28, "visual_affectiveness": 20}
DATA, MODEL = (
    "../questions.jsonl",
    "'python:scale:reply name=instant'",
)  # Named, so that it resumes.
# The judge's verdicts are random, so it would fail an audit.
JUDGE, JUDGED = f"--judge {MODEL} --audit 0", f"judge={MODEL}, audit=0"
RUN = f"run {DATA} --model {MODEL} {JUDGE}"
CALL = f"'{DATA}', {MODEL}, {JUDGED}"

# Each step: the steps that it builds on, its command, and its Python twin.
STEPS = {
    "load": ([], f"check {DATA} --no-videos", f"load_questions('{DATA}')"),
    "check": ([], f"check {DATA}", None),
    "dry-run": ([], f"{RUN} --dry-run", f"estimate({CALL})"),
    "run": (["check"], f"{RUN} --out run", f"evaluate({CALL}, out='twin-run')"),
    "resume": (["run"], f"{RUN} --out run", f"evaluate({CALL}, out='run')"),
    "score": (
        [],
        f"score {DATA} ../replies.jsonl {JUDGE} --out score",
        f"score('{DATA}', '../replies.jsonl', {JUDGED}, out='twin-score')",
    ),
    "compare": (["run", "score"], "compare run score", "compare('run', 'score')"),
    "report": (["run", "score"], "report run score", "write_report('run', 'score')"),
    "label": ([], f"label {DATA} --model {MODEL} --out labelled.jsonl", None),
    "draft": (["check"], f"draft --model {MODEL} --per-video 1 --out drafts.jsonl", None),
}
NOTES = {"load": "check --no-videos", "check": "check, new videos", "run": "run, frames cached"}
# Width, height, seconds that are encoded, and how many times they are repeated.
FOOTAGE = {"hour": (1280, 720, 10, 360), "4k": (3840, 2160, 2, 5), "probe": (1280, 720, 6, 1)}


def reply(request):
    """The model, judge, labeller and writer."""
    chance = random.Random(request.prompt)
    if request.choices:
        return chance.choice(request.choices)
    lines = re.findall(r"^(\w+): <", request.prompt, re.MULTILINE)
    filled = [f"{label}: The light has warmth {chance.random()}" for label in lines]
    return "\n".join(filled) or "The light is warm and low, and the long shadows give depth."


def encode(path, width, height, frames):
    """A slow pan over a colourful texture."""
    import numpy as np
    from PIL import Image

    from videoaesbench.video.encode import write_video

    chance = np.random.default_rng(0)
    patches = Image.fromarray(chance.integers(40, 200, (9, 16, 3), dtype=np.uint8))
    grain = chance.integers(0, 40, (height // 4, width // 4, 1), dtype=np.uint8)
    picture = np.asarray(patches.resize((width, height))) + grain.repeat(4, 0).repeat(4, 1)
    write_video(path, (np.roll(picture, 2 * step, axis=1) for step in range(frames)), 30, crf=28)


def make_set(folder, size):
    count, chance = round(VIDEOS * size), random.Random(0)
    (folder / "v").mkdir(parents=True, exist_ok=True)
    encode(folder / "tiny.mp4", 64, 48, 32)
    tiny = (folder / "tiny.mp4").read_bytes()
    for number in range(count):  # A box that players skip makes each file's content its own.
        (folder / f"v/{number}.mp4").write_bytes(tiny + b"\0\0\0\x10free" + number.to_bytes(8))
    types = [kind for kind, share in TYPES.items() for _ in range(round(share * size))]
    chance.shuffle(types)
    rows = [question(number, kind, number % count, chance) for number, kind in enumerate(types)]
    replies = [
        {"id": row["id"], "reply": f"The answer is {chance.choice('ABCD')}."} for row in rows
    ]
    write_rows(folder / "replies.jsonl", replies)
    write_rows(folder / "questions.jsonl", rows)


def question(number, kind, video, chance):
    keys = {
        "single_choice": {"options": OPTIONS, "answer": chance.choice("ABCD")},
        "multiple_choice": {"options": OPTIONS, "answer": sorted(chance.sample("ABCD", 2))},
        "true_false": {"answer": chance.random() < 0.5},
        "open_ended": {"answer": f"Low, warm light from the side gives scene {number} its depth."},
    }
    return {
        "id": f"q{number}",
        "video": f"v/{video}.mp4",
        "type": kind,
        "question": f"What does the light do for the subject of scene {number}?",
        **keys[kind],
        "aspect": chance.choices(list(ASPECTS), ASPECTS.values())[0],
        "source": chance.choices(list(SOURCES), SOURCES.values())[0],
    }


def make_footage(path, width, height, seconds, times):
    part, whole = path.with_suffix(".part.mp4"), path.with_suffix(".whole.mp4")
    encode(part, width, height, 30 * seconds)
    remux(part, whole, path.stem, times)
    whole.rename(path)


class Workspace:
    """An empty folder to work in, with an empty cache."""

    def __init__(self, parent):
        self.folder = parent / "work"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.done = {}

    def time(self, *command):
        environment = {"VIDEOAESBENCH_CACHE": self.folder / "cache", "PYTHONPATH": HERE}
        timing = timed(command, self.folder, environment)
        say(f"{timing.seconds:7.2f} s  {' '.join(map(str, command[1:3]))[:70]}")
        return timing

    def step(self, name):
        if name not in self.done:
            earlier, words, _ = STEPS[name]
            for each in earlier:
                self.step(each)
            videos = (f"../v/{path.name}" for path in sorted(self.folder.parent.glob("v/*")))
            self.done[name] = self.time(
                COMMAND, *shlex.split(words), *videos if name == "draft" else ()
            )
        return self.done[name]


def time_set(folder, size, steps):
    if not (folder / "questions.jsonl").exists():
        in_a_child(make_set, folder, size)
    workspace, timings = Workspace(folder), {}
    for name in steps:
        timings[NOTES.get(name, name)] = workspace.step(name)
        if twin := STEPS[name][2]:
            program = f"import videoaesbench; videoaesbench.{twin}"
            timings[f"{name}, by `{twin.partition('(')[0]}`"] = workspace.time(
                sys.executable, "-c", program
            )
    return timings


def time_footage(folder, name):
    width, height, seconds, times = FOOTAGE[name]
    workspace, path = Workspace(folder), folder / f"{name}.mp4"
    if not path.exists():
        in_a_child(make_footage, path, width, height, seconds, times)
    video = f"{seconds * times:,} s at {width} x {height}"
    if name != "probe":
        return [
            f"frames, {video}",
            cell(workspace.time(COMMAND, "frames", path, "--out", name)),
            "",
        ]
    copies = [workspace.folder / f"{number}.mp4" for number in range(4)]
    for copy in copies:
        in_a_child(remux, path, copy, copy.name)
    timing = workspace.time(COMMAND, "probe", *copies, "--out", name, "--json")
    rate = json.loads(timing.output)["questions"] / timing.seconds
    return [
        f"probe, {len(copies)} clips of {video}",
        cell(timing),
        f"{rate:.1f} questions a second",
    ]


def cell(timing):
    return f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=float, nargs="+", default=[1, 10], help="1 is official")
    parser.add_argument(
        "--steps", nargs="+", choices=[*STEPS, *FOOTAGE], default=[*STEPS, *FOOTAGE]
    )
    parser.add_argument("--keep", type=Path, help="a folder that keeps the made sets and videos")
    arguments = parser.parse_args()
    steps = [name for name in STEPS if name in arguments.steps]
    sizes = arguments.sizes if steps else []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        columns = [time_set(folder / f"size-{size:g}", size, steps) for size in sizes]
        rows = [time_footage(folder / "footage", n) for n in FOOTAGE if n in arguments.steps]
    method = "Wall time, and peak memory of all processes together, in one run."
    if columns:
        header = [f"{sum(round(n * size) for n in TYPES.values()):,} questions" for size in sizes]
        table = [[name, *(cell(column[name]) for column in columns)] for name in columns[0]]
        print_table(["Step", *header], table, method)
    if rows:
        print()
        print_table(["Step", "Cost", "Rate"], rows, method)


if __name__ == "__main__":
    main()
