"""Questions whose keys are known by construction, counterbalanced so that guessing doesn't pay."""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeVar

from videoaesbench.questions.question import LETTERS, Choice, Question
from videoaesbench.questions.taxonomy import ASPECT_OF, QuestionType

Level = TypeVar("Level", bound=Hashable)

# Every key that a multiple-choice question can have: two or more of four options.
MULTIPLE_KEYS = tuple(key for size in (2, 3, 4) for key in combinations(range(4), size))
TRUTH = "truth"  # The stratum of True and False keys.


class Counterbalancer:
    """Seeded choices that come out even, which independent random ones don't.

    >>> balancer = Counterbalancer("seed")
    >>> sorted(balancer.choose("AB", "letter") for _ in range(4))
    ['A', 'A', 'B', 'B']
    """

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self._uses: Counter[tuple[Hashable, Hashable]] = Counter()

    def choose(self, levels: Iterable[Level], *strata: Hashable) -> Level:
        """The level least used in the first stratum. Ties go to the next, then to chance."""
        chosen = min(
            self.shuffled(levels), key=lambda level: [self._uses[s, level] for s in strata]
        )
        self._uses.update((stratum, chosen) for stratum in strata)
        return chosen

    def shuffled(self, levels: Iterable[Level]) -> list[Level]:
        order = list(levels)
        self.random.shuffle(order)
        return order


@dataclass(frozen=True)
class KeyedQuestion:
    """A question and its key, before it has a name and a clip."""

    type: QuestionType
    text: str
    answer: Choice | str
    options: tuple[str, ...] = ()

    def after(self, preamble: str) -> "KeyedQuestion":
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


def true_false(statement: str, true: bool) -> KeyedQuestion:
    return KeyedQuestion(QuestionType.TRUE_FALSE, statement, true)


def open_ended(text: str, reference: str) -> KeyedQuestion:
    return KeyedQuestion(QuestionType.OPEN_ENDED, text, reference)


def single_choice(
    balancer: Counterbalancer, text: str, options: Sequence[str], right: str, group: Hashable = None
) -> KeyedQuestion:
    """Key letters come out even within each `group`, and over all."""
    place = balancer.choose(range(len(options)), ("letter in", group), "letter")
    shown = balancer.shuffled(option for option in options if option != right)
    shown.insert(place, right)
    return KeyedQuestion(QuestionType.SINGLE_CHOICE, text, (LETTERS[place],), tuple(shown))


def multiple_choice(
    balancer: Counterbalancer, text: str, right: Sequence[str], wrong: Sequence[str]
) -> KeyedQuestion:
    """Four options in all, of which two or more are right."""
    places = balancer.choose((key for key in MULTIPLE_KEYS if len(key) == len(right)), "letters")
    rights, wrongs = balancer.shuffled(right), balancer.shuffled(wrong)
    shown = tuple((rights if place in places else wrongs).pop() for place in range(4))
    return KeyedQuestion(
        QuestionType.MULTIPLE_CHOICE, text, tuple(LETTERS[p] for p in places), shown
    )


def count_key(balancer: Counterbalancer, question: Question) -> None:
    """Count a key that was chosen earlier, so that new ones even it out."""
    key = question.answer
    if isinstance(key, bool):
        balancer.choose([key], TRUTH)
    elif question.type is QuestionType.SINGLE_CHOICE:
        balancer.choose([LETTERS.index(key[0])], ("letter in", None), "letter")
    elif question.type is QuestionType.MULTIPLE_CHOICE:
        balancer.choose([tuple(map(LETTERS.index, key))], "letters")
