"""Reviews by people, with the scoring that their results need."""

from pathlib import Path

from videoaesbench.api.scoring import score
from videoaesbench.api.stored import load_run
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.report.contents import contents_of
from videoaesbench.report.page import write_page
from videoaesbench.review.opening import Scoring
from videoaesbench.tasks.quiz import run as files


def _score(questions: QuestionSet, answers: Path, out: Path, name: str) -> None:
    score(questions, answers, out=out, name=name, quiet=True)


def _update_run(folder: Path) -> list[str]:
    with files.claim(folder):
        stored = files.load_run(folder)
        run = load_run(stored)
        if run.grades != stored.grades:
            files.save_run(run)
        if (folder / files.REPORT).exists():
            return []
        write_page(contents_of([run]), folder / files.REPORT)
        return [f"Results are up to date: {folder / files.REPORT}"]


SCORING = Scoring(_score, _update_run)
