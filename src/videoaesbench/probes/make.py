"""From videos to a set of probes."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.probes.edits import edits_named
from videoaesbench.probes.folder import ProbeFolder
from videoaesbench.probes.footage import PER_MOMENT, Footage
from videoaesbench.probes.plan import Planner, Probe, foursomes
from videoaesbench.questions.counterbalance import Counterbalancer
from videoaesbench.questions.videos import videos_in
from videoaesbench.video.pool import usable_cores

PER_VIDEO = 20
_MOST_PER_VIDEO = 10_000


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
    """Write `out`/questions.jsonl and its clips. After each, `progress` hears (done, in all)."""
    videos = videos_in([videos] if isinstance(videos, str | Path) else videos)
    if not videos:
        raise InputError("name at least one video to probe")
    if not 1 <= per_video <= _MOST_PER_VIDEO:
        raise InputError(f"--per-video must be from 1 to {_MOST_PER_VIDEO:,}, not {per_video}")
    footage = Footage(videos, edits_named(edits), per_video, seed)
    try:
        folder = ProbeFolder(Path(out))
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
        footage.skipped.append("multiple choice is skipped: it needs four edits that look unalike")
    return ProbeSet(folder.questions, len(made), tuple(footage.skipped), tuple(footage.failed))


def _film(
    footage: Footage, folder: ProbeFolder, seed: int, progress: Callable[[int, int], None]
) -> list[tuple[Probe, Future[str], str]]:
    """Each probe with its clip and source. One moment is encoded while the next is read."""
    planner = Planner(Counterbalancer(f"probe {seed}"))
    made: list[tuple[Probe, Future[str], str]] = []
    done = 0

    def wait_until(count: int) -> None:
        nonlocal done
        for _, clip, _ in made[done:count]:
            clip.result()
            done += 1
            progress(done, footage.total)

    pool = ThreadPoolExecutor(min(usable_cores(), PER_MOMENT))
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
