"""The drafts that a file already holds. People may have checked them, so they never change."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from videoaesbench.jsonfiles import read_lines
from videoaesbench.questions.question import Question
from videoaesbench.runs.views import Clip, hash_videos
from videoaesbench.tasks.draft.flags import VIDEO_CHANGED, flags_of, with_flags
from videoaesbench.text import slug

_DIGITS = 6  # Of a video's hash, in the id of each draft on it: NAME-HASH-NUMBER.


@dataclass(frozen=True)
class EarlierDrafts:
    drafts: dict[str, Question]  # By id, in the file's order, with full paths.
    _stems: dict[str, str]  # By a video's hash.

    def id(self, clip: Clip, number: int) -> str:
        """A video that has drafts keeps their ids, whatever it is called now."""
        new = f"{slug(clip.path.stem, 30)}-{clip.digest[:_DIGITS]}"
        return f"{self._stems.get(clip.digest, new)}-{number}"


def earlier_drafts(out: Path, clips: Sequence[Clip]) -> EarlierDrafts:
    """A draft's path follows a video that has moved, and a flag marks one that was replaced."""
    rows = read_lines(out, lambda line: Question.from_row(json.loads(line))) if out.exists() else []
    paths = {name: out.absolute().parent / name for draft in rows for name in draft.videos}
    there = hash_videos(paths).found
    given = defaultdict(list)
    for clip in clips:
        given[clip.digest[:_DIGITS]].append(clip)
    drafts, stems = {}, {}
    for draft in rows:
        name, stem = draft.videos[0], draft.id.rpartition("-")[0]
        digest, found = stem[-_DIGITS:], there.get(name)
        own = (
            found if found and found.digest.startswith(digest) else next(iter(given[digest]), None)
        )
        if own:
            stems[own.digest] = stem
        flags = [flag for flag in flags_of(draft) if flag != VIDEO_CHANGED]
        flags += [VIDEO_CHANGED] if found and not own else []
        video = str(own.path if own else paths[name])
        drafts[draft.id] = with_flags(replace(draft, videos=(video,)), flags)
    return EarlierDrafts(drafts, stems)
