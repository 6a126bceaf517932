"""Putting open-ended replies before the judges, once they have passed their audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from videoaesbench.errors import InputError
from videoaesbench.grading import claims
from videoaesbench.grading.grade import AuditResult, Grade, Status, Verdict
from videoaesbench.grading.judge import (
    VERDICTS,
    audit_cases,
    judge_prompt,
    read_verdict,
    verdict_reminder,
)
from videoaesbench.grading.prompts import PROMPTS, load_prompts
from videoaesbench.grading.score import HUMAN, apply_verdicts
from videoaesbench.models.base import Reply
from videoaesbench.questions.question import Question
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.respondents import Respondent, open_respondents
from videoaesbench.tasks.quiz.config import RescoreConfig
from videoaesbench.tasks.quiz.settings import Settings

VERDICT_TRIES = 3
SMALL_JUDGE = 3_000_000_000  # Parameters. A local judge with fewer is asked claim by claim.
# A judge that gets most of either kind wrong can't tell a right reply from none.
DECISIVE_CASES = {"reference": "the reference itself", "empty": "an empty reply"}

Answer = tuple[Question, str]


@dataclass(frozen=True)
class JudgingTask:
    """The `Task` that has one judge grade answers."""

    judge: str
    prompts: Mapping[str, str]
    rounds: int = 1
    urgent: bool = False

    def calls(self, answer: Answer) -> list[Call]:
        question, reply = answer
        prompt = judge_prompt(question, reply, self.prompts)
        call = Call(
            question.id,
            prompt,
            choices=VERDICTS,
            must_choose=True,
            usable=lambda verdict: _points(verdict) is not None,
            tries=VERDICT_TRIES,
            retry_prompt=lambda verdict: prompt + verdict_reminder(verdict),
            urgent=self.urgent,
        )
        return [replace(call, draw=draw) for draw in range(self.rounds)]

    def read(self, answer: Answer, outcomes: Sequence[Outcome]) -> list[Verdict]:
        return [
            Verdict(self.judge, draw, _points(outcome), _reason(outcome))
            for draw, outcome in enumerate(outcomes)
        ]

    def summarise(self, verdicts: Sequence[list[Verdict]]) -> Sequence[list[Verdict]]:
        return verdicts


def _points(outcome: Outcome) -> int | None:
    if isinstance(outcome, Reply) and outcome.finish == "stop":
        return read_verdict(outcome.text)
    return None


def _reason(outcome: Outcome) -> str:
    if isinstance(outcome, Failure):
        return outcome.cause
    if outcome.finish == "cut_off":
        return f"cut off; raise --judge-max-tokens. {outcome.text}"
    return outcome.text


@dataclass(frozen=True)
class ClaimJudging:
    """The `Task` that has a small judge weigh each claim of the reference against an answer."""

    judge: str
    rounds: int = 1

    def calls(self, answer: Answer) -> list[Call]:
        question, reply = answer
        reference = str(question.answer)
        if not (claims.in_latin_script(reference) and claims.in_latin_script(reply)):
            return []
        return [
            Call(
                question.id,
                prompt,
                choices=claims.YES_NO,
                weigh=True,
                max_tokens=1,
                usable=_is_weighed,
            )
            for claim in claims.split_claims(reference)
            for prompt in claims.claim_prompts(claim, reply)
        ]

    def read(self, answer: Answer, outcomes: Sequence[Outcome]) -> list[Verdict]:
        """Probabilities don't vary, so every round has the same verdict."""
        points, reason = _weigh_claims(str(answer[0].answer), outcomes)
        return [Verdict(self.judge, draw, points, reason, True) for draw in range(self.rounds)]

    def summarise(self, verdicts: Sequence[list[Verdict]]) -> Sequence[list[Verdict]]:
        return verdicts


def _is_weighed(reply: Reply) -> bool:
    return claims.support(reply.probabilities) is not None


def _weigh_claims(reference: str, outcomes: Sequence[Outcome]) -> tuple[int | None, str]:
    if not outcomes:
        return None, "a small judge reads only English. Choose a larger or a hosted --judge."
    shares = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            return None, outcome.cause
        if (share := claims.support(outcome.probabilities)) is None:
            return None, "it answered neither yes nor no. Choose another --judge."
        shares.append(share)
    each = claims.split_claims(reference)
    passages = len(shares) // len(each)
    supports = [max(shares[start : start + passages]) for start in range(0, len(shares), passages)]
    return claims.points_for(supports), claims.explain(each, supports)


@dataclass(frozen=True)
class Panel:
    """A run's judges, by the names that their verdicts carry."""

    judges: Mapping[str, Respondent]
    prompts: Mapping[str, str]
    rounds: int = 1
    with_people: bool = False

    @classmethod
    def of(cls, config: RescoreConfig, models: Sequence[Respondent] = ()) -> "Panel":
        """A judge that is one of `models` shares its weights in memory, and its key."""
        named = config.distinct_judges
        machines = [judge for judge in named if judge.spec != HUMAN]
        judges: dict[str, Respondent] = {}
        for judge in open_respondents(machines, config.judge_settings, config.seed, "--judge-"):
            name = judge.spec if judge.spec not in judges else judge.name
            if name is None or name in judges:
                raise InputError(f'two judges are both {judge.spec}. Add "name=NAME" after one.')
            judges[name] = next((model for model in models if _same(model, judge)), judge)
        return cls(judges, load_prompts(config.prompts), config.rounds, machines != named)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.judges, *([HUMAN] if self.with_people else []))

    @property
    def specs(self) -> list[str]:
        return [judge.spec for judge in self.judges.values()] + [HUMAN] * self.with_people

    def recorded_in(self, settings: Settings) -> Settings:
        generations = {name: judge.generation for name, judge in self.judges.items()}
        first = next(iter(generations.values()), settings.judge_generation)
        return replace(
            settings,
            prompts={**settings.prompts, "judge": self.prompts["judge"]},
            judges=self.names,
            judge_versions=tuple(judge.model.version for judge in self.judges.values()),
            judge_rounds=self.rounds,
            claim_judges=tuple(filter(self._by_claims, self.judges)),
            judge_generation=first,
            other_judge_generations={n: each for n, each in generations.items() if each != first},
        )

    def judge(
        self,
        engine: Engine,
        questions: Sequence[Question],
        grades: Sequence[Grade],
        send: bool = True,
    ) -> list[Grade]:
        waiting = _unjudged(questions, grades)
        answers = list(waiting.values())
        by_judge = [
            engine.run(self._task(name, self.rounds), answers, judge, "Judging", send=send)
            for name, judge in self.judges.items()
        ]
        judged = list(grades)
        for place, *own in zip(waiting, *by_judge, strict=True) if by_judge else ():
            verdicts = [verdict for each in own for verdict in each]
            judged[place] = apply_verdicts(grades[place], verdicts, self.names)
        return judged

    def submit(
        self, engine: Engine, questions: Sequence[Question], grades: Sequence[Grade], share: float
    ) -> None:
        """Send every judge's batches, before `judge` waits for any."""
        answers = list(_unjudged(questions, grades).values())
        for done, (name, judge) in enumerate(self.judges.items()):
            own = share / (len(self.judges) - done)
            engine.submit(self._task(name, self.rounds), answers, judge, own)

    def audit(self, engine: Engine, questions: Sequence[Question], size: int) -> list[AuditResult]:
        """Raises `InputError` for a judge that can't be reached, before any answer is paid for."""
        cases = audit_cases(questions, size)
        answers = [(case.question, case.reply) for case in cases]
        results = []
        for name, judge in self.judges.items():
            verdicts = engine.run(self._task(name, 1, True), answers, judge, "Auditing the judge")
            silent = cases and judge.spec not in engine.ledger.replied
            if silent and not (engine.dry_run or engine.runtime.budget.exhausted):
                cause = verdicts[0][0].reason
                raise InputError(f"judge {name}: {cause.removeprefix(f'{judge.spec}: ')}")
            results += [
                AuditResult(name, case.name, case.question.id, case.expected, verdict.points)
                for case, (verdict,) in zip(cases, verdicts, strict=True)
            ]
        return results

    def _task(self, name: str, rounds: int, urgent: bool = False) -> JudgingTask | ClaimJudging:
        if self._by_claims(name):
            return ClaimJudging(name, rounds)
        return JudgingTask(name, self.prompts, rounds, urgent)

    def _by_claims(self, name: str) -> bool:
        """A user's own template is always used, whatever the judge's size."""
        if self.prompts["judge"] != PROMPTS["judge"]:
            return False
        return (self.judges[name].model.parameter_count or SMALL_JUDGE) < SMALL_JUDGE


def _unjudged(questions: Sequence[Question], grades: Sequence[Grade]) -> dict[int, Answer]:
    """By their places."""
    return {
        place: (question, grade.reply or "")
        for place, (question, grade) in enumerate(zip(questions, grades, strict=True))
        if grade.status is Status.UNJUDGED
    }


def _same(model: Respondent, judge: Respondent) -> bool:
    own = judge.config.key_env or judge.config.price not in (None, model.config.price)
    return not own and model.key == judge.key


def audit_failure(audit: Sequence[AuditResult]) -> str | None:
    """Why the judges' verdicts can't count, if they can't."""
    for judge in dict.fromkeys(result.judge for result in audit):
        for case, in_words in DECISIVE_CASES.items():
            own = [r for r in audit if (r.judge, r.case) == (judge, case) and r.points is not None]
            wrong = sum(result.points != result.expected for result in own)
            if wrong > len(own) / 2:
                return (
                    f"{judge} failed its audit: it misgraded {in_words} {wrong} of {len(own)} "
                    "times. Choose another --judge, or give --audit 0 to count it all the same."
                )
    return None
