"""A person's answers to the test, as a run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.files import write_atomic
from videoaesbench.grading.score import HUMAN, is_human
from videoaesbench.jsonfiles import to_json
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.review.decisions import file_stem, identity
from videoaesbench.review.exam import Wording
from videoaesbench.review.target import ReviewedSet
from videoaesbench.tasks.quiz import run as files
from videoaesbench.text import slug

ANSWERS = "human-answers.jsonl"  # As predictions, for `score` with a judge.

Score = Callable[[QuestionSet, Path, Path, str], None]  # Questions, answers, folder and name.


def save_run(
    found: ReviewedSet, person: str, replies: Mapping[str, str], out: Path | None, score: Score
) -> str | None:
    """Score the answers, and say so. None where the run already has them."""
    folder = own_folder(found.whole, person, out)
    if _is_current(folder, found.whole, replies):
        return None  # Scoring it afresh would drop the verdicts of a judge named since.
    wanted = {question.id for question in found.chosen} | replies.keys()
    asked = replace(found.chosen, questions=tuple(q for q in found.whole if q.id in wanted))
    rows = (to_json({"id": id, "reply": reply}) for id, reply in replies.items())
    write_atomic(folder / ANSWERS, "".join(rows))
    name = f"{HUMAN}:{person}"
    score(asked, folder / ANSWERS, folder, name)
    return f"{name} has answered {len(replies):,} of {len(asked):,}: {folder}"


def own_folder(questions: QuestionSet, person: str, out: Path | None) -> Path:
    """`out`, or else the first default folder that holds no other person's or set's run."""
    if out:
        if other := _other_run(out, questions, person):
            raise InputError(f"{out} holds {other}. Choose another --out.")
        return out
    first = f"{slug(questions.name, 40)}-{HUMAN}-{file_stem(person)}"
    folders = (Path("runs", first if n == 1 else f"{first}-{n}") for n in count(1))
    return next(folder for folder in folders if not _other_run(folder, questions, person))


def _other_run(folder: Path, questions: QuestionSet, person: str) -> str | None:
    if not (folder / files.INFO).exists():
        return None
    info = files.read_info(folder)
    owner, origin = info.settings.model, info.data.origin
    if not is_human(owner) or identity(owner) != identity(f"{HUMAN}:{person}"):
        return f"the run of {owner}"
    if files.has_results(folder) and not _is_on(files.load_run(folder), questions):
        return f"{person}'s run on another set, {origin}"
    return None


def _is_on(run: files.Run, questions: QuestionSet) -> bool:
    """A set stays itself when its file is moved or mended, so long as most answers still apply."""
    then, now = Path(run.info.data.origin), Path(questions.origin)
    if then.is_file() and not (now.is_file() and then.samefile(now)):
        return False
    asked = {(q.id, q.videos, Wording.of(q)) for q in questions}
    answered = [q for q, g in zip(run.questions, run.grades, strict=True) if g.reply is not None]
    return 2 * sum((q.id, q.videos, Wording.of(q)) in asked for q in answered) > len(answered)


def _is_current(folder: Path, questions: QuestionSet, replies: Mapping[str, str]) -> bool:
    if not (folder / files.REPORT).exists():
        return False
    stored = files.load_run(folder)
    given = {grade.id: grade.reply for grade in stored.grades if grade.reply is not None}
    now = {question.id: question for question in questions}
    same = given == replies and all(now.get(q.id) == q for q in stored.questions)
    return same and stored.info.data.origin == questions.origin
