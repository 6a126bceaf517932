"""The drafts that enough people accepted, and how well those people agreed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from videoaesbench.analysis.agreement import Agreement, agreement
from videoaesbench.analysis.clusters import units_of
from videoaesbench.analysis.intervals import Estimate, estimate
from videoaesbench.errors import InputError
from videoaesbench.output_file import OutputFile
from videoaesbench.questions.question import Question
from videoaesbench.questions.write import question_file
from videoaesbench.review.check import CheckQueue, History
from videoaesbench.review.decisions import Action, Reviews
from videoaesbench.review.target import Target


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
    agreement: Agreement
    blind_match: BlindMatch


def export_accepted(target: Target, path: Path, reviewers: int = 3) -> DraftExport:
    """Write the drafts that `reviewers` people accepted, if any, and describe the check."""
    if target.is_run:
        raise InputError(f"{target} is a run, and --export takes a set of drafts.")
    found = target.open_set()
    folder = target.reviews or found.check_folder
    if not folder.is_dir():
        raise InputError(f"nobody has checked {target}: there is no {folder}. Give --reviews DIR.")
    if path.suffix.lower() != ".jsonl" or path.is_dir():
        raise InputError(f"--export {path}: name a .jsonl file.")
    drafts = Path(found.whole.origin)
    if path.exists() and drafts.exists() and path.samefile(drafts):
        raise InputError(f"--export {path} would overwrite the drafts. Choose another file.")
    if path.resolve().parent == folder.resolve():
        raise InputError(f"--export {path}: that folder is for reviewers' files. Choose another.")
    queue = CheckQueue(found.watchable(found.chosen), found.clips, Reviews(folder))
    histories = [queue.history(place) for place in range(len(queue.entries))]
    kept = [history for history in histories if _outcome(history, reviewers) == "accepted"]
    if kept:
        refusal = "holds work that no export of these drafts wrote. Choose another --export."
        output = OutputFile(path, folder / ".exports", refusal)
        output.write(question_file(path, map(_reviewed, kept), queue.locate))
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
    )


def _count(history: History, action: Action) -> int:
    return list(history.standing.values()).count(action)


def _reviewed(history: History) -> Question:
    extra = dict(history.current.extra)
    if extra.get("labelled_by") == "model":
        extra |= {"labelled_by": "people", "drafted_by": "model"}
    if history.edited:
        extra.pop("flags", None)  # They were about the draft as first written.
    matches = history.blind_matches()
    review = {
        "accepted_by": _count(history, "accept"),
        "rejected_by": _count(history, "reject"),
        "edited": history.edited,
        "blind_answers": len(matches),
        "blind_matches": sum(matches),
    }
    return replace(history.current, extra=extra | review)


def _outcome(history: History, reviewers: int) -> str:
    if _count(history, "accept") >= reviewers:
        return "accepted"
    return "rejected" if _count(history, "reject") else "waiting"


def _agreement(histories: Sequence[History]) -> Agreement:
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
