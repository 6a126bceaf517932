"""The program in a decoder process. Requests and answers are pickles on its standard streams.

A request is a path and a sampling. The answer is a `DecodedVideo`, or the cause of a failure as
text. None, sent now and then before it, says that the work is moving.
"""

import os
import pickle
import queue
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.frame import DecodedVideo, Sampling

Answer = DecodedVideo | str
Requests = queue.SimpleQueue[tuple[Path, Sampling]]
_PULSE_SECONDS = 0.25


class _Parent:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._next_pulse = 0.0

    def send(self, message: Answer | None) -> None:
        pickle.dump(message, self._pipe)
        self._pipe.flush()
        self._next_pulse = time.monotonic() + _PULSE_SECONDS

    def pulse(self) -> None:
        if time.monotonic() > self._next_pulse:
            self.send(None)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = _Parent(_take_over(1, "wb"))
    requests = Requests()
    threading.Thread(target=_listen, args=(_take_over(0, "rb"), requests), daemon=True).start()
    threading.Thread(target=_watch_parent, args=(os.getppid(),), daemon=True).start()
    while True:
        parent.send(_answer(*requests.get(), parent))


def _take_over(standard: int, mode: str) -> IO[bytes]:
    """Move a standard stream to where no library will print to it or wait on it."""
    pipe = os.fdopen(os.dup(standard), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    return pipe


def _answer(path: Path, sampling: Sampling, parent: _Parent) -> Answer:
    try:
        # Imported here, so that a broken install is reported like any other cause.
        from videoaesbench.video.file import VideoReader
        from videoaesbench.video.sample import sample

        return sample(VideoReader(path, parent.pulse), sampling)
    except Unreadable as error:
        return str(error)
    except Exception as error:
        return getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"


def _listen(pipe: IO[bytes], requests: Requests) -> None:
    """The pipe closes however the parent ends, and this thread runs even if a decoder is stuck."""
    with suppress(Exception):
        while True:
            requests.put(pickle.load(pipe))
    os._exit(0)


def _watch_parent(parent: int) -> None:
    """A fork of the parent, such as a data loader, can hold the pipe open after it has gone."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
