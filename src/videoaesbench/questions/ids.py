"""An id for each row of a question file."""

import re
from collections import defaultdict
from collections.abc import Sequence

from videoaesbench.questions.cells import as_text
from videoaesbench.questions.columns import ENTRY, LEVEL, Layout
from videoaesbench.questions.tables import DataTable
from videoaesbench.questions.videos import without_suffix


def row_ids(table: DataTable, layout: Layout) -> list[str]:
    """The file's ids or else row numbers. Ids that restart in each video or group get its name."""
    if not layout.columns["id"]:
        return [str(number) for number in range(1, len(table.rows) + 1)]
    ids = [as_text(row.first(layout.columns["id"])) for row in table.rows]
    if all(re.fullmatch(r"\d+\.0|", name) for name in ids):
        ids = [name.removesuffix(".0") for name in ids]
    if len(set(ids)) == len(ids):
        return ids
    video, kind = layout.columns["video"][:1], layout.columns["type"][:1]
    levels = [column for column in table.columns if column.startswith(LEVEL) or column == ENTRY]
    candidates = [ids]
    for scope in (levels, kind, video, dict.fromkeys([*video, *levels, *kind])):
        groups = [tuple(row.cells.get(column) for column in scope) for row in table.rows]
        if _restart(ids, list(map(str, groups))):
            candidates.append([scoped_id(*pair) for pair in zip(groups, ids, strict=True)])
    return max(candidates, key=lambda names: len(set(names)))


def scoped_id(scope: Sequence[object], name: str) -> str:
    """Such as "clip7_2", for question 2 of clip7.mp4."""
    stems = [without_suffix(as_text(part)) for part in scope]
    return name and "_".join([*filter(None, stems), name])


def _restart(ids: Sequence[str], groups: Sequence[str]) -> bool:
    """Whether nearly every group shares an id with another, which a slip or two doesn't cause."""
    users = defaultdict(set)
    for name, group in zip(ids, groups, strict=True):
        users[name].add(group)
    shared = [groups for name, groups in users.items() if name and len(groups) > 1]
    sharing: set[str] = set().union(*shared)
    systematic = 4 * sum(map(len, shared)) > len(ids) > 2
    return systematic and len(sharing) >= 0.9 * len(set(groups))
