"""How a run was made: what goes into its run.json."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from typing import Any

from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.sending.store import Record
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.job import Job
from videoaesbench.tasks.quiz.run import DataInfo, RunInfo

_LIBRARIES = {
    "openai": ["openai"],
    "anthropic": ["anthropic"],
    "gemini": ["google-genai"],
    "local": ["torch", "transformers"],
}


def describe_run(questions: QuestionSet, job: Job, command: str) -> RunInfo:
    data = DataInfo(
        questions.name, questions.origin, questions.sha256, questions.revision, questions.official
    )
    kinds = {model.kind for model in (job.model, *job.judges) if model}
    libraries = ["videoaesbench", "av", "pillow"]
    libraries += [name for kind in sorted(kinds) for name in _LIBRARIES.get(kind, ())]
    versions = {name: _version(name) for name in libraries} | {"python": platform.python_version()}
    return RunInfo(files.FORMAT, job.settings, data, command, versions)


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "not installed"


def with_what_was_sent(info: RunInfo, records: Sequence[Record]) -> RunInfo:
    sent: dict[str, dict[str, Any]] = {}
    for record in records:
        parameters = {"model": record.model, **record.reply.sent}
        sent[repr(parameters)] = parameters
    served_by = sorted({record.reply.served_by for record in records if record.reply.served_by})
    return replace(info, sent=[sent[key] for key in sorted(sent)], served_by=served_by)
