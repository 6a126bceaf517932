"""A reply as it is written: how much room it has, when it is over, and its text."""

import hashlib
import re

from videoaesbench.models.base import Reply, Request
from videoaesbench.models.local.network import Network
from videoaesbench.models.local.prompts import Prompt

ROOM, ROOM_ON_CPU, ROOM_TO_THINK = 2048, 1024, 16384
_LOOP_SPAN = 256  # Tokens; an answer this long with so little new in it won't recover.

# Special tokens are dropped from a reply, but grading needs these to tell thought from answer.
_TAGS = {
    tag: tag for name in ("think", "thinking", "answer") for tag in (f"<{name}>", f"</{name}>")
}
_TAGS |= {"[THINK]": "<think>", "[/THINK]": "</think>"}
_TAGS |= {"<|channel>": "<think>", "<channel|>": "</think>"}
_OPENING = re.compile(r"<think(?:ing)?>|◁think▷")


class Continuation:
    def __init__(self, network: Network, prompt: Prompt, request: Request) -> None:
        self._ceiling = request.max_tokens
        self._network, self._prompt_length = network, len(prompt.ids)
        self.tokens: list[int] = []
        self.seed = _seed(network.seed, request, prompt)
        self.opened = re.search(r"<think>\s*$", self._decode(prompt.ids[-4:])) is not None
        self.batched = False  # Whether it takes the fast path.
        self.probabilities: dict[str, float] | None = None
        self._thinks = self.opened
        self._ended = self._cut_off = False

    @property
    def most(self) -> int:
        """The limit, should the model turn out to think."""
        return self._capped(self._network.max_tokens or ROOM_TO_THINK)

    @property
    def limit(self) -> int:
        if self._network.max_tokens or self._thinks:
            return self.most
        on_cpu = self._network.model.device.type == "cpu"
        return self._capped(ROOM_ON_CPU if on_cpu else ROOM)

    def add(self, token: int) -> bool:
        """Take the next token, and say whether the reply is over."""
        if self._ended or self._cut_off:  # On a GPU, `generate` runs a step past the end.
            return True
        self.tokens.append(token)
        if token in self._network.ends:
            self._ended = True
            return True
        if len(self.tokens) == 8 and _OPENING.match(self._decode(self.tokens).lstrip()):
            self._thinks = True
        self._cut_off = len(self.tokens) >= self.limit or self._loops()
        return self._cut_off

    def reply(self, text: str | None = None) -> Reply:
        """The tokens as a reply, or `text` where that was chosen and not written."""
        network = self._network
        if text is None:
            written = self._decode([token for token in self.tokens if token not in network.ends])
            text = ("<think>" if self.opened else "") + written.strip()
            sent = {**network.arguments, "max_new_tokens": self.limit}
            sent |= {"seed": network.seed} if network.config.do_sample else {}
        else:
            sent = {"ranked": True}
        sent |= {
            "dtype": str(network.model.dtype).removeprefix("torch."),
            "device": network.model.device.type,
            "path": "fast" if self.batched else "plain",
        }
        if network.template_arguments:
            sent["chat_template_kwargs"] = network.template_arguments
        return Reply(
            text,
            finish="cut_off" if self._cut_off else "stop",
            input_tokens=self._prompt_length,
            output_tokens=len(self.tokens),
            sent=sent,
            probabilities=self.probabilities,
        )

    def _capped(self, limit: int) -> int:
        limit, context = min(limit, self._ceiling or limit), self._network.context
        return min(limit, context - self._prompt_length) if context else limit

    def _loops(self) -> bool:
        length = len(self.tokens)
        if self._network.max_tokens or length < _LOOP_SPAN or length % 32:
            return False
        tail = self.tokens[-_LOOP_SPAN:]
        return len(set(zip(tail, tail[1:], tail[2:], strict=False))) < _LOOP_SPAN / 4

    def _decode(self, tokens: list[int]) -> str:
        dropped = {n for n, name in self._network.special.items() if name not in _TAGS}
        text: str = self._network.tokenizer.decode([n for n in tokens if n not in dropped])
        for theirs, ours in _TAGS.items():
            text = text.replace(theirs, ours)
        return text


def _seed(seed: int, request: Request, prompt: Prompt) -> int:
    """Each request has its own random numbers, whatever it is batched with."""
    digest = hashlib.sha256(repr((seed, request.draw, prompt.ids)).encode())
    for frame in request.frames:
        digest.update(frame.jpeg)
    return int.from_bytes(digest.digest()[:7])
