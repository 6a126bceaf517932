"""Having a model give each question a dimension inside its known aspect."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.grading.reading import read_choice
from videoaesbench.models.base import Reply
from videoaesbench.questions.dimensions import LABELS_FOR, DimensionLabel
from videoaesbench.questions.question import LETTERS, Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.taxonomy import ASPECTS, DIMENSIONS, MEANINGS, QuestionType
from videoaesbench.questions.write import as_jsonl, question_file
from videoaesbench.runs.calls import Call, Failure, Outcome
from videoaesbench.runs.respondents import Respondent
from videoaesbench.tasks.config import LabelConfig
from videoaesbench.tasks.quiz.provenance import pinned_origin
from videoaesbench.tasks.writing import Written, writing
from videoaesbench.text import one_line

TRIES = 3


@dataclass(frozen=True)
class LabelCounts:
    questions: int
    model_labelled: int
    already_labelled: int
    by_dimension: dict[str, int]


@dataclass(frozen=True)
class Labelling:
    """The `Task`. It sums up as the labelled questions by id, and why the others aren't."""

    labeller: str

    def calls(self, question: Question) -> list[Call]:
        return [_call(question)]

    def read(self, question: Question, outcomes: Sequence[Outcome]) -> Question | str:
        (outcome,) = outcomes
        if isinstance(outcome, Failure):
            return f"{question.id}: {outcome.cause}"
        if dimension := _read_dimension(question, outcome):
            return _with_dimension(question, dimension, self.labeller)
        return f"{question.id}: no dimension in the reply: {one_line(outcome.text)}"

    def summarise(self, read: Sequence[Question | str]) -> tuple[dict[str, Question], list[str]]:
        labelled = {each.id: each for each in read if isinstance(each, Question)}
        return labelled, [each for each in read if isinstance(each, str)]


def label_questions(
    questions: QuestionSet, who: Respondent, config: LabelConfig, out: Path
) -> Written[LabelCounts]:
    """A question that has a dimension keeps it. One that gets no valid label is written without."""
    if out.exists() and Path(questions.origin).resolve() == out.resolve():
        raise InputError(f"{out} is the set that is being labelled. Choose another --out.")
    bare = [question for question in questions if not question.dimension]
    with writing(out, config, who) as (engine, output):
        labelled, problems = engine.run(Labelling(who.spec), bare, who, "Labelling")
        engine.require_a_reply()
        engine.confirm()
        rows = [_naming_its_set(labelled.get(q.id, q), questions) for q in questions]
        if labelled or not (bare and out.exists()):  # Earlier labels are better than none.
            # Videos from the Hub or a zip lie in this machine's cache, so they keep their names.
            cached = questions.folders.confined or not questions.folders.roots
            output.write(as_jsonl(rows) if cached else question_file(out, rows, questions.locate))
    found = Counter(question.dimension for question in labelled.values())
    by_dimension = {name: found[name] for name in DIMENSIONS if found[name]}
    counts = LabelCounts(len(rows), len(labelled), len(rows) - len(bare), by_dimension)
    return Written(out, counts, problems, engine.ledger.usage)


def _candidates(question: Question) -> tuple[str, ...]:
    return ASPECTS.get(question.aspect or "", DIMENSIONS)


def _in_words(dimension: str) -> str:
    return dimension.replace("_", " ")


def _call(question: Question) -> Call:
    candidates = _candidates(question)
    listed = [f"{LETTERS[i]}. {_in_words(d)}: {MEANINGS[d]}" for i, d in enumerate(candidates)]
    quiz = [question.question, *(f"- {option}" for option in question.options)]
    prompt = "\n".join(
        [
            "Below is a quiz question about a video. Don't answer it.\n",
            *quiz,
            "\nWhich one of these sides of the video's aesthetics does that question test?",
            *listed,
            "Reply with its name only.",
        ]
    )
    return Call(
        question.id,
        prompt,
        choices=tuple(map(_in_words, candidates)),
        must_choose=True,
        usable=partial(_names_a_dimension, question),
        tries=TRIES,
    )


def _names_a_dimension(question: Question, reply: Reply) -> bool:
    return _read_dimension(question, reply) is not None


def _read_dimension(question: Question, reply: Reply) -> str | None:
    if reply.finish != "stop":
        return None
    candidates = _candidates(question)
    text = re.sub("(?i)colour", "color", _in_words(reply.text)).replace("&", "and")
    chosen = read_choice(text, QuestionType.SINGLE_CHOICE, list(map(_in_words, candidates))).chosen
    return candidates[LETTERS.index(chosen[0])] if isinstance(chosen, tuple) else None


def _with_dimension(question: Question, dimension: str, labeller: str) -> Question:
    credit = {"dimension_labelled_by": "model", "labelling_model": labeller}
    return DimensionLabel(dimension, credit).put_on(question)


def _naming_its_set(question: Question, questions: QuestionSet) -> Question:
    """A run on the labelled file then is a run on that set, and finds its replies."""
    origin = pinned_origin(questions)
    on_hub = {LABELS_FOR: origin} if origin.startswith("hf:") else {}
    return replace(question, extra={"labelled_from": questions.name, **question.extra, **on_hub})
