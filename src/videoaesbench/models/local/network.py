"""A loaded model, and the `generate` arguments that both paths obey."""

import gc
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from transformers.cache_utils import DynamicCache

from videoaesbench.models.base import CallError, Fault, Generation

_REFUSED = {"custom_generate", "max_length", "num_return_sequences", "trust_remote_code"}


class Plan(NamedTuple):
    """What `generate` has worked out by the time that it would read the prompt."""

    rules: Any  # The logits processors: penalties, temperature and the like.
    config: Any
    inputs: dict[str, Any]  # With positions, and with the frames already encoded.


class Network:
    def __init__(
        self, model: Any, processor: Any, generation: Generation, hoisted: Mapping[str, str]
    ) -> None:
        self.hoisted = hoisted  # As in a Checkpoint.
        self.model, self.processor, self.seed = model, processor, generation.seed
        self.tokenizer = getattr(processor, "tokenizer", processor)
        added = self.tokenizer.added_tokens_decoder.items()
        self.special: dict[int, str] = {n: token.content for n, token in added if token.special}
        self.text_config = model.config.get_text_config(decoder=True)
        self.context: int | None = getattr(self.text_config, "max_position_embeddings", None)
        self.cache_layers = DynamicCache(config=model.config).layers
        windows = (getattr(layer, "sliding_window", 0) for layer in self.cache_layers)
        self.window: int = max(windows, default=0)  # Of the layers that see only the last tokens.

        extra = dict(generation.extra)
        self.template_arguments = dict(extra.pop("chat_template_kwargs", {}))
        self.max_tokens: int | None = extra.pop("max_new_tokens", generation.max_tokens)
        if refused := extra.keys() & _REFUSED:
            raise ValueError(f"{min(refused)} can't be set")
        temperature = extra.pop("temperature", generation.temperature)
        self.arguments: dict[str, Any] = {"do_sample": bool(temperature), "num_beams": 1}
        if temperature:
            self.arguments["temperature"] = float(temperature)
        self.arguments |= extra

        # A trial finds a misspelt argument now, and not in each call.
        rules, config, _ = self.plan({"input_ids": torch.zeros((1, 1), dtype=torch.long)}, 1)
        ends = config.eos_token_id
        ends = self.tokenizer.eos_token_id if ends is None else ends
        self.ends: list[int] = [] if ends is None else torch.tensor(ends).flatten().tolist()
        self.config = config
        self.takes_the_top = not rules and not config.do_sample  # With no penalty, say.
        self.token_by_token = config.get_generation_mode() in ("greedy_search", "sample")

    def generate(self, inputs: Mapping[str, Any], limit: int, **more: Any) -> Any:
        fixed = {"max_new_tokens": limit, "use_cache": True, "return_dict_in_generate": True}
        placed = {name: self._placed(value) for name, value in inputs.items()}
        arguments = self.arguments | fixed | more
        return self.model.generate(**placed, **arguments)

    def plan(self, inputs: Mapping[str, Any], limit: int) -> Plan:
        def stop_short(
            model: Any,
            input_ids: torch.Tensor,
            logits_processor: Any,
            stopping_criteria: Any,
            generation_config: Any,
            **inputs: Any,
        ) -> Plan:
            return Plan(logits_processor, generation_config, {"input_ids": input_ids, **inputs})

        plan: Plan = self.generate(inputs, limit, custom_generate=stop_short, stop_strings=None)
        return plan

    def _placed(self, value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        return value.to(self.model.device, self.model.dtype if value.is_floating_point() else None)


def out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an error class for it; MPS and the CPU say so in words."""
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or (
        isinstance(error, RuntimeError)
        and any(words in str(error) for words in ("out of memory", "DefaultCPUAllocator"))
    )


def overflow() -> CallError:
    """The likeliest of scores that are all NaN is token 0, which must not pass for an answer."""
    return CallError("the model's scores are not numbers; try the dtype float32", Fault.REJECTED)


def empty_device_cache() -> None:
    """Hand the memory of tensors that are gone back to the device."""
    gc.collect()
    torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
