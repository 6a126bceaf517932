"""Noticing from token counts that a server dropped frames without saying so.

A frame costs from a few tokens to a few thousand, so no threshold is sound. Tiny calls measure
what a frame of each size costs on this server, and each reply's count is held against that.
"""

import io
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from videoaesbench.models.base import CallError, Fault, Reply, Request, VideoFile
from videoaesbench.models.completion import bill
from videoaesbench.models.fingerprint import FEW_TOKENS, SAY_OK
from videoaesbench.video.frame import Frame

_FEWEST_FRAME_TOKENS = 4
_FEWEST_VIDEO_TOKENS = 32
_MOST_CHARACTERS_A_TOKEN = 6

Size = tuple[int, int]


@dataclass(frozen=True)
class RequestOutline:
    """What the check needs of a request whose reply will come long after its frames are gone."""

    frames: tuple[tuple[Size, int], ...]  # How many of each size.
    characters: int
    has_video: bool

    @classmethod
    def of(cls, request: Request) -> "RequestOutline":
        runs = groupby(request.frames, _size)
        frames = tuple((size, len(list(run))) for size, run in runs)
        return cls(frames, len(request.text), _has_video(request))

    def stand_in(self) -> Request:
        frames = [_blank(size) for size, count in self.frames for _ in range(count)]
        return Request((*frames, *[VideoFile(Path(), "")] * self.has_video, " " * self.characters))


class FrameCheck:
    """Asks through `send`, and adds the tokens of any measuring to the next reply."""

    def __init__(self, send: Callable[[Request], Reply]) -> None:
        self._send = send
        self._counts: dict[tuple[Size, int], int | None] = {}
        self._frame_tokens: dict[Size, float] = {}
        self._overhead: float | None = None  # The tokens of a measuring call that aren't frames.
        self._unbilled: list[Reply] = []
        self._lock = threading.Lock()

    def frame_tokens(self, frame: Frame) -> float | None:
        """What a frame of this size costs here, if that has been measured."""
        return self._frame_tokens.get(_size(frame))

    def next_measuring(self, request: Request) -> Request | None:
        """The next call that `ask` would make before it sends this request."""
        needed = (each for each in self._measure(request) if _key(*each) not in self._counts)
        return next((_measuring(*each) for each in needed), None)

    def ask(self, request: Request, given: Reply | None = None) -> Reply:
        """The reply, or `CallError` where the server didn't take in all the media.

        With a reply that was `given` already, the request isn't sent.
        """
        if request.prompt == SAY_OK and request.frames:  # It came from `next_measuring`.
            reply = self._send(request)
            self._counts[_key(request.frames[0], len(request.frames))] = reply.input_tokens
            return reply
        if request.is_check:
            return self._send(request)
        paid = [given] if given else []
        try:
            for frame, number in self._measure(request):  # First, so a failure wastes no answer.
                self._count(frame, number)
            paid = [reply := given or self._send(request)]
            self._verify(request, reply.input_tokens)
        except CallError as error:
            paid += filter(None, [error.billed, *self._take_unbilled()])
            billed = bill(paid) if paid else None
            raise CallError(error.message, error.fault, error.retry_after, billed) from None
        total = bill([reply, *self._take_unbilled()])
        return replace(reply, input_tokens=total.input_tokens, output_tokens=total.output_tokens)

    def _take_unbilled(self) -> list[Reply]:
        with self._lock:
            unbilled, self._unbilled = self._unbilled, []
        return unbilled

    def _measure(self, request: Request) -> Iterator[tuple[Frame, int]]:
        """Names each count that it needs, and goes on once that is known.

        It takes two frames and three, since some models tile a lone image more finely.
        """
        frames = request.frames if len(request.frames) > 2 and not request.is_check else []
        for size, frame in {_size(frame): frame for frame in frames}.items():
            yield frame, 2
            if not (two := self._counts[size, 2]):
                return
            if self._overhead is None:
                yield frame, 3
                if not (three := self._counts[size, 3]):
                    return
                self._overhead = two - 2 * (three - two)
            each = (two - self._overhead) / 2
            # A dropped frame may leave a token or two behind.
            self._frame_tokens[size] = each if each >= _FEWEST_FRAME_TOKENS else 0
            if not self._frame_tokens[size]:
                yield from [(frame, 3), (frame, 1)]

    def _verify(self, request: Request, counted: int | None) -> None:
        if not counted:
            return
        if _has_video(request):
            if counted < len(request.text) / 4 + _FEWEST_VIDEO_TOKENS:
                raise _dropped(counted, "a video")
        elif frames := request.frames:
            text = (len(request.text) - len(SAY_OK)) / _MOST_CHARACTERS_A_TOKEN
            if not self._holds(frames, counted, text):
                raise _dropped(counted, f"{len(frames)} frames")

    def _holds(self, frames: list[Frame], counted: int, text: float) -> bool:
        costs = [self.frame_tokens(frame) or 0 for frame in frames]
        bare = (self._overhead or 0) + sum(costs)  # Which is all, where a server counts no text.
        if min(costs) > 0 and (counted == bare or counted >= bare - min(costs) / 2 + text):
            return True
        # Some models give each frame fewer tokens when there are many. So the count is short only
        # if the last frame adds nothing, or the same frames count for more without the question.
        smallest = min(frames, key=lambda frame: frame.width * frame.height)
        unmeasured = len(frames) > 2 and self.frame_tokens(smallest) is None
        number = 3 if self.frame_tokens(smallest) == 0 else len(frames)
        whole = None if unmeasured else self._count(smallest, number)
        fewer = whole and self._count(smallest, number - 1)
        if not whole or not fewer:
            return counted >= text + len(frames) * _FEWEST_FRAME_TOKENS
        if whole == fewer == counted == self._count(smallest, 1):  # It is no real count.
            return counted >= len(frames) * _FEWEST_FRAME_TOKENS
        in_smallest = sum(costs) / min(costs) if min(costs) > 0 else number
        expected = whole + (in_smallest - number) * (whole - fewer)
        adds = abs(whole - fewer) >= _FEWEST_FRAME_TOKENS
        return adds and counted >= expected - whole / number / 2 + text

    def _count(self, frame: Frame, number: int) -> int | None:
        key = _key(frame, number)
        with self._lock:
            if key not in self._counts:
                reply = self._send(_measuring(frame, number))
                self._unbilled.append(reply)
                self._counts[key] = reply.input_tokens
            return self._counts[key]


def _measuring(frame: Frame, number: int) -> Request:
    return Request((*[frame] * number, SAY_OK), max_tokens=FEW_TOKENS)


def _key(frame: Frame, number: int) -> tuple[Size, int]:
    return _size(frame), number


def _size(frame: Frame) -> Size:
    return frame.width, frame.height


def _has_video(request: Request) -> bool:
    return any(isinstance(part, VideoFile) for part in request.parts)


@lru_cache(maxsize=64)
def _blank(size: Size) -> Frame:
    from PIL import Image

    Image.new("RGB", size, "gray").save(jpeg := io.BytesIO(), "JPEG")
    return Frame(0, jpeg.getvalue(), *size)


def _dropped(counted: int, media: str) -> CallError:
    return CallError(
        f"the server counted {counted} input tokens, too few for {media}, so it dropped some or "
        "all. Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama), or lower --frames.",
        Fault.REJECTED,
    )
