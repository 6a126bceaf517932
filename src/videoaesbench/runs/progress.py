"""Messages and progress, on standard error."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

from videoaesbench.text import plural, printable

_LOG_SECONDS = 20


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False
        )

    def note(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)

    def notes(self, messages: Sequence[str], most: int = 20) -> None:
        for message in messages[:most]:
            self.note(message)
        if len(messages) > most:
            self.note(f"... and {len(messages) - most:,} more.")

    def note_ids(self, message: str, ids: Sequence[str], most: int = 20) -> None:
        if ids:
            more = ", ..." if len(ids) > most else "."
            self.note(f"{message} {plural(len(ids), 'id')}: {', '.join(ids[:most])}{more}")

    @contextmanager
    def stage(self, label: str, total: int, shown: bool = True) -> Iterator[Callable[[], None]]:
        """Yields a function to call after each step."""
        console = self._console
        if not (shown and total):
            yield lambda: None
        elif console.quiet or not (console.is_terminal or console.is_jupyter):
            yield self.log_now_and_then(label, total)
        else:
            columns = (
                bars.TextColumn("{task.description}", markup=False),
                bars.BarColumn(),
                bars.MofNCompleteColumn(),
                bars.TimeRemainingColumn(),
            )
            with bars.Progress(
                *columns, console=console, speed_estimate_period=300, transient=True
            ) as bar:
                task = bar.add_task(printable(label), total=total)
                yield lambda: bar.advance(task)

    def log_now_and_then(self, label: str, total: int) -> Callable[[], None]:
        start = last = time.monotonic()
        done = 0

        def advance() -> None:
            nonlocal done, last
            done, now = done + 1, time.monotonic()
            if now - last > _LOG_SECONDS:
                last = now
                left = timedelta(seconds=round((now - start) / done * (total - done)))
                self.note(f"{label}: {done:,} of {total:,}, about {left} left")

        return advance
