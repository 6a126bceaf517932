"""The fast path: shared prefixes and one running batch, for the models that allow it."""

import inspect

import psutil  # type: ignore[import-untyped]
import torch
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from videoaesbench.models.local.batch import RunningBatch
from videoaesbench.models.local.completions import Continuation
from videoaesbench.models.local.network import Network
from videoaesbench.models.local.prefixes import Prefill, Suffix, read_on
from videoaesbench.models.local.prompts import Prompt


def may_share(network: Network) -> bool:
    """Whether the model's past is only keys and values, and it is to write token by token."""
    model, text = network.model, network.text_config
    needed = {"cache", "position_ids", "logits_to_keep"}
    if (
        model.config.is_encoder_decoder
        or needed - inspect.signature(model.forward).parameters.keys()
    ):
        return False
    layers = {type(layer) for layer in network.cache_layers}
    given = model.generation_config.to_dict() | network.arguments
    rope = str(getattr(text, "rope_parameters", ""))
    return (
        layers <= {DynamicLayer, DynamicSlidingWindowLayer}
        and model.config.model_type != "paligemma"  # Its frames look ahead to the question.
        and not getattr(text, "attention_chunk_size", None)
        and not any(
            kind in rope for kind in ("dynamic", "longrope")
        )  # These follow the longest row.
        and network.token_by_token
        and not any(given.get(name) for name in ("stop_strings", "max_time", "guidance_scale"))
    )


def agrees(network: Network, prompt: Prompt, whole: Prefill) -> bool:
    """Read a prompt's end again, after a cut and in a padded batch, and expect the same logits.

    This finds the models whose config looks ordinary but whose attention is not.
    """
    ids = prompt.ids
    keep = max(prompt.frames_end + 1, len(ids) - 8)
    if keep >= len(ids) - 1:
        return False
    batch = RunningBatch(network)
    decoy = Suffix(ids[keep:][::-1])  # Read in the same pass, where it must not be seen.
    batch.add(read_on(network, whole, keep, [decoy, Suffix(ids[keep:-1])])[1])
    batch.add(whole)
    again, expected = batch.step(ids[-1:] * 2)[0].float(), whole.logits[()].float()
    rounding = 1e-3 if network.model.dtype == torch.float32 else 0.1
    return bool((again - expected).norm() <= rounding * (expected - expected.mean()).norm())


def memory_budget(network: Network) -> int:
    """The bytes that the batch may take. Prefixes may take half as much again."""
    device = network.model.device
    if device.type == "cuda":
        return int(torch.cuda.mem_get_info(device)[0] // 2)
    # Here running out is seldom an error that can be caught: the system swaps, or kills.
    return int(min(psutil.virtual_memory().available // 4, 4 << 30))


class Picker:
    """Chooses one reply's tokens from logits, by the rules that `generate` would follow."""

    def __init__(self, network: Network, prompt: Prompt, completion: Continuation) -> None:
        plan = network.plan({"input_ids": torch.tensor([prompt.ids])}, completion.most)
        self._rules, self._ids = plan.rules, plan.inputs["input_ids"]
        self._random = None
        if plan.config.do_sample:
            self._random = torch.Generator(self._ids.device).manual_seed(completion.seed)

    def pick(self, logits: torch.Tensor) -> torch.Tensor:
        scores = self._rules(self._ids, logits[None].to(self._ids.device, torch.float32, copy=True))
        if self._random:
            token = torch.multinomial(scores.softmax(-1), 1, generator=self._random)
        else:
            token = scores.argmax(-1, keepdim=True)
        self._ids = torch.cat([self._ids, token], -1)
        return token
