"""Labelling and drafting question sets."""

from collections.abc import Sequence
from pathlib import Path

from videoaesbench.api.sets import select, whole_set
from videoaesbench.models.registry import ModelLike
from videoaesbench.questions.open import Data
from videoaesbench.questions.videos import videos_in
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import open_respondent
from videoaesbench.tasks.config import DraftConfig, LabelConfig
from videoaesbench.tasks.draft.make import DraftCounts, draft_questions
from videoaesbench.tasks.draft.notes import read_notes
from videoaesbench.tasks.label import LabelCounts, label_questions
from videoaesbench.tasks.writing import Written


def label(data: Data, model: ModelLike, out: Path, **options: object) -> Written[LabelCounts]:
    config = LabelConfig.of(options)
    who = open_respondent(model, config, config.seed)
    questions = select(whole_set(data, config), config, Progress(config.quiet))
    return label_questions(questions, who, config, out)


def draft(
    videos: Sequence[Path], model: ModelLike, out: Path, notes: Path | None, **options: object
) -> Written[DraftCounts]:
    config = DraftConfig.of(options)
    who = open_respondent(model, config, config.seed)
    videos = list(dict.fromkeys(video.absolute() for video in videos_in(videos)))
    return draft_questions(videos, read_notes(notes, videos) if notes else {}, who, config, out)
