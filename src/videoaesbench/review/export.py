"""What `--export` writes: the drafts that enough people accepted, or people's ratings."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from videoaesbench.analysis.agreement import GradeAgreement, agreement
from videoaesbench.analysis.clusters import units_of
from videoaesbench.analysis.intervals import Estimate, estimate
from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.jsonfiles import from_json, reading, to_json
from videoaesbench.output_file import OutputFile
from videoaesbench.questions.cells import listing
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question import Question
from videoaesbench.questions.write import question_file
from videoaesbench.review.check import CheckQueue, History, version
from videoaesbench.review.decisions import Reviews
from videoaesbench.review.queue import Queue
from videoaesbench.review.rate import RatingQueue
from videoaesbench.review.target import Target
from videoaesbench.text import inert, plural

_RECEIPTS = ".exports"
_NEEDED = ".exports.json"  # Each export's path from the folder, with the acceptances that it asked.
_VERBS = {"question": "accept", "rating": "give"}


@dataclass(frozen=True)
class BlindMatch:
    """How often a blind answer is the key."""

    all: Estimate
    accepted: Estimate


@dataclass(frozen=True)
class DraftExport:
    """What `--export` did with drafts. docs/review.md explains each field."""

    file: str | None
    without_video: int
    drafts: int
    needed: int
    accepted: int
    rejected: int
    waiting: int
    edited: int
    reviewers: list[str]
    agreement: GradeAgreement
    blind_match: BlindMatch
    withdrawn: list[str]
    notes: list[str]


@dataclass(frozen=True)
class RatingExport:
    """What `--export` did with a folder's ratings."""

    file: str | None
    videos: int
    rated: int  # The videos that anyone has rated.
    ratings: int
    raters: list[str]
    notes: list[str]


def export_ratings(target: Target, path: Path) -> RatingExport:
    """Write a table of `video`, `score` and `rater`, which `agree` reads as its labels."""
    queue = RatingQueue(target, Reviews(target.ratings_folder))
    output = _output(path, ".csv", queue.reviews.folder, target)
    ratings, notes = list(queue.ratings()), list(queue.notes())
    if ratings:
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows(_rating_rows(queue))
        text = "\N{BYTE ORDER MARK}" * (not table.getvalue().isascii()) + table.getvalue()
        _write(output, text, queue.reviews.folder)
    elif path.exists():
        notes.append(_set_aside(output))
    return RatingExport(
        file=str(path) if ratings else None,
        videos=len(queue.everything),
        rated=len({video for video, _, _ in ratings}),
        ratings=len(ratings),
        raters=sorted({rater for _, _, rater in ratings}),
        notes=[*notes, *outdated_exports(queue)],
    )


def _rating_rows(queue: RatingQueue) -> Iterator[tuple[str, ...]]:
    yield "video", "score", "rater"
    for video, score, rater in queue.ratings():
        # A spreadsheet must take neither for a formula, and the path must still be a path.
        yield re.sub(r"^(?=[\s=+@-])", "./", video), str(score), inert(rater)


def export_accepted(target: Target, path: Path, reviewers: int = 3) -> DraftExport:
    """Write the drafts that `reviewers` people accepted, if any, and describe the check."""
    if target.is_run:
        raise InputError(f"{target} is a run, and --export takes drafts or a folder of videos.")
    found = target.open_set()
    folder, drafts = target.reviews or found.check_folder, Path(found.whole.origin)
    output = _output(path, ".jsonl", folder, target)
    if path.exists() and drafts.exists() and path.samefile(drafts):
        raise InputError(f"--export {path} would overwrite the drafts. Choose another file.")
    queue = CheckQueue(found, Reviews(folder))
    histories, notes = list(map(queue.history, queue.entries)), list(queue.notes())
    kept = [history for history in histories if _outcome(history, reviewers) == "accepted"]
    if withdrawn := _withdrawn(path, queue, reviewers):
        notes.append(f"The earlier {_no_longer_holds(path, withdrawn, 'question')}")
    if kept:
        _write(output, question_file(path, map(_reviewed, kept), queue.locate), folder, reviewers)
    elif withdrawn:
        notes.append(_set_aside(output))
    outcomes = Counter(_outcome(history, reviewers) for history in histories)
    people = {name for h in histories for verdicts in h.verdicts.values() for name in verdicts}
    return DraftExport(
        file=str(path) if kept else None,
        without_video=len(found.chosen) - len(histories),
        drafts=len(histories),
        needed=reviewers,
        accepted=len(kept),
        rejected=outcomes["rejected"],
        waiting=outcomes["waiting"],
        edited=sum(history.edited for history in kept),
        reviewers=sorted(people),
        agreement=_agreement(histories),
        blind_match=BlindMatch(_blind_match(histories), _blind_match(kept)),
        withdrawn=withdrawn,
        notes=[*notes, *outdated_exports(queue)],
    )


def outdated_exports(queue: Queue) -> list[str]:
    """A line for each export that later decisions, or changed videos, have overtaken."""
    folder, lines = queue.reviews.folder, []
    for name, needed in _exports(folder).items():
        path = (folder / name).resolve()
        if isinstance(queue, CheckQueue) and path.suffix.lower() == ".jsonl":
            noun, withdrawn = "question", _withdrawn(path, queue, needed)
        elif isinstance(queue, RatingQueue) and path.suffix.lower() == ".csv":
            noun, withdrawn = "rating", _withdrawn_ratings(path, queue)
        else:
            continue  # With --reviews, two modes can share a folder.
        if withdrawn:
            lines.append(f"The {_no_longer_holds(path, withdrawn, noun)}. Export it again.")
    return lines


def _output(path: Path, suffix: str, folder: Path, target: Target) -> OutputFile:
    if not folder.is_dir():
        raise InputError(f"nobody has reviewed {target}: there is no {folder}. Give --reviews DIR.")
    if path.suffix.lower() != suffix or path.is_dir():
        raise InputError(f"--export {path}: name a {suffix} file.")
    if path.resolve().parent == folder.resolve():
        raise InputError(f"--export {path}: that folder is for reviewers' files. Choose another.")
    refusal = "holds work that no export of this review wrote. Choose another --export."
    return OutputFile(path, folder / _RECEIPTS, refusal)


def _write(output: OutputFile, text: str, folder: Path, needed: int = 1) -> None:
    output.write(text)
    write_atomic(folder / _NEEDED, to_json(_exports(folder) | {_from(folder, output.path): needed}))


def _exports(folder: Path) -> dict[str, int]:
    if not (folder / _NEEDED).exists():
        return {}
    with reading(folder / _NEEDED):
        return from_json(dict[str, int], (folder / _NEEDED).read_bytes())


def _from(folder: Path, path: Path) -> str:
    with suppress(ValueError):  # On another drive.
        return os.path.relpath(path.resolve(), folder.resolve())
    return str(path.resolve())


def _withdrawn(path: Path, queue: CheckQueue, reviewers: int) -> list[str]:
    """The questions of an earlier export that too few people now accept as they stand there."""
    try:
        exported = open_set(path, need_videos=False)
    except InputError:
        return []
    histories = map(queue.history, queue.everything)
    valid = {h.draft.id: version(h.current) for h in histories if h.count("accept") >= reviewers}
    return [question.id for question in exported if valid.get(question.id) != version(question)]


def _withdrawn_ratings(path: Path, queue: RatingQueue) -> list[str]:
    """The video of each rating in an earlier export that its rater no longer gives it."""
    try:
        OutputFile(path, queue.reviews.folder / _RECEIPTS, "is now the user's own.").check()
        text = path.read_bytes().decode("utf-8-sig")
    except (InputError, OSError):
        return []
    valid = set(_rating_rows(queue))
    return [row[0] for row in csv.reader(io.StringIO(text)) if tuple(row) not in valid]


def _no_longer_holds(path: Path, withdrawn: Sequence[str], noun: str) -> str:
    count, ids = plural(len(withdrawn), noun), listing(dict.fromkeys(withdrawn), 20)
    return f"export {path} has {count} that people no longer {_VERBS[noun]}: {ids}"


def _set_aside(output: OutputFile) -> str:
    """Take an export that no longer holds out of the way of whatever would read it next."""
    try:
        output.check()
    except InputError:
        return f"{output.path} is out of date, but stays, since no export wrote it as it is."
    aside = output.path.replace(f"{output.path}.withdrawn")
    return f"{output.path} no longer holds, and is now {aside}."


def _reviewed(history: History) -> Question:
    extra = dict(history.current.extra)
    if extra.get("labelled_by") == "model":
        extra |= {"labelled_by": "people", "drafted_by": "model"}
    if history.edited:
        extra.pop("flags", None)  # They were about the draft as first written.
    matches = history.blind_matches()
    review = {
        "accepted_by": history.count("accept"),
        "rejected_by": history.count("reject"),
        "edited": history.edited,
        "blind_answers": len(matches),
        "blind_matches": sum(matches),
    }
    return replace(history.current, extra=extra | review)


def _outcome(history: History, reviewers: int) -> str:
    if history.count("accept") >= reviewers:
        return "accepted"
    return "rejected" if history.count("reject") else "waiting"


def _agreement(histories: Sequence[History]) -> GradeAgreement:
    """How often two people agree on whether a version will do as it stands, with Fleiss' kappa."""
    panels = [
        (history.draft, [action == "accept" for action in verdicts.values()])
        for history in histories
        for verdicts in history.verdicts.values()
        if len(verdicts) > 1
    ]
    pairs = [list(permutations(votes, 2)) for _, votes in panels]
    return agreement(pairs, units_of(draft for draft, _ in panels))


def _blind_match(histories: Sequence[History]) -> Estimate:
    answers = [(history.draft, match) for history in histories for match in history.blind_matches()]
    return estimate([match for _, match in answers], units_of(draft for draft, _ in answers))
