"""Types, aspects, dimensions and sources, in the spellings that files use."""

import re
from collections.abc import Mapping
from functools import lru_cache

from videoaesbench.questions.cells import as_text, fold, unpacked

# In many sets "multiple choice" means one answer out of several, so the keys settle it.
SOME_CHOICE = "choice"

_SPELLINGS = {
    "type": {
        "single_choice": "single sc scq single-answer single-select one-choice what/how "
        "mcq-single single-mcq multiple-choice-single 单选 单选题",
        "multiple_choice": "multi-select multiple-select multi-answer multiple-answer msq "
        "multiple-answers multiple-response multi-label select-all mcq-multi multi-mcq "
        "mcq-multiple multiple-choice-multi 多选 多选题",
        SOME_CHOICE: "multiple-choice multiple-choices multi-choice multiple multi mc mcq 选择题",
        "true_false": "true-or-false tf tfq tof t-or-f yes-no yes-or-no yn bool boolean binary "
        "judge judgement judgment 判断 判断题",
        "open_ended": "open open-end oe oeq free-form free-text free-response short-answer essay "
        "descriptive 开放 开放题 问答题 简答题",
    },
    "aspect": {
        "visual_form": "form vf 视觉形式",
        "visual_style": "style vs 视觉风格",
        "visual_affectiveness": "affectiveness affect affective affection va 视觉情感",
    },
    "dimension": {
        "composition": "comp 构图",
        "elements_and_structure": "element-and-structure elements-and-structures elements es",
        "shot_size": "shot-scale ss 景别",
        "depth_of_field": "dof df 景深",
        "visual_subject": "subject 主体",
        "lighting": "light 光线",
        "color": "colour colors colours 色彩",
        "visual_tone": "tone vt 影调",
        "creativity": "creative 创意",
        "emotion": "emotions 情感",
        "theme_and_communication": "theme tc 主题",
        "viewer_interest": "interest viewers-interest vi",
    },
    "source": {
        "ugc": "user-generated user-made",
        "aigc": "ai ai-generated ai-made",
        "rgc": "robot robotic robotics robot-generated",
        "compressed": "compression compress",
        "game": "games gaming",
    },
}
# Words that add nothing: "AI-generated videos", "True/False question", "visual composition".
_FILLER = re.compile(r"^visual|(?:questions?|qa|videos?|content)$")
# These settle a type whatever follows: "Open-ended description", "True/False judgement".
_PLAIN_TYPE = re.compile("singlechoice|true(?:or)?false|yes(?:or)?no|openended")


def _bare(label: str) -> str:
    name = fold(re.sub(r"(?i)(?<![a-z])and(?![a-z])", "", label))
    return _FILLER.sub("", name) or name


_KNOWN: Mapping[str, Mapping[str, str]] = {
    field: {
        _bare(spelling): name
        for name, spellings in names.items()
        for spelling in (name, *spellings.split())
    }
    for field, names in _SPELLINGS.items()
}
FIELDS = tuple(_KNOWN)


@lru_cache(maxsize=4096)
def known_label(field: str, label: str) -> str | None:
    """Our name for a label, also where it is a part: "Form / Lighting", "Single choice (SC)"."""
    if len(label) > 100:
        return None
    if name := _KNOWN[field].get(_bare(label)):
        return name
    if field == "type" and (start := _PLAIN_TYPE.match(_bare(label))):
        return _KNOWN[field][start[0]]
    parts = [_bare(part) for part in re.split(r"[/:>()|–—]| - ", label) if part.strip()]
    if not all(any(part in known for known in _KNOWN.values()) for part in parts):
        return None
    found = {_KNOWN[field][part] for part in parts if part in _KNOWN[field]}
    found -= {SOME_CHOICE} if len(found) > 1 else set()  # "Multiple choice (single answer)".
    return found.pop() if len(found) == 1 else None


def label_text(value: object) -> str:
    value = unpacked(value)
    return ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
