"""What every mode shares: a queue of cards to decide on, and the decisions so far."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from videoaesbench.questions.cells import listing
from videoaesbench.review.decisions import Action, Decision, Mode, Reviews
from videoaesbench.text import plural


class Refused(Exception):
    """Why a decision can't be taken, in words that the page may show."""


@dataclass(frozen=True)
class QueueEntry:
    """One place in a queue."""

    id: str  # A question's id, or the path of a video to rate.
    item: str  # A fingerprint of all that is decided on. Decisions are filed under it.
    videos: tuple[str, ...]


@dataclass(frozen=True)
class Card:
    """All that the page learns of an entry. Each mode adds its fields."""


@dataclass
class Queue(ABC):
    """One mode's entries, in the order in which everyone meets them."""

    mode: ClassVar[Mode]

    reviews: Reviews
    everything: Sequence[QueueEntry]  # Decisions outside --where and --limit still count.
    entries: Sequence[QueueEntry]  # Those that the page shows.
    locate: Callable[[str], Path]
    left_out: Sequence[str] = ()  # Lines for the terminal.

    @abstractmethod
    def card(self, entry: QueueEntry, reviewer: str) -> Card: ...

    @abstractmethod
    def decide(self, entry: QueueEntry, reviewer: str, action: str, value: object) -> None:
        """Save a decision, or raise Refused."""

    def version(self, entry: QueueEntry, reviewer: str) -> str | None:
        """Where people can edit an entry, a fingerprint of what this person is shown now."""
        return None

    def done(self, entry: QueueEntry, reviewer: str) -> bool:
        return self.own_value(entry, reviewer) is not None

    def own_value(self, entry: QueueEntry, reviewer: str) -> object:
        decision = self.reviews.latest(self.mode, entry.item).get(reviewer)
        return decision.value if decision else None

    def save(
        self,
        entry: QueueEntry,
        reviewer: str,
        action: Action,
        value: object,
        version: str | None = None,
    ) -> None:
        self.reviews.add(
            reviewer,
            mode=self.mode,
            id=entry.id,
            item=entry.item,
            action=action,
            value=value,
            version=version,
        )

    def unmatched(self) -> list[Decision]:
        """The decisions that belong to no entry, and so count for nothing."""
        items = {entry.item for entry in self.everything}
        return [decision for decision in self.reviews.of(self.mode) if decision.item not in items]

    def notes(self) -> Iterator[str]:
        """Whatever isn't shown or isn't counted, for the terminal."""
        yield from self.left_out
        yield from self.reviews.unread
        ids: dict[str, list[str]] = {}
        for decision in self.unmatched():
            ids.setdefault(decision.reviewer, []).append(decision.id)
        for person, own in ids.items():
            yield (
                f"Not counted: {plural(len(own), 'decision')} by {person} on what has since "
                f"changed or is not here: {listing(dict.fromkeys(own), 20)}"
            )


@dataclass(frozen=True)
class Review:
    """What the server needs."""

    load: Callable[[], Queue]  # Reads the run, the set or the folder as it is now.
    source: Path  # Loading again is due when this changes.
    name: str | None  # None where the page asks.
    update: Callable[[], Sequence[str]] = list  # Brings results up to date, and says what it found.
