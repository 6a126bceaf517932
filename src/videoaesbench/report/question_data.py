"""The data behind the page's browser of questions, cut to a size that can be mailed."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from videoaesbench.analysis.matching import ScoredRun, on_one_set, same_question
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.questions.question import Question, spelt
from videoaesbench.questions.taxonomy import SLICES
from videoaesbench.report.contents import Entry
from videoaesbench.report.thumbnails import ContactSheet, SampledVideo, is_unchanged, load_sheets
from videoaesbench.report.words import label
from videoaesbench.tasks.quiz.plan import frames_shown
from videoaesbench.tasks.quiz.run import RESULTS, Run
from videoaesbench.text import plural
from videoaesbench.video.frame import Frame

_LENGTHS = (20_000, 3_000, 800, 240)  # Ever shorter limits on each text, until the words fit.
_WORDS_SHARE = 0.45  # Of the room, before texts are shortened.
_MOST_WORDS_SHARE = 0.85  # Before questions are left out.
_SHEETS_SHARE = 0.97  # Of the room that is left. The rest says which frames each run saw.


@dataclass
class AnsweredQuestion:
    """One question, with each run's own copy of it and its grade."""

    question: Question
    answers: dict[int, tuple[Question, Grade]]  # By the run's place.


def question_data(entries: Sequence[Entry], folder: Path, room: int) -> tuple[str, list[str]]:
    """JSON for a script element of at most `room` bytes, and what had to be left out.

    `folder` is where the page will lie.
    """
    runs = {entry.scored.label: entry.run for entry in entries}
    listed = list(runs.values())
    clips = {clip for run in listed for clip in run.videos.values()}
    files = {c.digest: c.path for c in sorted(clips, key=str) if is_unchanged(c)}
    links = {digest: link(path, folder) for digest, path in files.items()}
    items = _items([entry.scored for entry in entries])
    words, kept, notes = _fit(items, listed, links, room)

    wanted = [
        source
        for item in items[:kept]
        for place, (question, grade) in item.answers.items()
        for source in _sources(listed[place], question, grade)
    ]
    room -= _size(words)
    sheets, left_out = load_sheets(wanted, files, int(_SHEETS_SHARE * room))
    while _size(pictures := _pictures(runs, sheets)) > room and sheets:
        fitting = int(_SHEETS_SHARE * len(sheets) * room / _size(pictures))
        left_out += len(sheets) - fitting
        sheets = dict(islice(sheets.items(), fitting))
    if left_out:
        notes.append(
            f"Frames are left out for {plural(left_out, 'video')}, to keep the file small."
        )
    return f'{{"words":{words},"pictures":{pictures}}}', notes


def _pictures(runs: Mapping[str, Run], sheets: Mapping[SampledVideo, ContactSheet]) -> str:
    numbers = {source: number for number, source in enumerate(sheets)}
    return _embed(
        {
            "runs": [_describe(name, run, sheets, numbers) for name, run in runs.items()],
            "sheets": [vars(sheet) for sheet in sheets.values()],
        }
    )


def _embed(value: object) -> str:
    """JSON in which no text can close its script element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


def link(path: Path, folder: Path) -> str | None:
    try:
        relative = Path(os.path.relpath(path.resolve(), folder.resolve()))
    except ValueError:  # Another drive, on Windows.
        return None
    return quote(os.fsencode(relative.as_posix()))


def _items(sides: Sequence[ScoredRun]) -> list[AnsweredQuestion]:
    """Every question of any run. One id can name different questions in different runs."""
    by_id: dict[str, list[AnsweredQuestion]] = {}
    alike = on_one_set(sides)
    for place, run in enumerate(sides):
        for question, grade in zip(run.questions, run.grades, strict=True):
            versions = by_id.setdefault(question.id, [])
            for item in versions:
                if alike or same_question(
                    [item.question, question], [sides[next(iter(item.answers))], run]
                ):
                    item.answers[place] = (question, grade)
                    break
            else:
                versions.append(AnsweredQuestion(question, {place: (question, grade)}))
    return [item for versions in by_id.values() for item in versions]


def _fit(
    items: Sequence[AnsweredQuestion],
    runs: Sequence[Run],
    links: Mapping[str, str | None],
    room: int,
) -> tuple[str, int, list[str]]:
    """The words as JSON, the number of questions in them, and notes on what was cut."""
    length = _LENGTHS[0]
    words = _words(items, runs, links, texts := _Texts(length))
    for shorter in _LENGTHS[1:]:
        if shorter < texts.longest and _size(words) > _WORDS_SHARE * room:
            length, words = shorter, _words(items, runs, links, _Texts(shorter))
    kept = len(items)
    while kept and _size(words) > _MOST_WORDS_SHARE * room:
        kept = int(0.95 * kept * _MOST_WORDS_SHARE * room / _size(words))
        words = _words(items[:kept], runs, links, _Texts(length))
    notes = []
    if texts.longest > length:
        notes.append(f"Texts are cut at {length:,} characters here; {RESULTS} has them whole.")
    if kept < len(items):
        notes.append(
            f"To keep this file small, only the first {kept:,} of {len(items):,} questions are "
            "listed. The scores above count them all."
        )
    return words, kept, notes


class _Texts:
    """Stores each text once, since runs share their prompts and many of their replies."""

    def __init__(self, length: int) -> None:
        self.length, self.longest = length, 0
        self.numbers: dict[str, int] = {}

    def __call__(self, text: str | None) -> int | None:
        if text is None:
            return None
        self.longest = max(self.longest, len(text))
        if len(text) > self.length:  # The end of a reply often holds its answer.
            text = f"{text[: self.length // 2]} […] {text[-self.length // 2 :]}"
        return self.numbers.setdefault(text, len(self.numbers))


def _words(
    items: Sequence[AnsweredQuestion],
    runs: Sequence[Run],
    links: Mapping[str, str | None],
    text: _Texts,
) -> str:
    rows = [
        {
            "id": text(item.question.id),
            "text": text(item.question.question),
            "options": [text(option) for option in item.question.options],
            "key": text(spelt(item.question.answer)),
            "tags": [text(_tag(item, field)) for field in SLICES],
            "videos": [text(video) for video in item.question.videos],
            "clips": [text(clip) for clip in _clips(item, runs, links)],
            **_answers(item, len(runs), text),
        }
        for item in items
    ]
    return _embed({"fields": list(SLICES), "questions": rows, "texts": list(text.numbers)})


def _tag(item: AnsweredQuestion, field: str) -> str | None:
    values = (getattr(question, field) for question, _ in item.answers.values())
    return next((label(str(value)) for value in values if value), None)


def _clips(
    item: AnsweredQuestion, runs: Sequence[Run], links: Mapping[str, str | None]
) -> list[str | None]:
    for place, (question, _) in item.answers.items():
        if all(video in runs[place].videos for video in question.videos):
            return [links.get(runs[place].videos[video].digest) for video in question.videos]
    return []


def _answers(item: AnsweredQuestion, runs: int, text: _Texts) -> dict[str, Sequence[object]]:
    """Each distinct answer once, and for each run the place of its own among them."""
    distinct: dict[tuple[tuple[str, ...], Grade], int] = {}
    given: list[int | None] = [None] * runs
    for place, (question, grade) in item.answers.items():
        given[place] = distinct.setdefault((question.videos, grade), len(distinct))
    answers = []
    for videos, grade in distinct:
        renamed = videos != item.question.videos  # The same videos, under this run's names.
        answers.append(
            _grade(grade, text) | ({"videos": list(map(text, videos))} if renamed else {})
        )
    return {"answers": answers, "given": given}


def _grade(grade: Grade, text: _Texts) -> dict[str, Any]:
    row = {
        "outcome": _outcome(grade),
        "score": grade.score,
        "prompt": text(grade.prompt),
        "reply": text(grade.reply),
        "reasoning": text(grade.reasoning),
        "read": text(None if grade.chosen is None else spelt(grade.chosen)),
        "rule": text(grade.rule),
        "error": text(grade.error),
        "verdicts": [[text(v.judge), v.points, text(v.reason)] for v in grade.verdicts],
        "rotations": [_grade(turn, text) for turn in grade.rotations],
    }
    return {name: value for name, value in row.items() if value is not None and value != []}


def _outcome(grade: Grade) -> str:
    if grade.status is not Status.GRADED:
        return grade.status.value
    return "right" if grade.score == 1 else "partly" if grade.score else "wrong"


def _why_no_frames(run: Run) -> str | None:
    settings = run.info.settings
    if settings.control == "blind":
        return "Blind control: the model was shown no frames."
    if settings.native_video:
        return "The service got the whole video, and chose its own frames."
    if settings.model.startswith("human:"):
        return "A person watched the clip."
    if settings.model.startswith("predictions:"):
        return "These replies were made elsewhere, from frames that we don't know."
    return None


def _sources(run: Run, question: Question, grade: Grade) -> list[SampledVideo]:
    if grade.reply is None or _why_no_frames(run):
        return []
    clips = (run.videos[video] for video in question.videos if video in run.videos)
    return [(clip.digest, run.info.settings.sampling) for clip in clips]


def _describe(
    name: str,
    run: Run,
    sheets: Mapping[SampledVideo, ContactSheet],
    numbers: Mapping[SampledVideo, int],
) -> dict[str, Any]:
    """What a run was shown: for each video, a sheet and the places in it, in the order sent."""
    settings, why = run.info.settings, _why_no_frames(run)
    views = []
    for video, clip in run.videos.items():
        source = (clip.digest, settings.sampling)
        if source in sheets and not why:
            # Stand-ins that carry their place through the control's own choice and order.
            tokens = [Frame(0, b"%d" % place, 0, 0) for place in range(len(sheets[source].times))]
            places = [int(frame.jpeg) for frame in frames_shown(tokens, settings, clip.digest)]
            views.append([video, [numbers[source], places]])
    return {"name": name, "control": settings.control, "noFrames": why, "views": views}
