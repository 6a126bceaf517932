"""Rating videos on the engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from videoaesbench.questions.ratings.videos import Video
from videoaesbench.runs.calls import Call, Outcome
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.views import Videos, View
from videoaesbench.tasks.rating.plan import RatingPlan, Trials, cause_of, trial_call
from videoaesbench.tasks.rating.ratings import RatedVideo


@dataclass(frozen=True)
class RatingTask:
    plan: RatingPlan
    view: View
    files: Videos

    def calls(self, video: Video) -> Sequence[Call]:
        clip = self.files.found.get(video.name)
        return self.plan.calls(video.name, self.view.of(clip)) if clip else ()

    def read(self, video: Video, outcomes: Sequence[Outcome]) -> RatedVideo:
        clip = self.files.found.get(video.name)
        rating = (
            self.plan.read(outcomes) if clip else self.plan.failed(self.files.problems[video.name])
        )
        return RatedVideo(
            rating.scores,
            rating.reasons,
            {name: why.removeprefix(f"{video.path}: ") for name, why in rating.problems.items()},
            video=video.name,
            group=video.group,
            prompt=video.prompt,
            path=str(video.path),
            digest=clip.digest if clip else None,
        )

    def summarise(self, videos: Sequence[RatedVideo]) -> Sequence[RatedVideo]:
        return videos


class _OneCall:
    """A task whose one item is a call, and whose result is that call's outcome."""

    def calls(self, call: Call) -> Sequence[Call]:
        return [call]

    def read(self, call: Call, outcomes: Sequence[Outcome]) -> Outcome:
        return outcomes[0]

    def summarise(self, outcomes: Sequence[Outcome]) -> Outcome:
        return outcomes[0]


def rate_videos(
    engine: Engine, who: Respondent, videos: Sequence[Video], task: RatingTask
) -> tuple[RatingPlan | None, Sequence[RatedVideo]]:
    """Settle the method, and rate each video by it. There is no plan if no trial was answered."""
    trials, label = Trials(who.model), f"Rating with {who.name or who.spec}"
    causes = dict.fromkeys(task.files.found, "no call was answered")

    def hold_trials(send: bool) -> None:
        for name, clip in task.files.found.items():
            call = trial_call(who.model, name, task.view.of(clip))
            outcome = engine.run(_OneCall(), [call], who, label, send=send)
            causes[name] = cause_of(outcome)
            if trials.add(outcome):
                return

    if not engine.ledger.is_empty:  # A stored trial keeps the method that these videos began with.
        hold_trials(send=False)
    if not trials.replies and not engine.dry_run:
        hold_trials(send=True)

    def begun(plan: RatingPlan | None) -> bool:
        calls = (replace(task, plan=plan).calls(video) for video in videos if plan)
        return any(engine.has_sent(who, own[1]) for own in calls if own[1:])

    guess = task.view.sampling if engine.dry_run else None
    usual = trials.plan(task.plan, guess)
    # A batch has no promise of cache hits, so its dimensions share a call. But videos keep the
    # plan that they began with, or a rerun with or without --batch would pay for them again.
    shared = trials.plan(replace(task.plan, together=True), guess)
    plans = [shared, usual] if engine.runtime.options.batch else [usual, shared]
    plan = plans[0] if usual == shared else next(filter(begun, plans), plans[0])
    if plan is None:
        task = replace(task, files=Videos({}, {**causes, **task.files.problems}))
    return plan, engine.run(replace(task, plan=plan or task.plan), videos, who, label)
