"""Checking drafts: answer first, then see the key, then accept, edit or reject."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set
from videoaesbench.questions.question import Question, spelt
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.review.decisions import Action, Decision, Reviews, fingerprint
from videoaesbench.review.exam import LONGEST_TEXT, Wording, as_reply, asked_item
from videoaesbench.review.queue import Entry, Queue, Refused
from videoaesbench.runs.views import Clip

_EDITABLE = ("question", "options", "answer")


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
        self._answers: dict[str | None, dict[str, str | None]] = defaultdict(dict)  # By wording.
        self._first_answers: dict[str, Decision] = {}
        for decision in decisions:
            self._replay(decision)

    def _replay(self, decision: Decision) -> None:
        person = decision.reviewer
        if decision.action == "answer":
            self._answers[decision.version].setdefault(person, str(decision.value))
            self._first_answers.setdefault(person, decision)
            return
        self.verdicts[decision.version][person] = decision.action
        if decision.action == "edit":
            try:
                self.current = _with_edit(self.draft, decision.value)
            except ValueError as error:
                raise InputError(f"{person}'s edit of {decision.id} is damaged: {error}") from None
            # Whoever wrote a version knows its key, and stands by it.
            self._answers[wording(self.current)].setdefault(person, None)
            self.verdicts[version(self.current)][person] = "accept"

    @property
    def edited(self) -> bool:
        return self.current != self.draft

    @property
    def answers(self) -> Mapping[str, str | None]:
        """Of everyone who may see the key."""
        return self._answers[wording(self.current)]

    @property
    def standing(self) -> dict[str, Action]:
        """Who accepts or rejects the current version."""
        verdicts = self.verdicts[version(self.current)]
        return {person: action for person, action in verdicts.items() if action != "edit"}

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


@dataclass(frozen=True)
class RevealedCard(BlindCard):
    answer: str | None
    key: str
    about: list[str]
    flags: list[str]
    verdict: Action | None


class CheckQueue(Queue):
    mode = "check"

    def __init__(
        self, drafts: Sequence[Question], clips: Mapping[str, Clip], reviews: Reviews
    ) -> None:
        self._drafts = drafts
        entries = [
            Entry(d.id, fingerprint(asked_item(d, clips), d.answer), d.videos) for d in drafts
        ]
        super().__init__(entries, lambda name: clips[name].path, reviews)

    def history(self, place: int) -> History:
        return History(self._drafts[place], self.reviews.on(self.mode, self.entries[place].item))

    def version(self, place: int, reviewer: str) -> str:
        history = self.history(place)
        return (version if reviewer in history.answers else wording)(history.current)

    def done(self, place: int, reviewer: str) -> bool:
        return reviewer in self.history(place).standing

    def card(self, place: int, reviewer: str) -> BlindCard:
        history = self.history(place)
        question = history.current
        blind = BlindCard(question.type, question.question, question.options, history.edited)
        if reviewer not in history.answers:
            return blind
        flags = question.extra.get("flags") or []
        return RevealedCard(
            **vars(blind),
            answer=history.answers[reviewer],
            key=spelt(question.answer),
            about=[question.id, *filter(None, [question.dimension])],
            flags=[str(flag) for flag in (flags if isinstance(flags, list) else [flags])],
            verdict=history.standing.get(reviewer),
        )

    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        history = self.history(place)
        question, answered = history.current, reviewer in history.answers
        if action == "answer":
            if answered:
                raise Refused("You have seen the key, so your answer stays as it was.")
            self.save(place, reviewer, "answer", as_reply(question, value), wording(question))
        elif not answered:
            raise Refused("Answer the question first.")
        elif action == "edit":
            row = _checked_edit(question, value).to_row()
            edit = {field: row.get(field) for field in _EDITABLE}
            self.save(place, reviewer, "edit", edit, version(question))
        elif action in ("accept", "reject"):
            self.save(place, reviewer, action, None, version(question))
        else:
            raise Refused("Accept, edit or reject it.")


def _with_edit(question: Question, edit: object) -> Question:
    if not isinstance(edit, dict):
        raise ValueError("an edit has a question, options and an answer")
    return Question.from_row(question.to_row() | {field: edit.get(field) for field in _EDITABLE})


def _checked_edit(question: Question, edit: object) -> Question:
    try:
        edited = _with_edit(question, edit)
        texts = [edited.question, *edited.options, str(edited.answer)]
        "".join(texts).encode()  # No file can hold half of a surrogate pair.
        if max(map(len, texts)) > LONGEST_TEXT:
            raise ValueError(f"a text has at most {LONGEST_TEXT:,} characters")
        if len({" ".join(text.casefold().split()) for text in edited.options}) < len(
            edited.options
        ):
            raise ValueError("two options are the same")
        if edited.type is QuestionType.MULTIPLE_CHOICE and _key_size(edited) < 2 <= _key_size(
            question
        ):
            raise ValueError("a multiple-choice question has two or more right options")
        return _as_read_back(edited)
    except (ValueError, InputError) as error:
        raise Refused(f"Not saved: {error}.") from None


def _key_size(question: Question) -> int:
    return len(question.answer) if isinstance(question.answer, tuple) else 1


def _as_read_back(question: Question) -> Question:
    """The question as `run` will read it from the export, which is what people must accept."""
    found = open_set([question], need_videos=False)
    if not found:
        raise ValueError(found.bad_rows[0].cause)
    if found[0].type is not question.type:
        raise ValueError(f"it would be read as {found[0].type}")
    return found[0]
