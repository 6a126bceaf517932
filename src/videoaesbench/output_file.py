"""A command's output file, which is never replaced once someone else has written to it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.files import append_line, as_bytes, write_atomic


@dataclass(frozen=True)
class OutputFile:
    path: Path
    receipts: Path  # Holds the hash of each version that the command wrote.
    refusal: str  # Follows the path in the message.

    def check(self) -> None:
        if not self.path.exists():
            return
        ours = self.receipts.read_bytes().split() if self.receipts.exists() else []
        if _receipt(self.path.read_bytes()) not in ours:
            raise InputError(f"{self.path} {self.refusal}")

    def write(self, text: str) -> None:
        self.check()  # It may have been edited while the command ran.
        content = as_bytes(text)
        append_line(self.receipts, _receipt(content))  # First, so that a crash disowns nothing.
        write_atomic(self.path, content)


def _receipt(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
