"""`probe`, `label`, `draft` and `review`."""

from pathlib import Path
from typing import Annotated

import typer

from videoaesbench.cli import options as o


def probe(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets questions.jsonl and its clips.")],
    as_json: o.Json = False,
    seed: o.Seed = None,
) -> None:
    """Make questions whose keys are true by construction, from any videos."""
