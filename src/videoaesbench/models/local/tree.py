"""Several continuations of one prefix, laid end to end so that a single pass reads them all."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from videoaesbench.models.local.network import Network

ROOT = -1  # The last token of the prefix.


class TokenTree:
    """Each token sees the prefix and its own ancestors. A batch would copy the prefix for each row.

    >>> tree = TokenTree()
    >>> tree.add([7, 8]), tree.add([7, 9]), tree.tokens
    ([0, 1], [0, 2], [7, 8, 9])
    """

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}  # By parent and token.

    def add(self, tokens: Iterable[int], after: int = ROOT) -> list[int]:
        """Returns the place of each token in `self.tokens`."""
        path = []
        for token in tokens:
            node = self._nodes.setdefault((after, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.depths.append(0 if after == ROOT else self.depths[after] + 1)
            path.append(node)
            after = node
        return path

    def mask(self, network: Network, prefix_length: int) -> Any:
        """The attention mask, or one for each kind of layer where some have a sliding window."""
        related = np.eye(len(self.tokens), dtype=bool)
        for (parent, _), node in self._nodes.items():
            if parent != ROOT:
                related[node] |= related[parent]
        model = network.model
        seen = torch.nn.functional.pad(
            torch.from_numpy(related).to(model.device), (prefix_length, 0), value=True
        )

        def additive(visible: torch.Tensor) -> torch.Tensor:
            zeros = torch.zeros_like(visible, dtype=model.dtype)
            return zeros.masked_fill_(~visible, torch.finfo(model.dtype).min)[None, None]

        if not network.window:
            return additive(seen)
        places = torch.tensor([*range(-prefix_length, 0), *self.depths], device=model.device)
        near = places[prefix_length:, None] - places < network.window
        if not getattr(network.text_config, "layer_types", None):
            return additive(seen & near)
        return {"full_attention": additive(seen), "sliding_attention": additive(seen & near)}
