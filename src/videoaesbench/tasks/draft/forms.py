"""What the writer is asked for, and reading it back, from one definition of each form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from videoaesbench.grading.reading import split_reasoning
from videoaesbench.models.base import Reply
from videoaesbench.questions.cells import fold
from videoaesbench.questions.counterbalance import (
    TRUTH,
    Counterbalancer,
    KeyedQuestion,
    multiple_choice,
    open_ended,
    single_choice,
)
from videoaesbench.questions.taxonomy import MEANINGS, QuestionType
from videoaesbench.tasks.draft.notes import Note

Lines = dict[str, list[str]]

_LINE = re.compile(r"[\W\d_]{0,8}([a-z]+)(?: [a-z]+)?(?: \d)?[*_ ]*[:：][*_\s]*(.+)", re.I)
_OWN_LETTER = re.compile(r"^\(?[A-D][.)]\s+")
_LEANS_ON_TEXT = re.compile(r"\b(?:caption|the description|the notes)\b", re.I)
_ABOUT_OTHER_OPTIONS = re.compile(r"\bof the above\b", re.I)
_LONGEST_LINE = 600


@dataclass(frozen=True)
class Form:
    """The model never letters an option or picks True or False, so we can balance the keys."""

    type: QuestionType
    dimension: str
    right: int = 1  # Of four options.

    def lines(self) -> list[tuple[str, str]]:
        if self.type is QuestionType.TRUE_FALSE:
            return [
                ("True", "a statement that is true of this video"),
                ("False", "a similar statement that is plausible but false of this video"),
            ]
        if self.type is QuestionType.OPEN_ENDED:
            return [
                ("Question", "a question that asks for a description or a suggestion"),
                ("Answer", "the reference answer, in one or two sentences"),
            ]
        return [
            ("Question", "the question"),
            *[("Right", "a correct option")] * self.right,
            *[("Wrong", "a plausible but incorrect option of similar length")] * (4 - self.right),
        ]


def caption_prompt(notes: Sequence[Note]) -> str:
    sides = ", ".join(name.replace("_", " ") for name in MEANINGS)
    prompt = (
        f"Describe this video's aesthetics in one detailed paragraph. Cover its {sides}. "
        "Say only what can be seen."
    )
    if notes:
        prompt += "\nPeople who watched it wrote these notes. Merge them in, and trust them:\n"
        prompt += "\n".join(f"- {about or 'general'}: {text}" for about, text in notes)
    return prompt


def writing_prompt(form: Form, caption: str, fault: str | None) -> str:
    parts = [
        f"Here is a description of a video:\n\n{caption}\n",
        f"Write one quiz item on the video's {form.dimension.replace('_', ' ')} "
        f"({MEANINGS[form.dimension]}). It is for someone who watches the video and never sees "
        "the description. Someone who hasn't watched must not be able to guess the answer.",
        *([f"Your last try was rejected: {fault}."] if fault else []),
        "Reply with exactly these lines, each with its <...> filled in:",
        *(f"{label}: <{hint}>" for label, hint in form.lines()),
    ]
    return "\n".join(parts)


def read_lines(form: Form, reply: Reply) -> Lines:
    """The form's lines, by label. Raises ValueError with what the writer should mend."""
    if reply.finish != "stop":
        raise ValueError(
            "the reply was cut off" if reply.finish == "cut_off" else "it was a refusal"
        )
    wanted = [label for label, _ in form.lines()]
    lines: Lines = {label: [] for label in wanted}
    for line in split_reasoning(reply.text)[0].splitlines():
        if (match := _LINE.fullmatch(line.strip())) and match[1].title() in lines:
            lines[match[1].title()].append(_OWN_LETTER.sub("", match[2]).strip("<>* "))
    for label, texts in lines.items():
        if len(texts) != wanted.count(label):
            raise ValueError(f"it had {len(texts)} '{label}:' lines, not {wanted.count(label)}")
    _check([text for texts in lines.values() for text in texts], form)
    return lines


def _check(texts: Sequence[str], form: Form) -> None:
    folded = list(map(fold, texts))
    if not all(folded) or set(folded) & {fold(hint) for _, hint in form.lines()}:
        raise ValueError("a line was not filled in")
    if len(set(folded)) < len(folded):
        raise ValueError("two lines said the same")
    if any(len(text) > _LONGEST_LINE for text in texts):
        raise ValueError("a line was too long")
    if any(map(_LEANS_ON_TEXT.search, texts)):
        raise ValueError("it mentioned the description")
    if any(map(_ABOUT_OTHER_OPTIONS.search, texts)):
        raise ValueError("an option referred to the others")


def keyed_question(form: Form, lines: Lines, balancer: Counterbalancer) -> KeyedQuestion:
    if form.type is QuestionType.TRUE_FALSE:
        truth = balancer.choose((True, False), TRUTH)
        return KeyedQuestion(form.type, lines[str(truth)][0], truth)
    (text,) = lines["Question"]
    if form.type is QuestionType.OPEN_ENDED:
        return open_ended(text, lines["Answer"][0])
    if form.type is QuestionType.SINGLE_CHOICE:
        return single_choice(balancer, text, lines["Right"] + lines["Wrong"], lines["Right"][0])
    return multiple_choice(balancer, text, lines["Right"], lines.get("Wrong", []))
