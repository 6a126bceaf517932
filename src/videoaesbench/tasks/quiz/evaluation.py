"""One run under way: audit the judges, ask, judge, and hand over the grades."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from videoaesbench.grading.grade import AuditResult, Grade, Status
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import Subset
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.usage import Usage
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz.judging import Panel, audit_failure
from videoaesbench.tasks.quiz.plan import Quiz
from videoaesbench.tasks.quiz.run import RESULTS, Run, RunInfo
from videoaesbench.text import one_line, plural

CAUSES_SHOWN = 5


@dataclass(eq=False)
class Evaluation:
    """Has either a `model` and its `quiz`, or `answers` that were made elsewhere."""

    folder: Path
    info: RunInfo
    questions: Sequence[Question]
    panel: Panel
    videos: Mapping[str, Clip]
    model: tuple[Respondent, Quiz] | None = None
    answers: Mapping[str, Grade] = field(default_factory=dict)
    answers_usage: Usage = field(default_factory=Usage)
    audit: Sequence[AuditResult] = ()
    grades: dict[str, Grade] = field(default_factory=dict)
    copied_from: Path | None = None  # The run whose stored replies it goes on from.
    engine: Engine = field(init=False)

    def rehearse(self, audit_size: int, dry_engine: Engine) -> None:
        """Go through every call, and leave this run as it is."""
        copy = replace(self, grades={})
        copy.engine = dry_engine
        copy.ask(self.questions)
        self.panel.audit(dry_engine, self.questions, audit_size)

    def start(self, engine: Engine, audit_size: int) -> None:
        """Finds a bad judge before any answer is paid for."""
        self.engine = engine
        if engine.runtime.budget.limit is not None:  # What is stored counts from the start.
            self.ask(self.questions, send=False)
        if self.panel.judges:
            self.audit = self.panel.audit(engine, self.questions, audit_size)
        if self.panel.judges and (failure := audit_failure(self.audit)):
            engine.runtime.progress.note(f"Open-ended questions will stay unjudged. {failure}")

    def ask(self, questions: Sequence[Question], send: bool = True) -> None:
        self.answer(questions, send)
        self.judge(questions, send)

    def answer(self, questions: Sequence[Question], send: bool = True) -> None:
        if self.model:
            who, quiz = self.model
            grades = self.engine.run(quiz, questions, who, "Answering", send=send)
        else:
            grades = [self.answers[question.id] for question in questions]
        self.grades.update((grade.id, grade) for grade in grades)

    def judge(self, questions: Sequence[Question], send: bool = True) -> None:
        if self.engine.dry_run or not audit_failure(self.audit):
            grades = self.panel.judge(self.engine, questions, self._grades_of(questions), send)
            self.grades.update((grade.id, grade) for grade in grades)

    def submit_answers(self, questions: Sequence[Question], share: float) -> None:
        """Send the batches that `answer` will wait for, on that `share` of the money."""
        if self.model:
            self.engine.submit(self.model[1], questions, self.model[0], share)

    def submit_verdicts(self, questions: Sequence[Question], share: float) -> None:
        if not audit_failure(self.audit):
            self.panel.submit(self.engine, questions, self._grades_of(questions), share)

    def _grades_of(self, questions: Sequence[Question]) -> list[Grade]:
        return [self.grades[question.id] for question in questions]

    def score_of(self, question: Question) -> float | None:
        """So far, as its summary would count it."""
        counts = question.id in self.grades and (question.closed or self.panel.names)
        return self._final(question, ()).score if counts else None

    def stop_at(self, asked: Sequence[Question], looks: int) -> None:
        """Its place was settled on these questions, so they are all that the run is about."""
        data, ids = self.info.data, {question.id for question in asked}
        if len(ids) < len(self.questions):
            part = data.subset or Subset(0, len(self.questions), "")
            by = ", ".join(filter(None, [part.by, "until decided"]))
            data = replace(data, subset=replace(part, n=len(ids), by=by))
        self.questions = [question for question in self.questions if question.id in ids]
        self.videos = {n: self.videos[n] for q in asked for n in q.videos if n in self.videos}
        self.info = replace(self.info, data=data, looks=looks)

    def finish(self) -> Run:
        engine, ledger = self.engine, self.engine.ledger
        engine.confirm()
        stops = engine.stops
        grades = [self._final(question, stops) for question in self.questions]
        instance = engine.instance(self.model[0]) if self.model else None
        info = replace(
            self.info,
            settings=replace(
                self.info.settings, model_instance=instance or self.info.settings.model_instance
            ),
            sent=[*self.info.sent, *ledger.sent],
            served_by=sorted({*self.info.served_by, *ledger.served_by}),
        )
        notes = _notes(stops, grades) + engine.notes
        usage = self.answers_usage.plus(ledger.usage)
        return Run(self.folder, info, self.questions, grades, self.videos, self.audit, usage, notes)

    def _final(self, question: Question, stops: Sequence[str]) -> Grade:
        grade = self.grades.get(question.id) or Grade(question.id, Status.NOT_ASKED)
        if grade.status is Status.NOT_ASKED and self.model and stops:
            return replace(grade, error=stops[0])
        failure = audit_failure(self.audit) if not question.closed and self.panel.judges else None
        if failure and (grade.verdicts or grade.status is Status.UNJUDGED):
            return replace(grade, status=Status.UNJUDGED, score=None, verdicts=(), error=failure)
        return grade


def _notes(stops: Sequence[str], grades: Sequence[Grade]) -> list[str]:
    """Why the run is incomplete, commonest cause first."""
    causes = Counter(
        grade.error
        for grade in grades
        if grade.error and not any(grade.error in stop or stop in grade.error for stop in stops)
    )
    notes = [f"Stopped: {stop}" for stop in stops]
    commonest = causes.most_common(CAUSES_SHOWN)
    notes += [f"{plural(count, 'question')}: {one_line(why, 400)}" for why, count in commonest]
    if len(causes) > CAUSES_SHOWN:
        notes.append(f"{plural(len(causes) - CAUSES_SHOWN, 'more cause')} in {RESULTS}.")
    return notes
