"""Finding a checkpoint, and what can be known of it without torch."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

from videoaesbench.errors import InputError
from videoaesbench.models.base import Media
from videoaesbench.models.local.placeholders import hoisted_placeholder
from videoaesbench.text import one_line

_HUB_ID = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(.+))?")
_SHAPES_ANSWERS = {".safetensors", ".bin", ".json", ".jinja", ".model", ".txt"}
_VISION_KEY = re.compile(r"vision|visual|image_token")
_VIDEO_KEY = re.compile(r"video_token")
_VIDEO_WITHOUT_A_TOKEN = {"internvl", "molmo2", "molmo3", "smolvlm"}
_ONCE_TILED = {"llava_onevision", "molmo2", "molmo3"}


@dataclass(frozen=True)
class Checkpoint:
    source: str  # A folder, or a Hub id.
    commit: str | None  # Of a Hub id.
    version: str
    media: frozenset[Media]
    hoisted: Mapping[str, str]  # The placeholder of each kind of media that its template moves.

    @property
    def sees_images(self) -> bool:
        return "frames" in self.media


def find_checkpoint(name: str) -> Checkpoint:
    folder = Path(name).expanduser()
    try:
        if name and folder.is_dir():
            return _describe(str(folder.resolve()), None, folder / "config.json")
        hub_id = _HUB_ID.fullmatch(name)
        if not hub_id or folder.exists():
            raise InputError(f"local:{name} is neither a model's folder nor a Hub id")
        config = _fetch_config(*hub_id.groups())
        return _describe(hub_id[1], config.parent.name, config)
    except OSError as error:
        raise InputError(f"can't read local:{name}: {one_line(str(error))}") from None


def _describe(source: str, commit: str | None, config: Path) -> Checkpoint:
    settings = _settings(config)
    version, family = commit or _fingerprint(config.parent), str(settings.get("model_type"))
    if not any(map(_VISION_KEY.search, settings)):
        return Checkpoint(source, commit, version, frozenset(), {})
    media: set[Media] = {"frames"}
    if family in _VIDEO_WITHOUT_A_TOKEN or any(map(_VIDEO_KEY.match, settings)):
        media.add("frames_as_video")
    template = _chat_template(source, commit, config.parent)
    hoisted = {k: found for k in ("image", "video") if (found := hoisted_placeholder(template, k))}
    if "image" in hoisted or family in _ONCE_TILED:
        version += "+2"  # Replies stored without this mark saw their frames tiled or out of order.
    return Checkpoint(source, commit, version, frozenset(media), hoisted)


def _chat_template(source: str, commit: str | None, folder: Path) -> str:
    """The processor's template, or nothing where it has no file of its own."""
    for name in ("chat_template.jinja", "chat_template.json"):
        if commit and try_to_load_from_cache(source, name, revision=commit) is None:
            with suppress(errors.EntryNotFoundError):
                hf_hub_download(source, name, revision=commit)
        if (path := folder / name).exists():
            if path.suffix == ".json":
                return str(_settings(path).get("chat_template", ""))
            return path.read_text(encoding="utf-8", errors="replace")
    return ""


def _fetch_config(repo: str, revision: str | None) -> Path:
    """The cached config.json, in a folder that is named after its commit."""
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


def _settings(config: Path) -> dict[str, object]:
    if config.with_name("adapter_config.json").exists() and not config.exists():
        raise InputError(f"{config.parent} holds only an adapter: merge it into its base model")
    try:
        settings = json.loads(config.read_bytes())
        return {key: value for key, value in settings.items() if value is not None}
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
