"""Rendering the demo once, and finding it again without importing anything heavy."""

from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.files import cache_dir

VERSION = 1  # Raise it with any change to a scene or a question.
CLIPS = ("mountains.mp4", "sea.mp4", "flower.mp4", "balloon.mp4")


def render_demo(seed: int = 0) -> Path:
    """The demo's questions.jsonl, with its clips beside it in the cache."""
    path = cache_dir() / "demo" / f"v{VERSION}-seed{seed}" / "questions.jsonl"
    if _is_whole(path):
        return path

    from filelock import FileLock

    from videoaesbench.demo.render import render

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            if not _is_whole(path):
                render(path, seed)
    except OSError as error:
        raise InputError(
            f"can't write the demo in {path.parent}: {error.strerror or error}. "
            "Set VIDEOAESBENCH_CACHE to a folder that you can write."
        ) from None
    return path


def _is_whole(path: Path) -> bool:
    return all(path.with_name(name).is_file() for name in (path.name, *CLIPS))
