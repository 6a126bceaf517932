"""Where a run goes when no --out is given."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from videoaesbench.files import as_bytes
from videoaesbench.grading.prompts import PROMPTS
from videoaesbench.jsonfiles import to_json
from videoaesbench.models.base import Generation
from videoaesbench.models.endpoint import SERVICES
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.calls import digest
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.tasks.quiz.settings import Settings
from videoaesbench.text import slug
from videoaesbench.video.frame import Sampling

_HASH = re.compile(r"-[0-9a-f]{6}$")


def default_folder(questions: QuestionSet, settings: Settings) -> Path:
    """The same for the same set, model and way of asking, so that a rerun finds its replies."""
    data = questions[0].extra.get("labelled_from") or questions.name
    return Path("runs", f"{slug(str(data), 40)}-{folder_name(settings)}")


def default_report(runs: Sequence[Run]) -> Path:
    """A sweep's. Only a sweep of the same runs replaces it."""
    mark = digest(sorted(run.name for run in runs))[:6]
    return Path("runs", f"{slug(runs[0].info.data.name)}-sweep-{mark}.html")


def folder_name(settings: Settings) -> str:
    vouched = settings.name and settings.model.startswith("python:")  # The name is its identity.
    kind, _, place = settings.model.partition(":")
    name = (place or kind).partition("@")[0].rstrip("/").rpartition("/")[2]
    words = [kind if kind in SERVICES else None, slug(name), settings.control]
    words += (
        [slug(settings.name, 40)] if settings.name and vouched and settings.name != name else []
    )
    prompts = {key: text for key, text in settings.prompts.items() if key != "judge"}
    # What the words leave out, such as which of two folders called checkpoint-500 this is.
    unusual = [
        settings.model if place and place != name else None,
        settings.sampling if settings.sampling != Sampling() else None,
        settings.generation if settings.generation != Generation() else None,
        prompts if prompts.items() - PROMPTS.items() else None,
        settings.native_video,
    ]
    if any(unusual):
        words.append(hashlib.sha256(as_bytes(to_json(unusual))).hexdigest()[:6])
    return "-".join(filter(None, words))


def without_hash(name: str, settings: Settings) -> str:
    """A folder's name as people want to read it, if we chose it."""
    start, ours, beside = name.rpartition(folder_name(settings))
    return start + _HASH.sub("", ours) + _HASH.sub("", beside) if ours else name
