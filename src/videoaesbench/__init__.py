"""Measure how well a video model sees aesthetics.

>>> result = videoaesbench.evaluate("demo", "baseline:random")
>>> result.summary["closed"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from videoaesbench.api.results import Comparison, Result
    from videoaesbench.api.sweep import sweep
    from videoaesbench.api.work import compare, estimate, evaluate, load_questions, load_run, score
    from videoaesbench.errors import InputError
    from videoaesbench.models.base import CallError, Fault, Model, Reply, Request
    from videoaesbench.probes import make_probes
    from videoaesbench.questions.question import Question
    from videoaesbench.questions.question_set import QuestionSet

__all__ = [
    "CallError",
    "Comparison",
    "Fault",
    "InputError",
    "Model",
    "Question",
    "QuestionSet",
    "Reply",
    "Request",
    "Result",
    "compare",
    "estimate",
    "evaluate",
    "load_questions",
    "load_run",
    "make_probes",
    "score",
    "sweep",
]

# Lightest first. Names load on first use, so that `--help` and decoder processes start quickly.
_HOMES = (
    "errors",
    "models.base",
    "questions.question_set",
    "api.results",
    "api.work",
    "api.sweep",
    "probes",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home in _HOMES if name in __all__ else ():
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
