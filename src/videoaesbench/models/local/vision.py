"""Doing less work on frames, with the same result."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import count
from typing import Any

import torch

# Encoders that treat each image of a batch apart from the rest.
_SEPARABLE = {"CLIPVisionModel", "SiglipVisionModel"}
_SEPARABLE |= {"Idefics3VisionTransformer", "SmolVLMVisionTransformer"}


@contextmanager
def replaying(owner: Any, method: str, results: dict[int, Any]) -> Iterator[None]:
    """Within the block, the method's nth call returns `results[n]`, which it fills at need."""
    original, calls = getattr(owner, method, None), count()
    if original is None:
        yield
        return

    @wraps(original)
    def once(*args: Any, **kwargs: Any) -> Any:
        call = next(calls)  # Some callers make a call for each image,
        if call not in results:
            results[call] = original(*args, **kwargs)
        return copy.copy(results[call])  # and some take keys out of the result.

    setattr(owner, method, once)
    try:
        yield
    finally:
        delattr(owner, method)


def encode_frames_singly(model: Any) -> None:
    """A CPU gains nothing from a batch of frames, and pays to fault in its larger tensors."""
    for module in model.modules():
        if type(module).__name__ in _SEPARABLE:
            module.forward = _singly(module.forward)


def _singly(forward: Any) -> Any:
    @wraps(forward)
    def each(pixel_values: torch.Tensor, **kwargs: Any) -> Any:
        def only(index: int) -> dict[str, Any]:
            return {
                name: value[index : index + 1] if isinstance(value, torch.Tensor) else value
                for name, value in {"pixel_values": pixel_values, **kwargs}.items()
            }

        outputs = [forward(**only(index)) for index in range(len(pixel_values))]
        first = outputs[0]
        return type(first)(**{name: _joined([one[name] for one in outputs]) for name in first})

    return each


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], tuple | list):  # A tensor a layer, or None for a layer not asked for.
        return tuple(_joined(list(layer)) for layer in zip(*parts, strict=True))
    return None if parts[0] is None else torch.cat(parts)
