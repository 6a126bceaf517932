"""The order in which to ask, such that stopping anywhere leaves a fair sample."""

from collections.abc import Iterable, Sequence
from itertools import chain
from random import Random

from videoaesbench.questions.question import Question
from videoaesbench.questions.taxonomy import QuestionType

Stratum = tuple[object, ...]


def asking_order(questions: Iterable[Question], seed: int) -> list[list[Question]]:
    """Each video's questions, with every prefix in proportion over source and type.

    >>> first_videos = asking_order(questions, seed=0)[:20]
    """
    by_video: dict[tuple[str, ...] | str, list[Question]] = {}
    for question in questions:
        by_video.setdefault(tuple(sorted(question.videos)) or question.id, []).append(question)
    groups = [(_stratum(group), group) for group in by_video.values()]
    return _interleaved(groups, Random(seed))


def sample_of(questions: Sequence[Question], size: int, seed: int) -> list[Question]:
    """The shortest prefix of the asking order with `size` questions or more, in file order."""
    ids: set[str] = set()
    for group in asking_order(questions, seed):
        if len(ids) >= size:
            break
        ids.update(question.id for question in group)
    return [question for question in questions if question.id in ids]


def _stratum(group: Sequence[Question]) -> Stratum:
    types = [question.type for question in group]
    return (group[0].source, *map(types.count, QuestionType))


def _interleaved(
    groups: Sequence[tuple[Stratum, list[Question]]], random: Random
) -> list[list[Question]]:
    """Split by a stratum's first part, order each share, and spread it evenly over the whole."""
    if not groups or not groups[0][0]:
        return sorted((group for _, group in groups), key=lambda _: random.random())
    shares: dict[object, list[tuple[Stratum, list[Question]]]] = {}
    for stratum, group in groups:
        shares.setdefault(stratum[0], []).append((stratum[1:], group))

    def spread(share: list[list[Question]]) -> list[tuple[float, list[Question]]]:
        start = random.random()  # So that every video is as likely as any other to be in a prefix.
        return [((place + start) / len(share), group) for place, group in enumerate(share)]

    placed = chain.from_iterable(spread(_interleaved(share, random)) for share in shares.values())
    return [group for _, group in sorted(placed, key=lambda pair: pair[0])]
