"""What reviewers should know about a draft: that it repeats another, or needs no video."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from videoaesbench.grading.grade import Grade, Status
from videoaesbench.grading.prompts import PROMPTS
from videoaesbench.grading.rotation import rotations
from videoaesbench.questions.question import Question
from videoaesbench.runs.engine import Engine
from videoaesbench.runs.respondents import Respondent
from videoaesbench.tasks.quiz.judging import Panel
from videoaesbench.tasks.quiz.plan import Quiz

SIMILAR = 0.8  # The share of their words that two near-duplicates have in common.
NEEDS_NO_VIDEO = "a model answered it without the video"
NOT_TRIED_BLIND = "the check without the video failed"
VIDEO_CHANGED = "its video was replaced after it was written"


def flags_of(draft: Question) -> list[str]:
    return list(draft.extra.get("flags") or [])


def with_flags(draft: Question, flags: Sequence[str]) -> Question:
    return replace(draft, extra={**draft.extra, "flags": list(flags)})


def near_duplicates(questions: Sequence[Question]) -> dict[str, str]:
    """For each question that nearly repeats an earlier one, that one's id."""
    words = [set(re.findall(r"\w+", " ".join([q.question, *q.options]).lower())) for q in questions]
    frequency = Counter(word for own in words for word in own)
    holders: dict[str, list[int]] = defaultdict(list)
    repeats = {}
    for place, own in enumerate(words):
        # Two sets this similar must share one of their rarest words, so few pairs need comparing.
        rare = sorted(own, key=lambda word: (frequency[word], word))
        rare = rare[: len(own) - math.floor(SIMILAR * len(own)) + 1]
        for earlier in sorted({holder for word in rare for holder in holders[word]}):
            if len(own & words[earlier]) >= SIMILAR * len(own | words[earlier]):
                repeats[questions[place].id] = questions[earlier].id
                break
        else:
            for word in rare:
                holders[word].append(place)
    return repeats


def blind_flags(
    engine: Engine, who: Respondent, drafts: Sequence[Question], twins: Mapping[str, str]
) -> dict[str, str]:
    """Flag drafts that the model gets right with no video, in every form, so not by luck.

    The forms are each order of the options, or a statement and its opposite in `twins`.
    """
    forms = [form for draft in drafts for form in _forms(draft, twins.get(draft.id))]
    grades = engine.run(Quiz(PROMPTS), forms, who, "Asking blind")
    by_draft: dict[str, list[Grade]] = defaultdict(list)
    for grade in Panel({who.spec: who}, PROMPTS).judge(engine, forms, grades):
        by_draft[grade.id].append(grade)
    return {id: flag for id, own in by_draft.items() if (flag := _flag(own))}


def _forms(draft: Question, twin: str | None) -> list[Question]:
    if twin is None:
        return rotations(draft)
    return [draft, replace(draft, question=twin, answer=not draft.answer)]


def _flag(grades: Sequence[Grade]) -> str | None:
    if any(grade.score is not None and grade.score < 1 for grade in grades):
        return None
    return NEEDS_NO_VIDEO if all(g.status is Status.GRADED for g in grades) else NOT_TRIED_BLIND
