"""What became of one question."""

from dataclasses import dataclass
from enum import StrEnum

from videoaesbench.questions.question import Choice


class Status(StrEnum):
    GRADED = "graded"
    NO_ANSWER = "no_answer"  # The model chose nothing, or refused. Scores 0.
    FAILED = "failed"  # A call or the video failed, or the reply was cut off. No score.
    UNJUDGED = "unjudged"  # No judge, or no valid verdict. No score.
    NOT_ASKED = "not_asked"  # The run stopped, or met its cost limit, before it. No score.


@dataclass(frozen=True)
class Verdict:
    judge: str  # A model's spec, or "human:NAME".
    round: int
    points: int | None  # 0, 1 or 2. None where the judge gave no valid verdict.
    reason: str
    by_claims: bool = False  # From a small judge's simpler form, and not from the rubric.


@dataclass(frozen=True)
class Grade:
    id: str
    status: Status
    reply: str | None = None
    chosen: Choice | None = None
    score: float | None = None  # 0 to 1.
    exact: bool | None = None  # Whether a closed reply equals the key, trimmed and lower-cased.
    rule: str | None = None  # Which rule read the reply.
    error: str | None = None
    cut_off: bool = False  # The reply hit the token limit.
    prompt: str | None = None
    reasoning: str | None = None
    verdicts: tuple[Verdict, ...] = ()
    # Under the rotated control, a grade for each order of the options, the original first.
    rotations: tuple["Grade", ...] = ()


@dataclass(frozen=True)
class AuditResult:
    """A judge's verdict on a reply whose right verdict is known."""

    judge: str
    case: str  # "reference", "other_reference", "empty" or "order".
    id: str  # The question's.
    expected: int
    points: int | None
