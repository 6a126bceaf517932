"""What every mode shares: a queue of cards to decide on, and the decisions so far."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from videoaesbench.review.decisions import Action, Mode, Reviews


class Refused(Exception):
    """Why a decision can't be taken, in words that the page may show."""


@dataclass(frozen=True)
class Entry:
    """One place in a queue."""

    id: str  # For people who read the files.
    item: str  # A fingerprint of all that is decided on. Decisions are filed under it.
    videos: tuple[str, ...]


@dataclass(frozen=True)
class Card:
    """All that the page learns of an entry. Each mode adds its fields."""


class Queue(ABC):
    """One mode's entries, in the order in which everyone meets them."""

    mode: ClassVar[Mode]

    def __init__(
        self, entries: Sequence[Entry], locate: Callable[[str], Path], reviews: Reviews
    ) -> None:
        self.entries, self.locate, self.reviews = entries, locate, reviews

    @abstractmethod
    def card(self, place: int, reviewer: str) -> Card: ...

    @abstractmethod
    def decide(self, place: int, reviewer: str, action: str, value: object) -> None:
        """Save a decision, or raise Refused."""

    def version(self, place: int, reviewer: str) -> str | None:
        """Where people can edit an entry, a fingerprint of what this person is shown now."""
        return None

    def done(self, place: int, reviewer: str) -> bool:
        return self.own_value(place, reviewer) is not None

    def own_value(self, place: int, reviewer: str) -> object:
        decision = self.reviews.latest(self.mode, self.entries[place].item).get(reviewer)
        return decision.value if decision else None

    def save(
        self, place: int, reviewer: str, action: Action, value: object, version: str | None = None
    ) -> None:
        entry = self.entries[place]
        self.reviews.add(
            reviewer,
            mode=self.mode,
            id=entry.id,
            item=entry.item,
            action=action,
            value=value,
            version=version,
        )


@dataclass(frozen=True)
class Review:
    """What the server needs."""

    queue: Queue
    name: str | None  # None where the page asks.
    update: Callable[[], None] = lambda: None  # Brings results up to date with the decisions.
