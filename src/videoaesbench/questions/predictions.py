"""Replies made elsewhere: ours, VLMEvalKit's, lmms-eval's or Q-Bench-Video's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from videoaesbench.errors import InputError
from videoaesbench.questions.cells import as_text, fold, is_blank, listing, quoted
from videoaesbench.questions.columns import (
    CERTAIN_KEYS,
    NAMES,
    best_columns,
    checked_fields,
    chosen_columns,
    header_names,
    named,
)
from videoaesbench.questions.failures import is_failure
from videoaesbench.questions.keys import as_letters
from videoaesbench.questions.matching import Matcher
from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.rows import TRUTH_OPTIONS
from videoaesbench.questions.tables import DataTable, TableRow, read_table
from videoaesbench.text import one_line

_FAILED_STATUSES = ("failed", "failure", "error", "errored", "timeout", "notasked", "expired")
_LMMS_REPLIES = ("resps", "filtered_resps")


@dataclass(frozen=True)
class Predictions:
    replies: dict[str, str]
    failed: dict[str, str]  # Why, for each request that the other tool couldn't complete.
    missing: tuple[str, ...]  # Questions with no row.
    unknown: tuple[str, ...]  # Rows with no question.
    repeated: tuple[str, ...] = ()  # Questions with several rows that don't conflict.


class _Outcome(NamedTuple):
    text: str
    failed: bool = False


def read_predictions(
    path: str | Path, questions: QuestionSet, fields: Mapping[str, str] | None = None
) -> Predictions:
    fields = checked_fields(fields)
    table = read_table(Path(path).expanduser(), header_names(fields) | {"docid"})
    if broken := [row for row in table.rows if row.fault]:
        more = f" (and {listing(row.place for row in broken[1:])})" if broken[1:] else ""
        raise InputError(f"{table.name}, {broken[0].place}: {broken[0].fault}{more}")
    if rotated := next(
        (row for row in table.rows if row.first(["rotations"]) not in (None, "[]")), None
    ):
        raise InputError(
            f"{table.name}, {rotated.place}: it is from a rotated run, where one reply is not the "
            "whole answer. To grade that run again: videoaesbench rescore RUN"
        )
    table = replace(table, rows=[_with_doc(row) for row in table.rows])
    reply = _reply_columns(table, fields)
    given, ids = _match(table, questions, fields, reply)
    if not any(ids):
        raise InputError(
            f"{table.name}: no id matches a question of {questions.name}. It has "
            f"{listing(given, 5)}; the set has {listing((q.id for q in questions), 5)}. "
            "If another column holds the ids, add --field prediction_id=COLUMN"
        )
    outcomes = _outcomes(table, ids, reply, {q.id: q for q in questions})
    answered = [q for q in questions if q.id in outcomes]
    # Of a failure and a reply, the reply is a retry that worked.
    best = {name: min(tries, key=lambda one: one.failed) for name, tries in outcomes.items()}
    return Predictions(
        replies={q.id: best[q.id].text for q in answered if not best[q.id].failed},
        failed={q.id: best[q.id].text for q in answered if best[q.id].failed},
        missing=tuple(q.id for q in questions if q.id not in outcomes),
        unknown=tuple(dict.fromkeys(name for name, at in zip(given, ids, strict=True) if not at)),
        repeated=tuple(q.id for q in answered if len(outcomes[q.id]) > 1),
    )


def predictions_in(given: Mapping[Any, object], questions: QuestionSet) -> Predictions:
    """The same from Python: a reply for each id, or None where its call failed."""
    texts = {str(id): reply for id, reply in given.items()}
    known = {q.id: q for q in (*questions, *questions.unselected)}
    replies, failed = {}, {}
    for id in texts.keys() & known:
        if isinstance(text := texts[id], str) and not is_failure(text, known[id]):
            replies[id] = text
        else:
            failed[id] = f"{quoted(text)} is not a reply"
    missing = tuple(q.id for q in questions if q.id not in texts)
    return Predictions(replies, failed, missing, tuple(id for id in texts if id not in known))


def _with_doc(row: TableRow) -> TableRow:
    """lmms-eval may keep the question's own row under `doc`."""
    doc = row.cells.get("doc")
    if not isinstance(doc, dict):
        return row
    kept = named(list(doc), NAMES["id"] + NAMES["question"] + NAMES["video"])
    return replace(row, cells={name: doc[name] for name in kept} | row.cells)


def _reply_columns(table: DataTable, fields: Mapping[str, str]) -> list[str]:
    if fields.get("reply"):
        return chosen_columns(table, "reply", fields["reply"])
    candidates = named(table.columns, NAMES["reply"])
    if logged := named(candidates, _LMMS_REPLIES):
        return logged  # The raw reply is there only where a filter changed it.
    if candidates:
        # Not even an empty column gives way to another: that may hold something else.
        return named(candidates, candidates[:1])
    # Beside a question, `answer` is its key, unless the key is elsewhere as in Q-Bench-Video.
    key_elsewhere = named(table.columns, CERTAIN_KEYS)
    asks = named(table.columns, NAMES["question"] + NAMES["options"])
    if (answer := named(table.columns, ["answer"])) and (key_elsewhere or not asks):
        return answer
    raise table.puzzled("no column holds the replies", "Add --field reply=COLUMN")


def _match(
    table: DataTable, questions: QuestionSet, fields: Mapping[str, str], reply: Sequence[str]
) -> tuple[list[str], list[str | None]]:
    """What the file calls each row, and the id in the set that it means."""
    free = [column for column in table.columns if column not in reply]

    def columns(field: str, names: Sequence[str]) -> list[str]:
        # --field also describes the question file, so the column may not be here.
        return best_columns(table, named(free, [fields.get(field) or field, *names]))

    logged = bool(named(reply, _LMMS_REPLIES))
    text = columns("question", ["question_text", "query", *(["input"] if logged else [])])
    video = named(free, NAMES["video"])
    key = named(free, [*CERTAIN_KEYS, "target", "answer"])
    matcher = Matcher(table, questions, text, video[:1], key[:1])
    if "prediction_id" in fields:
        found = chosen_columns(table, "prediction_id", fields["prediction_id"])
    else:
        found = columns("id", [questions.id_column or "id", *NAMES["id"]])
    position = named(free, ["doc_id"])
    if found and not (position and questions.id_column is None):
        ids = matcher.by_id(found)
    elif found := position:
        ids = matcher.by_position(position[0]) if logged else matcher.by_id(position)
    else:
        ids = matcher.without_ids()
    return [one_line(as_text(row.first(found)), 80) or row.place for row in table.rows], ids


def _outcomes(
    table: DataTable, ids: Sequence[str | None], reply: Sequence[str], asked: Mapping[str, Question]
) -> dict[str, list[_Outcome]]:
    status, error = named(table.columns, ["status"]), named(table.columns, ["error"])
    outcomes: dict[str, list[_Outcome]] = {}
    for row, name in zip(table.rows, ids, strict=True):
        if name and name in asked:
            try:
                outcome = _outcome(row, reply, fold(as_text(row.first(status))), row.first(error))
            except ValueError as cause:
                raise InputError(f"{table.name}, {row.place}: {cause}") from None
            if not outcome.failed and is_failure(outcome.text, asked[name]):
                outcome = _Outcome(one_line(outcome.text), failed=True)
            outcomes.setdefault(name, []).append(outcome)
    conflicts = [
        name for name, tries in outcomes.items() if len({o.text for o in tries if not o.failed}) > 1
    ]
    if conflicts:
        rows = zip(table.rows, ids, strict=True)
        places = listing(row.place for row, name in rows if name == conflicts[0])
        raise InputError(
            f"{table.name}: duplicate ids with different replies: {listing(conflicts)}. "
            f"The first is on {places}. Keep one reply for each"
        )
    return outcomes


def _outcome(row: TableRow, reply: Sequence[str], status: str, error: Any) -> _Outcome:
    logged = reply[0] in _LMMS_REPLIES
    value: Any = next((row.cells[name] for name in reply if row.cells.get(name) is not None), None)
    # lmms-eval repeats a reply where it padded a batch to share it among processes.
    while isinstance(value, list) and value and value.count(value[0]) == len(value):
        value = value[0]
    if isinstance(value, dict) and value.get("error"):
        value, error = None, value["error"]
    if status in _FAILED_STATUSES or (error and is_blank(value)):
        return _Outcome(one_line(as_text(error)) or "the file marks it as failed", failed=True)
    # lmms-eval's back ends log an empty reply when they run out of retries.
    if is_blank(value) and (logged or not isinstance(value, str)):
        return _Outcome("") if status == "noanswer" else _Outcome("the file has no reply", True)
    if isinstance(value, list) and not logged and (letters := as_letters(value)):
        return _Outcome(", ".join(letters))
    if isinstance(value, list | dict):
        raise ValueError(f"the reply {quoted(value)} is not one text")
    return _Outcome(value if isinstance(value, str) else as_text(value))


def as_shown_elsewhere(question: Question) -> Question:
    """Another tool shows Yes and No as lettered options, so there a reply of "A" has a meaning."""
    options = question.extra.get(TRUTH_OPTIONS)
    lettered = isinstance(question.answer, bool) and isinstance(options, list) and len(options) == 2
    return replace(question, options=tuple(map(as_text, options or ()))) if lettered else question
