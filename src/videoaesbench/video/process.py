"""One decoder process, as its parent sees it: started on demand, watched, and replaced."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.frame import DecodedVideo, Sampling
from videoaesbench.video.worker import Answer

STALL_SECONDS = 60  # Without one packet read. A long video takes as long as it needs.

# -P keeps the current folder off the path. The parent's own path comes last, where it can supply
# this package but shadow nothing.
_PROGRAM = "import sys; sys.path += sys.argv[1:]; import videoaesbench.video.worker as w; w.serve()"
TUNING = {
    "OPENBLAS_NUM_THREADS": "1",
    # Keep pictures' memory between videos, in huge pages, instead of faulting it in each time.
    "GLIBC_TUNABLES": f"glibc.malloc.mmap_threshold={32 << 20}"
    f":glibc.malloc.trim_threshold={128 << 20}:glibc.malloc.hugetlb=1",
}

Messages = queue.SimpleQueue[Answer | EOFError | None]


class DecoderProcess:
    """One thread at a time may call `read`; any thread may call `close`."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._messages = Messages()
        self._closed = False
        self._lock = threading.Lock()

    def read(self, path: Path, sampling: Sampling) -> DecodedVideo:
        for _ in range(2):  # One death may be no fault of the video's.
            try:
                answer = self._ask(path, sampling)
            except (EOFError, BrokenPipeError):
                status = self._stop()
                continue
            if isinstance(answer, str):
                raise Unreadable(answer)
            return answer
        raise Unreadable(f"the decoder crashed (exit status {status})")

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _ask(self, path: Path, sampling: Sampling) -> Answer:
        with self._lock:
            if self._closed:
                raise Unreadable("decoding was stopped")
            self._process = self._process or self._start()
            assert self._process.stdin
            self._process.stdin.write(pickle.dumps((path, sampling)))
        # Silence is counted in short waits, so that time spent suspended isn't taken for a hang.
        silent = 0.0
        while silent < STALL_SECONDS:
            try:
                message = self._messages.get(timeout=0.25)
            except queue.Empty:
                silent += 0.25
                continue
            if isinstance(message, EOFError):
                raise message
            if message is not None:
                return message
            silent = 0
        self._stop()
        raise Unreadable(f"the decoder made no progress for {STALL_SECONDS} s")

    def _start(self) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=TUNING | dict(os.environ),
            # Out of reach of the terminal's Ctrl-C, on POSIX and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._messages = Messages()
        threading.Thread(target=_relay, args=(process.stdout, self._messages), daemon=True).start()
        return process

    def _stop(self) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        assert process.stdin
        process.kill()
        process.stdin.close()
        return process.wait()


def _relay(pipe: IO[bytes], messages: Messages) -> None:
    """Windows can't wait on a pipe with a time limit, but can on a queue."""
    with pipe, open(pipe.fileno(), "rb", closefd=False) as buffered, suppress(Exception):
        while True:
            messages.put(pickle.load(buffered))
    messages.put(EOFError())
