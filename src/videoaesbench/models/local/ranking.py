"""Picking the likeliest of a list of replies."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

import torch

from videoaesbench.models.local.network import Network, overflow
from videoaesbench.models.local.prompts import Prompt

# The logits of each of these tokens, were they to follow the prompt: a row a token.
Follow = Callable[[list[int]], torch.Tensor]


def spell(
    network: Network, prompt: Prompt, choices: Sequence[str], opened: bool
) -> list[list[int]]:
    """Each choice in the tokens that the model would use for it just here, then the end token."""
    tokenizer = network.tokenizer
    before = "" if network.model.config.is_encoder_decoder else tokenizer.decode(prompt.ids[-3:])
    if opened:
        gap = "\n</think>\n\n"
    else:  # "Assistant:" is followed by a space; a new line or a control token is not.
        control = before.endswith(">") or prompt.ids[-1] in network.special
        gap = " " if before[-1:].strip() and not control else ""
    anchor = tokenizer.encode(before, add_special_tokens=False)

    def tokens(choice: str) -> list[int]:
        joined: list[int] = tokenizer.encode(before + gap + choice, add_special_tokens=False)
        if joined[: len(anchor)] == anchor:
            return joined[len(anchor) :]
        return list(tokenizer.encode(gap + choice, add_special_tokens=False))

    return [tokens(choice) + network.ends[:1] for choice in choices]


def likeliest(spellings: list[list[int]], follow: Follow) -> int:
    """The index of the best choice.

    A choice is scored up to the token that tells it from all the others. Counting the rest would
    punish a name for being spelt in many tokens, and would cost a pass for each choice.
    """
    telling = [
        tokens[: 1 + max((shared_length(tokens, o) for o in spellings if o != tokens), default=0)]
        for tokens in spellings
    ]
    after: dict[tuple[int, ...], torch.Tensor] = {}
    for tokens in sorted(telling, key=len, reverse=True):
        if tuple(tokens[:-1]) not in after:
            rows = follow(tokens).float().log_softmax(-1)
            if rows.isnan().any():
                raise overflow()
            after |= {tuple(tokens[:index]): row for index, row in enumerate(rows)}
    scores = [
        sum(after[tuple(tokens[:index])][token].item() for index, token in enumerate(tokens))
        for tokens in telling
    ]
    return scores.index(max(scores))


def shared_length(a: Iterable[int], b: Iterable[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))
