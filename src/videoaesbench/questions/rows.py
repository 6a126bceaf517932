"""Turning a table's rows into questions, and naming every row that won't turn."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from videoaesbench.questions import keys
from videoaesbench.questions.cells import (
    as_json,
    as_number,
    as_text,
    as_truth,
    fold,
    is_blank,
    is_placeholder,
    quoted,
)
from videoaesbench.questions.choices import OptionList, is_truth_pair, read_options, split_question
from videoaesbench.questions.columns import Layout, understand
from videoaesbench.questions.ids import row_ids
from videoaesbench.questions.labels import SOME_CHOICE, known_label, label_text
from videoaesbench.questions.question import LETTERS, QUESTION_FIELDS, Choice, Question
from videoaesbench.questions.question_set import BadRow, QuestionSet
from videoaesbench.questions.tables import DataTable, TableRow
from videoaesbench.questions.taxonomy import ASPECT_OF, SLICES, QuestionType
from videoaesbench.questions.videos import is_still, video_names
from videoaesbench.text import one_line

# The extra field that keeps a Yes/No pair's order, for replies made elsewhere that say "A".
TRUTH_OPTIONS = "original_options"

_PLACEHOLDER = re.compile(r"^(?:<(?:video|image)>\s*)+|<(?:video|image)>$")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NAMES_A_LETTER = re.compile(r"(?i)(?:what|which) (?:\w+ ){0,2}(?:letter|alphabet)\b")
_COUNTS = re.compile(r"(?i)how (?:many|much|long|old)|number of|多少|几")
_LETTERED = re.compile(r"[A-D][.)] ")
# The word in "A. True" or "False. The light is hard", but not in "True/False".
_TRUTH_KEY = re.compile(
    r"(?i)(?P<mark>\(?[AB][.):] ?)?(?P<word>true|false|yes|no)(?:$|[.,:;] | [-(])"
)


def questions_in(table: DataTable, fields: Mapping[str, str], need_videos: bool) -> QuestionSet:
    """Every row becomes a question, or else is named in the set's `bad_rows`."""
    layout = understand(table, fields)
    needed = ("question", "answer", "video") if need_videos else ("question", "answer")
    if lacking := [field for field in needed if not layout.columns[field]]:
        fix = "Add " + " ".join(f"--field {field}=COLUMN" for field in lacking)
        if "question" in lacking:
            fix += ". A table needs a header row"
        elif "answer" in lacking:
            fix += ". If the keys are in another file, copy them into a column named answer"
        raise table.puzzled(f"no column holds the {' or the '.join(lacking)}", fix)
    reader = _RowReader(table, layout, need_videos)
    return QuestionSet(
        tuple(reader.questions()),
        sha256=table.sha256,
        columns=reader.meanings(),
        bad_rows=tuple(reader.bad_rows[at] for at in sorted(reader.bad_rows)),
        row_ids=tuple(reader.ids),
        id_column=reader.id_column,
    )


class _CannotAsk(Exception):
    """A sound row that is no use to us."""


@dataclass
class _PartialRow:
    """A row as far as it can be read without the rest of the file."""

    row: TableRow
    id: str
    videos: tuple[str, ...]
    label: str | None  # The type that the file gives.
    text: str
    options: OptionList
    key: Any
    letters: tuple[str, ...] = ()

    @cached_property
    def key_form(self) -> str:
        """What the key looks like. A test split writes "none" in its place."""
        key = self.key[0] if _LETTERED.match(str(self.key)) else self.key
        if (letters := keys.as_letters(key)) and letters[-1] <= "H":
            return "letters"
        if as_number(key) in range(-1, len(LETTERS) + 1):
            return "position"
        return "none" if is_placeholder(key) else "truth" if as_truth(key) is not None else "text"


@dataclass
class _RowReader:
    table: DataTable
    layout: Layout
    need_videos: bool
    _spellings: dict[tuple[str, str], str] = field(default_factory=dict)
    bad_rows: dict[int, BadRow] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._used = self.layout.field_of()
        self._type_counts = Counter(label_text(self._cell(row, "type")) for row in self.table.rows)
        self.ids = row_ids(self.table, self.layout)
        self.id_column = next(iter(self.layout.columns["id"]), None)

    def questions(self) -> list[Question]:
        drafts = self._drafts()
        choices = {at: draft for at, draft in drafts.items() if self._has_choices(draft)}
        keyed = [(draft.key, draft.options) for draft in choices.values()]
        positions, base = keys.counting_base(keyed, self.layout.columns["answer"][0])
        for at, draft in choices.items():
            with self._noting(at):
                draft.letters = keys.read_key(draft.key, draft.options, positions, base)
        several = _choice_means_several(list(drafts.values()))
        self._doubtful = _doubtful_forms(list(drafts.values()), list(choices.values()))
        questions = []
        for at, draft in drafts.items():
            if draft.letters or at not in choices:
                with self._noting(at):
                    questions.append(_whole_characters(self._question(draft, several)))
        return questions

    def meanings(self) -> dict[str, str]:
        """What each column was read as."""
        options = zip(self.layout.option_columns, LETTERS, strict=False)
        read_as = self._used | {column: f"option {letter}" for column, letter in options}
        shown = {one_line(c, 60): read_as.get(c, "kept as an extra") for c in self.table.columns}
        implied = {"id": "(row number)", "type": "(options and key)"}
        return shown | {how: name for name, how in implied.items() if not self.layout.columns[name]}

    def _cell(self, row: TableRow, name: str) -> Any:
        return row.first(self.layout.columns[name])

    @contextmanager
    def _noting(self, at: int) -> Iterator[None]:
        """Record why a row fails, and go on to the next."""
        try:
            yield
        except (ValueError, RecursionError, _CannotAsk) as error:
            place = f"{self.table.name}, {one_line(self.table.rows[at].place, 120)}"
            if self.id_column and self.ids[at]:
                place += f" (id {one_line(self.ids[at], 60)})"
            skipped = isinstance(error, _CannotAsk)
            self.bad_rows[at] = BadRow(at, place, str(error), skipped, self._known(at))

    def _known(self, at: int) -> dict[str, Any]:
        """The fields of a bad row that can be told all the same."""
        row = self.table.rows[at]
        if row.fault:
            return {}
        known = {name: row.cells.get(name) for name in self.table.columns if name not in self._used}
        known["id"] = self.ids[at]
        with suppress(ValueError):
            known["video"] = list(video_names(self._cell(row, "video")))
        with suppress(ValueError):
            known["aspect"], known["dimension"] = self._aspect_and_dimension(row)
        with suppress(ValueError):
            if (label := self._type_label(row)) == SOME_CHOICE:
                known["type"] = [QuestionType.SINGLE_CHOICE, QuestionType.MULTIPLE_CHOICE]
            elif label:
                known["type"] = label
        return known | {"source": self._label("source", label_text(self._cell(row, "source")))}

    def _drafts(self) -> dict[int, _PartialRow]:
        drafts = {}
        first_seen: dict[str, int] = {}
        for at, (row, name) in enumerate(zip(self.table.rows, self.ids, strict=True)):
            first = first_seen.setdefault(name, at)
            with self._noting(at):
                draft = self._draft(row, name)
                if not name or first != at:
                    cause = f"duplicate id, first on {quoted(self.table.rows[first].place)}"
                    cause = cause if name else "it has no id, though other rows do"
                    raise ValueError(f"{cause}. To number the rows instead, add --field id=")
                drafts[at] = draft
        return drafts

    def _draft(self, row: TableRow, name: str) -> _PartialRow:
        if row.fault:
            raise ValueError(row.fault)
        text = self._cell(row, "question")
        if isinstance(text, list | dict):
            raise ValueError(f"the question {quoted(text)} is not text")
        videos = video_names(self._cell(row, "video"))
        if any(map(is_still, videos)):
            raise _CannotAsk("it is about a still image")
        label = self._type_label(row)
        text, options = self._text_and_options(row, _PLACEHOLDER.sub("", as_text(text)), label)
        if not text:
            fix = "If another field holds it, name both: --field question=ONE,OTHER"
            raise ValueError(f"it has no question. {fix}")
        key = self._key(row, label, options.texts)
        if not videos and self.need_videos:
            raise ValueError("it names no video")
        return _PartialRow(row, name, videos, label, text, options, key)

    def _key(self, row: TableRow, label: str | None, options: Sequence[str]) -> Any:
        given = [row.cells.get(column) for column in self.layout.columns["answer"]]
        if label == QuestionType.OPEN_ENDED and len(options) == 1:
            given += options  # Q-Bench-Video keeps the reference among the options.
        if label == QuestionType.OPEN_ENDED or not (label or options):
            # With nothing else to go by, this is the answer to "What flaws are there?".
            options = ["None"] if len(given) == 1 else []
        for key in given:
            word = as_text(key).lower()
            withheld = is_placeholder(key) or (word == "-1" and len(options) > 1)
            if not withheld or word in map(str.lower, options):
                return key
        raise _CannotAsk("it has no key")

    def _type_label(self, row: TableRow) -> str | None:
        given = self.layout.one_type or label_text(self._cell(row, "type"))
        label = known_label("type", given)
        # A name that other rows have too is the set's own word, such as "suggestion", not a slip.
        if given and not label and (self.layout.own or self._type_counts[given] == 1):
            raise ValueError(
                f"the type {quoted(given)} is not one of {', '.join(QuestionType)}. "
                "To let the options and the key tell, add --field type="
            )
        return label

    def _text_and_options(
        self, row: TableRow, text: str, label: str | None
    ) -> tuple[str, OptionList]:
        cell = self._cell(row, "options")
        if cell is None:
            cell = [row.cells.get(column) for column in self.layout.option_columns]
        if label == QuestionType.OPEN_ENDED:
            whole = isinstance(cell, str) and not cell.lstrip().startswith(("[", "{"))
            return text.strip(), read_options([cell] if whole else cell)
        options = read_options(cell)
        if self.layout.own and (options.texts or label == QuestionType.TRUE_FALSE):
            return text.strip(), options
        stem, inside = split_question(text)
        if label == QuestionType.TRUE_FALSE and not is_truth_pair(inside):
            inside = () if as_truth(self._cell(row, "answer")) is not None else inside
        if inside and not options.texts:
            return stem, OptionList(inside)
        repeated = list(map(fold, inside)) == list(map(fold, options.texts))
        return (stem if repeated else text).strip(), options

    def _has_choices(self, draft: _PartialRow) -> bool:
        return len(draft.options.texts) > 1 and draft.label != QuestionType.OPEN_ENDED

    def _question(self, draft: _PartialRow, several: bool) -> Question:
        extra = {
            f"original_{name}" if name in QUESTION_FIELDS else as_json(name): as_json(value)
            for name, value in draft.row.cells.items()
            if name not in self._used and not is_blank(value)
        }
        answer: Choice | str = draft.letters
        options = draft.options.texts
        as_written = self.layout.own and draft.label not in (None, QuestionType.TRUE_FALSE)
        if not draft.letters:
            kind, answer = _without_choices(draft, self._doubtful)
            options = ()
        elif is_truth_pair(options) and len(draft.letters) == 1 and not as_written:
            kind = QuestionType.TRUE_FALSE
            answer = as_truth(options[LETTERS.index(draft.letters[0])]) is True
            extra[TRUTH_OPTIONS], options = list(options), ()
        else:
            kind = _choice_type(draft, several or (as_written and isinstance(draft.key, list)))
        aspect, dimension = self._aspect_and_dimension(draft.row)
        source = self._label("source", label_text(self._cell(draft.row, "source")))
        return Question(
            id=draft.id,
            videos=draft.videos,
            type=kind,
            question=draft.text,
            answer=answer,
            options=options,
            aspect=aspect,
            dimension=dimension,
            source=source,
            extra=extra,
        )

    def _label(self, name: str, given: str) -> str | None:
        """Our name for it, or else the spelling that the file first used."""
        if not given:
            return None
        spelling = (name, " ".join(given.casefold().replace("_", " ").split()))
        return known_label(name, given) or self._spellings.setdefault(spelling, given)

    def _aspect_and_dimension(self, row: TableRow) -> tuple[str | None, str | None]:
        aspect = self._label("aspect", label_text(self._cell(row, "aspect")))
        dimension = self._label("dimension", label_text(self._cell(row, "dimension")))
        if dimension not in ASPECT_OF:
            misplaced = known_label("aspect", dimension or "")
            return (misplaced, None) if misplaced and not aspect else (aspect, dimension)
        if aspect in ASPECT_OF.values() and aspect != ASPECT_OF[dimension]:
            raise ValueError(f"{dimension} belongs to {ASPECT_OF[dimension]}, not to {aspect}")
        return aspect or ASPECT_OF[dimension], dimension


def _choice_means_several(drafts: Sequence[_PartialRow]) -> bool:
    """Whether "multiple choice" means, in this file, that several options can be right."""
    counts = [len(draft.letters) for draft in drafts if draft.label == SOME_CHOICE]
    several = sum(count > 1 for count in counts)
    beside_single = any(
        draft.label == QuestionType.SINGLE_CHOICE and draft.letters for draft in drafts
    )
    return several > 0 and (beside_single or 4 * several >= len(counts))


def _choice_type(draft: _PartialRow, several: bool) -> QuestionType:
    if len(draft.letters) > 1 and draft.label in (
        QuestionType.SINGLE_CHOICE,
        QuestionType.TRUE_FALSE,
    ):
        raise ValueError(f"a {draft.label} question has one answer, not {quoted(draft.key)}")
    said = draft.label == QuestionType.MULTIPLE_CHOICE or (draft.label == SOME_CHOICE and several)
    if said or len(draft.letters) > 1:
        return QuestionType.MULTIPLE_CHOICE
    return QuestionType.SINGLE_CHOICE


def _doubtful_forms(drafts: Sequence[_PartialRow], choices: Sequence[_PartialRow]) -> set[str]:
    """The forms of key that, in a row with no type and no options, are no reference answers.

    A stray "E" or 3 among many texts is a reference. Where the file's keys look like that, or
    texts are few, the row's options are missing, or in a column that we haven't found.
    """
    bare = [draft for draft in drafts if not draft.label and not draft.options.texts]
    bare = [d for d in bare if not _COUNTS.search(d.text) and not _NAMES_A_LETTER.search(d.text)]
    forms = Counter(draft.key_form for draft in bare)
    most = max(1, forms["text"] // 4) if forms["text"] else 0
    common = {form for form, count in forms.items() if count > most}
    in_use = {draft.key_form for draft in choices}
    return (common | in_use - {"none"}) - {"text", "truth"}


def _without_choices(draft: _PartialRow, doubtful: set[str]) -> tuple[QuestionType, bool | str]:
    key = draft.key[0] if isinstance(draft.key, list) and len(draft.key) == 1 else draft.key
    truth, number = as_truth(key), as_number(key)
    a_letter = not draft.label and len(as_text(key)) == 1 and _NAMES_A_LETTER.search(draft.text)
    if draft.label == QuestionType.OPEN_ENDED or a_letter:
        return QuestionType.OPEN_ENDED, _reference(key, draft.options.texts)
    if draft.options.texts:
        raise ValueError(f"it has only one option, {quoted(draft.options.texts[0])}")
    word = _TRUTH_KEY.match(as_text(key))
    if word and (word["mark"] or draft.label == QuestionType.TRUE_FALSE):
        truth = as_truth(word["word"])
    if draft.label == QuestionType.TRUE_FALSE:
        if truth is None and number not in (0, 1):
            raise ValueError(f"the key {quoted(key)} is neither True nor False")
        return QuestionType.TRUE_FALSE, truth or number == 1
    if draft.label:
        raise ValueError("it has no options. If a column holds them, add --field options=COLUMN")
    if truth is not None:
        return QuestionType.TRUE_FALSE, truth
    if draft.key_form in doubtful or (draft.key_form == "letters" and _COUNTS.search(draft.text)):
        raise _no_reference(key, draft.key_form)
    return QuestionType.OPEN_ENDED, _reference(key, ())


def _no_reference(key: object, form: str) -> Exception:
    if form == "none":
        return _CannotAsk("it has no key")
    cause = "names options, but the row has none"
    cause = cause if form == "letters" else "means nothing without options or a type"
    return ValueError(
        f"the key {quoted(key)} {cause}. If a column holds the options, add --field "
        "options=COLUMN. If no row has any, add --field type=open_ended"
        + (" or type=true_false" if as_number(key) in (0, 1) else "")
    )


def _reference(key: Any, options: Sequence[str]) -> str:
    letters = keys.as_letters(key) or ()
    if len(letters) == 1 and letters[0] in LETTERS[: len(options)]:
        return options[LETTERS.index(letters[0])]
    if isinstance(key, list | dict | bool) or not fold(as_text(key)):
        raise ValueError(f"the reference answer {quoted(key)} is not text")
    return as_text(key)


def _whole_characters(question: Question) -> Question:
    """Half of a surrogate pair can't be sent or stored. A file's name may hold one, though."""
    texts = {name: getattr(question, name) for name in ("id", "question", "answer", *SLICES)}
    for name, text in [*texts.items(), *(("options", option) for option in question.options)]:
        if isinstance(text, str) and not text.isascii() and _SURROGATE.search(text):
            raise ValueError(f"its {name} has half a character (a lone surrogate)")
    return question
