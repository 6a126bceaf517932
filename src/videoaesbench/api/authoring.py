"""Labelling and drafting question sets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from videoaesbench.api.work import Data, open_set, select
from videoaesbench.models.registry import ModelLike
from videoaesbench.questions.videos import videos_in
from videoaesbench.runs.options import check_options
from videoaesbench.tasks.draft.make import draft_questions
from videoaesbench.tasks.draft.notes import read_notes
from videoaesbench.tasks.label import label_questions
from videoaesbench.tasks.quiz.job import make_job
from videoaesbench.tasks.writing import Written


def label(data: Data, model: ModelLike, out: Path, options: Mapping[str, Any]) -> Written:
    given = check_options(options)
    job = make_job(model, [], given)
    assert job.model
    return label_questions(select(open_set(data, given), given, job.progress), job.model, job, out)


def draft(
    videos: Sequence[Path],
    model: ModelLike,
    out: Path,
    notes: Path | None,
    per_video: int,
    options: Mapping[str, Any],
) -> Written:
    job = make_job(model, [], check_options(options))
    assert job.model
    videos = list(dict.fromkeys(video.absolute() for video in videos_in(videos)))
    by_video = read_notes(notes, videos) if notes else {}
    return draft_questions(videos, by_video, per_video, job.model, job, out)
