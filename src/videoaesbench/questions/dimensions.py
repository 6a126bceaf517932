"""Dimensions as labels that can be put on a set, or on the questions of a finished run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_text, fold, is_blank, quoted
from videoaesbench.questions.labels import known_label
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.tables import read_table
from videoaesbench.questions.taxonomy import ASPECT_OF

LABELS_FOR = "labels_for"  # The field in which a labelled row names its set on the Hub.
_CREDIT = ("dimension_labelled_by", "labelling_model")


@dataclass(frozen=True)
class DimensionLabel:
    dimension: str
    credit: Mapping[str, str]  # Says so if a model chose it.
    question: str = ""  # Where it is known, it guards against another set with the same ids.

    @staticmethod
    def of(question: Question) -> "DimensionLabel | None":
        credit = {name: question.extra[name] for name in _CREDIT if name in question.extra}
        dimension = question.dimension
        return DimensionLabel(dimension, credit, question.question) if dimension else None

    def fits(self, question: Question) -> bool:
        return self.question in ("", question.question) or (
            fold(self.question) == fold(question.question)
        )

    def put_on(self, question: Question) -> Question:
        others = {name: value for name, value in question.extra.items() if name not in _CREDIT}
        return replace(
            question,
            dimension=self.dimension,
            aspect=question.aspect or ASPECT_OF.get(self.dimension),
            extra={**others, **self.credit},
        )


def read_labels(path: Path) -> dict[str, DimensionLabel]:
    """By id, from what `label` writes or from any table of `id` and `dimension`."""
    table = read_table(path, {"id", "dimension"})
    labels: dict[str, DimensionLabel] = {}
    for row in table.rows:
        place = f"{table.name}, {row.place}"
        if row.fault:
            raise InputError(f"{place}: {row.fault}")
        cells = {fold(name): as_text(value) for name, value in row.cells.items()}
        if is_blank(written := cells.get("dimension", "")):
            continue
        if not (id := cells.get("id")):
            raise InputError(f"{place}: it has no id.")
        credit = {name: value for name in _CREDIT if (value := cells.get(fold(name)))}
        dimension = known_label("dimension", written) or written
        label = DimensionLabel(dimension, credit, cells.get("question", ""))
        if labels.setdefault(id, label).dimension != dimension:
            raise InputError(f"{place}: the id {quoted(id)} already has another dimension.")
    if not labels:
        raise table.puzzled("no row has a dimension", "It needs the columns id and dimension.")
    return labels


def hub_set_of(questions: Sequence[Question]) -> str | None:
    """The set on the Hub that every one of these rows labels."""
    named = {str(question.extra.get(LABELS_FOR)) for question in questions}
    return named.pop() if len(named) == 1 and min(named).startswith("hf:") else None


def as_labelled(original: QuestionSet, labelled: QuestionSet) -> QuestionSet:
    """The original set with the file's labels. A file that changes more is a set of its own."""
    own = {question.id: question for question in labelled}
    asked = {question.id: _content(question) for question in original}
    if labelled.problems or any(_content(q) != asked.get(q.id) for q in labelled):
        return replace(labelled, folders=original.folders)
    kept = [own[question.id] for question in original if question.id in own]
    whole = len(kept) == len(original)
    part = original.narrowed(kept, original.bad_rows if whole else (), f"in {labelled.name}")
    return replace(part, origin=labelled.origin, sha256=labelled.sha256)


def _content(question: Question) -> object:
    return question.videos, question.type, question.question, question.options, question.answer
