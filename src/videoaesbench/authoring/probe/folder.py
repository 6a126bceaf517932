"""The folder that holds a set of probes, where nothing of the user's is ever overwritten."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from videoaesbench.authoring.keys import as_jsonl
from videoaesbench.authoring.probe.clip import Moment
from videoaesbench.authoring.probe.edits import Change
from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.questions.question import Question


class Folder:
    def __init__(self, path: Path) -> None:
        self.questions = path / "questions.jsonl"
        self._receipts = path / ".probe-sha256"  # Of each question file that probe wrote here.
        self._path = path
        self._refuse_to_overwrite()
        path.mkdir(parents=True, exist_ok=True)

    def add_clip(self, moment: Moment, changes: Sequence[Change], salt: str) -> str:
        """Write a clip under a name that says nothing of it, and return the name.

        The name follows from the content, so a later set never changes an earlier one's clips.
        `salt` keeps unchanged clips, which are all alike, from standing out by sharing a name.
        """
        content = moment.clip(changes)
        name = f"clips/{_digest(content + salt.encode())[:16]}.mp4"
        write_atomic(self._path / name, content)
        return name

    def save(self, questions: Sequence[Question]) -> None:
        self._refuse_to_overwrite()
        content = as_jsonl(questions).encode()
        with self._receipts.open("a", encoding="ascii") as receipts:
            receipts.write(f"{_digest(content)}\n")
        write_atomic(self.questions, content)

    def _refuse_to_overwrite(self) -> None:
        if not self.questions.exists():
            return
        ours = self._receipts.read_bytes() if self._receipts.exists() else b""
        if _digest(self.questions.read_bytes()).encode() not in ours:
            raise InputError(
                f"{self.questions} was not written by probe, or has been edited since; "
                "move it, or choose another --out"
            )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
