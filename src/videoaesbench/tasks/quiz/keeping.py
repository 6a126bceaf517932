"""Saving a result so that no earlier one is lost.

A folder that the user chose holds the latest result, and what that replaces moves to `earlier/`.
A default folder is only taken over by a result that carries its own further. Any other result gets
a folder beside it.
"""

import shutil
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.jsonfiles import to_json
from videoaesbench.runs.calls import digest
from videoaesbench.runs.folder import copy_store, keep_earlier
from videoaesbench.tasks.quiz.run import RESULT_FILES, Run, has_results, load_run, save_run
from videoaesbench.text import slug

_REVIEWS = "reviews"
_KEPT = (*RESULT_FILES, _REVIEWS)  # People's grades are a part of the result.


def default_place(run: Run) -> Path:
    """Where a run goes that the user named no folder for. The same run gets the same place."""
    if not has_results(run.folder):
        return run.folder
    earlier = _earlier(run.folder)
    if earlier and _succeeds(run, earlier):
        return run.folder
    data, settings = run.info.data, run.info.settings
    words = [_part(run)]
    if earlier and settings.judges != earlier.info.settings.judges:
        words.append(_judged_by(run))
    mark = digest(to_json([data.origin, words, settings.answering, settings.judging]))[:6]
    home = run.folder if run.folder.name.strip(".") else run.folder.resolve()
    return home.with_name("-".join([home.name, *(slug(word, 30) for word in words if word), mark]))


def save_keeping_earlier(run: Run) -> Path | None:
    """Returns where the result that was in its folder went, if this one doesn't hold all of it."""
    kept = None
    if has_results(run.folder):
        earlier = _earlier(run.folder)
        if not (earlier and _is_same_run(run, earlier) and _covers(run, earlier)):
            kept = keep_earlier(run.folder, _KEPT, _label(earlier) if earlier else "damaged")
    save_run(run)
    return kept


def go_on_from(source: Path, folder: Path) -> None:
    """Give a folder another run's stored replies and people's grades, where it has none."""
    copy_store(source, folder)
    if (source / _REVIEWS).is_dir() and not (folder / _REVIEWS).exists():
        shutil.copytree(source / _REVIEWS, folder / _REVIEWS)


def _earlier(folder: Path) -> Run | None:
    try:
        return load_run(folder)
    except InputError:
        return None  # Damaged, and kept as it is.


def _succeeds(run: Run, earlier: Run) -> bool:
    """It finishes, widens or judges the earlier run, or repeats it on a file that was edited."""
    new, old = run.info, earlier.info
    if all(grade.reply is None and grade.score is None for grade in earlier.grades):
        return True  # Every call failed, so there is no result to give the folder to.
    if new.settings.answering != old.settings.answering:
        return False
    if old.settings.judging not in ((), new.settings.judging) and _has_verdicts(earlier):
        return False
    edited = new.data.origin == old.data.origin and new.data.sha256 != old.data.sha256
    if edited and new.data.origin and _part(run) == _part(earlier):
        return not any(grade.error for grade in run.grades)
    return _covers(run, earlier, rejudged=new.settings.judging != old.settings.judging)


def _is_same_run(run: Run, earlier: Run) -> bool:
    new, old = run.info.settings, earlier.info.settings
    same_settings = (new.answering, new.judging, new.name) == (old.answering, old.judging, old.name)
    return same_settings and _rows(run) == _rows(earlier)


def _covers(run: Run, earlier: Run, rejudged: bool = False) -> bool:
    """Whether every question of the earlier run is here, with any score that it had."""
    now = {q.id: (q.question, grade) for q, grade in zip(run.questions, run.grades, strict=True)}
    for question, old in zip(earlier.questions, earlier.grades, strict=True):
        text, new = now.get(question.id, (None, old))
        if text != question.question:
            return False
        scored = old.score is not None and (question.closed or not rejudged)
        if scored and (old.score, old.reply) != (new.score, new.reply):
            return False
        if old.reply is not None and new.reply is None:
            return False
    return True


def _rows(run: Run) -> list[object]:
    return [question.to_row() for question in run.questions]


def _part(run: Run) -> str | None:
    return run.info.data.subset.by if run.info.data.subset else None


def _has_verdicts(run: Run) -> bool:
    return any(verdict.points is not None for grade in run.grades for verdict in grade.verdicts)


def _judged_by(run: Run) -> str:
    judges = run.info.settings.judges
    return f"judge-{_short(judges[0])}" if judges else "no-judge"


def _label(run: Run) -> str:
    settings = run.info.settings
    words = [settings.name or _short(settings.model), _part(run)]
    return "-".join(slug(word, 30) for word in words if word)


def _short(spec: str) -> str:
    return spec.partition("@")[0].rstrip("/").rpartition("/")[2].rpartition(":")[2]
