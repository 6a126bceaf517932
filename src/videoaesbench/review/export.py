"""The drafts that enough people accepted, and how well those people agreed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from videoaesbench.analysis.agreement import agreement
from videoaesbench.analysis.clusters import units_of
from videoaesbench.analysis.intervals import estimate
from videoaesbench.jsonfiles import as_json
from videoaesbench.questions.question import Question
from videoaesbench.review.check import History
from videoaesbench.review.decisions import Action
from videoaesbench.review.desk import Json


def accepted(histories: Sequence[History], reviewers: int) -> list[Question]:
    return [_reviewed(history) for history in histories if _count(history, "accept") >= reviewers]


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


def describe(histories: Sequence[History], reviewers: int) -> Json:
    """The counts and agreement. docs/review.md explains each."""
    outcomes = Counter(_outcome(history, reviewers) for history in histories)
    kept = [history for history in histories if _outcome(history, reviewers) == "accepted"]
    people = {name for h in histories for verdicts in h.verdicts.values() for name in verdicts}
    return {
        "drafts": len(histories),
        "needed": reviewers,
        **{outcome: outcomes[outcome] for outcome in ("accepted", "rejected", "waiting")},
        "edited": sum(history.edited for history in kept),
        "reviewers": sorted(people),
        "agreement": _agreement(histories),
        "blind_match": {"all": _blind_match(histories), "accepted": _blind_match(kept)},
    }


def _outcome(history: History, reviewers: int) -> str:
    if _count(history, "accept") >= reviewers:
        return "accepted"
    return "rejected" if _count(history, "reject") else "waiting"


def _agreement(histories: Sequence[History]) -> Json:
    """How often two people agree on whether a version will do as it stands, with Fleiss' kappa."""
    panels = [
        (history.draft, [action == "accept" for action in verdicts.values()])
        for history in histories
        for verdicts in history.verdicts.values()
        if len(verdicts) > 1
    ]
    pairs = [list(permutations(votes, 2)) for _, votes in panels]
    return as_json(agreement(pairs, units_of(draft for draft, _ in panels)))


def _blind_match(histories: Sequence[History]) -> Json:
    answers = [(history.draft, match) for history in histories for match in history.blind_matches()]
    return as_json(
        estimate([match for _, match in answers], units_of(draft for draft, _ in answers))
    )
