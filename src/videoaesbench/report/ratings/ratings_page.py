"""The table and the page that `rate` writes."""

import csv
import io
from pathlib import Path

from videoaesbench.report.ratings import plots, words
from videoaesbench.report.ratings.pictures import Pictured, pictures_of
from videoaesbench.report.templates import asset, template
from videoaesbench.tasks.rating.ratings import Ratings
from videoaesbench.text import inert

MOST_CLIPS = 300  # Of more, the page shows the best and the worst.


def ratings_csv(ratings: Ratings) -> str:
    criteria = ratings.criteria
    explained = criteria if ratings.info.reasons else []
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["video", "group", *criteria, *(f"{name}_reason" for name in explained)])
    for video in ratings.videos:
        reasons = (inert(video.reasons.get(name, "")) for name in explained)
        scores = (video[name] for name in criteria)
        writer.writerow([_as_cell(video.video), inert(video.group), *scores, *reasons])
    return file.getvalue()


def _as_cell(path: str) -> str:
    """A path that a script can still open, and that no spreadsheet takes for a formula."""
    for spelling in (path, f"./{path}"):
        if inert(spelling) == " ".join(spelling.split()) and not set(path) & set("\t\r\n"):
            return spelling
    return inert(path)


def ratings_page(ratings: Ratings) -> str:
    scored = [video for video in ratings.videos if video.overall is not None]
    ranked = list(enumerate(sorted(scored, key=lambda video: -(video.overall or 0)), 1))
    if len(ranked) > MOST_CLIPS:
        del ranked[MOST_CLIPS // 2 : -MOST_CLIPS // 2]
    sampling = ratings.info.sampling
    pictures = pictures_of({v.video: Pictured(Path(v.path), sampling, v.digest) for _, v in ranked})
    pictured = [video for _, video in ranked if video.video in pictures]
    spaced = sorted(
        {round(step * (len(pictured) - 1) / 5) for step in range(6)} if pictured else ()
    )
    return template("ratings.html", words=words, plots=plots, asset=asset).render(
        ratings=ratings,
        scores=[video.overall for video in scored],
        ranked=ranked,
        samples=[pictured[at] for at in spaced],
        pictures=pictures,
        inks=plots.inks(list(ratings.groups)),
    )
