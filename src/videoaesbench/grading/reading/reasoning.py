"""Parting a model's reasoning from its answer, and noticing a change of mind."""

import re

_NAME = (
    r"(?:\w{1,8}:)?(?:think|thinking|thoughts?|reason|reasoning|analysis|scratchpad|reflection"
    r"|(?-i:SUMMARY|CAPTION))"
)
_TAG = (
    rf"(?i)(?P<open><{_NAME}>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|start_thinking\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought|\A\s*(?-i:analysis(?=[A-Z])))"
    rf"|</{_NAME}>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|end_thinking\|>|<channel\|>"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>|assistantfinal"
)
RECONSIDERS = re.compile(
    r"\b(?:wait(?! (?:for|at|in|on|by|until|to)\b)|hmm+|reconsider\w*|on second thoughts?"
    r"|on reflection|i was wrong|my mistake|looking again|actually(?=,))\b|等等"
)
# Between two answers, these let the second replace the first.
REVISES = re.compile(
    rf"{RECONSIDERS.pattern}|更正|不对|重新|最终|(?:[.!?] |\n)(?:no[,.]|(?:but|however)\b[^.\n]*\Z)"
    r"|\b(?:actually|correct(?:ion|ed)|updated|sorry|oops|mistaken?|misread|i meant?|hold on"
    r"|(?:that's|that (?:is|was)) (?:wrong|not right|incorrect)|take (?:that|it) back|edit(?=:)"
    r"|apolog\w+|(?:was an|my) error"
    r"|scratch that|revis\w+|chang\w+ my|re-?(?:check|examin|evaluat|watch|think)\w*|double-check"
    r"|(?:closer|second|another) (?:look|inspection|viewing)|look\w* (?:more )?close\w+"
    r"|(?:look|check|watch|think)\w* (?:\w+ )?again|instead(?! of)|final (?:answer|choice|score))\b"
)


def split_reasoning(reply: str) -> tuple[str, str | None]:
    """The visible answer, and the reasoning if there is any.

    A chat template may have opened the block itself, so all that precedes a lone closing tag is
    reasoning. A block that never closes leaves no answer.
    """
    if not any(mark in reply for mark in ("<", "[", "◁", "analysis", "assistantfinal")):
        return reply.strip(), None
    reply = reply.rstrip()
    visible: list[str] = []
    thoughts: list[str] = []
    blocks: dict[str, None] = {}  # The opening tags not yet closed, in order.
    start = 0
    for tag in re.finditer(_TAG, reply):
        (thoughts if blocks else visible).append(reply[start : tag.start()])
        start = tag.end()
        if tag["open"]:
            blocks[tag["open"]] = None  # A template and its model may both open one block.
        elif blocks:
            blocks.popitem()
        elif start < len(reply) or not thoughts:  # Else a stray tag follows the answer.
            thoughts += visible
            visible = []
    if blocks:
        return "", _joined([*visible, *thoughts, reply[start:]]) or None
    return _joined([*visible, reply[start:]]), _joined(thoughts) or None


def _joined(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))
