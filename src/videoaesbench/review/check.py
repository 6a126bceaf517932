"""Checking drafts: answer first, then see the key, then accept, edit or reject."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.questions.question import Question, spelt
from videoaesbench.questions.taxonomy import DIMENSIONS
from videoaesbench.review.decisions import Action, Decision, Reviews, fingerprint
from videoaesbench.review.edits import DraftChange, DraftEdit, changes, edited
from videoaesbench.review.exam import Wording, as_reply, asked_item
from videoaesbench.review.queue import Queue, QueueEntry, Refused
from videoaesbench.review.target import ReviewedSet

UNPLAYABLE = "unplayable"  # The page's reason for a rejection that comes with no answer.


def is_draft(question: Question) -> bool:
    return question.extra.get("labelled_by") == "model" and "draft" in question.extra


def wording(question: Question) -> str:
    """What an answer is given to. It outlasts a corrected key."""
    return fingerprint(Wording.of(question))


def version(question: Question) -> str:
    """What is accepted or rejected."""
    return fingerprint(Wording.of(question), question.answer)


class History:
    """What has become of one draft. The newest edit is the version that stands."""

    def __init__(self, draft: Question, decisions: Iterable[Decision]) -> None:
        self.draft = self.current = draft
        self.verdicts: dict[str | None, dict[str, Action]] = defaultdict(dict)  # By version.
        self.last_seen: dict[str, Question] = {}  # By person.
        self.unmatched: list[Decision] = []  # On a version whose edit is in no file here.
        self.overruled: tuple[str, str] | None = (
            None  # The last editor, and whose edit they missed.
        )
        self._editor = ""
        self._known: dict[str | None, Question] = {wording(draft): draft, version(draft): draft}
        self._answers: dict[str | None, dict[str, str | None]] = defaultdict(dict)  # By wording.
        self._first_answers: dict[str, Decision] = {}
        for decision in decisions:
            self._replay(decision)

    def _replay(self, decision: Decision) -> None:
        person, seen = decision.reviewer, self._known.get(decision.version)
        if decision.action == "answer":
            self._answers[decision.version].setdefault(person, str(decision.value))
            self._first_answers.setdefault(person, decision)
        else:
            self.verdicts[decision.version][person] = decision.action
        if decision.action == "edit":
            self._replay_edit(decision)
        elif seen is None:
            self.unmatched.append(decision)
        elif decision.action != "answer" or person not in self.last_seen:
            self.last_seen[person] = seen

    def _replay_edit(self, decision: Decision) -> None:
        person = decision.reviewer
        try:
            new = DraftEdit.model_validate(decision.value).applied_to(self.draft)
        except ValueError:
            raise InputError(f"{person}'s edit of {decision.id} is damaged.") from None
        # Whoever wrote a version knows its key, and stands by it.
        self._answers[wording(new)].setdefault(person, None)
        self.verdicts[version(new)][person] = "accept"
        self.last_seen[person] = new
        self._known |= {wording(new): new, version(new): new}
        # An edit that changes nothing only accepts, so it can't undo another person's.
        if version(new) not in (decision.version, version(self.current)):
            unseen = self._editor and decision.version != version(self.current)
            self.overruled = (person, self._editor) if unseen else None
            self.current, self._editor = new, person

    @property
    def edited(self) -> bool:
        return version(self.current) != version(self.draft)

    @property
    def answers(self) -> Mapping[str, str | None]:
        """Of everyone who may see the key."""
        return self._answers[wording(self.current)]

    @property
    def standing(self) -> dict[str, Action]:
        """Who accepts or rejects the current version."""
        verdicts = self.verdicts[version(self.current)]
        return {person: action for person, action in verdicts.items() if action != "edit"}

    def count(self, action: Action) -> int:
        return list(self.standing.values()).count(action)

    def blind_matches(self) -> list[bool]:
        """Whether each blind answer is the key. Only a person's first answer is blind."""
        return [
            decision.value == spelt(self.current.answer)
            for decision in self._first_answers.values()
            if self.current.closed and decision.version == wording(self.current)
        ]


@dataclass(frozen=True)
class BlindCard(Wording):
    edited: bool
    changes: list[DraftChange]  # Since this person last saw it.
    verdict: Action | None


@dataclass(frozen=True)
class RevealedCard(BlindCard):
    answer: str | None
    key: str
    about: list[str]
    flags: list[str]


class CheckQueue(Queue):
    mode = "check"

    def __init__(self, found: ReviewedSet, reviews: Reviews) -> None:
        self._drafts = found.questions
        entries = {
            id: QueueEntry(
                id, fingerprint(asked_item(draft, found.clips), draft.answer), draft.videos
            )
            for id, draft in self._drafts.items()
        }
        shown = [entries[id] for id in found.shown]
        super().__init__(reviews, list(entries.values()), shown, found.locate, found.left_out)

    def history(self, entry: QueueEntry) -> History:
        return History(self._drafts[entry.id], self.reviews.on(self.mode, entry.item))

    def version(self, entry: QueueEntry, reviewer: str) -> str:
        history = self.history(entry)
        return (version if reviewer in history.answers else wording)(history.current)

    def done(self, entry: QueueEntry, reviewer: str) -> bool:
        began = reviewer in self.reviews.latest(self.mode, entry.item)
        return began and reviewer in self.history(entry).standing

    def card(self, entry: QueueEntry, reviewer: str) -> BlindCard:
        history = self.history(entry)
        draft, answered = history.current, reviewer in history.answers
        blind = BlindCard(
            *(draft.type, draft.question, draft.options),
            edited=history.edited,
            changes=changes(history.last_seen.get(reviewer, draft), draft, with_key=answered),
            verdict=history.standing.get(reviewer),
        )
        if not answered:
            return blind
        flags, dimension = draft.extra.get("flags") or [], draft.dimension
        if dimension and dimension in DIMENSIONS:
            dimension = dimension.replace("_", " ").capitalize()
        return RevealedCard(
            **vars(blind),
            answer=history.answers[reviewer],
            key=spelt(draft.answer),
            about=[draft.id, *filter(None, [dimension])],
            flags=[str(flag) for flag in (flags if isinstance(flags, list) else [flags])],
        )

    def decide(self, entry: QueueEntry, reviewer: str, action: str, value: object) -> None:
        history = self.history(entry)
        draft, answered = history.current, reviewer in history.answers
        if action == "answer":
            if answered:
                raise Refused("You have seen the key, so your answer stays as it was.")
            self.save(entry, reviewer, "answer", as_reply(draft, value), wording(draft))
        elif action == "reject" and (answered or value == UNPLAYABLE):
            self.save(entry, reviewer, "reject", None, version(draft))
        elif not answered:
            raise Refused("Answer the question first.")
        elif action in ("accept", "edit"):
            new = edited(draft, DraftEdit.model_validate(value)) if action == "edit" else draft
            if version(new) == version(draft):
                self.save(entry, reviewer, "accept", None, version(draft))
            else:
                self.save(entry, reviewer, "edit", DraftEdit.of(new).model_dump(), version(draft))
        else:
            raise Refused("Accept, edit or reject it.")

    def unmatched(self) -> list[Decision]:
        on_unknown_versions = (d for e in self.everything for d in self.history(e).unmatched)
        return [*super().unmatched(), *on_unknown_versions]

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        for entry in self.everything:
            history = self.history(entry)
            if history.overruled and history.overruled[1] not in history.standing:
                later, earlier = history.overruled
                yield (
                    f"{entry.id}: {later}'s edit replaces {earlier}'s, which was in another copy. "
                    f"{earlier} will find the draft open again, with what changed."
                )
