"""The contact sheets of a report: one cached picture for each video, as large as there is room."""

import io
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from videoaesbench.runs.views import Clip
from videoaesbench.video.cache import FrameCache
from videoaesbench.video.contact_sheet import STANDARD, ContactSheet, SheetMaker, SheetSize
from videoaesbench.video.frame import Sampling, VideoError
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pool import FramePool

__all__ = ["ContactSheet", "SampledVideo", "is_unchanged", "load_sheets"]

SampledVideo = tuple[str, Sampling]  # A video's content hash, and how it was sampled.

_LARGE = SheetSize(256, 200_000, "jpeg", 70)
_MOST_LARGE = 30  # They take long to make.
_SMALLER = (
    SheetSize(128, 22_000, "webp", 40),
    SheetSize(96, 11_000, "webp", 22),
    SheetSize(64, 5_000, "webp", 22),
)


def is_unchanged(clip: Clip) -> bool:
    """Whether the file is still there, and still the video that the run used."""
    try:
        return content_hash(clip.path) == clip.digest
    except VideoError:
        return False


def load_sheets(
    wanted: Iterable[SampledVideo], files: dict[str, Path], room: int
) -> tuple[dict[SampledVideo, ContactSheet], int]:
    """The sheets that can be had and fit in `room` bytes, and how many had to be left out.

    `files` holds the unchanged videos, by their hash.
    """
    videos = list(dict.fromkeys(wanted))
    sizes = (_LARGE, STANDARD, *_SMALLER) if len(videos) <= _MOST_LARGE else (STANDARD, *_SMALLER)
    size = next((size for size in sizes if len(videos) * size.most_bytes <= room), sizes[-1])
    fitting = videos[: max(0, room) // size.most_bytes]
    cache = FrameCache()

    def load(video: SampledVideo) -> ContactSheet | None:
        entry = cache.entry(*video)
        if sheet := _cached(cache, entry, size):
            return sheet
        if size in _SMALLER and (standard := _cached(cache, entry, STANDARD)):
            sheet = standard.shrunk(size)
        elif video[0] in files:
            sheet = _draw(pool, Clip(files[video[0]], video[0]), video[1], size)
        if sheet:
            cache.put_sheet(entry, sheet.to_bytes(), _variant(size))
        return sheet

    # The pool closes first, so that an interrupt leaves no thread waiting on it.
    with ThreadPoolExecutor(8) as threads, FramePool() as pool:
        sheets = dict(zip(fitting, threads.map(load, fitting), strict=True))
    return {video: sheet for video, sheet in sheets.items() if sheet}, len(videos) - len(fitting)


def _variant(size: SheetSize) -> str:
    return "" if size == STANDARD else f"-{size.side}{size.format}"


def _cached(cache: FrameCache, entry: Path, size: SheetSize) -> ContactSheet | None:
    try:
        return ContactSheet(**json.loads(cache.get_sheet(entry, _variant(size))))
    except (ValueError, TypeError):
        return None


def _draw(pool: FramePool, clip: Clip, sampling: Sampling, size: SheetSize) -> ContactSheet | None:
    try:
        frames = pool.submit(clip.path, sampling).result()
    except VideoError:
        return None
    maker = SheetMaker([frame.time for frame in frames], size)
    for frame in frames:
        maker.add(Image.open(io.BytesIO(frame.jpeg)))
    return maker.sheet() if is_unchanged(clip) else None
