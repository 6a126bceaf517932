"""A comparison of stored runs, as JSON."""

from collections.abc import Sequence
from typing import Any

from videoaesbench.analysis.compare import compare_runs
from videoaesbench.tasks.quiz.comparing import scored_runs
from videoaesbench.tasks.quiz.run import Run


def comparison_of(runs: Sequence[Run]) -> dict[str, Any]:
    return compare_runs(scored_runs(runs)).to_json()
