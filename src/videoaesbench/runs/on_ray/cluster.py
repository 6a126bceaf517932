"""Connecting to Ray, or starting it, when the first call needs it."""

import logging
import os
import site
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from videoaesbench.errors import InputError, needs_extra
from videoaesbench.runs.respondents import Respondent
from videoaesbench.runs.workers import Workers

_HOME = "USERPROFILE" if os.name == "nt" else "HOME"
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
QUIET = {"RAY_USAGE_STATS_ENABLED": "0"}


@contextmanager
def open_cluster(
    address: str, gpus_per_model: float | None
) -> Iterator[Callable[[Respondent], Workers]]:
    """Yields a function that gives a model its replicas, in place of the last model's."""
    local = address == "local"
    with ExitStack() as stack:
        stack.enter_context(_environment(QUIET | (LOOPBACK_ONLY if local else {})))
        with needs_extra("ray"):
            import ray

            from videoaesbench.runs.on_ray.workers import RayWorkers
        replicas = ExitStack()
        current: dict[Respondent, RayWorkers] = {}

        def workers_for(who: Respondent) -> Workers:
            model, concurrency = who.model, who.config.concurrency
            if not ray.is_initialized():
                stack.enter_context(_connection(address))
            if who not in current:
                replicas.close()  # Frees the GPUs for the judge.
                current.clear()
                shared = _shared_environment(local)
                current[who] = RayWorkers(model, gpus_per_model, concurrency, shared)
                replicas.callback(current[who].close)
            return current[who]

        with replicas:
            yield workers_for


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Ray takes these settings only from the environment."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def _shared_environment(local: bool) -> Mapping[str, str]:
    names = ["VIDEOAESBENCH_CACHE", "VIDEOAESBENCH_CACHE_GB", *([_HOME] if local else [])]
    return {name: os.environ[name] for name in names if name in os.environ}


@contextmanager
def _connection(address: str) -> Iterator[None]:
    import ray

    try:
        if address == "local":
            with _environment(head_environment(Path(_head_home().name))):
                ray.init("local", include_dashboard=False, logging_level=logging.ERROR)
        else:
            _check_reachable(address)
            ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"--ray {address}: can't use this cluster ({error}).") from None
    try:
        yield
    finally:
        ray.shutdown()


@cache
def _head_home() -> tempfile.TemporaryDirectory[str]:
    """One for the whole process, since Ray keeps a token there that its next head needs too."""
    return tempfile.TemporaryDirectory(prefix="videoaesbench-")


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying a dead address for many minutes."""
    if address != "auto":
        place = urlsplit(address if "://" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError("write it as HOST:PORT, auto or local")
        socket.create_connection((place.hostname, place.port), timeout=5).close()


def head_environment(home: Path) -> dict[str, str]:
    """Variables under which a new Ray head contacts nothing outside this machine.

    Even with usage reporting off, a head asks the cloud providers' metadata addresses where it
    is running, unless it finds a cluster file in its home folder.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return QUIET | LOOPBACK_ONLY | {_HOME: str(home), "PYTHONUSERBASE": site.getuserbase()}
