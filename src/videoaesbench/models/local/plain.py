"""The plain path: `generate`, one request at a time. Any model can take it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from videoaesbench.models.local.choices import Tokens
from videoaesbench.models.local.completions import Continuation
from videoaesbench.models.local.network import Network, overflow
from videoaesbench.models.local.prompts import Prompt
from videoaesbench.models.local.vision import replaying

_RANDOM = threading.Lock()  # `generate` samples from the one generator of the whole process.


def write(network: Network, prompt: Prompt, completion: Continuation) -> dict[Tokens, torch.Tensor]:
    """Returns the logits of a reply of one token, so that weighing it takes no second pass."""

    def over(ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        return torch.tensor([completion.add(int(ids[0, -1]))], device=ids.device)

    with _seeded(network, completion.seed):
        if network.token_by_token:
            brief = completion.most == 1
            more = {"stopping_criteria": [over], "output_logits": brief}
            output = _generate(network, prompt, completion.most, _numbers, **more)
            return {(): output.logits[0][0]} if brief else {}
        # A beam search knows its tokens only at the end.
        output = _generate(network, prompt, completion.limit, _numbers)
    start = 1 if network.model.config.is_encoder_decoder else len(prompt.ids)
    for token in output.sequences[0, start:].tolist():
        if completion.add(token):
            break
    return {}


def follow(network: Network, prompt: Prompt, tokens: Tokens) -> torch.Tensor:
    """The logits of each of `tokens`, as the model is made to write them."""
    remaining = iter(tokens)

    def force(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        forced = torch.full_like(scores, -torch.inf)
        forced[:, next(remaining, 0)] = 0
        return forced

    greedy = {"do_sample": False, "num_beams": 1, "stop_strings": None}
    output = _generate(network, prompt, len(tokens), force, output_logits=True, **greedy)
    return torch.cat(output.logits[: len(tokens)])


def _generate(network: Network, prompt: Prompt, limit: int, rule: Any, **more: Any) -> Any:
    base = network.model.base_model
    with (
        replaying(base, "get_image_features", prompt.encoded["image"]),
        replaying(base, "get_video_features", prompt.encoded["video"]),
    ):
        return network.generate(
            prompt.inputs, limit, logits_processor=[rule], tokenizer=network.tokenizer, **more
        )


def _numbers(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    if scores.isnan().any():
        raise overflow()
    return scores


@contextmanager
def _seeded(network: Network, seed: int) -> Iterator[None]:
    if not network.config.do_sample:
        yield
        return
    with _RANDOM, torch.random.fork_rng():
        torch.manual_seed(seed)
        yield
