"""A user's own function, from a `Request` to the reply's text."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
import uuid
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.models.base import Access, CallError, Fault, Generation, Model, Reply, Request
from videoaesbench.models.secrets import redact
from videoaesbench.text import one_line

Function = Callable[[Request], str | Reply]


class _OwnFunction(Model):
    """A subclass says where the function comes from, and what tells its versions apart."""

    concurrency = 1  # A checkpoint on a GPU is rarely safe to share between threads.

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        super().__init__(name, replace(generation, dtype=None), access)

    @property
    @abstractmethod
    def function(self) -> Function: ...

    def prepare(self) -> None:
        _check_signature(self.function, self.spec)

    def ask(self, request: Request) -> Reply:
        return _call(self.function, request)


class FunctionModel(_OwnFunction):
    """A function passed to `evaluate`.

    Its weights can change while its code stays the same, as in a training loop. So its replies
    are reused only under a name that the user gave it.
    """

    def __init__(
        self, function: Function, name: str | None, generation: Generation, access: Access
    ) -> None:
        own_name = getattr(function, "__name__", type(function).__name__)
        super().__init__(redact(name or own_name), generation, access)
        self._function = function
        self._version = None if name else uuid.uuid4().hex

    @property
    def version(self) -> str | None:
        return self._version

    @property
    def function(self) -> Function:
        return self._function


class ImportedModel(_OwnFunction):
    """`python:module:function`. Editing the module's file makes it another model."""

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        super().__init__(name, generation, access)
        module, _, self._attribute = name.rpartition(":")
        self._module = module.removesuffix(".py")
        if not self._module or not self._attribute:
            raise InputError(f"{self.spec}: write it as python:module:function.")
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))

    @cached_property
    def version(self) -> str | None:
        try:
            found = importlib.util.find_spec(self._module)
        except Exception as error:  # Finding a submodule runs its package.
            raise InputError(f"{self.spec}: {_describe(error)}") from None
        if found is None:
            raise InputError(f"{self.spec}: no module {self._module} here or on PYTHONPATH.")
        source = Path(found.origin or "")
        return hashlib.sha256(source.read_bytes()).hexdigest()[:16] if source.is_file() else None

    @cached_property
    def function(self) -> Function:
        try:
            module: object = importlib.import_module(self._module)
            function = reduce(getattr, self._attribute.split("."), module)
        except Exception as error:
            raise InputError(f"{self.spec}: {_describe(error)}") from None
        if not callable(function):
            raise InputError(f"{self.spec} is not a function.")
        return function


def _check_signature(function: Function, spec: str) -> None:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise InputError(
            f"{spec} must take one argument, a request with .prompt, .images and .frames."
        ) from None


def _call(function: Function, request: Request) -> Reply:
    try:
        reply: object = function(request)
        if inspect.iscoroutine(reply):
            import asyncio

            reply = asyncio.run(reply)
    except CallError:
        raise
    except (Exception, SystemExit) as error:
        passing = isinstance(error, ConnectionError | TimeoutError)
        fault = Fault.PASSING if passing else Fault.REJECTED
        raise CallError(f"the function raised {_describe(error)}", fault) from None
    text = reply.text if isinstance(reply, Reply) else reply
    if not isinstance(text, str):
        raise CallError(f"the function returned {type(text).__name__}, not text", Fault.REJECTED)
    return reply if isinstance(reply, Reply) else Reply(text)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {one_line(redact(str(error)))}"
