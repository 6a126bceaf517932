"""A person's edit of a draft: checking it in plain words, and saying what it changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, zip_longest

from pydantic import BaseModel

from videoaesbench.questions.open import open_set
from videoaesbench.questions.question import LETTERS, Question, spelt
from videoaesbench.review.exam import LONGEST_TEXT
from videoaesbench.review.queue import Refused


class DraftEdit(BaseModel):
    """The fields of a row that people may change."""

    question: str
    options: list[str] | None = None
    answer: bool | str | list[str]

    @classmethod
    def of(cls, question: Question) -> "DraftEdit":
        return cls.model_validate(question.to_row())

    def applied_to(self, question: Question) -> Question:
        """Raises ValueError where no question results."""
        return Question.from_row(question.to_row() | self.model_dump())


@dataclass(frozen=True)
class DraftChange:
    part: str  # Such as "Option B".
    old: str
    new: str


def changes(old: Question, new: Question, with_key: bool) -> list[DraftChange]:
    parts = [DraftChange("Question", old.question, new.question)]
    options = zip_longest(old.options, new.options, fillvalue="")
    for letter, texts in zip(LETTERS, options, strict=False):
        parts.append(DraftChange(f"Option {letter}", *texts))
    if with_key:
        name = "Key" if new.closed else "Reference"
        parts.append(DraftChange(name, spelt(old.answer), spelt(new.answer)))
    return [change for change in parts if change.old != change.new]


def edited(question: Question, edit: DraftEdit) -> Question:
    """The question as `run` will read it from the export, which is what people must accept."""
    if slip := next(_slips(question, edit), None):
        raise Refused(slip)
    try:
        typed = edit.applied_to(question)
    except ValueError as error:
        raise Refused(f"This can't be saved: {error}.") from None
    found = open_set([typed], need_videos=False)
    if not found or found[0].type is not typed.type:
        raise Refused(
            "This wouldn't be read as the same kind of question. Write each option in plain words."
            if typed.closed
            else "Write the reference answer out in words."
        )
    read = found[0]
    # The reader drops an option's own letter, but it also sorts options by the letters they carry.
    pairs = zip_longest(typed.options, read.options, fillvalue="\0")
    moved = not all(before.strip().endswith(after) for before, after in pairs)
    if moved or (typed.closed and read.answer != typed.answer):
        raise Refused("Leave out the letters or numbers before the options: the page adds its own.")
    if slip := next(_slips(question, DraftEdit.of(read)), None):
        raise Refused(slip)
    return read


def _slips(question: Question, edit: DraftEdit) -> Iterator[str]:
    options = dict(zip(LETTERS, edit.options or [], strict=False))
    texts = {"The question": edit.question} | {f"Option {x}": text for x, text in options.items()}
    if not question.closed:
        texts["The reference answer"] = str(edit.answer)
    for name, text in texts.items():
        if not text.strip():
            yield f"{name} is empty. Write it, or discard the changes."
        if len(text) > LONGEST_TEXT:
            yield f"{name} is too long. The limit is {LONGEST_TEXT:,} characters."
        if text.encode(errors="ignore").decode() != text:
            yield f"{name} holds a broken character. Type it again."
    for (first, one), (second, other) in combinations(options.items(), 2):
        if one.casefold().split() == other.casefold().split():
            yield f"Options {first} and {second} are the same. Change one."
    if question.closed and edit.answer in ("", []):
        yield "Mark the right option."
    if _key_size(edit.answer) == 1 < _key_size(question.answer):
        yield "Mark two or more right options."


def _key_size(key: object) -> int:
    return len(key) if isinstance(key, list | tuple) else 1
