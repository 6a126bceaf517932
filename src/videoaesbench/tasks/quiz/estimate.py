"""A dry run: the first request, and what the whole run would take."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.grading.grade import Status
from videoaesbench.grading.judge import audit_cases
from videoaesbench.grading.score import grade_reply
from videoaesbench.models.base import Model, Part, Reply, VideoFile
from videoaesbench.models.prices import find_price
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.calls import Call, View, hash_calls
from videoaesbench.runs.folder import REPLIES
from videoaesbench.runs.sending.store import Record, ReplyStore
from videoaesbench.runs.sending.workers import load_view
from videoaesbench.tasks.quiz.job import Job, check_media
from videoaesbench.tasks.quiz.judging import judge_call
from videoaesbench.tasks.quiz.plan import plan_answers, plan_videos
from videoaesbench.video.frame import Frame, VideoError
from videoaesbench.video.pool import FramePool

SAMPLED_VIDEOS = 8
CHARACTERS_A_TOKEN = 4
CLOSED_TOKENS, OPEN_TOKENS = 5, 100
# Services differ several times over. These are Gemini's for a frame and for a second of video
# with its sound, and Anthropic's pixels a token, which is near most open models'.
GEMINI_FRAME_TOKENS, VIDEO_TOKENS_A_SECOND, PIXELS_A_TOKEN = 258, 290, 750


def estimate_run(questions: QuestionSet, model: Model, job: Job, folder: Path) -> dict[str, Any]:
    """Sends nothing and writes nothing. Replies already in `folder` aren't counted again."""
    settings, store = job.settings, ReplyStore(folder / REPLIES)
    check_media(model, settings)
    plan = plan_answers(questions, plan_videos(questions, settings, job.progress), settings)
    calls = [call for _, call in plan]
    media = _sample_media(calls)
    shown = next((call for call in calls if call.view is None or call.view in media), None)
    if shown is None:
        raise InputError("none of the first videos can be read; `videoaesbench check` says why.")
    media_tokens = [_tokens(parts, model, view) for view, parts in media.items()] or [0]
    rows = [_row(model, job, calls, store, sum(media_tokens) / len(media_tokens))]

    to_judge = [
        judge_call(c.question, c.reply, settings) for c in audit_cases(questions, job.audit)
    ]
    for (question, _), record in zip(plan, _stored(store, model, calls), strict=True):
        grade = grade_reply(question, record.reply if record else Reply("word" * OPEN_TOKENS))
        for draw in range(settings.judge_rounds) if grade.status is Status.UNJUDGED else ():
            to_judge.append(judge_call(question, grade.reply or "", settings, draw))
    rows += [_row(judge, job, to_judge, store) for judge in job.judges]

    request = shown.request(media[shown.view] if shown.view else ())
    costs = [row["cost"] for row in rows if row["billed"]]
    return {
        "first_request": {"id": shown.id, "parts": [_describe(part) for part in request.parts]},
        **{
            name: sum(row[name] for row in rows)
            for name in ("calls", "input_tokens", "output_tokens")
        },
        "cost": None if None in costs else sum(costs),
        "models": rows,
    }


def _sample_media(calls: Sequence[Call]) -> dict[View, tuple[Part, ...]]:
    views = list(dict.fromkeys(call.view for call in calls if call.view))
    media = {}
    with FramePool() as pool:
        spread = views[:: max(1, len(views) // SAMPLED_VIDEOS)][:SAMPLED_VIDEOS]
        for view, loading in [(view, load_view(view, pool)) for view in spread]:
            try:
                media[view] = loading.result()
            except VideoError:
                continue  # The run will name it; it says nothing about the others' cost.
    return media


def _stored(store: ReplyStore, model: Model, calls: Sequence[Call]) -> list[Record | None]:
    keys = hash_calls(model, calls)
    return [store.find(key, call.usable) for key, call in zip(keys, calls, strict=True)]


def _row(
    model: Model, job: Job, calls: Sequence[Call], store: ReplyStore, media: float = 0
) -> Mapping[str, Any]:
    distinct = dict(zip(hash_calls(model, calls), calls, strict=True))
    new = {key: call for key, call in distinct.items() if not store.find(key, call.usable)}
    replies = [
        Reply(
            "",
            input_tokens=round(media + len(call.prompt) / CHARACTERS_A_TOKEN),
            output_tokens=CLOSED_TOKENS if call.choices and not call.must_choose else OPEN_TOKENS,
        )
        for call in new.values()
    ]
    price = find_price(model, job.limits.prices.get(model.spec))
    return {
        "model": model.spec,
        "billed": model.billed or price is not None,
        "calls": len(new),
        "input_tokens": sum(reply.input_tokens or 0 for reply in replies),
        "output_tokens": sum(reply.output_tokens or 0 for reply in replies),
        "cost": round(sum(price(reply) or 0 for reply in replies), 6) if price else None,
    }


def _tokens(parts: Sequence[Part], model: Model, view: View) -> float:
    from videoaesbench.video.pictures import duration

    def count(part: Part) -> float:
        if isinstance(part, str):
            return len(part) / CHARACTERS_A_TOKEN
        if isinstance(part, VideoFile):
            return duration(part.path) * (view.sampling.fps or 1) * VIDEO_TOKENS_A_SECOND
        if model.kind == "gemini":
            return GEMINI_FRAME_TOKENS
        return part.width * part.height / PIXELS_A_TOKEN

    return sum(map(count, parts))


def _describe(part: Part) -> str:
    if isinstance(part, Frame):
        return f"[image, {part.width}x{part.height}, {len(part.jpeg) / 1000:.0f} kB]"
    return f"[video, {part.path.name}]" if isinstance(part, VideoFile) else part
