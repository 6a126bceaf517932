"""Small copies of the frames that a model was sent: one cached picture for each video."""

import base64
import hashlib
import io
import json
import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from videoaesbench.files import write_atomic
from videoaesbench.runs.calls import Clip
from videoaesbench.video.cache import FRAMES_VERSION, cache_path, trim_cache
from videoaesbench.video.frame import Frame, Sampling, VideoError
from videoaesbench.video.hashes import content_hash

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

SampledVideo = tuple[str, Sampling]  # A video's content hash, and how it was sampled.


@dataclass(frozen=True)
class Size:
    side: int  # Of each frame, where there are 16.
    most_bytes: int  # Of the whole sheet, as a URL.
    format: str  # JPEG is five times quicker to write, and WebP half the size.
    quality: int
    most_videos: float = math.inf  # Large frames take long to make.


_SIZES = (
    Size(256, 200_000, "jpeg", 70, most_videos=30),
    Size(128, 48_000, "jpeg", 65),
    Size(128, 22_000, "webp", 40),
    Size(96, 11_000, "webp", 22),
    Size(64, 5_000, "webp", 22),
)


@dataclass(frozen=True)
class ContactSheet:
    """A video's frames in a grid, left to right and top to bottom."""

    url: str  # Holds the picture itself.
    columns: int
    width: int  # Of one frame.
    height: int
    times: Sequence[float]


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
    sources = list(dict.fromkeys(wanted))
    size = next(
        (s for s in _SIZES if len(sources) <= min(s.most_videos, room // s.most_bytes)), _SIZES[-1]
    )
    fitting = sources[: max(0, room) // size.most_bytes]
    sheets = {source: sheet for source in fitting if (sheet := _cached(source, size))}
    if missing := [source for source in fitting if source not in sheets and source[0] in files]:
        sheets |= _make_all(missing, files, size)
        trim_cache()
    return {s: sheets[s] for s in fitting if s in sheets}, len(sources) - len(fitting)


def _entry(source: SampledVideo, size: Size) -> Path:
    key = hashlib.sha256(repr((FRAMES_VERSION, source, size)).encode()).hexdigest()[:40]
    return cache_path(f"{key}.sheet")


def _cached(source: SampledVideo, size: Size) -> ContactSheet | None:
    try:
        return ContactSheet(**json.loads(_entry(source, size).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _make_all(
    sources: Sequence[SampledVideo], files: dict[str, Path], size: Size
) -> dict[SampledVideo, ContactSheet]:
    from videoaesbench.video.pool import FramePool

    def make(source: SampledVideo) -> ContactSheet | None:
        digest, sampling = source
        try:
            frames = pool.submit(files[digest], sampling).result()
        except VideoError:
            return None
        if not is_unchanged(Clip(files[digest], digest)):
            return None
        sheet = _draw(frames, size)
        with suppress(OSError):  # A full or read-only cache costs only time.
            write_atomic(_entry(source, size), json.dumps(vars(sheet)))
        return sheet

    # The pool closes first, so that an interrupt leaves no thread waiting on it.
    with ThreadPoolExecutor(8) as threads, FramePool() as pool:
        made = dict(zip(sources, threads.map(make, sources), strict=True))
    return {source: sheet for source, sheet in made.items() if sheet}


def _draw(frames: Sequence[Frame], size: Size) -> ContactSheet:
    from PIL import Image

    first, columns = frames[0], math.ceil(math.sqrt(len(frames)))
    rows = math.ceil(len(frames) / columns)
    scale = min(1.0, size.side * min(1.0, 4 / columns) / max(first.width, first.height))
    width, height = (max(1, round(side * scale)) for side in (first.width, first.height))
    grid = Image.new("RGB", (columns * width, rows * height))
    for index, frame in enumerate(frames):
        picture = Image.open(io.BytesIO(frame.jpeg))
        picture.draft("RGB", (width, height))  # The decoder itself shrinks it, at far less cost.
        corner = (index % columns * width, index // columns * height)
        grid.paste(picture.resize((width, height), Image.Resampling.BILINEAR), corner)
    while len(url := _encode(grid, size)) > size.most_bytes:
        # Busy footage. The page stretches the grid back.
        grid = grid.resize((math.ceil(grid.width * 0.8), math.ceil(grid.height * 0.8)))
    return ContactSheet(url, columns, width, height, [round(frame.time, 2) for frame in frames])


def _encode(grid: "Picture", size: Size) -> str:
    file = io.BytesIO()
    grid.save(file, size.format, quality=size.quality, method=1)
    return f"data:image/{size.format};base64,{base64.b64encode(file.getvalue()).decode()}"
