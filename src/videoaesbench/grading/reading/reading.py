"""The result of reading a reply."""

from dataclasses import dataclass

from videoaesbench.questions.question import Choice


@dataclass(frozen=True)
class Reading:
    chosen: Choice | None
    rule: str | None  # The rule that read the reply, or why nothing was chosen.
