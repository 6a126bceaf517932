"""Noticing from token counts that a server dropped frames without saying so.

A frame costs from a few tokens to a few thousand, so no threshold is sound. Where a count
looks odd, two tiny calls measure what one frame of that size costs on this server.
"""

import threading
from collections.abc import Callable
from dataclasses import replace

from videoaesbench.models.base import CallError, Fault, Reply, Request, VideoFile
from videoaesbench.video.frame import Frame

_USUAL_FRAME_TOKENS = 80  # Less is possible, and worth measuring.
_FEWEST_FRAME_TOKENS = 4
_FEWEST_VIDEO_TOKENS = 32
_SMALL_CONTEXTS = (2048, 4096, 8192)


class FrameCheck:
    def __init__(self, send: Callable[[Request], Reply]) -> None:
        self._send = send
        self._counts: dict[tuple[int, int, int], int] = {}
        self._lock = threading.Lock()

    def verify(self, request: Request, reply: Reply) -> Reply:
        """The reply, with any measuring added to its tokens, or `CallError`."""
        counted, frames = reply.input_tokens, request.frames
        if not counted:
            return reply
        if any(isinstance(part, VideoFile) for part in request.parts):
            if counted < len(request.text) / 4 + _FEWEST_VIDEO_TOKENS:
                raise _dropped(counted, "a video")
            return reply
        if not frames or not _looks_odd(request, reply, counted):
            return reply
        smallest = min(frames, key=lambda frame: frame.width * frame.height)
        spent: list[int] = []
        if counted < self._least_tokens(request, smallest, counted, spent):
            raise _dropped(counted, f"{len(frames)} frames")
        return replace(reply, input_tokens=counted + sum(spent))

    def _least_tokens(
        self, request: Request, frame: Frame, counted: int, spent: list[int]
    ) -> float:
        frames, text = len(request.frames), len(request.text) / 8
        # Some models tile a lone image more finely than each of several, and some take only one.
        few = 2 if frames > 2 else frames - 1
        fewer, more = (self._count(frame, number, spent) for number in (few, few + 1))
        step = more - fewer
        if step > 0:
            return fewer + (frames - few - 0.5) * step + text
        if more == counted:  # The count ignores the text too, so it isn't a real one.
            return text + frames * _FEWEST_FRAME_TOKENS
        return float("inf")  # One more frame adds nothing: the server keeps a few, or none.

    def _count(self, frame: Frame, number: int, spent: list[int]) -> int:
        key = (frame.width, frame.height, number)
        with self._lock:
            if key not in self._counts:
                reply = self._send(Request((*[frame] * number, "Say OK.")))
                self._counts[key] = reply.input_tokens or 0
                spent.append(self._counts[key])
            return self._counts[key]


def _looks_odd(request: Request, reply: Reply, counted: int) -> bool:
    each = (counted - len(request.text) / 4) / len(request.frames)
    fills_a_context = any(0 <= size - counted < each for size in _SMALL_CONTEXTS)
    # Ollama cuts by its own estimate of an image's cost, so its counts can look healthy.
    return each < _USUAL_FRAME_TOKENS or fills_a_context or "ollama" in (reply.served_by or "")


def _dropped(counted: int, media: str) -> CallError:
    return CallError(
        f"the server counted {counted} input tokens, too few for {media}, so it dropped some or "
        "all. Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama), or lower --frames.",
        Fault.REJECTED,
    )
