import os
from functools import cache

import pytest

pytest.importorskip("transformers")

from local import tiny_models

from videoaesbench.models.base import Access, Generation
from videoaesbench.models.local import LocalModel

DEVICE = os.environ.get("TEST_DEVICE", "cpu")


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a family's tiny model, made once."""
    return cache(lambda family: tiny_models.save(family, tmp_path_factory.mktemp(family)))


@pytest.fixture
def local(checkpoint):
    """Make a model from a family's name, a folder or a Hub id. It is closed after the test."""
    models = []

    def make(name, device=DEVICE, **generation):
        name = checkpoint(name) if name in tiny_models.BUILDERS else name
        exact = {} if device == "cpu" else {"dtype": "float32"}  # As the references are.
        generation = Generation(**{"max_tokens": 12} | exact | generation)
        models.append(LocalModel(str(name), generation, Access(device=device)))
        return models[-1]

    yield make
    for model in models:
        model.close()


@pytest.fixture
def passes():
    """The shape, as (rows, tokens), of each pass through any language model."""
    import torch

    shapes = []

    def note(module, args):
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings > 256:
            shapes.append(tuple(args[0].shape))

    handle = torch.nn.modules.module.register_module_forward_pre_hook(note)
    yield shapes
    handle.remove()
