"""Our side of the lmms-eval task, in a process of its own.

lmms-eval pins a PyAV that our decoder can't use, so the two need not share an environment.
Requests and answers are pickles of built-in types, on the standard streams.
"""

import os
import pickle
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from videoaesbench.analysis.summary import summarise
from videoaesbench.errors import InputError
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.grading.reading import split_reasoning
from videoaesbench.grading.score import failed, grade_reply
from videoaesbench.integrations.exam import Exam, with_interval
from videoaesbench.models.base import Reply
from videoaesbench.questions.failures import is_failure
from videoaesbench.questions.question import spelt
from videoaesbench.runs.progress import Progress
from videoaesbench.text import one_line, printable
from videoaesbench.video.frame import Frame, VideoError

OPTIONS = "videos fields where limit frames fps max_side control seed prompts"
_LISTS = ("fields", "where")


class Server:
    def __init__(self, environment: Mapping[str, str]) -> None:
        options = {
            name: text.split(",") if name in _LISTS else text
            for name in OPTIONS.split()
            if (text := environment.get(f"VIDEOAESBENCH_{name.upper()}"))
        }
        if options.get("control") == "rotated":
            raise InputError("lmms-eval asks each question once. For rotated, use run or Inspect.")
        self._exam = Exam(environment.get("VIDEOAESBENCH_DATA") or None, options)
        self._questions = {question.id: question for question in self._exam.questions}
        self._rows = {id: row for row, id in enumerate(self._exam.questions.row_ids)}
        self._unreadable: list[str] = []

    def docs(self) -> list[dict[str, str]]:
        """lmms-eval can't skip a request later, so bad videos are found now. Frames are cached."""
        progress, problems, docs = Progress(), {}, []
        loading = ((question, self._exam.media(id)) for id, question in self._questions.items())
        with progress.stage("Reading videos", len(self._questions)) as advance:
            for question, media in self._exam.pool.ahead(loading):
                try:
                    media.result()
                except VideoError as error:
                    problems[question.id] = str(error)
                else:
                    prompt = self._exam.calls[question.id][0].prompt
                    docs.append(
                        {"id": question.id, "prompt": prompt, "key": spelt(question.answer)}
                    )
                advance()
        if not docs:
            raise InputError(f"no video can be read. {next(iter(problems.values()))}")
        self._unreadable = list(problems)
        progress.notes([f"Not asking {id}: {why}" for id, why in problems.items()])
        return docs

    def media(self, id: str) -> list[str | bytes]:
        """The text and JPEGs that come before a question's prompt."""
        parts = self._exam.media(id).result()
        return [part.jpeg if isinstance(part, Frame) else str(part) for part in parts]

    def grade(self, id: str, text: str) -> dict[str, Any]:
        """Columns for the sample log, by which `videoaesbench score` finds and reads each row."""
        question = self._questions[id]
        if not text.strip() or is_failure(text, question):  # Some back ends fail with no words.
            grade = failed(question, one_line(text) or "the reply is empty")
        elif text.startswith("[SAFETY_BLOCKED"):
            grade = grade_reply(question, Reply(text, "refusal"))
        else:  # lmms-eval hides why a reply ended. One that is all reasoning was cut off.
            grade = grade_reply(
                question, Reply(text, "stop" if split_reasoning(text)[0] else "cut_off")
            )
        return {
            "id": id,
            "doc_id": self._rows[id],  # Its place in the file, whatever was left out.
            "status": grade.status.value,
            "error": grade.error,
            "points": grade.score,
            "exact": grade.exact,
        }

    def figures(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, float | None]:
        grades = [
            Grade(row["id"], Status(row["status"]), score=row["points"], exact=row["exact"])
            for row in rows
        ]
        due = {*self._unreadable, *(grade.id for grade in grades)}  # Its --limit leaves some out.
        summary = summarise([q for id, q in self._questions.items() if id in due], grades)
        closed = summary.closed
        return {
            **with_interval("closed", closed),
            "exact_match": summary.exact_match.accuracy,
            "coverage": 100 * closed.n / closed.of if closed.of else None,
        }


def serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    server = None
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                server = server or Server(os.environ)
                answer, problem = getattr(server, method)(*arguments), None
            except (InputError, VideoError) as error:
                answer, problem = None, printable(str(error))
            answers.write(pickle.dumps((answer, problem), protocol=5))
            answers.flush()


if __name__ == "__main__":
    serve()
