"""From videos to a set of probes."""

import os
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.authoring.keys import Dealer
from videoaesbench.authoring.probe.clip import SECONDS, Moment
from videoaesbench.authoring.probe.edits import Edit, edits_named
from videoaesbench.authoring.probe.folder import Folder
from videoaesbench.authoring.probe.plan import Planner, Probe, foursomes
from videoaesbench.authoring.probe.visibility import Visible, visible
from videoaesbench.errors import InputError
from videoaesbench.text import printable
from videoaesbench.video.frame import VideoError
from videoaesbench.video.pictures import duration

PER_VIDEO = 20
_MOST_PER_VIDEO = 10_000
_PER_MOMENT = 20
_TRIES = 4  # To find a moment that isn't a fade to black.

Seen = dict[Edit, Visible]


@dataclass(frozen=True)
class ProbeSet:
    path: Path  # Its questions.jsonl.
    count: int
    skipped: tuple[str, ...]  # Edits that can't be seen on a video.
    failed: tuple[str, ...]  # Videos that can't be read.


def make_probes(
    videos: Sequence[Path],
    out: Path,
    *,
    seed: int = 0,
    per_video: int = PER_VIDEO,
    edits: Sequence[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ProbeSet:
    """Write `out`/questions.jsonl and its clips. `progress` hears (questions done, in all)."""
    if not videos:
        raise InputError("name at least one video to probe")
    if not 1 <= per_video <= _MOST_PER_VIDEO:
        raise InputError(f"--per-video must be from 1 to {_MOST_PER_VIDEO:,}, not {per_video}")
    footage = _Footage(videos, edits_named(edits), per_video, seed)
    try:
        folder = Folder(Path(out))
        made = _film(footage, folder, seed, progress or (lambda done, total: None))
        if not made:
            raise InputError("\n".join(["no probes were made:", *footage.failed, *footage.skipped]))
        # Shuffled, so that the first few questions are a fair sample and an id tells nothing.
        random.Random(f"order {seed}").shuffle(made)
        folder.save(
            [
                probe.question(f"probe-{seed}-{number:04}", clip.result(), source)
                for number, (probe, clip, source) in enumerate(made, 1)
            ]
        )
    except OSError as error:
        raise InputError(f"can't write probes in {out}: {error.strerror or error}") from None
    if not foursomes(footage.edits):
        footage.skipped.append("multiple choice: it needs four edits that can't be confused")
    return ProbeSet(folder.questions, len(made), tuple(footage.skipped), tuple(footage.failed))


class _Footage:
    """The moments to probe, one at a time, and what stood in the way of any."""

    def __init__(self, videos: Sequence[Path], edits: list[Edit], each: int, seed: int) -> None:
        self._videos = _by_name(videos)
        self._each = each
        self._seed = seed
        self.edits = edits
        self.total = each * len(self._videos)  # Questions still thought possible.
        self.skipped: list[str] = []
        self.failed: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, Moment, Seen, int]]:
        """Each moment, with its video's name and the number of questions to ask of it."""
        for number, (name, video) in enumerate(self._videos.items()):
            rng = random.Random(f"moments {self._seed} {number}")
            left, unseen = self._each, self.edits
            try:
                seconds = duration(video)
                while left and (found := self._find_moment(video, seconds, rng)):
                    count = min(left, _PER_MOMENT)
                    left -= count
                    unseen = [edit for edit in unseen if edit not in found[1]]
                    yield name, *found, count
            except VideoError as error:
                self.failed.append(printable(str(error)))
            else:
                if unseen:
                    names = ", ".join(edit.name for edit in unseen)
                    self.skipped.append(printable(f"{name}: {names} can't be seen on it"))
                elif left:
                    self.skipped.append(printable(f"{name}: parts of it show no edit"))
            self.total -= left

    def _find_moment(
        self, video: Path, seconds: float, rng: random.Random
    ) -> tuple[Moment, Seen] | None:
        span = min(seconds, SECONDS)
        for _ in range(_TRIES if seconds > span else 1):
            moment = Moment.read(video, rng.uniform(0, seconds - span), span)
            if seen := {edit: shown for edit in self.edits if (shown := visible(moment, edit))}:
                return moment, seen
        return None


def _by_name(videos: Sequence[Path]) -> dict[str, Path]:
    """Each file once, under its file name or, where two share one, its path."""
    paths = {os.path.realpath(video): Path(video) for video in videos}.values()
    uses = Counter(path.name for path in paths)
    return {path.name if uses[path.name] == 1 else path.as_posix(): path for path in paths}


def _film(
    footage: _Footage, folder: Folder, seed: int, progress: Callable[[int, int], None]
) -> list[tuple[Probe, Future[str], str]]:
    """Each probe with its clip and source. One moment is encoded while the next is read."""
    planner = Planner(Dealer(f"probe {seed}"))
    made: list[tuple[Probe, Future[str], str]] = []
    done = 0

    def wait_until(count: int) -> None:
        nonlocal done
        for _, clip, _ in made[done:count]:
            clip.result()
            done += 1
            progress(done, footage.total)

    progress(0, footage.total)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _PER_MOMENT))
    try:
        for source, moment, seen, count in footage:
            for probe in planner.plan(seen, count):
                clip = pool.submit(folder.add_clip, moment, probe.changes, str(len(made)))
                made.append((probe, clip, source))
            wait_until(len(made) - count)
        wait_until(len(made))
    finally:
        pool.shutdown(cancel_futures=True)
    return made
