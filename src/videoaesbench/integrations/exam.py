"""What another harness needs of a run: its requests and its figures."""

import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from videoaesbench.analysis.scores import Score
from videoaesbench.api.sets import select, whole_set
from videoaesbench.grading.controls import Control
from videoaesbench.models.base import Part
from videoaesbench.questions.open import Data
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.workers import load_view
from videoaesbench.tasks.quiz.config import RunConfig
from videoaesbench.tasks.quiz.plan import NO_VIDEOS, Quiz, find_videos
from videoaesbench.video.frame import VideoError
from videoaesbench.video.pool import FramePool


class Exam:
    """The calls that `run` would make with these options. No frame is decoded until asked for."""

    def __init__(self, data: Data, options: Mapping[str, Any]) -> None:
        config, progress = RunConfig.of(options), Progress()
        blind = config.control is Control.BLIND
        self.questions = select(whole_set(data, config, not blind), config, progress)
        videos = NO_VIDEOS if blind else find_videos(self.questions)
        progress.notes(list(videos.problems.values()))
        quiz = Quiz.of(config, None, videos)
        self._missing = {q.id: why for q in self.questions if (why := videos.problem(q.videos))}
        # Several for a question whose options rotate.
        self.calls = {q.id: calls for q in self.questions if (calls := quiz.calls(q))}
        self.pool = FramePool()
        weakref.finalize(self, self.pool.close)

    def media(self, id: str) -> Future[tuple[Part, ...]]:
        """All that comes before a question's prompt. Fails with `VideoError`."""
        if id in self.calls and (view := self.calls[id][0].view):
            return load_view(view, self.pool)
        nothing: Future[tuple[Part, ...]] = Future()
        if id in self._missing:
            nothing.set_exception(VideoError(self._missing[id]))
        else:
            nothing.set_result(())
        return nothing


def with_interval(name: str, score: Score) -> dict[str, float | None]:
    """One of a summary's scores as plain numbers, which is all that a harness can show."""
    low, high = score.ci95 or (None, None)
    return {name: score.accuracy, f"{name}_ci_low": low, f"{name}_ci_high": high}
