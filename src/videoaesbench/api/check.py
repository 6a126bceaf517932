"""Validating a set and its videos."""

from collections.abc import Mapping
from typing import Any

from videoaesbench.api.sets import whole_set
from videoaesbench.questions.describe import describe
from videoaesbench.questions.open import Data
from videoaesbench.runs.config import CheckConfig
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz.plan import find_videos
from videoaesbench.video.frame import Sampling, VideoError
from videoaesbench.video.pool import FramePool


def check_set(data: Data, options: Mapping[str, Any], with_videos: bool = True) -> dict[str, Any]:
    """Describe the set, and list every problem at once."""
    given = CheckConfig.of(options)
    questions = whole_set(data, given, with_videos).select(
        given.where, given.limit, given.sample, given.seed, given.skip_problems, strict=False
    )
    problems = list(questions.problems)
    if with_videos:
        videos = find_videos(questions)
        problems += videos.problems.values()
        problems += _unreadable(videos.found, given.sampling)
    if not len(questions) and not problems:
        problems.append(f"{questions.origin}: it has no question that can be asked.")
    return {
        "ok": not problems,
        "name": questions.name,
        "revision": questions.revision,
        "columns": questions.columns,
        **describe(questions),
        "subset": questions.subset and questions.subset.to_json(),
        "skipped": list(questions.skipped),
        "problems": problems,
        "bad_rows": len(questions.problems),
    }


def _unreadable(videos: Mapping[str, Clip], sampling: Sampling) -> list[str]:
    """Decodes the frames that a run would, so that the run then finds them in the cache."""
    paths = dict.fromkeys(clip.path for clip in videos.values())
    problems = []
    with FramePool() as pool, Progress().stage("Reading videos", len(paths)) as advance:
        for decoding in pool.ahead(pool.submit(path, sampling) for path in paths):
            try:
                decoding.result()
            except VideoError as error:
                problems.append(str(error))
            advance()
    return problems
