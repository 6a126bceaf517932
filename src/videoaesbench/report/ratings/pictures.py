"""The frames that a page shows of its videos."""

import base64
import io
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from videoaesbench.report.thumbnails import ContactSheet, SampledVideo, load_sheets
from videoaesbench.video.frame import Frame, Sampling, VideoError
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pool import FramePool

_ROOM = 16_000_000  # Bytes.
_POSTER_SIDE = 320


class Pictured(NamedTuple):
    path: Path
    sampling: Sampling
    digest: str | None = None  # Of the file that was rated, where that is known.


class Pictures(NamedTuple):
    sheet: ContactSheet
    poster: str | None  # The middle frame as a URL, sharper than the sheet has it.


def pictures_of(videos: Mapping[str, Pictured]) -> dict[str, Pictures]:
    """Never the frames of a file that has changed since it was rated."""
    files, wanted = {}, {}
    for name, (path, sampling, digest) in videos.items():
        with suppress(VideoError):
            files[now := content_hash(path)] = path
            digest = digest or now
        if digest:
            wanted[name] = (digest, sampling)
    sheets = load_sheets(wanted.values(), files, _ROOM)[0]

    def poster(video: SampledVideo) -> str | None:
        with suppress(KeyError, VideoError):
            return _poster(pool.submit(files[video[0]], video[1]).result())
        return None

    with ThreadPoolExecutor(4) as threads, FramePool() as pool:
        posters = dict(zip(sheets, threads.map(poster, sheets), strict=True))
    return {n: Pictures(sheets[key], posters[key]) for n, key in wanted.items() if key in sheets}


def _poster(frames: Sequence[Frame]) -> str:
    picture, file = Image.open(io.BytesIO(frames[len(frames) // 2].jpeg)), io.BytesIO()
    picture.thumbnail((_POSTER_SIDE, _POSTER_SIDE))
    picture.save(file, "jpeg", quality=65)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
