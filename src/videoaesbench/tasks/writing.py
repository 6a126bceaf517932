"""The engine, for commands whose result is a question file and not a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from videoaesbench.errors import InputError
from videoaesbench.output_file import OutputFile
from videoaesbench.runs.config import (
    SendingOptions,
)
from videoaesbench.runs.engine import Engine, open_engine
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.usage import Usage

Counts = TypeVar("Counts")


@dataclass(frozen=True)
class Written(Generic[Counts]):
    """What a command wrote, and what it couldn't do."""

    path: Path
    counts: Counts
    problems: list[str]
    usage: Usage


@contextmanager
def writing(
    out: Path, options: SendingOptions, who: Respondent
) -> Iterator[tuple[Engine, OutputFile]]:
    """Replies are stored beside `out`, so that the same command again pays for nothing twice."""
    if out.suffix.lower() != ".jsonl":
        raise InputError(f"--out {out}: name a .jsonl file.")
    folder = out.with_suffix(".calls")
    refusal = "holds work that this command didn't write. Choose another --out."
    output = OutputFile(out, folder / "written.sha256", refusal)
    output.check()
    with open_engine(folder, options, who) as engine:
        yield engine, output
