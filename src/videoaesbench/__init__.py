"""Measure how well a video model sees aesthetics.

>>> result = videoaesbench.evaluate("demo", "baseline:random")
>>> result.summary["closed"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from videoaesbench.api.agreement import Agreement as Agreement
    from videoaesbench.api.agreement import agree as agree
    from videoaesbench.api.comparing import Report as Report
    from videoaesbench.api.comparing import compare as compare
    from videoaesbench.api.comparing import write_report as write_report
    from videoaesbench.api.rating import Ratings as Ratings
    from videoaesbench.api.rating import rate as rate
    from videoaesbench.api.results import Comparison as Comparison
    from videoaesbench.api.results import Result as Result
    from videoaesbench.api.scoring import rescore as rescore
    from videoaesbench.api.scoring import score as score
    from videoaesbench.api.sets import load_questions as load_questions
    from videoaesbench.api.stored import load_run as load_run
    from videoaesbench.api.work import estimate as estimate
    from videoaesbench.api.work import evaluate as evaluate
    from videoaesbench.api.work import run as run
    from videoaesbench.api.work import sweep as sweep
    from videoaesbench.errors import GateFailed as GateFailed
    from videoaesbench.errors import InputError as InputError
    from videoaesbench.models.base import CallError as CallError
    from videoaesbench.models.base import Fault as Fault
    from videoaesbench.models.base import Model as Model
    from videoaesbench.models.base import Reply as Reply
    from videoaesbench.models.base import Request as Request
    from videoaesbench.probes import make_probes as make_probes
    from videoaesbench.questions.question import Question as Question
    from videoaesbench.questions.question_set import QuestionSet as QuestionSet
    from videoaesbench.runs.config import ModelConfig as ModelConfig
    from videoaesbench.tasks.rating.rater import Rater as Rater
    from videoaesbench.tasks.rating.ratings import Rating as Rating

# Names load on first use, so that `--help` and decoder processes start quickly.
_HOMES = {
    "api.comparing": ["Report", "compare", "write_report"],
    "api.agreement": ["Agreement", "agree"],
    "api.rating": ["Ratings", "rate"],
    "api.results": ["Comparison", "Result"],
    "api.scoring": ["rescore", "score"],
    "api.sets": ["load_questions"],
    "api.stored": ["load_run"],
    "api.work": ["estimate", "evaluate", "run", "sweep"],
    "errors": ["GateFailed", "InputError"],
    "models.base": ["CallError", "Fault", "Model", "Reply", "Request"],
    "probes": ["make_probes"],
    "questions.question": ["Question"],
    "questions.question_set": ["QuestionSet"],
    "runs.config": ["ModelConfig"],
    "tasks.rating.rater": ["Rater"],
    "tasks.rating.ratings": ["Rating"],
}

if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
