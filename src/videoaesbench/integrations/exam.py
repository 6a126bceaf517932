"""What another harness needs of a run: its requests and its figures."""

import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from videoaesbench.api.work import Data, open_set, select
from videoaesbench.models.base import Part
from videoaesbench.runs.calls import Call
from videoaesbench.runs.options import check_options
from videoaesbench.runs.sending.workers import load_view
from videoaesbench.tasks.quiz.job import make_job
from videoaesbench.tasks.quiz.plan import plan_answers, plan_videos
from videoaesbench.video.frame import VideoError
from videoaesbench.video.pool import FramePool


class Exam:
    """The calls that `run` would make with these options. No frame is decoded until asked for."""

    def __init__(self, data: Data, options: Mapping[str, Any]) -> None:
        given = check_options(options)
        job = make_job(None, [], {"name": "harness", **given})
        self.settings = job.settings
        whole = open_set(data, given, need_videos=self.settings.control != "blind")
        self.questions = select(whole, given, job.progress)
        videos = plan_videos(self.questions, self.settings, job.progress)
        self._missing = {q.id: problem for q in self.questions if (problem := videos.problem(q))}
        self.calls: dict[str, list[Call]] = {}  # Several for a question whose options rotate.
        for asked, call in plan_answers(self.questions, videos, self.settings):
            self.calls.setdefault(asked.id, []).append(call)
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


def with_interval(name: str, figure: Mapping[str, Any]) -> dict[str, float | None]:
    """One of a summary's figures as plain numbers, which is all that a harness can show."""
    low, high = figure["ci95"] or (None, None)
    return {name: figure["accuracy"], f"{name}_ci_low": low, f"{name}_ci_high": high}
