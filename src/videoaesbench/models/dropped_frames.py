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
        self._counts: dict[tuple[int, int, int], int | None] = {}
        self._unbilled: list[Reply] = []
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
        with self._lock:
            if counted < self._least_tokens(request, counted):
                raise _dropped(counted, f"{len(frames)} frames")
            billed, self._unbilled = [reply, *self._unbilled], []
        return replace(
            reply,
            input_tokens=sum(each.input_tokens or 0 for each in billed),
            output_tokens=sum(each.output_tokens or 0 for each in billed),
        )

    def _least_tokens(self, request: Request, counted: int) -> float:
        frames, text = len(request.frames), len(request.text) / 8
        smallest = min(request.frames, key=lambda frame: frame.width * frame.height)
        # Some models tile a lone image more finely than each of several, and some take only one.
        few = 2 if frames > 2 else frames - 1
        fewer, more = self._count(smallest, few), self._count(smallest, few + 1)
        if not fewer or not more or fewer == more == counted:  # There is no real count to go by.
            return text + frames * _FEWEST_FRAME_TOKENS
        if more <= fewer:  # One more frame adds nothing: the server keeps a few, or none.
            return float("inf")
        return fewer + (frames - few - 0.5) * (more - fewer) + text

    def _count(self, frame: Frame, number: int) -> int | None:
        key = (frame.width, frame.height, number)
        if key not in self._counts:
            try:
                self._unbilled.append(self._send(Request((*[frame] * number, "Say only OK."))))
                self._counts[key] = self._unbilled[-1].input_tokens
            except CallError as error:
                if error.fault is not Fault.REJECTED:
                    raise
                self._counts[key] = None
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
