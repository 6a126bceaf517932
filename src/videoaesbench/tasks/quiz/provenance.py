"""How a run was made: what goes into its run.json."""

import platform
from collections.abc import Iterable
from importlib import metadata

from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.respondents import Respondent
from videoaesbench.tasks.quiz.run import DataInfo

_LIBRARIES = {
    "openai": ["openai"],
    "anthropic": ["anthropic"],
    "gemini": ["google-genai"],
    "local": ["torch", "transformers"],
}


def describe_data(questions: QuestionSet) -> DataInfo:
    return DataInfo(
        questions.name,
        questions.origin,
        questions.sha256,
        questions.revision,
        questions.official,
        questions.subset,
    )


def pinned_origin(questions: QuestionSet) -> str:
    """What to type as DATA to get this very revision. No command can name a list or a slice."""
    if not questions.origin or any(by.startswith("questions[") for by in questions.narrowed_by):
        return "<the questions that were given in Python>"
    if not (questions.revision and questions.origin.startswith("hf:")):  # A file pins its own.
        return questions.origin
    return f"{questions.origin.partition('@')[0]}@{questions.revision}"


def library_versions(models: Iterable[Respondent]) -> dict[str, str]:
    kinds = sorted({who.model.kind for who in models})
    libraries = ["videoaesbench", "av", "pillow"]
    libraries += [name for kind in kinds for name in _LIBRARIES.get(kind, ())]
    return {name: _version(name) for name in libraries} | {"python": platform.python_version()}


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "not installed"
