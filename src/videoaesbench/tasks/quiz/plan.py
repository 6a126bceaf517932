"""From questions to the calls that ask them."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.grading.prompts import question_prompt, well_formed_replies
from videoaesbench.grading.rotation import rotations
from videoaesbench.grading.score import failed, grade_reply
from videoaesbench.models.base import Reply
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.calls import Call, Clip, Failure, Outcome, View, arrange
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.settings import Settings
from videoaesbench.video.frame import Frame, VideoError
from videoaesbench.video.hashes import content_hash


@dataclass(frozen=True)
class Videos:
    """A set's videos, by the names in its questions."""

    found: Mapping[str, Clip]
    problems: Mapping[str, str]

    def problem(self, question: Question) -> str | None:
        return next(
            (self.problems[name] for name in question.videos if name in self.problems), None
        )


def find_videos(questions: QuestionSet) -> Videos:
    paths, problems = {}, {}
    for name in dict.fromkeys(name for question in questions for name in question.videos):
        try:
            paths[name] = questions.locate(name).absolute()
        except InputError as error:
            problems[name] = str(error)
    hashed = hash_videos(paths)
    return Videos(hashed.found, problems | dict(hashed.problems))


def hash_videos(paths: Mapping[str, Path]) -> Videos:
    found, problems = {}, {}
    with ThreadPoolExecutor(4) as threads:
        hashes = {name: threads.submit(content_hash, path) for name, path in paths.items()}
        for name, digest in hashes.items():
            try:
                found[name] = Clip(paths[name], digest.result())
            except VideoError as error:
                problems[name] = str(error)
    return Videos(found, problems)


def plan_videos(questions: QuestionSet, settings: Settings, progress: Progress) -> Videos:
    """Name each video that is missing, before the first call."""
    if settings.control == "blind":
        return Videos({}, {})
    videos = find_videos(questions)
    progress.notes(list(videos.problems.values()))
    return videos


def make_view(clips: Iterable[Clip], settings: Settings) -> View:
    prompts, sampling, shown = settings.prompts, settings.sampling, tuple(clips)
    if settings.native_video:
        return View(shown, sampling, prompts["video"], native=True)
    if settings.control == "shuffled":
        seed = settings.generation.seed
        return View(shown, sampling, prompts["shuffled"], control="shuffled", seed=seed)
    if settings.control == "one-frame":
        return View(shown, sampling, prompts["one_frame"], prompts["frame_label"], "one-frame")
    return View(shown, sampling, prompts["frames"], prompts["frame_label"])


def frames_shown(frames: Sequence[Frame], settings: Settings, digest: str) -> list[Frame]:
    """Of a video's frames at `settings.sampling`, those that the model got, in that order."""
    return arrange(frames, settings.control, settings.generation.seed, digest)


def plan_answers(
    questions: Iterable[Question], videos: Videos, settings: Settings
) -> list[tuple[Question, Call]]:
    """Each form in which a question is asked, with its call. A missing video gets none."""
    return [
        (asked, _answer_call(asked, videos, settings))
        for question in questions
        if not videos.problem(question)
        for asked in (rotations(question) if settings.control == "rotated" else [question])
    ]


def _answer_call(question: Question, videos: Videos, settings: Settings) -> Call:
    prompt, view = question_prompt(question, settings.prompts), None
    if settings.control == "blind":
        prompt = f"{settings.prompts['blind']}\n{prompt}".lstrip()
    else:
        view = make_view((videos.found[name] for name in question.videos), settings)
    choices = well_formed_replies(question)
    return Call(question.id, prompt, view, choices, usable=partial(_answered, question))


def grade_outcome(question: Question, outcome: Outcome) -> Grade:
    if isinstance(outcome, Failure):
        return failed(question, outcome.cause)
    return grade_reply(question, outcome)


def _answered(question: Question, reply: Reply) -> bool:
    return reply.finish != "cut_off" or grade_reply(question, reply).status is not Status.FAILED
