"""What a set holds, in counts."""

from collections import Counter
from typing import Any

from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.questions.taxonomy import (
    SLICES,
    QuestionType,
    in_slice_order,
)

# As others report them from the paper. The counts by type are derived from its accuracies.
PAPER_TOTALS = {"questions": 1804, "videos": 1641}
PAPER_COUNTS = {
    "by_type": {"single_choice": 735, "multiple_choice": 322, "true_false": 385, "open_ended": 362},
    "by_source": {"ugc": 1085, "aigc": 395, "rgc": 154, "compressed": 86, "game": 84},
}
PAPER_ASPECT_PERCENT = {"visual_form": 52, "visual_style": 28, "visual_affectiveness": 20}


def describe(questions: QuestionSet) -> dict[str, Any]:
    """Counts, ready for JSON. For the official set, `paper` puts ours beside the paper's."""
    truths = [q.answer for q in questions if isinstance(q.answer, bool)]
    counts: dict[str, Any] = {
        "questions": len(questions),
        "videos": len({name for q in questions for name in q.videos}),
        "skipped": len(questions.skipped),
        **{f"by_{field}": _count(questions, field) for field in SLICES},
        "true_false": {"true": truths.count(True), "false": truths.count(False)},
        "key_letters": {
            kind.value: _key_letters(questions, kind)
            for kind in (QuestionType.SINGLE_CHOICE, QuestionType.MULTIPLE_CHOICE)
        },
    }
    return counts | {"paper": _beside_paper(counts) if questions.official else None}


def _count(questions: QuestionSet, field: str) -> dict[str, int]:
    counts = Counter(str(value) for q in questions if (value := getattr(q, field)))
    return {name: counts[name] for name in in_slice_order(field, counts)}


def _key_letters(questions: QuestionSet, kind: QuestionType) -> dict[str, int]:
    """How often each letter is right, with those that never are."""
    counts: Counter[str] = Counter()
    for question in questions:
        if question.type is kind and isinstance(question.answer, tuple):
            counts.update({letter: int(letter in question.answer) for letter in question.letters})
    return dict(counts)


def _beside_paper(counts: dict[str, Any]) -> list[dict[str, Any]]:
    rows = [(name, counts[name], paper) for name, paper in PAPER_TOTALS.items()]
    for group, papers in PAPER_COUNTS.items():
        rows += [(name, counts[group].get(name, 0), paper) for name, paper in papers.items()]
    for name, paper in PAPER_ASPECT_PERCENT.items():
        share = counts["by_aspect"].get(name, 0) / max(counts["questions"], 1)
        rows.append((f"{name} (%)", round(100 * share), paper))
    return [{"name": name, "ours": ours, "paper": paper} for name, ours, paper in rows]
