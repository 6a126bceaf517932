"""The runner, for commands whose result is a question file and not a run."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.runs.folder import REPLIES, lock
from videoaesbench.runs.job import Job
from videoaesbench.runs.runner import Runner, open_runner
from videoaesbench.runs.usage import summarise_usage

MEANINGS = {
    "composition": "how things are arranged in the frame: balance, symmetry, thirds, lines",
    "elements_and_structure": "shapes, textures, patterns and layers, and how they fit together",
    "shot_size": "how much of the subject the frame takes in, from extreme wide to close-up",
    "depth_of_field": "what is sharp and what is blurred",
    "visual_subject": "what the main subject is, and how well it stands out",
    "lighting": "the direction, hardness, exposure and contrast of the light",
    "color": "the palette, its saturation, temperature and harmony",
    "visual_tone": "the overall look: high key or low key, bright, muted or gritty",
    "creativity": "how original the idea or the technique is",
    "emotion": "the feeling that the pictures stir",
    "theme_and_communication": "what the video says, and how clearly its pictures say it",
    "viewer_interest": "what draws and holds attention",
}


@dataclass(frozen=True)
class Written:
    """What a command wrote, and what it couldn't do."""

    path: Path
    counts: dict[str, Any]
    problems: list[str]
    usage: dict[str, Any]


@contextmanager
def runner_for(out: Path, job: Job) -> Iterator[Runner]:
    """Replies are stored beside `out`, so that the same command again pays for nothing twice."""
    if out.suffix.lower() != ".jsonl":
        raise InputError(f"--out {out}: name a .jsonl file.")
    folder = out.with_suffix(".calls")
    receipt = folder / "written.sha256"
    if out.exists() and not (receipt.exists() and receipt.read_text() == _fingerprint(out)):
        raise InputError(f"{out} holds work that this command didn't write. Choose another --out.")
    with (
        closing(job),
        lock(folder),
        open_runner(folder / REPLIES, job.limits, job.progress) as runner,
    ):
        yield runner
        if out.exists():
            write_atomic(receipt, _fingerprint(out))


def _fingerprint(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def written(out: Path, counts: dict[str, Any], problems: list[str], runner: Runner) -> Written:
    return Written(out, counts, problems, summarise_usage(runner.records))
