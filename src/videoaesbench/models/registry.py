"""From a spec to a model."""

import pkgutil
from collections.abc import Callable

from videoaesbench.errors import InputError
from videoaesbench.models.base import Access, Generation, Model
from videoaesbench.models.function import Function, FunctionModel
from videoaesbench.models.secrets import redact

ModelLike = str | Function | Model
BackEnd = Callable[[str, Generation, Access], Model]

PLUGIN_GROUP = "videoaesbench.models"

BUILT_IN = {
    "openai": "videoaesbench.models.openai:OpenAIModel",
    "anthropic": "videoaesbench.models.anthropic:AnthropicModel",
    "gemini": "videoaesbench.models.clouds:open_gemini",
    "vertex": "videoaesbench.models.clouds:open_on_vertex",
    "bedrock": "videoaesbench.models.clouds:ClaudeOnBedrock",
    "local": "videoaesbench.models.local:LocalModel",
    "python": "videoaesbench.models.function:ImportedModel",
    "baseline": "videoaesbench.models.baseline:BaselineModel",
}


def open_model(
    model: ModelLike, generation: Generation, access: Access, name: str | None = None
) -> Model:
    """`name` is for a plain function."""
    if isinstance(model, Model):
        model.generation, model.access = generation, access
        return model
    if not isinstance(model, str) and not callable(model):
        raise InputError(f"a model is a spec, a function or a Model, not {type(model).__name__}.")
    if not isinstance(model, str):
        return FunctionModel(model, name, generation, access)
    kind, _, rest = model.strip().partition(":")
    back_end = _find_back_end(kind.lower(), model)
    if not rest or rest.startswith("@"):
        raise InputError(f"{redact(model)} names no model. Write it as {kind}:NAME.")
    opened = back_end(rest, generation, access)
    opened.kind, opened.from_spec = kind.lower(), True
    return opened


def _find_back_end(kind: str, spec: str) -> BackEnd:
    targets = BUILT_IN if kind in BUILT_IN else _plugins() | BUILT_IN
    if kind not in targets:
        kinds = ", ".join(f"{known}:" for known in sorted(targets))
        raise InputError(f"{redact(spec)} is not a model spec. Start it with one of {kinds}")
    back_end: BackEnd = pkgutil.resolve_name(targets[kind])
    return back_end


def _plugins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {plugin.name: plugin.value for plugin in entry_points(group=PLUGIN_GROUP)}
