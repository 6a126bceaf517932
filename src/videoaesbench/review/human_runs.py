"""A person's answers to the test, as a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.grading.score import HUMAN
from videoaesbench.jsonfiles import to_json
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.review.decisions import file_stem
from videoaesbench.runs.progress import Progress
from videoaesbench.tasks.quiz import run as files
from videoaesbench.text import slug

ANSWERS = "human-answers.jsonl"  # As predictions, for `score` with a judge.

Score = Callable[[QuestionSet, Path, Path, str], None]  # Questions, answers, folder and name.


@dataclass(frozen=True)
class HumanRuns:
    whole: QuestionSet
    chosen: QuestionSet
    folders: Mapping[str, Path]  # By name, where it isn't the default.
    score: Score

    def __post_init__(self) -> None:
        for person, folder in self.folders.items():
            _check_owner(folder, person)
            with files.claim(folder):  # Refuses a folder that a run can't be written to.
                pass

    def save(self, person: str, replies: Mapping[str, str]) -> None:
        default = Path("runs", f"{slug(self.whole.name, 40)}-{HUMAN}-{file_stem(person)}")
        folder = self.folders.get(person, default)
        _check_owner(folder, person)
        if self._is_current(folder, replies):
            return  # Scoring it afresh would drop the verdicts of a judge named since.
        wanted = {question.id for question in self.chosen} | replies.keys()
        asked = replace(self.whole, questions=tuple(q for q in self.whole if q.id in wanted))
        rows = (to_json({"id": id, "reply": reply}) for id, reply in replies.items())
        write_atomic(folder / ANSWERS, "".join(rows))
        name = f"{HUMAN}:{person}"
        self.score(asked, folder / ANSWERS, folder, name)
        Progress().note(f"{name} has answered {len(replies):,} of {len(asked):,}: {folder}")

    def _is_current(self, folder: Path, replies: Mapping[str, str]) -> bool:
        if not (folder / files.REPORT).exists():
            return False
        stored = files.load_run(folder)
        given = {grade.id: grade.reply for grade in stored.grades if grade.reply is not None}
        now = {question.id: question for question in self.whole}
        return given == replies and all(now.get(q.id) == q for q in stored.questions)


def _check_owner(folder: Path, person: str) -> None:
    if (folder / files.INFO).exists():
        owner = files.read_info(folder).settings.model
        if owner != f"{HUMAN}:{person}":
            raise InputError(f"{folder} holds the run of {owner}. Choose another --out.")
