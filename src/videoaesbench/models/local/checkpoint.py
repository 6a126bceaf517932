"""Finding a checkpoint, and what can be known of it without torch."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.text import one_line

_HUB_ID = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(.+))?")
_SHAPES_ANSWERS = {".safetensors", ".bin", ".json", ".jinja", ".model", ".txt"}
_VISION_KEY = re.compile(r"vision|visual|image_token")


@dataclass(frozen=True)
class Checkpoint:
    source: str  # A folder, or a Hub id.
    commit: str | None  # Of a Hub id.
    version: str
    sees_images: bool


def find_checkpoint(name: str) -> Checkpoint:
    folder = Path(name).expanduser()
    try:
        if name and folder.is_dir():
            sees_images = _sees_images(folder / "config.json")
            return Checkpoint(str(folder.resolve()), None, _fingerprint(folder), sees_images)
        hub_id = _HUB_ID.fullmatch(name)
        if not hub_id or folder.exists():
            raise InputError(f"local:{name} is neither a model's folder nor a Hub id")
        config = _fetch_config(*hub_id.groups())
        return Checkpoint(hub_id[1], config.parent.name, config.parent.name, _sees_images(config))
    except OSError as error:
        raise InputError(f"can't read local:{name}: {one_line(str(error))}") from None


def _fetch_config(repo: str, revision: str | None) -> Path:
    """The cached config.json, in a folder that is named after its commit."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repo, "config.json", revision=revision))
    except errors.GatedRepoError:
        cause = "it is gated: accept its terms on the Hub, then run `hf auth login`"
    except errors.RevisionNotFoundError:
        cause = f"it has no revision {revision}"
    except errors.RemoteEntryNotFoundError:
        cause = "it has no config.json, so it isn't a whole transformers model"
    except errors.LocalEntryNotFoundError:
        cause = "there is no such folder or cached model, and the Hub can't be reached or refused"
    except (errors.HfHubHTTPError, errors.HFValidationError):
        cause = "there is no such folder or Hub model (a private one needs `hf auth login`)"
    raise InputError(f"can't find local:{repo}: {cause}")


def _sees_images(config: Path) -> bool:
    if config.with_name("adapter_config.json").exists() and not config.exists():
        raise InputError(f"{config.parent} holds only an adapter: merge it into its base model")
    try:
        settings = json.loads(config.read_bytes())
        return any(_VISION_KEY.search(key) for key, value in settings.items() if value is not None)
    except (ValueError, AttributeError):
        raise InputError(f"{config} is not a JSON object") from None


def _fingerprint(folder: Path) -> str:
    """Changes when a file is overwritten, without reading gigabytes of weights."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _SHAPES_ANSWERS and path.is_file():
            status = path.stat()
            with path.open("rb") as file:
                head = file.read(1 << 20)
            changed = status.st_mtime_ns if len(head) < status.st_size else None
            digest.update(ascii((path.name, status.st_size, changed)).encode() + head)
    return digest.hexdigest()[:16]
