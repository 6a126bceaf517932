"""Rating from Python, with the model kept open and nothing written."""

import os
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, overload

from videoaesbench.errors import InputError
from videoaesbench.grading.rating import Method
from videoaesbench.models.base import CallError, Fault, Request
from videoaesbench.questions.ratings.criteria import choose_criteria
from videoaesbench.runs import retries
from videoaesbench.runs.calls import Failure, Outcome, with_media
from videoaesbench.runs.config import ModelConfig, ModelOptions
from videoaesbench.runs.respondents import open_respondents
from videoaesbench.runs.views import Clip, plan_view
from videoaesbench.runs.workers import Parts, load_view
from videoaesbench.tasks.rating.config import RaterConfig
from videoaesbench.tasks.rating.plan import RatingPlan, Trials, cause_of, trial_call
from videoaesbench.tasks.rating.ratings import Rating
from videoaesbench.video.frame import VideoError
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pool import FramePool

_NO_FILE = Clip(Path(), "")


class Rater:
    """A model that rates videos from 1 to 5, as a reward or a filter.

    It takes the options of `rate` that say what to rate, which frames, and how to reach the model.
    A video is a path, a sequence of PIL images or HxWx3 uint8 arrays, or one TxHxWx3 array or
    tensor. One that can't be rated gets None for a score, and its `problems` say why.

    >>> rater = Rater("local:HuggingFaceTB/SmolVLM2-500M-Video-Instruct", frames=4)
    >>> rater("clip.mp4").overall
    >>> rewards = [rating.overall for rating in rater([frames_a, frames_b])]
    """

    def __init__(self, model: object, **options: object) -> None:
        config = RaterConfig.of(options)
        self._wanted = RatingPlan(
            choose_criteria(config.dimension, config.criterion), config.reasons
        )
        (who,) = open_respondents(
            [ModelConfig.parse(model)], config.given(ModelOptions), config.seed
        )
        self._model, self._trials = who.model, Trials(who.model)
        self._plan: RatingPlan | None = None
        self._settling = threading.Lock()
        self._width = who.config.concurrency or who.model.concurrency
        with ExitStack() as stack:
            stack.callback(who.close)
            self._view = plan_view(config, who.model)
            who.model.prepare()
            self._pool = stack.enter_context(FramePool())
            self._calls = stack.enter_context(ThreadPoolExecutor(self._width))
            self._open = stack.pop_all()

    @property
    def method(self) -> Method | None:
        """How scores are got. The first video settles it, and it never changes."""
        return self._plan.method if self._plan else None

    @overload
    def __call__(self, video: str | os.PathLike[str], frame_rate: float = ...) -> Rating: ...
    @overload
    def __call__(self, video: Iterable[Any], frame_rate: float = ...) -> Any: ...

    def __call__(self, video: Any, frame_rate: float = 24) -> Rating | list[Rating]:
        """One rating, or for a list of videos a list. `frame_rate` times the frames in memory."""
        if not isinstance(video, str | os.PathLike) and not hasattr(video, "shape"):
            video = list(video) if isinstance(video, Iterable) else video
        several = _is_several(video)
        ratings = list(self._rate_all(list(video) if several else [video], frame_rate))
        return ratings if several else ratings[0]

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rate_all(self, videos: Sequence[Any], frame_rate: float) -> Iterator[Rating]:
        with self._settling:
            plan, tried = self._settled(videos, frame_rate)
        if plan is None:
            yield from (self._wanted.failed(cause_of(tried[n])) for n in range(len(videos)))
            return

        def rate(number: int) -> Rating:
            media = self._load(videos[number], frame_rate)
            if isinstance(media, Failure):
                return plan.failed(media.cause)
            requests = [with_media(call.request, media) for call in plan.calls("", self._view)]
            known = (
                [tried[number]] if number in tried and plan.method is Method.PROBABILITIES else []
            )
            return plan.read(known + self._ask_all(requests[len(known) :]))

        with ThreadPoolExecutor(min(self._width + 1, 32)) as threads:
            yield from threads.map(rate, range(len(videos)))

    def _settled(
        self, videos: Sequence[Any], frame_rate: float
    ) -> tuple[RatingPlan | None, dict[int, Outcome]]:
        """The plan, and the outcomes of the trials that it took, by video."""
        tried: dict[int, Outcome] = {}
        if self._plan is None:
            request = trial_call(self._model, "", self._view).request
            for number, video in enumerate(videos):
                media = self._load(video, frame_rate)
                tried[number] = (
                    media if isinstance(media, Failure) else self._ask(with_media(request, media))
                )
                if self._trials.add(tried[number]):
                    break
            self._plan = self._trials.plan(self._wanted)
        return self._plan, tried

    def _load(self, video: Any, frame_rate: float) -> Parts | Failure:
        if isinstance(video, str | os.PathLike):
            try:
                path = Path(video).expanduser().absolute()
                return load_view(self._view.of(Clip(path, content_hash(path))), self._pool).result()
            except VideoError as error:
                return Failure(str(error))
        if self._view.media not in ("frames", "frames_as_video"):
            raise InputError("this model's video input takes files. Leave out native_video.")
        from videoaesbench.video.in_memory import frames_in_memory  # It loads the decoder.

        frames = frames_in_memory(video, self._view.sampling, frame_rate)
        return self._view.of(_NO_FILE).parts([frames])

    def _ask_all(self, requests: Sequence[Request]) -> list[Outcome]:
        first: list[Outcome] = []
        if self._model.caches_prompts and len(requests) > 1:
            key = uuid.uuid4().hex
            requests = [replace(request, cache_key=key) for request in requests]
            first = [self._calls.submit(self._ask, requests[0]).result()]  # It fills the cache.
        return first + list(self._calls.map(self._ask, requests[len(first) :]))

    def _ask(self, request: Request) -> Outcome:
        errors: Counter[Fault] = Counter()
        while True:
            try:
                return self._model.ask(request)
            except CallError as error:
                errors[error.fault] += 1
                if errors[error.fault] < retries.most_tries(error):
                    time.sleep(retries.pause(errors.total(), error.retry_after))
                elif error.fault in (Fault.FATAL, Fault.UNREACHABLE):
                    raise InputError(f"{self._model.spec}: {error}") from None
                else:
                    return Failure(error.message)


def _is_several(video: Any) -> bool:
    """A list of pictures is one video. A list of paths, of lists or of 4-D arrays is several."""
    if hasattr(video, "shape"):
        return len(video.shape) == 5
    if not isinstance(video, list):
        return False
    return all(
        isinstance(each, str | os.PathLike | list | tuple) or len(getattr(each, "shape", ())) == 4
        for each in video
    )
