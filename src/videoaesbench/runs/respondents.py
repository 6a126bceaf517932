"""Opening the models that a command names, each with its own settings, price and key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from videoaesbench.errors import InputError
from videoaesbench.models.base import Access, Generation, Model, Reply
from videoaesbench.models.batches import batch_service
from videoaesbench.models.batches.base import BatchService
from videoaesbench.models.hosted import HostedModel
from videoaesbench.models.prices import Price, find_price
from videoaesbench.models.registry import open_model
from videoaesbench.models.secrets import redact, redact_fields
from videoaesbench.runs.calls import ModelKey, digest
from videoaesbench.runs.config import ModelConfig, ModelOptions

_RESERVED_FIELDS = {"model", "messages", "contents", "stream"}


@dataclass(eq=False)
class Respondent:
    """A model that is asked things, whether as the one under test or as a judge."""

    model: Model
    config: ModelConfig
    lent_with: tuple[Generation, Access] | None = None  # A user's instance gets these back.
    _prepared: bool = False

    @property
    def spec(self) -> str:
        return self.model.spec

    @property
    def name(self) -> str | None:
        """What the user calls it."""
        return redact(self.config.name) if self.config.name else None

    @property
    def generation(self) -> Generation:
        """Safe to store and print."""
        generation = self.model.generation
        return replace(generation, extra=redact_fields(dict(generation.extra)))

    @cached_property
    def price(self) -> Price | None:
        return find_price(self.model, self.config.price)

    @cached_property
    def batch_price(self) -> Price | None:
        return find_price(self.model, self.config.price, batch=True)

    @cached_property
    def batches(self) -> BatchService[HostedModel] | None:
        return batch_service(self.model)

    @property
    def is_paid(self) -> bool:
        return bool(self.price and self.price(Reply("", input_tokens=1000, output_tokens=1000)))

    @property
    def opaque(self) -> bool:
        """Whether its weights can change with nothing that we could see or ask to show it."""
        model = self.model
        if model.kind == "python" or not model.from_spec:
            return True
        return model.kind != "baseline" and not (model.version or model.identity_probes())

    @cached_property
    def key(self) -> ModelKey:
        """For an opaque model, the user's name is their word that the weights are the same."""
        model, name = self.model, self.config.name
        vouched = self.opaque and name and model.spec != f"python:{name}"
        return ModelKey(model.spec, model.version, model.generation, digest(name) * bool(vouched))

    def prepare(self) -> None:
        if not self._prepared:
            self.model.prepare()
            self._prepared = True

    def unload(self) -> None:
        """Free its memory, until it is next prepared."""
        if self._prepared:
            self.model.close()
            self._prepared = False

    def close(self) -> None:
        self.model.close()
        if self.lent_with:
            self.model.generation, self.model.access = self.lent_with


def open_respondent(model: object, options: ModelOptions, seed: int = 0) -> Respondent:
    """For a command that takes one model: a spec, a function, a `Model` or a `ModelConfig`."""
    return _open(ModelConfig.parse(model).over(options.given(ModelOptions)), seed)


def open_respondents(
    configs: Sequence[ModelConfig], shared: Mapping[str, object], seed: int, prefix: str = "--"
) -> list[Respondent]:
    """`shared` settings hold wherever a model has none of its own.

    A name, a price and a key belong to one model, so among several they must have one clear owner.
    `prefix` begins those options' flags.
    """
    if len(configs) == 1:
        return [_open(configs[0].over(shared), seed)]
    if "name" in shared:
        raise InputError(_ambiguous(f"{prefix}name", "name=NAME"))
    common = {name: value for name, value in shared.items() if name not in ("price", "key_env")}
    opened = [_open(config.over(common), seed) for config in configs]
    if "price" in shared and opened:
        owners = [each for each in opened if each.price is None and each.model.billed]
        owners = owners or [each for each in opened if each.price is None]
        if len({each.model.server for each in owners}) != 1:
            raise InputError(_ambiguous(f"{prefix}price", "price=IN,OUT"))
        opened = _granted(opened, owners, {"price": shared["price"]}, seed)
    if "key_env" in shared:
        owners = [each for each in opened if each.model.server and not each.config.key_env]
        if len({each.model.server for each in owners}) > 1:
            raise InputError(_ambiguous(f"{prefix}key-env", "key_env=VARIABLE"))
        opened = _granted(opened, owners, {"key_env": shared["key_env"]}, seed)
    return opened


def _ambiguous(flag: str, setting: str) -> str:
    return f'{flag} belongs to one model, and here there are several. Write "SPEC {setting}".'


def _granted(
    opened: list[Respondent], owners: list[Respondent], setting: Mapping[str, object], seed: int
) -> list[Respondent]:
    return [
        replace(_open(each.config.over(setting), seed), lent_with=each.lent_with)
        if each in owners
        else each
        for each in opened
    ]


def _open(config: ModelConfig, seed: int) -> Respondent:
    if reserved := _RESERVED_FIELDS & config.extra.keys():
        raise InputError(f"extra request fields can't set '{min(reserved)}'.")
    given: dict[str, Any] = config.given() | ({"seed": seed} if seed else {})
    lent = config.spec if isinstance(config.spec, Model) else None
    generation, access = (lent.generation, lent.access) if lent else (Generation(), Access())
    model = open_model(
        config.spec,
        replace(generation, **{name: given[name] for name in vars(generation) if name in given}),
        replace(access, **{name: given[name] for name in vars(access) if name in given}),
        config.name,
    )
    return Respondent(model, config, (generation, access) if lent else None)
