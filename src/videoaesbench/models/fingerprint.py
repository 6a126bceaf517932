"""Telling whether a server still holds the same weights, from its replies to two cheap probes.

Near checkpoints agree on most letters, but not on a long greedy story or its log-probabilities.
A busy server doesn't quite agree with itself either. So the same probe is sent twice: what the
twins differ by is noise, and a model has changed where it differs from before by clearly more.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import combinations, product, takewhile

from videoaesbench.models.base import Reply, Request
from videoaesbench.models.completion import served_model
from videoaesbench.video.frame import Frame

SAY_OK = "Say only OK."
_STORY = (
    "Invent a long, strange tale about a lighthouse, a violin and a fox. "
    "Use unusual words, and begin at once."
)
FEW_TOKENS = 16  # The lowest limit that every service takes.
NAME_PROBES = (Request((SAY_OK,), max_tokens=FEW_TOKENS),)
WEIGHT_PROBES = tuple(Request((_STORY,), draw=n, logprobs=True, max_tokens=128) for n in range(2))

_LEAST_SHIFT = 0.01  # In log-probability. Less is rounding, even where the twins agree exactly.
_UNLIKELY = -7.0  # Log-probabilities below this are mostly noise.
_TELLING_LENGTH = 40  # Characters that two texts don't share by chance.


def is_probe(request: Request) -> bool:
    """Whether this is a request of our own, whose reply is measured and never graded."""
    return request.prompt in (SAY_OK, _STORY)


def probes_weights(request: Request) -> bool:
    return request.prompt == _STORY


def with_a_picture(probes: Sequence[Request]) -> list[Request]:
    """The probes of weights, put so that they pass through the vision tower too."""
    return [replace(one, parts=(_picture(), _STORY)) for one in probes if probes_weights(one)]


@cache
def _picture() -> Frame:
    """Stored replies answer these very bytes, so the file must never change."""
    return Frame(0, (files("videoaesbench.models") / "probe.jpg").read_bytes(), 384, 216)


def tells_a_story(replies: Sequence[Reply]) -> bool:
    """A model that was tuned on quizzes may give any picture one letter."""
    return any(len(story) >= _TELLING_LENGTH for story in _stories(replies))


def same_names(before: Sequence[Reply], now: Sequence[Reply]) -> bool:
    """Whether the server reports the same model, and the same files for it."""
    return _overlap(before, now, served_model) and _overlap(before, now, lambda r: r.checkpoint)


def same_weights(before: Sequence[Reply], now: Sequence[Reply]) -> bool:
    """Whether the replies to `WEIGHT_PROBES` differ by no more than noise."""
    if not same_names(before, now):
        return False
    weighed = [reply for reply in before if reply.logprobs], [r for r in now if r.logprobs]
    if all(weighed):
        return _same_logprobs(*weighed) and (
            _same_text(before, now) or any(_forks_by_chance(*pair) for pair in product(*weighed))
        )
    return _same_text(before, now) and (_repeats_a_story(before, now) or _same_server(before, now))


def _overlap(
    before: Sequence[Reply], now: Sequence[Reply], report: Callable[[Reply], str | None]
) -> bool:
    """A gateway may answer under several names, and a server may report none."""
    old, new = (set(filter(None, map(report, replies))) for replies in (before, now))
    return not old or not new or not old.isdisjoint(new)


def _same_logprobs(before: Sequence[Reply], now: Sequence[Reply]) -> bool:
    twins = [*combinations(before, 2), *combinations(now, 2)]
    noise = max((_shifts(*pair) for pair in twins), key=_size, default=[])
    shifts = min((_shifts(*pair) for pair in product(before, now)), key=_size)
    # Few numbers measure either poorly.
    margin = 1.5 + 4 / math.sqrt(len(noise) or 1) + 1 / math.sqrt(len(shifts) or 1)
    return _size(shifts) <= max(_LEAST_SHIFT, margin * _size(noise))


def _shared_places(one: Reply, other: Reply) -> Iterator[tuple[dict[str, float], dict[str, float]]]:
    """The places that follow the same tokens in both, up to the one where they fork."""
    for left, right in zip(one.logprobs or (), other.logprobs or (), strict=False):
        yield dict(left), dict(right)
        if next(iter(left)) != next(iter(right)):
            return


def _shifts(one: Reply, other: Reply) -> list[float]:
    return [
        left[token] - right[token]
        for left, right in _shared_places(one, other)
        for token in left.keys() & right.keys()
        if max(left[token], right[token]) > _UNLIKELY
    ]


def _size(shifts: Sequence[float]) -> float:
    return math.hypot(*shifts) / math.sqrt(len(shifts) or 1)


def _forks_by_chance(one: Reply, other: Reply) -> bool:
    """Whether the two part at a place where each had the other's token as a candidate."""
    *_, (left, right) = _shared_places(one, other)
    ours, theirs = next(iter(left)), next(iter(right))
    return ours != theirs and ours in right and theirs in left


def _stories(replies: Sequence[Reply]) -> list[str]:
    """A model that reasons may spend all its tokens on that, in the open or unseen."""
    return [story for reply in replies if (story := (reply.reasoning or "") + reply.text)]


def _same_text(before: Sequence[Reply], now: Sequence[Reply]) -> bool:
    old, new = _stories(before), _stories(now)
    if not old or not new:
        return len(set(old + new)) != 1 or len(old + new) == 1  # Silence, against a steady story.
    if set(old) & set(new):
        return True
    if len(set(old)) == len(set(new)) == 1:  # The server is steady, so the change is the model's.
        return False
    among_twins = min(_agreed(old), _agreed(new))
    across = max(_agreed(pair) for pair in product(old, new))
    return among_twins < max(2 * across, across + _TELLING_LENGTH)


def _agreed(texts: Sequence[str]) -> int:
    """The length of the start that they share."""
    places = map(set, zip(*texts, strict=False))
    return len(list(takewhile(lambda characters: len(characters) == 1, places)))


def _repeats_a_story(before: Sequence[Reply], now: Sequence[Reply]) -> bool:
    pairs = product(_stories(before), _stories(now))
    return any(_agreed(pair) >= _TELLING_LENGTH for pair in pairs)


def _same_server(before: Sequence[Reply], now: Sequence[Reply]) -> bool:
    """The last resort, where the text tells nothing: a fingerprint that was steady has moved."""
    old, new = ({reply.served_by for reply in replies} for replies in (before, now))
    return len(old) > 1 or len(new) > 1 or old == new
