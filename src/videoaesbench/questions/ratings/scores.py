"""A model's scores of videos, from any tool's table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.questions.cells import fold, quoted
from videoaesbench.questions.ratings.columns import PEOPLES, RatingTable
from videoaesbench.questions.ratings.criteria import OVERALL
from videoaesbench.questions.taxonomy import DIMENSIONS


@dataclass(frozen=True)
class ModelScores:
    name: str
    videos: Sequence[str]  # Those without a score too.
    scores: Mapping[str, Mapping[str, float]]  # By criterion, then by video.


def read_model_scores(path: Path, name: str) -> ModelScores:
    table = RatingTable.read(path)
    fix = "A model's table has the columns video and score."
    if table.paired:
        raise table.table.puzzled("it holds pairs, which can only be labels", fix)
    columns, videos = table.score_columns(), table.videos()
    if len(columns) == 1 and "dimension" in table.roles:
        columns = dict.fromkeys(columns, OVERALL)
    chosen = table.one_each(columns, favoured="pred|model|score|overall")
    # Tools often save people's scores beside their own, and those would agree perfectly.
    if re.match(PEOPLES, fold(chosen.get(OVERALL, ""))) and chosen.keys() - {OVERALL, *DIMENSIONS}:
        cause = f"{quoted(chosen[OVERALL])} may hold people's scores, and not the model's"
        raise table.table.puzzled(cause, "Name the model's own column score.")
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for criterion, column in chosen.items():
        own = zip(table.criterion_of_rows(criterion), table.scores(column), strict=True)
        for row, video, (about, score) in zip(table.rows, videos, own, strict=True):
            if score is not None and scores[about].setdefault(video, score) != score:
                cause = f"{quoted(video)} has a second score. A model gives each video one"
                raise table.fault(row, f"{cause}, and people's labels come first in the command")
    if not scores:
        raise table.table.puzzled("no column holds a score", fix)
    return ModelScores(name, list(dict.fromkeys(videos)), dict(scores))
