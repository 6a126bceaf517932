"""Choosing torch's kernels where its default is slow. Only the last digits of a result differ."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

_FEWEST_ROWS = 8  # With fewer, a product waits on memory, and oneDNN only adds its set-up.


def multiply_with_onednn(model: Any) -> None:
    """Torch's float32 default is MKL, which leaves AVX-512 unused on AMD's processors."""
    suits = torch.backends.cpu.get_cpu_capability() == "AVX512" and model.dtype == torch.float32
    if not suits or not hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        return
    for module in model.modules():
        if type(module) is torch.nn.Linear:
            module.forward = partial(_linear, module.weight, module.bias)  # type: ignore[method-assign]


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, given: torch.Tensor) -> torch.Tensor:
    if given.shape[:-1].numel() < _FEWEST_ROWS:
        return torch.nn.functional.linear(given, weight, bias)
    product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(given, weight, bias, "none", [], "")
    return product


def attention_for_any_length(device: torch.device) -> AbstractContextManager[Any]:
    """Leave out cuDNN, which builds a plan for each new length, and so for each step of a reply."""
    if device.type != "cuda":
        return nullcontext()
    others = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    kernels: AbstractContextManager[Any] = sdpa_kernel(others)
    return kernels
