"""Loading a checkpoint onto the best device, or saying in one line why it can't be."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from videoaesbench.errors import InputError
from videoaesbench.models.base import Generation
from videoaesbench.models.local.checkpoint import Checkpoint
from videoaesbench.models.local.kernels import multiply_with_onednn
from videoaesbench.models.local.network import Network, out_of_memory
from videoaesbench.models.local.vision import encode_frames_singly
from videoaesbench.text import one_line, plural

_DTYPES = {
    "float32": torch.float32,
    "fp32": torch.float32,
    "bfloat16": torch.bfloat16,
    "bf16": torch.bfloat16,
    "float16": torch.float16,
    "fp16": torch.float16,
}


def load(checkpoint: Checkpoint, generation: Generation, device_name: str | None) -> Network:
    _keep_quiet()
    device = choose_device(device_name)
    dtype = choose_dtype(generation.dtype, device)
    spread = device.type == "cuda" and device.index is None and torch.cuda.device_count() > 1
    with _explained(checkpoint):
        model, processor = _read(checkpoint, dtype, "auto" if spread else device)
        if device.type == "cpu":
            encode_frames_singly(model)
            multiply_with_onednn(model)
        return Network(model, processor, generation, checkpoint.hoisted)


def choose_device(name: str | None) -> torch.device:
    best = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    if name in (None, "auto"):
        return best or torch.device("cpu")
    present = ["cpu"]
    if best:
        present += [
            best.type,
            *(f"{best.type}:{n}" for n in range(torch.accelerator.device_count())),
        ]
    if name not in present:
        raise InputError(f"there is no device {name!r} here; choose from {', '.join(present)}")
    return torch.device(name)


def choose_dtype(name: str | None, device: torch.device) -> torch.dtype:
    if name not in (None, "auto"):
        if name not in _DTYPES:
            raise InputError(f"the dtype must be float32, bfloat16 or float16, not {name!r}")
        return _DTYPES[name]
    if device.type == "cpu":
        return torch.float32  # Most CPUs only emulate the shorter types, several times slower.
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    if device.type == "mps" and not torch.backends.mps.is_macos_or_newer(14, 0):
        return torch.float16
    return torch.bfloat16


def count_parameters(checkpoint: Checkpoint) -> int:
    """From the config alone, by building the model with no memory behind its weights."""
    _keep_quiet()
    with _explained(checkpoint), torch.device("meta"):
        config, kind = _architecture(checkpoint)
        return int(kind.from_config(config, trust_remote_code=False).num_parameters())


@contextmanager
def _explained(checkpoint: Checkpoint) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each file format and library has errors of its own.
        raise InputError(f"can't load local:{checkpoint.source}: {_cause(error)}") from error


def _architecture(checkpoint: Checkpoint) -> tuple[Any, Any]:
    """The config, and the class that builds a model from it."""
    config = transformers.AutoConfig.from_pretrained(
        checkpoint.source, revision=checkpoint.commit, trust_remote_code=False
    )
    if checkpoint.sees_images:
        return config, transformers.AutoModelForImageTextToText
    if config.is_encoder_decoder:
        return config, transformers.AutoModelForSeq2SeqLM
    return config, transformers.AutoModelForCausalLM


def _read(checkpoint: Checkpoint, dtype: torch.dtype, place: str | torch.device) -> tuple[Any, Any]:
    source, (_, kind) = checkpoint.source, _architecture(checkpoint)
    options: dict[str, Any] = {"revision": checkpoint.commit, "trust_remote_code": False}
    reader: Any = (
        transformers.AutoProcessor if checkpoint.sees_images else transformers.AutoTokenizer
    )
    processor = reader.from_pretrained(source, **options)
    if checkpoint.sees_images and not hasattr(processor, "image_processor"):
        raise ValueError("it has no image processor; save the processor beside the weights")
    tokenizer = getattr(processor, "tokenizer", processor)
    if "the" not in tokenizer.decode(tokenizer.encode("the")):  # Without files, it loads empty.
        raise ValueError("it has no tokenizer; save the tokenizer beside the weights")
    # On CUDA, transformers would fetch kernels from the Hub and run them, and fail when offline.
    options["use_kernels"] = None if "USE_HUB_KERNELS" in os.environ else False
    model, found = kind.from_pretrained(
        source, dtype=dtype, device_map=place, output_loading_info=True, **options
    )
    if missing := found["missing_keys"]:  # Transformers would fill them with random numbers.
        raise ValueError(f"it lacks {plural(len(missing), 'weight')}, such as {min(missing)}")
    return model, processor


def _cause(error: Exception) -> str:
    if out_of_memory(error):
        return "it doesn't fit in the device's memory"
    if "trust_remote_code=True" in str(error):
        return "it needs its own Python code, which is never run; serve it and use openai:NAME@URL"
    return one_line(str(error) or type(error).__name__, 300)


def _keep_quiet() -> None:
    """Leave only the Hub's download bars on the terminal."""
    if "TRANSFORMERS_VERBOSITY" not in os.environ:
        logging: Any = transformers.logging
        logging.set_verbosity(logging.CRITICAL)
        logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
        warnings.filterwarnings(
            "ignore", module=r"(transformers|torch|videoaesbench\.models\.local)"
        )
