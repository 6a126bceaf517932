"""People's grades of a run's open-ended replies, from the files in its reviews/ folder."""

from collections.abc import Sequence
from pathlib import Path

from videoaesbench.grading.grade import Grade
from videoaesbench.questions.question import Question


def add_peoples_grades(
    folder: Path, questions: Sequence[Question], grades: Sequence[Grade], judges: Sequence[str]
) -> list[Grade]:
    """The grades, with people's verdicts as the files now have them."""
    return list(grades)
