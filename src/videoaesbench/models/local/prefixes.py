"""Reading a prompt from where it stops matching one that was read before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from videoaesbench.models.local.choices import Tokens, shared_length
from videoaesbench.models.local.clips import Shown
from videoaesbench.models.local.network import Network
from videoaesbench.models.local.prompts import Prompt
from videoaesbench.models.local.tree import TokenTree

MOST_VIDEOS = 8


@dataclass(frozen=True)
class Suffix:
    """What a prompt adds to a prefix, and the starts of a reply to look past."""

    ids: list[int]
    lookahead: Sequence[Tokens] = ()


@dataclass(frozen=True)
class Prefill:
    """The model's state after some tokens. Its tensors are shared, and never written to."""

    ids: list[int]
    positions: torch.Tensor  # [1, token]; Qwen-VL has time, height and width axes before those.
    states: list[torch.Tensor]  # Each layer's keys, then its values: [1, head, token, channel].
    columns: slice | torch.Tensor  # Which of their tokens are `ids`, and not another prompt's.
    logits: dict[Tokens, torch.Tensor]  # After each start of a reply, the empty one included.

    @property
    def size(self) -> int:
        return sum(state.nbytes for state in self.states)


class Held(DynamicLayer):  # type: ignore[no-untyped-call]
    """A layer of cache that starts from given states, without copying them."""

    def __init__(self, keys: torch.Tensor, values: torch.Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.keys, self.values, self.device, self.is_initialized = keys, values, keys.device, True


def cache_of(states: list[torch.Tensor], layer: type[Held] = Held) -> DynamicCache:
    cache = DynamicCache()
    cache.layers = [layer(*pair) for pair in zip(states[::2], states[1::2], strict=True)]
    return cache


def read_whole(network: Network, prompt: Prompt) -> Prefill:
    """The very pass that `generate` starts with. Sliding layers keep their whole past too."""
    inputs = network.plan(prompt.inputs, 1).inputs
    inputs["cache"] = DynamicCache()
    model = network.model
    output = model(**model.prepare_inputs_for_generation(is_first_iteration=True, **inputs))
    logits: dict[Tokens, torch.Tensor] = {(): output.logits[0, -1]}
    columns = slice(len(prompt.ids))
    return Prefill(prompt.ids, inputs["position_ids"], _states(output), columns, logits)


def read_on(
    network: Network, known: Prefill, keep: int, suffixes: Sequence[Suffix]
) -> list[Prefill]:
    """Read each suffix after the first `keep` tokens of `known`, which must cover its frames."""
    tree, device = TokenTree(), known.positions.device
    paths = [tree.add(suffix.ids) for suffix in suffixes]
    wanted: list[dict[Tokens, int]] = [{(): path[-1]} for path in paths]
    for suffix, nodes in zip(suffixes, wanted, strict=True):
        for start in suffix.lookahead:
            nodes |= {start[: n + 1]: node for n, node in enumerate(tree.add(start, nodes[()]))}
    rows = sorted({node for nodes in wanted for node in nodes.values()})

    first = known.positions[..., -1:] + keep - len(known.ids) + 1  # Text counts up on every axis.
    following = first + torch.tensor(tree.depths, device=device)
    output = network.model(
        input_ids=torch.tensor([tree.tokens], device=device),
        attention_mask=tree.mask(network, keep),
        position_ids=following,
        cache=cache_of([state[:, :, known.columns][:, :, :keep] for state in known.states]),
        use_cache=True,
        logits_to_keep=torch.tensor(rows),
    )
    states, logits = _states(output), dict(zip(rows, output.logits[0], strict=True))
    return [
        Prefill(
            known.ids[:keep] + suffix.ids,
            torch.cat([known.positions[..., :keep], following[..., path]], -1),
            states,
            _columns(keep, path),
            {start: logits[node] for start, node in nodes.items()},
        )
        for suffix, path, nodes in zip(suffixes, paths, wanted, strict=True)
    ]


def _columns(keep: int, path: list[int]) -> slice | torch.Tensor:
    """A slice where there are no gaps, since that copies nothing."""
    if path[-1] == len(path) - 1:
        return slice(keep + len(path))
    return torch.cat([torch.arange(keep), keep + torch.tensor(path)])


def unread(known: list[int], prompt: Prompt) -> int | None:
    """How many of the prompt's tokens are new. None if it must be read from its start."""
    keep = shared_length(known, prompt.ids[:-1])
    return len(prompt.ids) - keep if keep > prompt.frames_end else None


class Prefixes:
    """The last prompt read on each recent video, and the last that had no frames."""

    def __init__(self, network: Network, budget: int) -> None:
        self._network, self.budget = network, budget
        self.token_size = 0  # The bytes of cache for each token, known once a prompt has been read.
        self._kept: dict[Shown, Prefill] = {}

    def __len__(self) -> int:
        return len(self._kept)

    def known(self, prompt: Prompt) -> list[int] | None:
        """The tokens of a kept prompt that this one can go on from."""
        kept = self._kept.get(prompt.shown)
        return kept.ids if kept and unread(kept.ids, prompt) else None

    def read(self, prompts: Sequence[tuple[Prompt, Sequence[Tokens]]]) -> list[Prefill]:
        """Read one prompt, or several that begin with the same frames, each with its lookahead."""
        first, lookahead = prompts[0]
        is_new = not self.known(first)
        known = read_whole(self._network, first) if is_new else self._kept[first.shown]
        prefills = [known]
        if lookahead or not is_new:
            keep = min(shared_length(known.ids, prompt.ids[:-1]) for prompt, _ in prompts)
            suffixes = [Suffix(prompt.ids[keep:], ahead) for prompt, ahead in prompts]
            prefills = read_on(self._network, known, keep, suffixes)
        self.token_size = sum(state[0, :, 0].nbytes for state in known.states)
        self._kept.pop(first.shown, None)
        self._kept[first.shown] = replace(prefills[0], logits={})
        while len(self._kept) > 1 and self._overfull():
            del self._kept[next(iter(self._kept))]
        return prefills

    def hold(self, prompt: Prompt) -> None:
        """Keep a video for longer, because a question on it is waiting."""
        if prompt.shown in self._kept:
            self._kept[prompt.shown] = self._kept.pop(prompt.shown)

    def clear(self) -> None:
        self._kept.clear()

    def _overfull(self) -> bool:
        size = sum(prefill.size for prefill in self._kept.values())
        return len(self._kept) > MOST_VIDEOS or size > self.budget


def _states(output: Any) -> list[torch.Tensor]:
    return [state for layer in output.cache.layers for state in (layer.keys, layer.values)]
