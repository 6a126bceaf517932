"""Many replies written at once, a token each a step. Rows join and leave between steps."""

from typing import Any

import torch

from videoaesbench.models.local.network import Network
from videoaesbench.models.local.prefixes import Held, Prefill, cache_of

SPARE = 128  # Steps between two moves of the cache.


class _InPlace(Held):  # type: ignore[no-untyped-call]
    """A layer of cache whose last column is free, so that a step copies nothing."""

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        assert self.keys is not None and self.values is not None
        self.keys[:, :, -1:], self.values[:, :, -1:] = key_states, value_states
        return self.keys, self.values

    def get_seq_length(self) -> int:
        return super().get_seq_length() - 1


class RunningBatch:
    """Every row ends at the same column, and the columns before its start are masked."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._states: list[torch.Tensor] = []  # As in a Prefill, with spare rows and columns.
        self._end = 0
        self._lengths: list[int] = []
        self._positions: list[torch.Tensor] = []  # Of each row's last token.

    def width_with(self, lengths: list[int]) -> int:
        """The columns that each row needs once rows of these lengths have joined."""
        return max(lengths + self._lengths, default=0) + SPARE

    def add(self, prefill: Prefill) -> None:
        row, length = len(self._lengths), len(prefill.ids)
        if not self._states:
            self._states = [state[:0] for state in prefill.states]
        if row == len(self._states[0]) or length > self._end:
            self._move(row + 1, max([length, *self._lengths]))
        for ours, theirs in zip(self._states, prefill.states, strict=True):
            ours[row, :, self._end - length : self._end] = theirs[0, :, prefill.columns]
        self._lengths.append(length)
        self._positions.append(prefill.positions[..., -1:])

    def remove(self, row: int) -> None:
        """The last row takes this one's place."""
        last = len(self._lengths) - 1
        if row != last:
            for state in self._states:
                state[row] = state[last]
            self._lengths[row], self._positions[row] = self._lengths[last], self._positions[last]
        del self._lengths[last], self._positions[last]
        if not self._lengths:
            self._states = []

    def step(self, tokens: list[int]) -> torch.Tensor:
        """Give each row its next token, and return the logits of the one after."""
        rows = len(tokens)
        if self._end == self._states[0].shape[2]:
            self._move(rows, max(self._lengths))
        self._end += 1
        self._lengths = [length + 1 for length in self._lengths]
        positions = torch.cat(self._positions, -2) + 1
        self._positions = list(positions.chunk(rows, -2))

        width, device = max(self._lengths), positions.device
        mask = None
        if min(self._lengths) < width:
            starts = width - torch.tensor(self._lengths, device=device)
            mask = torch.arange(width, device=device) >= starts[:, None]
        window = [state[:rows, :, self._end - width : self._end] for state in self._states]
        logits: torch.Tensor = self._network.model(
            input_ids=torch.tensor(tokens, device=device)[:, None],
            attention_mask=mask,
            position_ids=positions,
            cache=cache_of(window, _InPlace),
            use_cache=True,
        ).logits
        return logits[:, -1]

    def _move(self, rows: int, end: int) -> None:
        """Copy into a cache of a new size, a layer at a time so that memory doesn't double."""
        used, width = len(self._lengths), max(self._lengths, default=0)
        for index, old in enumerate(self._states):
            new = old.new_zeros((rows, old.shape[1], end + SPARE, old.shape[3]))
            new[:used, :, end - width : end] = old[:used, :, self._end - width : self._end]
            self._states[index] = new
        self._end = end
