from collections import Counter
from itertools import chain
from random import Random

import pytest

from videoaesbench.questions.question import Question
from videoaesbench.questions.question_set import QuestionSet, Subset
from videoaesbench.questions.sampling import asking_order
from videoaesbench.questions.taxonomy import SOURCES, QuestionType


def official_like(videos=1641, count=1804):
    """Sorted by type, with the paper's mix, and some videos that have several questions."""
    random = Random(1)
    sources = random.choices(SOURCES, [1085, 395, 154, 86, 84], k=videos)
    on = [*range(videos), *random.choices(range(videos), k=count - videos)]
    random.shuffle(on)
    types = sorted(random.choices(list(QuestionType), [735, 322, 385, 362], k=count))
    return QuestionSet(
        tuple(
            Question(f"q{n}", (f"{video}.mp4",), kind, "?", "x", source=sources[video])
            for n, (video, kind) in enumerate(zip(on, types, strict=True))
        )
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_prefix_is_whole_videos_in_proportion(seed):
    questions = official_like()
    order = asking_order(questions, seed)
    assert sorted(q.id for q in chain(*order)) == sorted(q.id for q in questions)
    assert len(order) == len({q.videos for q in questions})
    whole = Counter(value for q in questions for value in (q.type, q.source))
    seen, asked = Counter(), 0
    for group in order:
        seen.update(value for q in group for value in (q.type, q.source))
        asked += len(group)
        # A plain shuffle strays by 20 and more.
        assert max(abs(seen[v] - n * asked / len(questions)) for v, n in whole.items()) < 8


def test_samples_are_seeded_nested_and_in_file_order():
    questions = official_like()
    small, large = (questions.select(sample=size) for size in (20, 200))
    assert {q.id for q in small} < {q.id for q in large}
    assert list(large) == [q for q in questions if q.videos in {each.videos for each in large}]
    assert {q.type for q in small} == set(QuestionType)
    assert 20 <= len(small) < 24
    assert small.subset == Subset(len(small), 1804, "sample of 20")
    assert small == questions.select(sample=20) != questions.select(sample=20, seed=1)
    assert questions.select(sample=5000).subset is None
