"""Opening a question set under a command's options."""

from dataclasses import replace

from videoaesbench.questions.open import Data, open_set
from videoaesbench.questions.question_set import QuestionSet
from videoaesbench.runs.config import SetOptions
from videoaesbench.runs.progress import Progress
from videoaesbench.text import plural


def load_questions(data: Data = None, **options: object) -> QuestionSet:
    """`data` is a question file, "hf:OWNER/NAME", "demo", a list, or None for the official set.

    >>> questions = load_questions("demo", where="type=true_false")
    """
    given = SetOptions.of(options)
    return replace(select(whole_set(data, given), given), loaded_with=given.given())


def whole_set(data: Data, options: SetOptions, need_videos: bool = True) -> QuestionSet:
    """Bad rows and all."""
    return open_set(data, videos=options.videos, fields=options.fields, need_videos=need_videos)


def select(
    whole: QuestionSet, options: SetOptions, progress: Progress | None = None
) -> QuestionSet:
    """The questions to ask. Names the rows that are left out."""
    chosen = whole.select(
        options.where, options.limit, options.sample, options.seed, options.skip_problems
    )
    if chosen.skipped and progress:
        progress.note(f"Leaving out {plural(len(chosen.skipped), 'row')} that can't be asked:")
        progress.notes(chosen.skipped)
    return chosen
