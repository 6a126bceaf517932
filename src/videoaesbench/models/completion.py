"""What a service's response holds, and whether that is the model's answer or a fault."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from videoaesbench.models.base import CallError, Fault, Reply
from videoaesbench.text import one_line

Json = dict[str, Any]  # A request's or a response's body.

# Services have many words for each way to end.
_NORMAL = re.compile(r"stop|end_turn|eos|complete")
_CUT_OFF = re.compile(r"length|max_?\w*tokens|token_?limit|context_window|truncat|repetition")
_FILTERED = re.compile(
    r"filter|safety|sensitive|block|prohibited|recitation|guardrail|moderat|spii|escalation"
    r"|pup_limited|language|armor"
)
_GAVE_UP = re.compile(
    r"error|abort|insufficient|cancel|time.?out|fail|incomplete|interrupt|pause|other"
    r"|malformed|unexpected|unspecified|too_many|missing"
)
_THOUGHTS = re.compile(r"</?\w*:?think|\[think\]|◁think▷|<\|?channel", re.I)
# As a server gives it that doesn't part reasoning from the answer.
_ONLY_THOUGHTS = re.compile(r"\s*<think>(?:(?!</think>).)*+(?:</think>\s*)?", re.S)


@dataclass(frozen=True)
class Completion:
    """A response, read but not yet trusted."""

    reply: Reply
    reason: str  # Why it ended, in the service's words.
    reasoned: bool = False  # Whether the model thought first, even unseen.
    readable: bool = True  # Whether its content was text.

    def answer(self, limit: int) -> Reply:
        """The reply, or a billed `CallError` where it says nothing about the model's sight."""
        reply, reason = self.reply, self.reason.lower()
        silent = not reply.text.strip()
        said = one_line(self.reason, 60)
        if _FILTERED.search(reason) or (reply.finish == "refusal" and silent):
            raise self._fault(f"the service's filter blocked the call ({said})", Fault.REJECTED)
        if not self.readable:
            raise self._fault("the reply's content is not text", Fault.REJECTED)
        if _GAVE_UP.search(reason):
            raise self._fault(f"the server gave up part-way ({said})", Fault.PASSING)
        if _CUT_OFF.search(reason) or reply.output_tokens == limit:
            return replace(reply, finish="cut_off")
        if (silent and (reply.reasoning or self.reasoned)) or _ONLY_THOUGHTS.fullmatch(reply.text):
            raise self._fault("the reply holds reasoning and no answer", Fault.REJECTED)
        if silent and not (reply.output_tokens and _NORMAL.search(reason)):
            raise self._fault("the server sent an empty reply", Fault.PASSING)
        return reply

    def sample(self, limit: int) -> Reply:
        """As `answer`, for a probe of the weights, to which reasoning tells as much."""
        reply = self.reply
        thought = reply.reasoning or self.reasoned or _THOUGHTS.search(reply.text)
        return reply if thought else self.answer(limit)

    def probabilities(self, choices: Sequence[str]) -> dict[str, float] | None:
        """That the answer begins with each choice. After reasoning, the choice is long made."""
        reply = self.reply
        if reply.reasoning or self.reasoned or _THOUGHTS.search(reply.text):
            return None
        # A line break or a mark of emphasis may come before the first word.
        first = next((each for each in reply.logprobs or () if _word(next(iter(each)))), None)
        if first is None:
            return None
        found = dict.fromkeys(choices, 0.0)
        for token, logprob in first.items():
            if choice := _choice_begun(_word(token), choices):
                found[choice] = min(1.0, found[choice] + math.exp(logprob))
        return found

    def _fault(self, message: str, fault: Fault) -> CallError:
        return CallError(message, fault, billed=bill([self.reply]))


def _word(token: str) -> str:
    return re.sub(r"^[\W_ĠĊ]+|[\W_]+$", "", token).lower()


def _choice_begun(word: str, choices: Sequence[str]) -> str | None:
    whole = [choice for choice in choices if choice.lower() == word]
    begun = whole or [choice for choice in choices if word and choice.lower().startswith(word)]
    return begun[0] if len(begun) == 1 else None


def bill(replies: Sequence[Reply]) -> Reply:
    """A reply with no text, and the tokens of all of these."""

    def total(counts: Iterable[int | None]) -> int | None:
        known = [count for count in counts if count is not None]
        return sum(known) if known else None

    return Reply(
        "",
        input_tokens=total(reply.input_tokens for reply in replies),
        output_tokens=total(reply.output_tokens for reply in replies),
        cached_tokens=total(reply.cached_tokens for reply in replies),
        cache_write_tokens=total(reply.cache_write_tokens for reply in replies),
    )


def dig(body: object, *path: str | int) -> Any:
    """The value at this path, or None. Servers leave out, or null, any level of a response."""
    try:
        for step in path:
            body = body[step]  # type: ignore[index]
    except (LookupError, TypeError):
        return None
    return body


def token_count(body: object, *path: str) -> int | None:
    value = dig(body, *path)
    return int(float(value)) if re.fullmatch(r"\d{1,12}(?:\.0)?", str(value)) else None


def text_in(value: object) -> str:
    """The text of a string, of a block, or of a list of either."""
    if isinstance(value, list):
        return "".join(map(text_in, value))
    if isinstance(value, dict):
        return text_in([value.get(name) for name in ("text", "thinking", "content", "summary")])
    return value if isinstance(value, str) else ""


def logprobs_at(chosen: object, others: object, field: str) -> Mapping[str, float]:
    """One place of a reply. Different tokens can be spelled alike, and are then added up."""
    listed = others if isinstance(others, list) else []
    token = dig(chosen, "token")
    if token not in [dig(each, "token") for each in listed]:
        listed = [chosen, *listed]
    chances: dict[str, float] = {}
    for each in sorted(listed, key=lambda each: dig(each, "token") != token):
        spelling, logprob = dig(each, "token"), dig(each, field)
        if isinstance(spelling, str) and isinstance(logprob, int | float) and logprob < 1:
            chances[spelling] = chances.get(spelling, 0) + math.exp(max(logprob, -100))
    return {spelling: round(math.log(chance), 6) for spelling, chance in chances.items()}


def served_by(model: object, fingerprint: object = None) -> str | None:
    """The model's name as one word, then the server's fingerprint."""
    words = [text_in(model).replace(" ", "%20"), text_in(fingerprint)]
    return " ".join(words).rstrip() or None


def served_model(reply: Reply) -> str:
    return (reply.served_by or "").partition(" ")[0]
