"""The task that `inspect eval videoaesbench/videoaesbench` runs."""

import re

import anyio.to_thread
from inspect_ai import Task, task
from inspect_ai._util.error import PrerequisiteError  # The one that it shows with no traceback.
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    GenerateConfig,
    get_model,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from rich.markup import escape

from videoaesbench.errors import InputError
from videoaesbench.integrations.exam import Exam
from videoaesbench.integrations.inspect_scoring import OTHER_ORDERS, coverage, grade
from videoaesbench.models.base import Part
from videoaesbench.models.openai import image_url
from videoaesbench.questions.question import spelt
from videoaesbench.text import printable
from videoaesbench.video.frame import Frame


@task
def videoaesbench(
    data: str | None = None,
    videos: str | None = None,
    fields: str | list[str] | dict[str, str] | None = None,
    where: str | list[str] | None = None,
    limit: int | None = None,
    frames: int | None = None,
    fps: float | None = None,
    max_side: int | None = None,
    control: str | None = None,
    seed: int | None = None,
    prompts: str | None = None,
    judge: str | list[str] | None = None,
) -> Task:
    """VideoAesBench. The options are those of `videoaesbench run`; a judge is an Inspect model."""
    options = {name: value for name, value in locals().items() if name not in ("data", "judge")}
    try:
        exam = Exam(data, options)
    except InputError as error:
        raise PrerequisiteError(escape(printable(str(error)))) from None
    questions = exam.questions
    samples = [
        Sample(q.question, id=q.id, target=spelt(q.answer), metadata=q.to_row()) for q in questions
    ]
    show, ask = _solvers(exam)
    return Task(
        dataset=MemoryDataset(samples, name=questions.name),
        setup=show,
        solver=ask,
        scorer=[grade(judge, control, prompts), coverage()],
        config=GenerateConfig(temperature=0),
        # One bad call or video stops nothing else, counts against coverage, and can be retried.
        fail_on_error=False,
        score_on_error=True,
        metadata={"sha256": questions.sha256, "revision": questions.revision},
    )


def _solvers(exam: Exam) -> tuple[Solver, Solver]:
    """Closures, since Inspect would write a solver's arguments into its log."""

    @solver
    def show_frames() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            id = str(state.sample_id)
            media = await anyio.to_thread.run_sync(exam.media(id).result, abandon_on_cancel=True)
            state.messages[-1] = _message((*media, exam.calls[id][0].prompt))
            return state

        return solve

    @solver
    def ask() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            *before, first = state.messages
            state = await generate(state)
            media = [] if isinstance(first.content, str) else first.content[:-1]
            outputs = []
            for call in exam.calls[str(state.sample_id)][1:]:
                turned = ChatMessageUser(content=[*media, ContentText(text=call.prompt)])
                outputs.append((await get_model().generate([*before, turned])).model_dump())
            state.store.set(OTHER_ORDERS, outputs)
            return state

        return solve

    return show_frames(), ask()


def _message(parts: tuple[Part, ...]) -> ChatMessageUser:
    content = str(parts[0]) if len(parts) == 1 else list(map(_content, parts))
    return ChatMessageUser(content=content, source="input")


def _content(part: Part) -> Content:
    if not isinstance(part, Frame):
        return ContentText(text=str(part))
    image = image_url(part)
    at_openai = re.match(r"openai/(?:gpt-|o\d)", str(get_model()))  # Others may shrink a "low" one.
    return ContentImage(image=image["url"], detail=image["detail"] if at_openai else "auto")
