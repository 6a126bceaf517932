"""Reading a prompt from where it stops matching one that was read before."""

from dataclasses import dataclass
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from videoaesbench.models.local.network import Network
from videoaesbench.models.local.prompts import Prompt
from videoaesbench.models.local.ranking import shared_length
from videoaesbench.video.frame import Frame

MOST_VIDEOS = 8


@dataclass(frozen=True)
class Prefill:
    """The model's state after some tokens. Its tensors are shared, and never written to."""

    ids: list[int]
    positions: torch.Tensor  # [1, token]; Qwen-VL has time, height and width axes before those.
    states: list[torch.Tensor]  # Each layer's keys, then its values: [1, head, token, channel].
    logits: torch.Tensor  # Of the tokens that would come after the last few.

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
    return Prefill(prompt.ids, inputs["position_ids"], _states(output), output.logits[0, -1:])


def read_on(network: Network, known: Prefill, keep: int, text: list[int], rows: int = 1) -> Prefill:
    """Read `text` after the first `keep` tokens of `known`, which must cover its frames."""
    device = known.positions.device
    following = known.positions[..., -1:] + torch.arange(len(text), device=device)
    following += keep - len(known.ids) + 1  # Text counts up by one on every axis.
    output = network.model(
        input_ids=torch.tensor([text], device=device),
        position_ids=following,
        cache=cache_of([state[:, :, :keep] for state in known.states]),
        use_cache=True,
        logits_to_keep=rows,
    )
    positions = torch.cat([known.positions[..., :keep], following], -1)
    return Prefill(known.ids[:keep] + text, positions, _states(output), output.logits[0, -rows:])


def follow(network: Network, known: Prefill, tokens: list[int]) -> torch.Tensor:
    """The logits of each of `tokens`, were they to come after `known`."""
    if len(tokens) == 1:
        return known.logits
    after = read_on(network, known, len(known.ids), tokens[:-1], rows=len(tokens) - 1)
    return torch.cat([known.logits, after.logits])


class Prefixes:
    """The last prompt read on each recent video, and the last that had no frames."""

    def __init__(self, network: Network, budget: int) -> None:
        self._network, self.budget = network, budget
        self._kept: dict[tuple[Frame, ...], Prefill] = {}

    def __len__(self) -> int:
        return len(self._kept)

    def read(self, prompt: Prompt) -> Prefill:
        known = self._kept.pop(prompt.frames, None)
        keep = shared_length(known.ids, prompt.ids[:-1]) if known else 0
        if known and keep > prompt.frames_end:
            prefill = read_on(self._network, known, keep, prompt.ids[keep:])
        else:
            prefill = read_whole(self._network, prompt)
        self._kept[prompt.frames] = prefill
        while len(self._kept) > 1 and self._overfull():
            del self._kept[next(iter(self._kept))]
        return prefill

    def hold(self, prompt: Prompt) -> None:
        """Keep a video for longer, because a question on it is waiting."""
        if prompt.frames in self._kept:
            self._kept[prompt.frames] = self._kept.pop(prompt.frames)

    def clear(self) -> None:
        self._kept.clear()

    def _overfull(self) -> bool:
        size = sum(prefill.size for prefill in self._kept.values())
        return len(self._kept) > MOST_VIDEOS or size > self.budget


def _states(output: Any) -> list[torch.Tensor]:
    return [state for layer in output.cache.layers for state in (layer.keys, layer.values)]
