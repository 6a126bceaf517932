"""Our grades and figures as Inspect's scorers and metrics. They need only what its log holds."""

from dataclasses import replace
from math import isnan, nan

from inspect_ai.model import ContentText, GenerateConfig, Model, ModelOutput, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState

from videoaesbench.analysis.summary import summarise
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import Grade, Status, Verdict
from videoaesbench.grading.judge import read_verdict
from videoaesbench.grading.prompts import load_prompts
from videoaesbench.grading.rotation import rotations
from videoaesbench.grading.score import apply_verdicts, combine_rotations, failed
from videoaesbench.integrations.exam import with_interval
from videoaesbench.models.base import Finish, Reply
from videoaesbench.models.secrets import redact
from videoaesbench.questions.question import Question, spelt
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.tasks.quiz.judging import JudgingTask
from videoaesbench.tasks.quiz.plan import grade_outcome

OTHER_ORDERS = "other_orders"  # In a sample's store: the outputs for its rotated options.
_NEEDS_A_JUDGE = "no_judge"
_FINISHES: dict[str, Finish] = {"max_tokens": "cut_off", "content_filter": "refusal"}


@metric(scores="unreduced")
def figures() -> Metric:
    """The percentages of `summary.json`. Each epoch of a question counts as a question."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return nan
        questions, grades = [], []
        for number, each in enumerate(scores):
            id, facts = str(number), each.score.metadata or {}
            questions.append(replace(Question.from_row(each.sample_metadata or {}), id=id))
            grades.append(
                Grade(
                    id, Status(facts["status"]), score=each.score.as_float(), exact=facts["exact"]
                )
            )
        judges = facts["judges"]
        summary = summarise(questions, grades, judges=judges)
        return {
            **(with_interval("overall", summary.headline) if judges else {}),
            **with_interval("closed", summary.closed),
            "exact_match": summary.exact_match.accuracy,
            **{
                f"{field}:{name}": score.accuracy
                for field in SLICES
                for name, score in summary.by(field).items()
            },
        }

    return compute


@scorer(metrics=[figures()])
def grade(
    judge: str | list[str] | None = None, control: str | None = None, prompts: str | None = None
) -> Scorer:
    """A question's score from 0 to 1, or unscored."""
    names = list(dict.fromkeys([judge] if isinstance(judge, str) else judge or []))
    panel = {name: get_model(name, config=GenerateConfig(temperature=0)) for name in names}
    judging = JudgingTask("inspect", load_prompts(prompts))

    async def score(state: TaskState, target: Target) -> Score:
        question = Question.from_row(state.metadata)
        made = _grade(rotations(question) if control == Control.ROTATED else [question], state)
        if not question.closed and not panel:
            return Score.unscored(reason=_NEEDS_A_JUDGE, answer=made.reply, explanation=made.error)
        if made.status is Status.UNJUDGED:
            (call,) = judging.calls((question, made.reply or ""))
            verdicts = [await _verdict(name, model, call) for name, model in panel.items()]
            made = apply_verdicts(made, verdicts, names)
        if made.score is None:
            return Score.unscored(reason=made.status, answer=made.reply, explanation=made.error)
        return Score(
            value=made.score,
            answer=made.reply if made.chosen is None else spelt(made.chosen),
            explanation="\n".join(verdict.reason for verdict in made.verdicts) or made.rule,
            metadata={"status": made.status.value, "exact": made.exact, "judges": names},
        )

    return score


def _grade(orders: list[Question], state: TaskState) -> Grade:
    outputs = [state.output, *map(ModelOutput.model_validate, state.store.get(OTHER_ORDERS, []))]
    if len(outputs) != len(orders):
        return failed(orders[0], "it was not answered in every order")
    return combine_rotations(list(map(grade_outcome, orders, map(_outcome, outputs))))


def _outcome(output: ModelOutput) -> Outcome:
    if output.error or not output.choices:
        return Failure(output.error or "there is no reply; see the sample's error or limit")
    text, reason = output.completion, output.stop_reason
    # Inspect passes off a provider's "too long" error as the reply's text.
    if reason == "model_length" or (reason == "unknown" and not text.strip()):
        return Failure(f"the call ended with no reply ({reason}). {text}")
    content = output.message.content
    refused = any(isinstance(part, ContentText) and part.refusal for part in content)
    return Reply(text, "refusal" if refused else _FINISHES.get(reason, "stop"))


async def _verdict(name: str, judge: Model, call: Call) -> Verdict:
    said = ""
    for _ in range(call.tries):
        try:
            outcome = _outcome(await judge.generate(call.prompt))
        except Exception as error:  # Inspect has done its own retries. The reply must be kept.
            outcome = Failure(redact(str(error)))
        if isinstance(outcome, Failure):
            return Verdict(name, 0, None, outcome.cause)
        said = outcome.text
        if call.usable(outcome):
            return Verdict(name, 0, read_verdict(said), said)
        call = call.after(outcome)
    return Verdict(name, 0, None, said)


@metric(scores="unreduced")
def counts() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        n = sum(each.score.as_float() for each in scores)
        return {"percent": 100 * n / len(scores), "n": n, "of": len(scores)} if scores else nan

    return compute


@scorer(metrics=[counts()])
def coverage() -> Scorer:
    """Whether a question has the score that it should. Metrics never see those that don't."""

    async def score(state: TaskState, target: Target) -> Score:
        graded = (state.scores or {})["grade"]
        if graded.reason == _NEEDS_A_JUDGE:
            return Score.unscored(reason=_NEEDS_A_JUDGE)
        return Score(value=int(not isnan(graded.as_float())))

    return score
