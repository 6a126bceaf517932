"""Grading replies that exist already: another tool's, or a stored run's."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from videoaesbench.api.results import Result
from videoaesbench.api.sets import select, whole_set
from videoaesbench.api.stored import RunLike, load_run
from videoaesbench.api.work import check_gate, conduct
from videoaesbench.errors import InputError
from videoaesbench.grading.grade import Grade
from videoaesbench.grading.score import failed, grade_reply
from videoaesbench.models.base import Reply
from videoaesbench.models.secrets import redact
from videoaesbench.questions.open import Data
from videoaesbench.questions.predictions import (
    as_shown_elsewhere,
    predictions_in,
    read_predictions,
)
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.config import SetOptions
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.runtime import open_runtime
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.config import RescoreConfig, ScoreConfig, command_line
from videoaesbench.tasks.quiz.evaluation import Evaluation
from videoaesbench.tasks.quiz.judging import Panel
from videoaesbench.tasks.quiz.naming import default_folder
from videoaesbench.tasks.quiz.provenance import describe_data, library_versions, pinned_origin
from videoaesbench.tasks.quiz.rescoring import regrade
from videoaesbench.tasks.quiz.settings import Settings
from videoaesbench.tasks.quiz.sweep import Sweep

Predictions = str | Path | Mapping[str, str]


def score(data: Data, predictions: Predictions, **options: object) -> Result:
    """Grade replies made elsewhere: a file of them, or a mapping from id to reply.

    >>> score("questions.jsonl", {"q1": "B", "q2": "True"}, name="my-model").accuracy
    """
    config = ScoreConfig.of({**options, "videos": None})
    source = "predictions" if isinstance(predictions, Mapping) else str(predictions)
    panel, progress = Panel.of(config), Progress(config.quiet)
    whole = whole_set(data, config, need_videos=False)
    questions = select(whole, config, progress)
    answers = _grade_predictions(predictions, whole, questions, config, progress)
    model = redact(config.name or f"predictions:{source}")
    settings = panel.recorded_in(Settings(model, prompts=panel.prompts))
    folder = config.out.expanduser() if config.out else default_folder(questions, settings)
    if Path(source).resolve() == (folder / files.RESULTS).resolve():
        raise InputError(f"{source} would be overwritten by its own scores. Choose another --out.")
    loaded = SetOptions.of({**questions.loaded_with, "videos": None})
    words = ["score", pinned_origin(questions), source, *loaded.flags(), *config.flags()]
    command = command_line(words, config, panel.specs, config.out)
    versions = library_versions(panel.judges.values())
    info = files.RunInfo(files.FORMAT, settings, describe_data(questions), command, versions)
    return _grade(Evaluation(folder, info, questions, panel, {}, answers=answers), config)


def rescore(run: RunLike, **options: object) -> Result:
    """Read a run's replies again, under other judges if any are named. Needs only its folder.

    >>> rescore("runs/demo-random", judge="openai:gpt-5.4", out="runs/judged")
    """
    config, stored = RescoreConfig.of(options), load_run(run)
    panel, info = Panel.of(config), stored.info
    if not config.prompts:
        panel = replace(panel, prompts={**panel.prompts, **info.settings.prompts})
    answers = {
        question.id: regrade(question, grade, keep_verdicts=not config.judge)
        for question, grade in zip(stored.questions, stored.grades, strict=True)
    }
    usage = stored.usage
    if config.judge:
        model, words = info.settings.model, ["rescore", str(stored.folder), *config.flags()]
        usage = usage.only(model)
        info = replace(
            info,
            settings=panel.recorded_in(info.settings),
            command=command_line(words, config, panel.specs, config.out),
            sent=[each for each in info.sent if each["model"] == model],
        )
    folder = config.out.expanduser() if config.out else stored.folder
    audit = () if config.judge else stored.audit
    again = Evaluation(
        folder, info, stored.questions, panel, stored.videos, None, answers, usage, audit
    )
    again.copied_from = stored.folder
    return _grade(again, config)


def _grade(evaluation: Evaluation, config: RescoreConfig) -> Result:
    with open_runtime(config, judges=evaluation.panel.judges.values()) as runtime:
        (result,) = conduct(Sweep([evaluation], config, runtime))
    check_gate(config, [result], result)
    return result


def _grade_predictions(
    predictions: Predictions,
    whole: QuestionSet,
    questions: QuestionSet,
    config: ScoreConfig,
    progress: Progress,
) -> dict[str, Grade]:
    if isinstance(predictions, Mapping):
        found = predictions_in(predictions, whole)
    else:
        found = read_predictions(predictions, whole, config.fields)
    given = found.replies.keys() | found.failed.keys()
    progress.note_ids("The set has no question for", found.unknown)
    progress.note_ids("There are several rows, which agree, for", found.repeated)
    progress.note_ids("No reply for", [q.id for q in questions if q.id not in given])
    return {
        q.id: grade_reply(as_shown_elsewhere(q), Reply(found.replies[q.id]))
        if q.id in found.replies
        else failed(q, found.failed.get(q.id, "no reply was given for this question"))
        for q in questions
    }
