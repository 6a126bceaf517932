"""Grading a run's open-ended replies, blind to the model, the judge and other people."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.grading.judge import SCALE
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.review.decisions import Reviews, can_be_graded, fingerprint, reply_item
from videoaesbench.review.queue import Card, Queue, QueueEntry, Refused
from videoaesbench.review.target import Target
from videoaesbench.tasks.quiz import run as files
from videoaesbench.video.hashes import content_hash


@dataclass(frozen=True)
class GradeCard(Card):
    question: str
    reference: str
    reply: str | None
    points: object
    scale: tuple[tuple[int, str], ...] = tuple(SCALE.items())


class GradeQueue(Queue):
    mode = "grade"

    def __init__(self, target: Target, reviews: Reviews) -> None:
        run = files.load_run(target.path)
        pairs = zip(run.questions, run.grades, strict=True)
        self._replies = {q.id: (q, grade) for q, grade in pairs if can_be_graded(q, grade)}
        if not self._replies:
            raise InputError(f"{target} has no open-ended reply to grade.")
        entries = {
            id: QueueEntry(id, reply_item(question, grade), question.videos)
            for id, (question, grade) in self._replies.items()
        }
        gradable = QuestionSet(tuple(question for question, _ in self._replies.values()))
        # Shuffled alike for everyone, so that people who stop early have graded one fair sample.
        ids = sorted((q.id for q in target.select(gradable)), key=fingerprint)
        shown = [entries[id] for id in ids]
        super().__init__(reviews, list(entries.values()), shown, _videos_of(run, target))

    def card(self, entry: QueueEntry, reviewer: str) -> GradeCard:
        question, grade = self._replies[entry.id]
        points = self.own_value(entry, reviewer)
        return GradeCard(question.question, str(question.answer), grade.reply, points)

    def decide(self, entry: QueueEntry, reviewer: str, action: str, value: object) -> None:
        if action != "grade" or type(value) is not int or value not in SCALE:
            raise Refused("A grade is 0, 1 or 2.")
        self.save(entry, reviewer, "grade", value)


def _videos_of(run: files.Run, target: Target) -> Callable[[str], Path]:
    """Where the run found a video or, if it has moved or was never needed, where its set has it."""
    if target.options.videos:
        source = cache(lambda: open_set(run.folder / files.ASKED, videos=target.options.videos))
        source()  # A wrong --videos is refused at the start.
    else:
        source = cache(replace(target, data=run.info.data.origin).read)

    def locate(name: str) -> Path:
        clip = run.videos.get(name)
        stayed = clip and clip.path.is_file() and not target.options.videos
        path = clip.path if clip and stayed else source().locate(name)
        if clip and content_hash(path) != clip.digest:
            raise InputError(f"{path} is not the video that the model saw. Give --videos.")
        return path

    return locate
