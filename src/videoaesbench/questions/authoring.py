"""Questions whose keys are known by construction, dealt so that guessing doesn't pay."""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeVar

from videoaesbench.questions.question import LETTERS, Choice, Question
from videoaesbench.questions.taxonomy import ASPECT_OF, QuestionType

Card = TypeVar("Card", bound=Hashable)

# Every key that a multiple-choice question can have: two or more of four options.
MULTIPLE_KEYS = tuple(key for size in (2, 3, 4) for key in combinations(range(4), size))


class Dealer:
    """Seeded choices that come out even, as dealing from a deck does and rolling dice doesn't."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self._dealt: Counter[tuple[Hashable, Hashable]] = Counter()

    def deal(self, cards: Iterable[Card], *tallies: Hashable) -> Card:
        """The card least dealt under the first tally. Ties go to the next, then to luck."""
        card = min(self.shuffled(cards), key=lambda c: [self._dealt[t, c] for t in tallies])
        self._dealt.update((tally, card) for tally in tallies)
        return card

    def shuffled(self, cards: Iterable[Card]) -> list[Card]:
        deck = list(cards)
        self.random.shuffle(deck)
        return deck


@dataclass(frozen=True)
class Item:
    """A question and its key, before it has a name and a clip."""

    type: QuestionType
    text: str
    answer: Choice | str
    options: tuple[str, ...] = ()

    def after(self, preamble: str) -> "Item":
        return replace(self, text=f"{preamble} {self.text}")

    def about(self, video: str, *, id: str, dimension: str, source: str, **extra: Any) -> Question:
        return Question(
            id=id,
            videos=(video,),
            type=self.type,
            question=self.text,
            answer=self.answer,
            options=self.options,
            aspect=ASPECT_OF[dimension],
            dimension=dimension,
            source=source,
            extra=extra,
        )


def true_false(statement: str, true: bool) -> Item:
    return Item(QuestionType.TRUE_FALSE, statement, true)


def open_ended(text: str, reference: str) -> Item:
    return Item(QuestionType.OPEN_ENDED, text, reference)


def single_choice(
    dealer: Dealer, text: str, options: Sequence[str], right: str, group: Hashable = None
) -> Item:
    """Key letters come out even within each `group`, and over all."""
    place = dealer.deal(range(len(options)), ("letter in", group), "letter")
    shown = dealer.shuffled(option for option in options if option != right)
    shown.insert(place, right)
    return Item(QuestionType.SINGLE_CHOICE, text, (LETTERS[place],), tuple(shown))


def multiple_choice(dealer: Dealer, text: str, right: Sequence[str], wrong: Sequence[str]) -> Item:
    """Four options in all, of which two or more are right."""
    places = dealer.deal((key for key in MULTIPLE_KEYS if len(key) == len(right)), "letters")
    rights, wrongs = dealer.shuffled(right), dealer.shuffled(wrong)
    shown = tuple((rights if place in places else wrongs).pop() for place in range(4))
    return Item(QuestionType.MULTIPLE_CHOICE, text, tuple(LETTERS[p] for p in places), shown)
