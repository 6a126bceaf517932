"""The runner, for commands whose result is a question file and not a run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.output_file import OutputFile
from videoaesbench.runs.folder import REPLIES, lock
from videoaesbench.runs.sending.runner import Runner, open_runner
from videoaesbench.runs.sending.usage import summarise_usage
from videoaesbench.tasks.quiz.job import Job


@dataclass(frozen=True)
class Written:
    """What a command wrote, and what it couldn't do."""

    path: Path
    counts: dict[str, Any]
    problems: list[str]
    usage: dict[str, Any]


@contextmanager
def writing(out: Path, job: Job) -> Iterator[tuple[Runner, OutputFile]]:
    """Replies are stored beside `out`, so that the same command again pays for nothing twice."""
    if out.suffix.lower() != ".jsonl":
        raise InputError(f"--out {out}: name a .jsonl file.")
    folder = out.with_suffix(".calls")
    refusal = "holds work that this command didn't write. Choose another --out."
    output = OutputFile(out, folder / "written.sha256", refusal)
    output.check()
    with (
        closing(job),
        lock(folder),
        open_runner(folder / REPLIES, job.limits, job.progress) as runner,
    ):
        yield runner, output


def written(out: Path, counts: dict[str, Any], problems: list[str], runner: Runner) -> Written:
    return Written(out, counts, problems, summarise_usage(runner.account.records))
