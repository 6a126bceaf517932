"""The quiz: from a question to the calls that ask it, and from their replies to its grade."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from videoaesbench.errors import InputError
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.grading.prompts import load_prompts, question_prompt, well_formed_replies
from videoaesbench.grading.rotation import rotations
from videoaesbench.grading.score import combine_rotations, failed, grade_reply
from videoaesbench.models.base import Model, Reply
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.views import Videos, View, arrange, hash_videos, plan_view
from videoaesbench.tasks.quiz.config import RunConfig
from videoaesbench.tasks.quiz.settings import Settings
from videoaesbench.video.frame import Frame

NO_VIDEOS = Videos({}, {})


@dataclass(frozen=True)
class Quiz:
    """The `Task` that asks questions. Open-ended answers come back unjudged."""

    prompts: Mapping[str, str]
    view: View | None = None  # None for the blind control.
    videos: Videos = NO_VIDEOS
    rotated: bool = False

    @classmethod
    def of(cls, config: RunConfig, model: Model | None, videos: Videos) -> "Quiz":
        prompts, control = load_prompts(config.prompts), config.control
        if control is Control.BLIND:
            return cls(prompts)
        view = plan_view(config, model, prompts, control, config.seed)
        return cls(prompts, view, videos, control is Control.ROTATED)

    def calls(self, question: Question) -> list[Call]:
        if self.videos.problem(question.videos):
            return []
        found = self.videos.found
        view = self.view and self.view.of(*(found[name] for name in question.videos))
        return [
            Call(
                form.id,
                self._prompt(form),
                view,
                well_formed_replies(form),
                usable=partial(_answered, form),
            )
            for form in self._forms(question)
        ]

    def read(self, question: Question, outcomes: Sequence[Outcome]) -> Grade:
        if problem := self.videos.problem(question.videos):
            return failed(question, problem)
        return combine_rotations(
            [
                replace(grade_outcome(form, outcome), prompt=self._prompt(form))
                for form, outcome in zip(self._forms(question), outcomes, strict=True)
            ]
        )

    def summarise(self, grades: Sequence[Grade]) -> Sequence[Grade]:
        """Scores wait for the judges, and for people's grades."""
        return grades

    def _forms(self, question: Question) -> list[Question]:
        return rotations(question) if self.rotated else [question]

    def _prompt(self, question: Question) -> str:
        prompt = question_prompt(question, self.prompts)
        return prompt if self.view else f"{self.prompts['blind']}\n{prompt}".lstrip()


def grade_outcome(question: Question, outcome: Outcome) -> Grade:
    if not isinstance(outcome, Failure):
        return grade_reply(question, outcome)
    if outcome.asked:
        return failed(question, outcome.cause)
    return Grade(question.id, Status.NOT_ASKED, error=outcome.cause)


def _answered(question: Question, reply: Reply) -> bool:
    if reply.finish == "stop" and reply.text.strip():
        return True
    return grade_reply(question, reply).status is not Status.FAILED


def find_videos(questions: QuestionSet) -> Videos:
    paths, problems = {}, {}
    for name in dict.fromkeys(name for question in questions for name in question.videos):
        try:
            paths[name] = questions.locate(name).absolute()
        except InputError as error:
            problems[name] = str(error)
    hashed = hash_videos(paths)
    return Videos(hashed.found, problems | dict(hashed.problems))


def frames_shown(frames: Sequence[Frame], settings: Settings, digest: str) -> list[Frame]:
    """Of a video's frames at `settings.sampling`, those that the model got, in that order."""
    return arrange(frames, settings.control, settings.generation.seed, digest)
