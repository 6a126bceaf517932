"""The task's functions. They run in lmms-eval's environment, which may lack videoaesbench."""

import atexit
import io
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from PIL import Image

Doc = Mapping[str, str]
FIGURES = ("closed", "closed_ci_low", "closed_ci_high", "exact_match", "coverage")


class _Server:
    """videoaesbench.integrations.lmms.server, in the Python that has it."""

    def __init__(self, python: str) -> None:
        command = [python, "-P", "-m", "videoaesbench.integrations.lmms.server"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._lock = threading.Lock()
        atexit.register(self.close)

    def exchange(self, request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            self._process.stdin.write(pickle.dumps(request, protocol=5))
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()


# lmms-eval runs this file anew for each function that the YAML names, and they share one server.
_shared = vars(sys.modules.setdefault("videoaesbench_task", ModuleType("videoaesbench_task")))


def _call(method: str, *arguments: object) -> Any:
    python = os.environ.get("VIDEOAESBENCH_PYTHON") or sys.executable
    try:
        if "server" not in _shared:
            _shared["server"] = _Server(python)
        answer, problem = _shared["server"].exchange((method, arguments))
    except (EOFError, OSError):
        problem = f"it doesn't run in {python}. Set VIDEOAESBENCH_PYTHON to the Python that has it."
    if problem:
        # lmms-eval would retry an ordinary error, and then exit with status 0.
        raise SystemExit(f"videoaesbench: {problem}")
    return answer


def process_docs(placeholder: Any) -> Any:
    return type(placeholder).from_list(_call("docs"))


def doc_to_text(doc: Doc) -> str:
    return doc["prompt"]


def doc_to_target(doc: Doc) -> str:
    return doc["key"]


def doc_to_visual(doc: Doc) -> list[Image.Image]:
    """For back ends that can't mix text with images, and so get no time labels."""
    return [_image(part) for part in _call("media", doc["id"]) if isinstance(part, bytes)]


def doc_to_messages(doc: Doc) -> list[dict[str, Any]]:
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "url": _image(part)}
        for part in [*_call("media", doc["id"]), doc["prompt"]]
    ]
    return [{"role": "user", "content": content}]


def _image(jpeg: bytes) -> Image.Image:
    return Image.open(io.BytesIO(jpeg)).convert("RGB")


class _Results(dict[str, Any]):
    """lmms-eval writes every key to its sample log, and takes those in `items` for metrics."""

    def items(self) -> Any:
        return [(name, {"figure": name, **self}) for name in FIGURES]


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, Any]:
    return _Results(_call("grade", doc["id"], results[0]))


def aggregate(rows: Sequence[Mapping[str, Any]]) -> float | None:
    figure: float | None = _call("figures", rows)[rows[0]["figure"]]
    return figure
