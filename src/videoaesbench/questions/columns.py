"""Which column of a file holds which of our fields."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from videoaesbench.errors import InputError
from videoaesbench.questions import labels
from videoaesbench.questions.cells import as_text, fold, is_placeholder, listing, quoted
from videoaesbench.questions.question import LETTERS, QUESTION_FIELDS
from videoaesbench.questions.tables import DataTable
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.questions.videos import VIDEO_SUFFIXES, file_name

# Names that can only mean the key. `answer` is sometimes a model's reply.
CERTAIN_KEYS = (
    *("correct_choice", "correct_option", "correct_answer", "correct_answers", "correct_ans"),
    *("gt_answer", "ground_truth", "gt", "answer_key", "right_answer"),
)

# The names that each field goes by, best first. Letter case and punctuation don't count.
_NAMES = {
    "id": "question_id qid q_id qa_id id uid uuid sample_id item_id index idx question_no",
    "video": "video_path video_file video_filename video_name video videos video_paths file_name "
    "file file_path path clip clip_name clip_path media media_path vid_path vid_name videoID "
    "video_id vid clip_id gif_name video_uid video_url image image_path 视频",
    "type": "question_type q_type type qa_type answer_type question_format format 题型",
    "question": "question question_text question_content query q prompt statement problem "
    "instruction stem claim questions 问题 题目",
    "options": "options choices candidates option choice answer_options answer_choices answers "
    "选项",
    "answer": " ".join(CERTAIN_KEYS) + " answer ans reference_answer reference gold answer_idx "
    "answer_index correct_idx correct_index answer_id gt_index solution "
    "label target correct key answers 答案",
    "aspect": "aspect aspects aesthetic_aspect",
    "dimension": "dimension dimensions dim aesthetic_dimension sub_dimension category",
    "source": "source video_source video_type data_source source_type",
    "reply": "reply prediction response model_response model_output model_answer model_reply "
    "model_prediction pred predicted predicted_answer pred_answer output completion generation "
    "generated_text resps filtered_resps",
}
NAMES = {field: names.split() for field, names in _NAMES.items()}

# Columns that keep the names on the way down to a nested question, and the name of its own object.
LEVEL, ENTRY = "level_", "entry"

# Where the best column is empty in a row, these may fill in, though they differ from it elsewhere.
_STAND_INS = set(map(fold, (*CERTAIN_KEYS, "answer", "reference_answer", "reference")))
_STAND_INS |= {"image", "imagepath"}
_MAY_HOLD_TYPES = r"type|kind|categ|task|level\d|entry"
_OPTION_COLUMN = re.compile(r"(|option|opt|choice|candidate|answer|a(?=\d)|选项)([a-z]|\d\d?)")


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, Sequence[str]]  # For each field. The first with a value in a row counts.
    option_columns: Sequence[str]  # Where each option has a column of its own.
    own: bool  # Our own layout, whose types mean what they say.
    one_type: str | None = None  # Every row's, from --field type=open_ended.

    def field_of(self) -> dict[str, str]:
        used = {column: field for field, group in self.columns.items() for column in group}
        return used | dict.fromkeys(self.option_columns, "options")


def checked_fields(fields: Mapping[str, str] | None) -> dict[str, str]:
    """The user's --field choices, under our exact names."""
    ours = {fold(name): name for name in (*NAMES, "prediction_id")}
    for name in fields or {}:
        if fold(name) not in ours:
            raise InputError(
                f"--field {quoted(name)} is not one of our fields. "
                f"Write OURS=THEIRS, where OURS is one of {listing(ours.values())}"
            )
    return {ours[fold(name)]: theirs.strip() for name, theirs in (fields or {}).items()}


def header_names(fields: Mapping[str, str]) -> set[str]:
    names = [name for group in NAMES.values() for name in group]
    chosen = [name for theirs in fields.values() for name in (theirs, *theirs.split(","))]
    return {fold(name) for name in (*names, *chosen)} - {""}


def named(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns that go by these names, best first."""
    folded = [fold(name) for name in names]

    def rank(column: str) -> tuple[int, int]:
        # Video-MME has both videoID, which names the file, and video_id, which doesn't.
        return folded.index(fold(column)), names.index(column) if column in names else len(names)

    return sorted((column for column in columns if fold(column) in folded), key=rank)


def chosen_columns(table: DataTable, field: str, theirs: str) -> list[str]:
    """The columns that --field names. An empty name means that the file has no such field."""
    if not theirs:
        return []
    if found := named(table.columns, [theirs]):
        return found[:1]
    group = [named(table.columns, [name.strip()])[:1] for name in theirs.split(",")]
    if all(group):
        return [column for [column] in group]
    raise table.puzzled(f"it has no column {quoted(theirs)}", f"Correct --field {field}=COLUMN.")


def best_columns(table: DataTable, candidates: Sequence[str]) -> list[str]:
    """The best candidate, then those that stand in for it in some rows."""
    taken: list[str] = []
    known: dict[int, object] = {}
    for column in candidates:
        cells = enumerate(row.cells.get(column) for row in table.rows)
        values = {at: value for at, value in cells if not is_placeholder(value)}
        agrees = all(known.get(at, value) == value for at, value in values.items())
        if values.keys() - known.keys() and (agrees or fold(column) in _STAND_INS):
            taken.append(column)
            known = values | known
    return taken or list(candidates[:1])


def understand(table: DataTable, fields: Mapping[str, str]) -> Layout:
    own = _is_own(table)
    one_type = fields.get("type") if fields.get("type") in list(QuestionType) else None
    columns = {
        field: [] if theirs == one_type else chosen_columns(table, field, theirs)
        for field, theirs in fields.items()
        if field in QUESTION_FIELDS
    }
    option_columns: list[str] = []

    def free() -> list[str]:
        used = {column for group in (*columns.values(), option_columns) for column in group}
        return [column for column in table.columns if column not in used]

    if len(columns.get("options", [])) > 1:
        option_columns, columns["options"] = columns["options"], []
    elif "options" not in columns:
        option_columns = _option_columns(free())
    if _is_q_bench(table):
        columns.setdefault("options", named(free(), ["answers"]))
        keys = [name for name in NAMES["answer"] if name != "answer"]
        columns.setdefault("answer", best_columns(table, named(free(), keys)))
    for field in ("question", "answer", "options", "video", "id"):
        names = [field, *NAMES[field]] if own else NAMES[field]
        beside_q = ["a"] if field == "answer" and named(columns["question"], ["q"]) else []
        columns.setdefault(field, best_columns(table, named(free(), names + beside_q)))
    if "id" not in fields and not own and _ids_name_videos(table, columns):
        columns["id"] = []
    for by_values, field in product((True, False), ("type", "dimension", "aspect", "source")):
        if field not in columns and (found := _label_columns(table, field, free(), own, by_values)):
            columns[field] = found
    if not columns["video"] and "video" not in fields:
        columns["video"] = _unnamed_video_column(table, free() + columns["id"])
    found_columns = {field: columns.get(field, []) for field in QUESTION_FIELDS}
    return Layout(found_columns, option_columns, own, one_type)


def _unnamed_video_column(table: DataTable, free: Sequence[str]) -> list[str]:
    """One that is full of video files, or else the names that the questions are filed under."""
    for column in free:
        texts = [as_text(value).lower() for value in table.values(column)]
        if 2 * sum(text.endswith(VIDEO_SUFFIXES) for text in texts) > len(table.rows):
            return [column]
    return [column for column in free if column.startswith(LEVEL)][:1]


def _is_own(table: DataTable) -> bool:
    types = table.values("type")
    exact = sum(types.count(kind) for kind in QuestionType)
    return {"id", "question", "answer"} <= set(table.columns) and 2 * exact > len(types)


def _is_q_bench(table: DataTable) -> bool:
    """Its `answers` are the options, and its `answer` is some model's reply, never the key."""
    if len(named(table.columns, ["video_name", "answers", "question_type"])) < 3:
        return False
    its_type = any("what/how" in row.cells.values() for row in table.rows)
    no_other_options = len(named(table.columns, NAMES["options"])) == 1
    return its_type or (no_other_options and bool(named(table.columns, ["correct_choice"])))


def _ids_name_videos(table: DataTable, columns: Mapping[str, Sequence[str]]) -> bool:
    """Whether the ids repeat because they are the videos' names."""
    ids = [as_text(row.first(columns["id"])) for row in table.rows]
    files = (file_name(as_text(row.first(columns["video"]))) for row in table.rows)
    return len(set(ids)) < len(ids) and all(
        name in (file, file.rpartition(".")[0]) for name, file in zip(ids, files, strict=True)
    )


def _option_columns(columns: Sequence[str]) -> list[str]:
    """The longest run such as A, B, C or option_1, option_2."""
    found = {m.groups(): name for name in columns if (m := _OPTION_COLUMN.fullmatch(fold(name)))}
    numbers = [str(number) for number in range(len(LETTERS))]
    runs = []
    for prefix in dict.fromkeys(prefix for prefix, _ in found):
        for marks in (LETTERS.lower(), numbers, numbers[1:]):
            length = next((i for i, m in enumerate(marks) if (prefix, m) not in found), len(marks))
            runs.append([found[prefix, mark] for mark in marks[:length]])
    return max((run for run in runs if len(run) > 1), key=len, default=[])


def _label_columns(
    table: DataTable, field: str, free: Sequence[str], own: bool, by_values: bool
) -> list[str]:
    """Values say more than names: a "dimension" may hold aspects, and a "type" sources."""
    if own and field in free:
        return named(free, [field])
    usual = named(free, NAMES[field])
    if not by_values:
        vague = field == "type" or (own and field == "dimension")
        return [] if vague else best_columns(table, named(usual, [field]) or usual)
    others = [] if own else [column for column in free if column not in usual]
    if field == "type":
        others = [column for column in others if re.search(_MAY_HOLD_TYPES, fold(column))]
    fitting = [column for column in usual if _share_known(table, field, column) >= 0.5]
    fitting += [column for column in others if _share_known(table, field, column) >= 0.8]
    return best_columns(table, fitting)


def _share_known(table: DataTable, field: str, column: str) -> float:
    counts = Counter(value for value in table.values(column) if isinstance(value, str))
    if len(counts) > 200:
        return 0
    known = (
        n for value, n in counts.items() if labels.known_label(field, labels.label_text(value))
    )
    return sum(known) / max(counts.total(), 1)
