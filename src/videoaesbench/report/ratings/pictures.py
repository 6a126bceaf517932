"""The frames that a page shows of its videos."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from videoaesbench.report.thumbnails import ContactSheet, load_sheets
from videoaesbench.video.frame import Sampling, VideoError
from videoaesbench.video.hashes import content_hash

_ROOM = 16_000_000  # Bytes.


class Pictured(NamedTuple):
    path: Path
    sampling: Sampling
    digest: str | None = None  # Of the file that was rated, where that is known.


def sheets_of(videos: Mapping[str, Pictured]) -> dict[str, ContactSheet]:
    """Never the frames of a file that has changed since it was rated."""
    files, wanted = {}, {}
    for name, (path, sampling, digest) in videos.items():
        with suppress(VideoError):
            files[now := content_hash(path)] = path
            digest = digest or now
        if digest:
            wanted[name] = (digest, sampling)
    sheets = load_sheets(wanted.values(), files, _ROOM)[0]
    return {name: sheets[key] for name, key in wanted.items() if key in sheets}
