"""`check`, `frames` and `cache`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from videoaesbench.cli import options as o
from videoaesbench.cli.output import BAD_INPUT, leave, show, show_line
from videoaesbench.runs.config import CheckConfig, FrameOptions
from videoaesbench.text import plural


@o.with_options(CheckConfig)
def check(
    data: o.OptionalData = None,
    as_json: o.Json = False,
    no_videos: Annotated[bool, typer.Option("--no-videos", help="Check only the rows.")] = False,
    **options: Any,
) -> None:
    """Describe a set, and list every problem in its rows and videos.

    It decodes the frames that a run would, so that run then finds them in the cache.
    """
    from videoaesbench.api.check import check_set
    from videoaesbench.report.set_summary import print_check

    found = check_set(data, options, with_videos=not no_videos)
    show(found, as_json, print_check)
    if found["problems"]:
        leave(f"Found {plural(len(found['problems']), 'problem')}.", BAD_INPUT)


@o.with_options(FrameOptions)
def frames(
    video: Annotated[Path, typer.Argument(metavar="VIDEO")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the images go.")],
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Write exactly the images that a model would be sent."""
    from videoaesbench.api.frames import write_frames

    written = write_frames(video, out, options)
    lines = (f"{frame['time']:9.3f} s  {frame['path']}" for frame in written)
    show_line(written, as_json, "\n".join(lines))


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete the cached frames.")] = False,
    as_json: o.Json = False,
) -> None:
    """Show where the frame cache is and how large, or clear it."""
    from videoaesbench.files import cache_dir
    from videoaesbench.video.cache import cache_limit, cache_size, clear_cache

    freed = clear_cache() if clear else 0
    size, limit = cache_size(), cache_limit()
    state = {"folder": str(cache_dir()), "bytes": size, "limit_bytes": limit, "freed_bytes": freed}
    line = f"{cache_dir()}: {size / 1e6:,.1f} MB of frames, of at most {limit / 1e9:g} GB."
    line += f" Freed {freed / 1e6:,.1f} MB." if clear else ""
    show_line(state, as_json, line)
