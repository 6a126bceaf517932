"""The folder that holds a set of probes, where nothing of the user's is ever overwritten."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from videoaesbench.files import write_atomic
from videoaesbench.output_file import OutputFile
from videoaesbench.probes.clip import Moment
from videoaesbench.probes.edits import Change
from videoaesbench.questions.question import Question
from videoaesbench.questions.write import as_jsonl


class ProbeFolder:
    def __init__(self, path: Path) -> None:
        self.questions = path / "questions.jsonl"
        self._path = path
        self._output = OutputFile(
            self.questions,
            path / ".probe-sha256",
            "was not written by probe, or has been edited since; move it, or choose another --out",
        )
        self._output.check()
        path.mkdir(parents=True, exist_ok=True)

    def add_clip(self, moment: Moment, changes: Sequence[Change], salt: str) -> str:
        """Write a clip under a name that says nothing of it, and return the name.

        The name follows from the content, so a later set never changes an earlier one's clips.
        `salt` keeps unchanged clips, which are all alike, from standing out by sharing a name.
        """
        content = moment.clip(changes)
        name = f"clips/{hashlib.sha256(content + salt.encode()).hexdigest()[:16]}.mp4"
        write_atomic(self._path / name, content)
        return name

    def save(self, questions: Sequence[Question]) -> None:
        self._output.write(as_jsonl(questions))
