"""The one way to open a question set."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import quoted
from videoaesbench.questions.columns import checked_fields
from videoaesbench.questions.demo import DEMO
from videoaesbench.questions.dimensions import as_labelled, hub_set_of
from videoaesbench.questions.nesting import Unnester
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.rows import questions_in
from videoaesbench.questions.tables import joined, table_of
from videoaesbench.questions.videos import VIDEO_SUFFIXES, VideoFolders
from videoaesbench.text import printable

Data = str | os.PathLike[str] | Iterable[Question | Mapping[str, Any]] | None


def open_set(
    data: Data,
    *,
    videos: str | Path | None = None,
    fields: Mapping[str, str] | None = None,
    need_videos: bool = True,
) -> QuestionSet:
    """The whole set, bad rows and all. `select` then refuses those, or leaves them out.

    `data` is a file, "hf:OWNER/NAME[/FILE][@REVISION]", "demo", None for the official set, or a
    sequence of questions or dictionaries. Only what can't be read as a whole raises InputError.

    >>> open_set("questions.csv", videos="clips").select(["source=aigc"], sample=100)
    """
    if isinstance(data, QuestionSet):
        if videos or fields:
            raise InputError(
                "this set is already loaded: give videos and fields to load_questions."
            )
        return data
    if isinstance(data, str) and data == "demo":
        return replace(open_set(DEMO), name="demo", origin="demo")
    fields = checked_fields(fields)
    given = _given_folders(Path(videos).expanduser()) if videos and need_videos else None
    if data is None or (isinstance(data, str) and data.startswith("hf:")):
        found = _from_hub(data, given, fields, need_videos)
    elif isinstance(data, str | os.PathLike):
        found = _from_file(Path(data), given, fields, need_videos)
        if original := hub_set_of(found):
            found = as_labelled(_from_hub(original, given, {}, need_videos), found)
    else:
        found = _from_sequence(data, given, fields, need_videos)
    names = found.folders.names or [name for question in found for name in question.videos]
    folders = replace(found.folders, names=names)
    return replace(
        found, folders=folders, questions=tuple(replace(q, folders=folders) for q in found)
    )


def _given_folders(videos: Path) -> VideoFolders:
    if videos.is_dir():
        return VideoFolders([videos.absolute()], moved=True)
    if not videos.is_file():
        raise InputError(f"--videos {printable(str(videos))}: no such folder or zip")
    from videoaesbench.questions.archives import unpack

    return VideoFolders([unpack(videos)], confined=True)


def _from_file(
    path: Path, given: VideoFolders | None, fields: Mapping[str, str], need_videos: bool
) -> QuestionSet:
    path = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100 - links stay links
    if path.is_dir():
        path /= "questions.jsonl"
    if path.suffix.lower() in VIDEO_SUFFIXES:
        fix = "`videoaesbench probe` makes questions from videos"
        raise InputError(f"{printable(path.name)} is a video, not a question file. {fix}.")
    name = path.parent.name if path.stem.lower() == "questions" else path.stem
    return replace(
        questions_in(Unnester(fields).read(path), fields, need_videos),
        name=printable(name or path.stem),
        origin=str(path),
        folders=given or VideoFolders([path.parent]),
    )


def _from_hub(
    spec: str | None, given: VideoFolders | None, fields: Mapping[str, str], need_videos: bool
) -> QuestionSet:
    from videoaesbench.questions import hub

    remote = hub.find_set(spec or f"hf:{hub.OFFICIAL}")
    # The questions come first, so that a file we can't read doesn't cost a long download.
    table = joined([Unnester(fields).read(path) for path in remote.fetch_questions()])
    found = questions_in(table, fields, need_videos)
    folders = given or VideoFolders(
        remote.fetch_videos() if need_videos else [],
        start=posixpath.dirname(remote.question_files[0]),
    )
    return replace(
        found,
        name=remote.repo.partition("/")[2],
        origin=remote.spec,
        revision=remote.revision,
        official=remote.repo.lower() == hub.OFFICIAL.lower(),
        folders=replace(folders, confined=True),
    )


def _from_sequence(
    data: Iterable[Question | Mapping[str, Any]],
    given: VideoFolders | None,
    fields: Mapping[str, str],
    need_videos: bool,
) -> QuestionSet:
    """A loaded question finds its videos where its set did, and any other from this folder."""
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise InputError(
            f"the questions must be a path, or a list of questions or dictionaries: {quoted(data)}"
        )
    items = list(data)
    homes = [item.folders if isinstance(item, Question) else None for item in items]
    folders = given or (homes[0] if len(set(map(id, homes))) == 1 else None)
    if not folders:
        items = [_with_full_paths(item) if isinstance(item, Question) else item for item in items]
    rows = [item.to_row() if isinstance(item, Question) else item for item in items]
    table = table_of(rows, "the list of questions")
    if all(homes) and len({row["id"] for row in rows}) == len(rows):  # Already read, so exact.
        found = QuestionSet(tuple(map(_checked, rows)), sha256=table.sha256)
    else:
        found = questions_in(Unnester(fields).flatten(table), fields, need_videos)
    return replace(found, folders=folders or VideoFolders([Path.cwd()]))


def _checked(row: Mapping[str, Any]) -> Question:
    try:
        return Question.from_row(row)
    except ValueError as cause:
        raise InputError(f"question {quoted(row['id'])}: {cause}") from None


def _with_full_paths(question: Question) -> Question:
    """Questions from several sets may use one name for different videos."""
    if not (folders := question.folders) or not folders.roots:
        return question
    return replace(question, videos=tuple(str(folders.locate(name)) for name in question.videos))
