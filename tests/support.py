"""Small real videos, small question sets, and the command."""

import json
import sys
from pathlib import Path

import numpy as np
from typer.testing import CliRunner

from videoaesbench.cli import app
from videoaesbench.video.encode import write_video

COMMAND = str(Path(sys.executable).with_name("videoaesbench"))
OPTIONS = ["Warm light", "Cold light", "Flat light", "Hard light"]


def make_video(path, seed=0, count=40):
    """Every frame differs from every other, and from those of another seed."""
    picture = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), dtype=np.uint8)
    picture = picture.repeat(8, axis=0).repeat(8, axis=1)
    write_video(path, (np.roll(picture, step, axis=1) for step in range(count)), 20)
    return path


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def question_rows(count=8, videos=4):
    """The four types in turn. A model that says "A" or "True" gets every other closed one right."""
    rows = []
    for n in range(count):
        lucky = n // 4 % 2 == 0
        kind = [
            {"type": "single_choice", "options": OPTIONS, "answer": "A" if lucky else "C"},
            {"type": "multiple_choice", "options": OPTIONS, "answer": ["A", "C"]},
            {"type": "true_false", "answer": lucky},
            {"type": "open_ended", "answer": f"The secret reference {n}."},
        ][n % 4]
        row = {"id": f"q{n}", "video": f"v{n % videos}.mp4", "question": f"Question <{n}>?"}
        rows.append(row | kind | {"dimension": "lighting", "source": "ugc"})
    return rows


def run_command(*words):
    """In this process, which spares each test the imports."""
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def by_id(result):
    return {grade.id: grade for grade in result.grades}


def everything_in(folder):
    return "".join(p.read_text(errors="replace") for p in Path(folder).rglob("*") if p.is_file())
