"""What a model's name tells us, whichever service or gateway it is reached through."""

import math
import re

from videoaesbench.video.frame import Frame

_OPENAI = re.compile(r"gpt-\d|o\d")
_OPENAI_REASONING = re.compile(r"o\d|gpt-(?:[5-9]|\d\d(?:\.|$))")
_REASONS_IF_ASKED = re.compile(r"gpt-5\.[1-4](?!\d|.*(?:pro|codex|chat))")
_RESPONSES_ONLY = re.compile(r"(?:gpt-|o\d).*(?:-pro|codex|cyber|deep-research)")
_PAYS_FOR_CACHE_WRITES = re.compile(r"gpt-(?:5\.[6-9]|[6-9]|\d\d(?:\.|$))")
# The aliases name version 3 or later, and 2.5 Pro is served by 3.8 Flash.
_GEMINI_3_OR_LATER = re.compile(r"gemini-(?![12]\.|1-|2-)|gemini-2\.5-pro")
_CLAUDE_WITH_200K_CONTEXT = re.compile(r"claude-(?:3|\w+-4(?:-[015]\b|-\d{8}|$))")
_ROUTE = re.compile(r"(?:-v\d+)?[@:].*|-latest|-preview")  # As in -v1:0, @20251001 and :free.
_SNAPSHOT = r"(?:-(?:\d{4}-\d\d-\d\d|\d{8}|\d{4}|\d\d-\d\d(?:\d\d)?|00\d)|(?<=[a-z])-1)?"
_FIXED_FRAME_TOKENS = {
    "gemini": 258,
    "gpt-4o-mini": 2833,
    "internvl": 256,
    "onevision": 730,
    "gemma": 264,
    "molmo": 518,
}
_SOUND_TOKENS_A_SECOND = 32


class Family:
    """The habits of the model with this name.

    >>> Family("models/gemini-flash-latest").is_gemini_3
    True
    """

    def __init__(self, name: str) -> None:
        # Gateways and clouds put the maker in front: openai/gpt-5.2, us.anthropic.claude-opus-5.
        self.name = re.sub(r"^.*/|^(?:[a-z-]+\.)?(?:anthropic|openai)\.", "", name.lower())
        self.is_openai = bool(_OPENAI.match(self.name))
        self.is_openai_reasoner = bool(_OPENAI_REASONING.match(self.name))
        self.is_claude = self.name.startswith("claude")
        self.is_gemini_3 = bool(_GEMINI_3_OR_LATER.match(self.name))
        self.needs_responses = bool(_RESPONSES_ONLY.match(self.name))
        self.takes_cache_breakpoints = bool(_PAYS_FOR_CACHE_WRITES.match(self.name))
        self.has_200k_context = bool(_CLAUDE_WITH_200K_CONTEXT.match(self.name))

    def can_be_greedy(self, reasoning_effort: object = None) -> bool:
        """Whether temperature 0 is accepted and wise. At Gemini 3 it can make thinking loop."""
        if not self.is_openai_reasoner:
            return not (self.is_claude or self.is_gemini_3)
        if reasoning_effort is None:
            return bool(_REASONS_IF_ASKED.match(self.name))
        return reasoning_effort == "none"

    def is_served_as(self, reported: str) -> bool:
        """Whether a name that a service reports is this model, or a dated snapshot of it."""
        names = (self.name, Family(reported).name)
        short, long = sorted((_ROUTE.sub("", name).replace(".", "-") for name in names), key=len)
        return bool(re.fullmatch(re.escape(short) + _SNAPSHOT, long))

    def frame_tokens(self, frame: Frame) -> float:
        if self.is_gemini_3:
            return 1120
        for name, tokens in _FIXED_FRAME_TOKENS.items():
            if name in self.name:
                return tokens
        return 1.2 * _patches(frame, 32) if self.is_openai else _patches(frame, 28)

    def video_tokens(self, seconds: float, fps: float) -> float:
        return seconds * (fps * (70 if self.is_gemini_3 else 258) + _SOUND_TOKENS_A_SECOND)


def _patches(frame: Frame, side: int) -> int:
    return math.ceil(frame.width / side) * math.ceil(frame.height / side)
