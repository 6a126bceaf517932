"""Uploading each video's content to Gemini once, across questions and runs."""

import hashlib
import mimetypes
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from videoaesbench.files import cache_dir, write_atomic
from videoaesbench.models.base import CallError, Fault, VideoFile

_MARGIN_SECONDS = 3600  # A file this near its expiry might not outlast a call and its retries.
_PROCESSING_SECONDS = 1800


class Uploads:
    def __init__(self, client: Any, account: str) -> None:
        self._files = client.files
        self._folder = cache_dir() / "gemini" / hashlib.sha256(account.encode()).hexdigest()[:16]
        self._active: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}

    def active(self, video: VideoFile) -> Any:
        """The service's record of this video, ready to use."""
        with self._locks.setdefault(video.digest, threading.Lock()):
            file = self._active.get(video.digest) or self._remembered(video)
            if file is None or _expiring(file):
                file = self._upload(video)
            self._active[video.digest] = file = self._processed(file, video)
            return file

    def forget(self, video: VideoFile) -> None:
        self._active.pop(video.digest, None)
        self._note(video).unlink(missing_ok=True)

    def _note(self, video: VideoFile) -> Path:
        return self._folder / video.digest

    def _remembered(self, video: VideoFile) -> Any:
        from google.genai.errors import ClientError

        if not self._note(video).is_file():
            return None
        try:
            return self._files.get(name=self._note(video).read_text())
        except ClientError as error:
            if error.code in (403, 404):  # An expired file answers with either.
                return None
            raise

    def _upload(self, video: VideoFile) -> Any:
        kind = mimetypes.guess_type(video.path)[0] or "video/mp4"
        # From an open file, because its name might give an answer away.
        with video.path.open("rb") as content:
            file = self._files.upload(file=content, config={"mime_type": kind})
        with suppress(OSError):
            write_atomic(self._note(video), file.name)
        return file

    def _processed(self, file: Any, video: VideoFile) -> Any:
        deadline, pause = time.monotonic() + _PROCESSING_SECONDS, 0.1
        while file.state == "PROCESSING" and time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(pause * 2, 5)
            file = self._files.get(name=file.name)
        if file.state != "ACTIVE":
            self.forget(video)
            raise CallError(f"Gemini couldn't process {video.path.name}", Fault.REJECTED)
        return file


def _expiring(file: Any) -> bool:
    expiry = file.expiration_time
    return expiry is not None and expiry.timestamp() < time.time() + _MARGIN_SECONDS
