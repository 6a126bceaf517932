"""Writing out a video's frames."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from videoaesbench.files import write_atomic
from videoaesbench.runs.config import FrameOptions
from videoaesbench.text import slug
from videoaesbench.video.pool import read_frames


def write_frames(video: Path, out: Path, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    frames = read_frames(video, FrameOptions.of(options).sampling)
    name = slug(video.name).replace(".", "-")
    # Frames left from other settings would pass for ones that the model gets.
    earlier = re.compile(rf"{re.escape(name)}_\d{{4}}_\d+\.\d{{3}}s\.jpg")
    for path in out.iterdir() if out.is_dir() else ():
        if earlier.fullmatch(path.name):
            path.unlink()
    written = []
    for number, frame in enumerate(frames, 1):
        path = out / f"{name}_{number:04}_{frame.time:.3f}s.jpg"
        write_atomic(path, frame.jpeg)
        written.append({"time": frame.time, "path": str(path)})
    return written
