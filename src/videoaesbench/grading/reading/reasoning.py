"""Parting a model's reasoning from its answer."""

import re

_NAME = r"(?:\w{1,8}:)?(?:think|thinking|thoughts?|reason|reasoning|analysis|scratchpad|reflection)"
_TAG = (
    rf"(?i)(?P<open><{_NAME}>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|start_thinking\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought)"
    rf"|</{_NAME}>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|end_thinking\|>|<channel\|>"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)


def split_reasoning(reply: str) -> tuple[str, str | None]:
    """The visible answer, and the reasoning if there is any.

    A chat template may have opened the block itself, so all that precedes a lone closing tag is
    reasoning. A block that never closes leaves no answer.
    """
    if not any(mark in reply for mark in "<[◁"):
        return reply.strip(), None
    reply = reply.rstrip()
    visible: list[str] = []
    thoughts: list[str] = []
    blocks: list[str] = []  # The opening tags not yet closed.
    start = 0
    for tag in re.finditer(_TAG, reply):
        (thoughts if blocks else visible).append(reply[start : tag.start()])
        start = tag.end()
        if tag["open"]:
            if tag["open"] not in blocks:  # A template and its model may both open one block.
                blocks.append(tag["open"])
        elif blocks:
            blocks.pop()
        elif start < len(reply) or not thoughts:  # Else a stray tag follows the answer.
            thoughts += visible
            visible = []
    if blocks:
        return "", _joined([*visible, *thoughts, reply[start:]]) or None
    return _joined([*visible, reply[start:]]), _joined(thoughts) or None


def _joined(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))
