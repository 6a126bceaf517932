"""What several runs have in common, and how their settings differ."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from videoaesbench.analysis.scores import Observation
from videoaesbench.analysis.summary import Summary
from videoaesbench.grading.controls import Control
from videoaesbench.grading.grade import Grade
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import Subset


@dataclass(frozen=True)
class ScoredRun:
    """A run, as far as a comparison needs it."""

    name: str  # Its key in a comparison.
    label: str  # What tables and charts call it.
    model: str  # Its name, without the settings.
    questions: Sequence[Question]
    grades: Sequence[Grade]  # In the order of the questions.
    summary: Summary
    settings: Mapping[str, object] = field(default_factory=dict)  # As `flatten` gives them.
    videos: Mapping[str, str] = field(default_factory=dict)  # Content hashes by name, if known.
    cost: float | None = None
    looks: int = 1  # How often its scores were looked at, to decide whether to go on.
    set_name: str = ""

    @property
    def control(self) -> Control | None:
        return self.summary.control

    @property
    def marks(self) -> list[str]:
        """What a reader must know beside its score, and its label doesn't say."""
        marks = {
            f"{self.control} control": self.control,
            "incomplete": not self.summary.complete,
            "subset": self.summary.subset and not is_nearly_whole(self.summary.subset),
        }
        return [mark for mark, holds in marks.items() if holds and mark not in self.label]

    @cached_property
    def scores(self) -> dict[str, Observation]:
        """The questions that count toward this run's score, by id."""
        return {
            question.id: Observation(question, grade)
            for question, grade in zip(self.questions, self.grades, strict=True)
            if grade.score is not None and (question.closed or not self.summary.closed_only)
        }


def is_nearly_whole(subset: Subset) -> bool:
    """Whether all that it lacks is a few rows that couldn't be asked."""
    few = subset.skipped <= max(5, 0.02 * subset.of) and subset.skipped < subset.n
    return few and subset.n + subset.skipped == subset.of


@dataclass(frozen=True)
class Common:
    questions: list[Question]
    grades: list[list[Grade]]  # For each run, in the order of the questions.
    changed: int  # Ids that every run scored, but that don't name the same question in all.


def common_questions(runs: Sequence[ScoredRun]) -> Common:
    tables = [run.scores for run in runs]
    everywhere = set(tables[0]).intersection(*tables)
    shared = [key for key in tables[0] if key in everywhere]
    if on_one_set(runs):
        kept, questions = shared, [tables[0][key].question for key in shared]
    else:
        versions = {key: [table[key].question for table in tables] for key in shared}
        kept = [key for key in shared if same_question(versions[key], runs)]
        questions = [max(versions[key], key=_labels) for key in kept]  # One may lack labels.
    grades = [[table[key].grade for key in kept] for table in tables]
    return Common(questions, grades, len(shared) - len(kept))


def comparable(runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """The runs to rank together, where a trial on ten questions mustn't cut the rest down to ten.

    Two that have the most in common with the others come first. Any other joins them if over half
    of their questions stay common to all.
    """
    scored = {run.name: [(key, q.question) for key, (q, _) in run.scores.items()] for run in runs}
    uses = Counter(chain(*scored.values()))
    lead, *others = sorted(runs, key=lambda run: -sum(uses[key] - 1 for key in scored[run.name]))
    shared = {run.name: _shared_ids(lead, run) for run in others}
    common, fewest = set(lead.scores), max(map(len, shared.values()), default=0) / 2
    kept = {lead.name}
    for run in sorted(others, key=lambda run: -len(shared[run.name])):
        # A run that stopped early is tested pair by pair, and so costs the others nothing.
        if len(left := common & shared[run.name]) > fewest * (run.looks == 1):
            common = left
            kept.add(run.name)
    return [run for run in runs if run.name in kept]


def on_same_questions(a: ScoredRun, b: ScoredRun) -> bool:
    return len(a.scores) == len(b.scores) == len(_shared_ids(a, b))


def _shared_ids(a: ScoredRun, b: ScoredRun) -> set[str]:
    if on_one_set([a, b]):
        return a.scores.keys() & b.scores.keys()
    return {question.id for question in common_questions([a, b]).questions}


def on_one_set(runs: Sequence[ScoredRun]) -> bool:
    """Whether they have the very same questions and videos, which spares matching each."""
    return all((run.questions, run.videos) == (runs[0].questions, runs[0].videos) for run in runs)


def _labels(question: Question) -> int:
    return bool(question.aspect) + bool(question.dimension) + bool(question.source)


def same_question(versions: Sequence[Question], runs: Sequence[ScoredRun]) -> bool:
    """Whether each run's version has the same words, key and videos.

    Videos go by their content. A run that never opened them has only their names to go by.
    """
    if len({(q.type, q.question, q.options, q.answer) for q in versions}) > 1:
        return False
    contents = [tuple(map(run.videos.get, q.videos)) for q, run in zip(versions, runs, strict=True)]
    known = [content for content in contents if None not in content]
    if len(set(known)) > 1:
        return False
    return len(known) == len(runs) or len({question.videos for question in versions}) == 1


def differences(runs: Sequence[ScoredRun]) -> dict[str, dict[str, object]]:
    """Each setting that isn't the same in every run, with each run's value."""
    settings = {run.name: run.settings for run in runs}
    names = dict.fromkeys(name for own in settings.values() for name in own)
    values = {name: {run: own.get(name) for run, own in settings.items()} for name in names}
    return {
        name: own
        for name, own in values.items()
        if len({json.dumps(value, default=str) for value in own.values()}) > 1
    }


def flatten(settings: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", list(value) if isinstance(value, tuple) else value
