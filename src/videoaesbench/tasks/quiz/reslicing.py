"""Finished runs seen afresh: with dimensions, on a part of their questions, or with moved videos.

Nothing here changes a run's folder.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.dimensions import DimensionLabel
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet, Subset
from videoaesbench.questions.videos import VideoFolders
from videoaesbench.tasks.quiz.run import Run
from videoaesbench.text import printable
from videoaesbench.video.frame import VideoError
from videoaesbench.video.hashes import content_hash


def with_dimensions(runs: Sequence[Run], labels: Mapping[str, DimensionLabel]) -> list[Run]:
    """A question takes its dimension from `labels`, or else from any run that has one for it."""
    known = {(q.id, q.question): q for run in runs for q in run.questions if q.dimension}
    fitting = (labels[q.id].fits(q) for run in runs for q in run.questions if q.id in labels)
    if labels and not any(fitting):
        raise InputError("--labels: no row has the id and the text of a question of these runs.")

    def labelled(question: Question) -> Question:
        if (label := labels.get(question.id)) and label.fits(question):
            return label.put_on(question)
        other = None if question.dimension else known.get((question.id, question.question))
        return label.put_on(question) if other and (label := DimensionLabel.of(other)) else question

    return [run.with_answers(list(map(labelled, run.questions)), run.grades) for run in runs]


def narrowed(runs: Sequence[Run], where: Sequence[str]) -> list[Run]:
    """The runs on only the questions that match every FIELD=VALUE. Some may be left with none."""
    parts, errors = [], []
    for run in runs:
        try:
            parts.append(_narrowed(run, where) if run.questions else run)
        except InputError as error:
            errors.append(f"{printable(run.name)}: {error}")
            parts.append(replace(run.with_answers([], []), notes=[str(error)]))
    if errors and not any(part.questions for part in parts):
        raise InputError(errors[0])
    return parts


def _narrowed(run: Run, where: Sequence[str]) -> Run:
    part = QuestionSet(tuple(run.questions)).select(where, strict=False)
    if not part.subset:
        return run
    earlier, ids = run.info.data.subset, {question.id for question in part}
    by = ", ".join([earlier.by, part.subset.by] if earlier else [part.subset.by])
    subset = Subset(len(part), (earlier or part.subset).of, by)
    run = replace(run, info=replace(run.info, data=replace(run.info.data, subset=subset)))
    return run.with_answers(list(part), [grade for grade in run.grades if grade.id in ids])


def with_videos_in(runs: Sequence[Run], folder: Path) -> list[Run]:
    """Clips are known by their content, so they are found under any name."""
    if not folder.is_dir():
        raise InputError(f"--videos {printable(str(folder))}: no such folder")
    clips = {clip for run in runs for clip in run.videos.values()}
    names, wanted = {clip.path.name for clip in clips}, {clip.digest for clip in clips}
    found: dict[str, Path] = {}
    for path in sorted(
        VideoFolders([folder.absolute()]).videos(), key=lambda p: p.name not in names
    ):
        if len(found) == len(wanted):
            break
        with suppress(VideoError):
            if (digest := content_hash(path)) in wanted:
                found.setdefault(digest, path)
    if wanted and not found:
        raise InputError(f"--videos {printable(str(folder))}: it holds no video of these runs.")

    def moved(run: Run) -> Run:
        videos = {n: replace(c, path=found.get(c.digest, c.path)) for n, c in run.videos.items()}
        return replace(run, videos=videos)

    return list(map(moved, runs))
