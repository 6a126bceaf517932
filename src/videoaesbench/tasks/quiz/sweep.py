"""Taking one or more runs on the same questions from start to finish."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from videoaesbench.errors import InputError
from videoaesbench.grading.controls import Control
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.sampling import asking_order
from videoaesbench.runs.budget import Budget
from videoaesbench.runs.config import ModelOptions, SetOptions
from videoaesbench.runs.dry_run import CostEstimate, DryRun
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.runtime import Runtime
from videoaesbench.runs.schedule import Schedule, Scores, Together
from videoaesbench.tasks.quiz import run as files
from videoaesbench.tasks.quiz.config import RescoreConfig, RunConfig, command_line
from videoaesbench.tasks.quiz.deciding import UntilDecided
from videoaesbench.tasks.quiz.evaluation import Evaluation
from videoaesbench.tasks.quiz.judging import Panel
from videoaesbench.tasks.quiz.keeping import go_on_from
from videoaesbench.tasks.quiz.naming import default_folder, folder_name
from videoaesbench.tasks.quiz.plan import NO_VIDEOS, Quiz, find_videos
from videoaesbench.tasks.quiz.provenance import describe_data, library_versions, pinned_origin
from videoaesbench.tasks.quiz.settings import Settings
from videoaesbench.text import plural

FIRST_ROUND = 64  # Videos, where several services advance together with no cost limit.


def plan_runs(
    questions: QuestionSet, config: RunConfig, models: Sequence[Respondent], panel: Panel
) -> list[Evaluation]:
    """One for each model and frame count. Finds a mistyped last model before the first has run."""
    videos = NO_VIDEOS if config.control is Control.BLIND else find_videos(questions)
    Progress(config.quiet).notes(list(videos.problems.values()))
    plans = [(who, each) for who in models for each in config.each_frame_count()]
    planned: list[Evaluation] = []
    for who, each in plans:
        quiz = Quiz.of(each, who.model, videos)
        settings = panel.recorded_in(_settings(who, each, quiz))
        folder = config.out and config.out.expanduser()
        if folder and len(plans) > 1:
            folder /= folder_name(settings)
        folder = folder or default_folder(questions, settings)
        if any(folder == other.folder for other in planned):
            raise InputError(f"{who.spec} is in the sweep twice. Drop one, or name each function.")
        words = ["run", pinned_origin(questions), "--model", who.spec, *who.config.flags()]
        words += SetOptions.of(questions.loaded_with).flags() + each.flags(but=ModelOptions)
        command = command_line(words, config, panel.specs, config.out and folder)
        versions = library_versions([who, *panel.judges.values()])
        info = files.RunInfo(files.FORMAT, settings, describe_data(questions), command, versions)
        planned.append(Evaluation(folder, info, questions, panel, videos.found, (who, quiz)))
    return planned


def _settings(who: Respondent, config: RunConfig, quiz: Quiz) -> Settings:
    return Settings(
        model=who.spec,
        model_version=who.model.version,
        sampling=config.sampling,
        native_video=config.native_video,
        control=config.control,
        generation=who.generation,
        prompts=quiz.prompts,
        name=who.name,
    )


def estimate_runs(
    planned: Sequence[Evaluation], config: RescoreConfig, runtime: Runtime
) -> CostEstimate:
    """Sends nothing and writes nothing. Stored replies aren't counted again."""
    dry_run = DryRun(runtime.pool)
    for run in planned:
        run.rehearse(config.audit, Engine(run.folder, runtime, dry_run))
    return dry_run.estimate()


@dataclass
class Sweep:
    """Services advance together. Other models take turns, since each may need the whole GPU."""

    runs: Sequence[Evaluation]
    config: RescoreConfig
    runtime: Runtime
    until_decided: bool = False
    errors: dict[Evaluation, InputError] = field(default_factory=dict)

    def conduct(self, save: Callable[[Evaluation, files.Run], None]) -> None:
        """`save` is called while the run's folder is still claimed."""
        for run in self.runs if self.runtime.budget.limit is not None else ():
            with suppress(InputError):  # The run itself will name what is wrong.
                Engine(run.folder, self.runtime).foresee(partial(run.rehearse, self.config.audit))
        together = [run for run in self.runs if self.until_decided or _is_hosted(run)]
        for group in [together, *([run] for run in self.runs if run not in together)]:
            if group:
                self._conduct_together(group, save)
        ledgers = [run.engine.ledger for run in self._sound(self.runs)]
        if reused := sum(ledger.reused_calls for ledger in ledgers):
            made = f"and made {sum(ledger.new_calls for ledger in ledgers):,}"
            self.runtime.progress.note(f"Reused {plural(reused, 'stored call')}, {made}.")

    def _conduct_together(
        self, group: Sequence[Evaluation], save: Callable[[Evaluation, files.Run], None]
    ) -> None:
        with ExitStack() as claims:
            for run in group:
                with self._surviving(run):
                    claims.enter_context(files.claim(run.folder))
                    files.begin(run.folder, run.info)
                    if run.copied_from:
                        go_on_from(run.copied_from, run.folder)
                    run.start(Engine(run.folder, self.runtime), self.config.audit)
            self._ask_in_rounds(group)
            for run in self._sound(group):
                with self._surviving(run):
                    if files.has_results(run.folder):
                        run.engine.require_a_reply()  # A mistyped model mustn't replace them.
                    save(run, run.finish())
                    run.engine.require_a_reply()

    def _ask_in_rounds(self, group: Sequence[Evaluation]) -> None:
        order = asking_order(group[0].questions, self.config.seed)
        schedule, asked = self._schedule(group, order), dict.fromkeys(group, 0)
        while targets := schedule.next_round([_scores(run, order[: asked[run]]) for run in group]):
            asking = {}
            for run, target in zip(group, targets, strict=True):
                if run not in self.errors and target > asked[run]:
                    asking[run], asked[run] = list(chain(*order[asked[run] : target])), target
            (self._ask_in_batches if self.config.batch else self._ask)(asking)
        if isinstance(schedule, UntilDecided):
            for run in group:
                run.stop_at(list(chain(*order[: asked[run]])), schedule.looks)

    def _ask(self, asking: Mapping[Evaluation, Sequence[Question]]) -> None:
        for run, questions in asking.items():
            self._make_room_for(run)
            with self._surviving(run):
                run.ask(questions)

    def _ask_in_batches(self, asking: Mapping[Evaluation, Sequence[Question]]) -> None:
        """Every run's batches go before any is waited for, so a sweep takes one run's time."""
        shares = {run: 1 / (len(asking) - done) for done, run in enumerate(asking)}
        for run in asking:
            with self._surviving(run):
                run.submit_answers(asking[run], shares[run])
        for run in self._sound([*asking]):
            with self._surviving(run):
                run.answer(asking[run])
                run.submit_verdicts(asking[run], shares[run])
        for run in self._sound([*asking]):
            with self._surviving(run):
                run.judge(asking[run])

    def _schedule(self, group: Sequence[Evaluation], order: list[list[Question]]) -> Schedule:
        if self.until_decided:
            return UntilDecided(order)
        budget = self.runtime.budget
        if self.config.batch:
            first_round = max(1, int(len(order) * self._affordable_share(group)))
            return Together(len(order), budget, first_round, slow=True)
        first_round = FIRST_ROUND if len(group) > 1 else len(order)
        return Together(len(order), budget, first_round if budget.limit is None else 1)

    def _affordable_share(self, group: Sequence[Evaluation]) -> float:
        """By a dry run. A limit that is too low for all should buy whole results on a part."""
        budget = self.runtime.budget
        if budget.limit is None:
            return 1
        try:
            cost = estimate_runs(
                self._sound(group), self.config, replace(self.runtime, budget=Budget(None))
            ).cost
        except InputError:
            return 1  # The run itself will name what is wrong.
        left = budget.limit - budget.spent
        return 0.8 * left / cost if cost and cost > left else 1

    def _sound(self, group: Sequence[Evaluation]) -> list[Evaluation]:
        return [run for run in group if run not in self.errors]

    @contextmanager
    def _surviving(self, run: Evaluation) -> Iterator[None]:
        """One bad checkpoint shouldn't waste the night."""
        try:
            yield
        except InputError as error:
            if len(self.runs) == 1:
                raise
            self.errors[run] = error
            self.runtime.progress.note(f"Error in {run.folder}: {error}")

    def _make_room_for(self, run: Evaluation) -> None:
        needed = [run.model and run.model[0], *run.panel.judges.values()]
        for other in self.runs:
            if other.model and other.model[0] not in needed and not _is_hosted(other):
                other.model[0].unload()


def _is_hosted(run: Evaluation) -> bool:
    return bool(run.model and run.model[0].model.billed)


def _scores(run: Evaluation, videos: Sequence[Sequence[Question]]) -> Scores:
    return [[run.score_of(question) for question in video] for video in videos]
