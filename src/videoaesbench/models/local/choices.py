"""Scoring a request's listed replies: the likeliest of them, or the probability of each."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile

import torch

from videoaesbench.models.base import Request
from videoaesbench.models.local.network import Network, overflow
from videoaesbench.models.local.prompts import Prompt

Tokens = tuple[int, ...]
# The logits of each of these tokens, were they to follow the prompt: a row a token.
Follow = Callable[[Tokens], torch.Tensor]

NEGLIGIBLE = 1e-3  # A spelling that starts less likely than this isn't worth a pass of its own.


class Lookahead:
    """The log-probabilities of a reply's first tokens. `follow` supplies what `logits` lacks."""

    def __init__(self, logits: Mapping[Tokens, torch.Tensor], follow: Follow) -> None:
        self._follow = follow
        self._after: dict[Tokens, torch.Tensor] = {}
        if logits:
            self._learn(logits, torch.stack(list(logits.values())))

    def log_probability(self, tokens: Tokens, floor: float = -math.inf) -> float:
        """Minus infinity, where it falls below `floor` and going on would take another pass."""
        total = 0.0
        for index, token in enumerate(tokens):
            if tokens[:index] not in self._after:
                if total < floor:
                    return -math.inf
                self._learn([tokens[:end] for end in range(len(tokens))], self._follow(tokens))
            total += self._after[tokens[:index]][token].item()
        return total

    def _learn(self, starts: Iterable[Tokens], logits: torch.Tensor) -> None:
        rows = logits.float().log_softmax(-1)
        if rows.isnan().any():
            raise overflow()
        self._after |= zip(starts, rows, strict=True)


class Choices:
    """A request's choices, in the tokens that the model would use for them after its prompt."""

    def __init__(self, network: Network, prompt: Prompt, request: Request) -> None:
        self._network = network
        self._before = ""
        if not network.model.config.is_encoder_decoder:
            self._before = network.tokenizer.decode(prompt.ids[-3:])
        self._anchor = self._encode(self._before)
        # "Assistant:" is followed by a space; a new line or a control token is not.
        control = self._before.endswith(">") or prompt.ids[-1] in network.special
        gap = " " if self._before[-1:].strip() and not control else ""

        self.whole_replies = {
            choice: (*self._spell(gap + choice), *network.ends[:1])
            for choice in (request.choices if request.must_choose else ())
        }
        self._telling = telling_starts(list(self.whole_replies.values()))
        self._spellings = {
            choice: self._every_spelling(choice, request.choices)
            for choice in (request.choices if request.weigh else ())
        }

    @property
    def lookahead(self) -> list[Tokens]:
        """The starts of a reply whose next logits are needed."""
        spellings = [tokens for group in self._spellings.values() for tokens in group]
        return sorted({tokens[:-1] for tokens in self._telling + spellings} - {()})

    def likeliest(self, ahead: Lookahead) -> str:
        longest_first = sorted(self._telling, key=len, reverse=True)  # Their passes serve the rest.
        scores = {tokens: ahead.log_probability(tokens) for tokens in longest_first}
        telling = dict(zip(self.whole_replies, self._telling, strict=True))
        return max(telling, key=lambda choice: scores[telling[choice]])

    def probabilities(self, ahead: Lookahead) -> dict[str, float] | None:
        """That the reply begins with each choice. None unless the request asks for them."""
        floor = math.log(NEGLIGIBLE)
        return {
            choice: min(1.0, sum(math.exp(ahead.log_probability(one, floor)) for one in spellings))
            for choice, spellings in self._spellings.items()
        } or None

    def _every_spelling(self, choice: str, choices: Sequence[str]) -> list[Tokens]:
        cases = {choice.lower(), choice.capitalize(), choice.upper()}.difference(choices)
        found = {self._spell(gap + text) for text in {choice, *cases} for gap in ("", " ")}
        unknown = self._network.tokenizer.unk_token_id
        special = self._network.special
        return sorted(t for t in found if t and not (unknown in t and unknown in special))

    def _spell(self, text: str) -> Tokens:
        joined = self._encode(self._before + text)
        if joined[: len(self._anchor)] == self._anchor:
            return joined[len(self._anchor) :]
        return self._encode(text)

    def _encode(self, text: str) -> Tokens:
        return tuple(self._network.tokenizer.encode(text, add_special_tokens=False))


def telling_starts(spellings: Sequence[Tokens]) -> list[Tokens]:
    """Each spelling, up to the token that tells it from all the others.

    Scoring the rest would punish a name for being spelt in many tokens.
    """
    return [
        tokens[: 1 + max((shared_length(tokens, o) for o in spellings if o != tokens), default=0)]
        for tokens in spellings
    ]


def shared_length(a: Iterable[int], b: Iterable[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))
