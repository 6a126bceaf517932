"""Where ratings are saved, so that no earlier ones are lost or mixed with them.

A folder that the user chose holds the latest ratings, and what those replace moves to `earlier/`.
A default folder is only taken over by ratings that hold its own. Others get a folder beside it.
"""

from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.jsonfiles import to_json
from videoaesbench.runs.calls import digest
from videoaesbench.runs.folder import REPORT, SUMMARY, current, keep_earlier, save_together
from videoaesbench.tasks.quiz.run import INFO as RUN_INFO
from videoaesbench.tasks.rating.ratings import INFO, LINES, TABLE, Ratings, read_ratings
from videoaesbench.text import slug

_FILES = (INFO, LINES, TABLE, SUMMARY, REPORT)


def holds_ratings(folder: Path) -> bool:
    return current(folder, INFO).is_file()


def refuse_others_files(folder: Path) -> None:
    taken = [name for name in (RUN_INFO, *_FILES) if (folder / name).exists()]
    if taken and not holds_ratings(folder):
        raise InputError(
            f"{folder} has a {taken[0]} that `rate` didn't write. Choose another --out."
        )


def default_place(ratings: Ratings) -> Path:
    """The same videos and criteria get the same place."""
    home, info = ratings.folder, ratings.info
    if _loses_nothing(ratings):
        return home
    mark = digest(to_json([sorted(v.path for v in ratings.videos), info.criteria, info.reasons]))
    return home.with_name(f"{home.name}-{mark[:6]}")


def save_ratings(ratings: Ratings, table: str) -> Path | None:
    """Returns where the folder's earlier ratings went, if these don't hold them all."""
    folder, kept = ratings.folder, None
    if not _loses_nothing(ratings):
        earlier = _earlier(folder)
        kept = keep_earlier(folder, _FILES, slug(earlier.info.name, 40) if earlier else "damaged")
    files = {INFO: to_json(ratings.info, 2), LINES: "".join(map(to_json, ratings.videos))}
    save_together(folder, files | {TABLE: table, SUMMARY: to_json(ratings.summary, 2)})
    return kept


def _earlier(folder: Path) -> Ratings | None:
    try:
        return read_ratings(folder)
    except InputError:
        return None


def _loses_nothing(new: Ratings) -> bool:
    if not holds_ratings(new.folder):
        return True
    if (old := _earlier(new.folder)) is None:
        return False
    if old.info.method is None:
        return True
    if len({(r.info.model, r.info.name, r.info.method, r.info.sampling) for r in (old, new)}) > 1:
        return False
    now = {video.path: video for video in new.videos}
    return set(old.info.criteria) <= set(new.info.criteria) and all(
        (same := now.get(video.path))
        and all(score in (None, same[name]) for name, score in video.scores.items())
        and video.reasons.items() <= same.reasons.items()
        for video in old.videos
        if any(video.scores.values())
    )
