"""Questions as a file in our own layout."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.question import Question


def as_jsonl(questions: Iterable[Question]) -> str:
    return "".join(json.dumps(q.to_row(), ensure_ascii=False) + "\n" for q in questions)


def question_file(path: Path, questions: Iterable[Question], locate: Callable[[str], Path]) -> str:
    """The text of a file at `path`, naming each video from that file's folder."""
    folder = path.absolute().parent.resolve()

    def moved(name: str) -> str:
        try:
            video = locate(name)
        except InputError:
            return name  # It stays missing, and no question is lost.
        video = video.parent.resolve() / video.name
        if video.drive != folder.drive:
            return video.as_posix()
        return Path(os.path.relpath(video, folder)).as_posix()

    return as_jsonl(replace(q, videos=tuple(map(moved, q.videos))) for q in questions)
