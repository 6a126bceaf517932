"""Downloading a set from the Hugging Face Hub into the cache."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from videoaesbench.errors import InputError
from videoaesbench.files import cache_dir, write_atomic
from videoaesbench.questions import archives, tables
from videoaesbench.questions.cells import listing, quoted
from videoaesbench.questions.videos import VIDEO_SUFFIXES
from videoaesbench.text import one_line, slug

OFFICIAL = "chris-123/VideoAesBench"
_OFFICIAL_FILE = "videoaesbench_qa.jsonl"
# The revision may stand before the file, as in the Hub's own addresses, or after it.
_SPEC = re.compile(
    r"hf:(?P<address>//(?:datasets/)?)?(?P<repo>\w[\w.-]*/\w[\w.-]*)"
    r"(?:@(?P<before>refs/convert/\w+|refs/pr/\d+|[^/]+)(?(address)(?=/)|(?=/.*(?:\.\w+|\*)$)))?"
    r"(?:/(?P<file>[^@]*))?(?:@(?P<after>.+))?"
)
_SHARD = re.compile(
    r"\d+-of-(\d+)(?:-\w+)?(?=\.\w+$)|(?:(?<=/)\d{4,5}|(?<=part-)\d+)(?=\.parquet$)"
)
_PASSING = (429, 500, 502, 503, 504)
_NOT_QUESTIONS = ("dataset_info.json", "dataset_infos.json", "state.json", "croissant.json")


@dataclass(frozen=True)
class HubSet:
    spec: str  # As hf:OWNER/NAME[/FILE][@REVISION], however it was typed.
    repo: str
    revision: str  # The commit.
    files: Sequence[str]
    question_files: Sequence[str]  # One, or the shards of one.

    @property
    def folder(self) -> Path:
        return _home(self.repo) / self.revision

    def fetch_questions(self) -> list[Path]:
        self._fetch(self.question_files)
        return [self.folder / name for name in self.question_files]

    def fetch_videos(self) -> list[Path]:
        """The folders that hold the set's videos."""
        # Sets that also ask about stills keep those in an archive of their own.
        names = [name for name in self.files if not Path(name).name.startswith("images")]
        loose = [name for name in names if name.lower().endswith(VIDEO_SUFFIXES)]
        packed = archives.archives_among(names)
        self._fetch([*chain(*packed), *loose])
        return [self.folder, *(archives.unpack(self.folder / parts[0]) for parts in packed)]

    def _fetch(self, names: Sequence[str]) -> None:
        # The library moves a file into place only when it is whole.
        missing = [name for name in names if not (self.folder / name).is_file()]
        if not missing:
            return
        from huggingface_hub import hf_hub_download

        def download(name: str) -> None:
            # A folder of our own has real files, where the shared cache has links that leave it.
            hf_hub_download(
                self.repo,
                name,
                repo_type="dataset",
                revision=self.revision,
                local_dir=self.folder,
                endpoint=os.environ.get("HF_ENDPOINT"),
            )

        with _explained(self.repo):
            if len(missing) == 1:  # In this thread, Ctrl-C stops a long download at once.
                download(missing[0])
            else:
                with ThreadPoolExecutor(8) as pool:
                    list(pool.map(download, missing))


def find_set(spec: str) -> HubSet:
    if not (match := _SPEC.fullmatch(spec)):
        raise InputError(f"{quoted(spec)} should be hf:OWNER/NAME[/FILE][@REVISION]")
    repo, file, revision = match["repo"], match["file"], match["before"] or match["after"]
    commit, files = _listing(repo, unquote(revision or "main"))
    spec = f"hf:{repo}" + (f"/{file}" if file else "") + (f"@{revision}" if revision else "")
    return HubSet(spec, repo, commit, files, _question_files(repo, files, file))


def _home(repo: str) -> Path:
    return cache_dir() / "hub" / repo.replace("/", "--")


def _listing(repo: str, revision: str) -> tuple[str, list[str]]:
    """A revision's commit and files: from the Hub or, when it can't be reached, from last time."""
    note = _home(repo) / f"{slug(revision)}.json"
    if not (re.fullmatch("[0-9a-f]{40}", revision) and note.is_file()):
        try:
            commit, files = _ask_hub(repo, revision, tries=1 if note.is_file() else 6)
        except InputError:
            if not note.is_file():
                raise
        else:
            for name in (note, note.with_name(f"{commit}.json")):
                write_atomic(name, json.dumps([commit, files]))
    commit, files = json.loads(note.read_bytes())
    return commit, files


def _ask_hub(repo: str, revision: str, tries: int) -> tuple[str, list[str]]:
    from huggingface_hub import HfApi

    retrying = Retrying(
        retry=retry_if_exception(lambda error: _status(error) in _PASSING),
        wait=_pause,
        stop=stop_after_attempt(tries),
        reraise=True,
    )
    with _explained(repo):
        api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
        info = retrying(api.dataset_info, repo, revision=revision, timeout=15)
        if not info.sha or not re.fullmatch("[0-9a-f]{40}", info.sha):
            raise ValueError("the Hub named no commit")
    names = [file.rfilename for file in info.siblings or []]
    return info.sha, [name for name in names if archives.safe_parts(name)]


def _status(error: BaseException | None) -> int | None:
    """The library wraps a refused download in an error about its cache."""
    response = getattr(error, "response", None)
    return getattr(response, "status_code", None) or (error and _status(error.__cause__)) or None


def _pause(state: RetryCallState) -> float:
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = getattr(response, "headers", {}).get("Retry-After", "")
    return min(int(asked), 60) if asked.isdigit() else 2.0 ** (state.attempt_number - 1)


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise InputError(
            f"{repo} is gated. Accept its terms on the Hub, then run: hf auth login"
        ) from None
    except errors.RevisionNotFoundError:
        raise InputError(f"{repo} has no such revision") from None
    except errors.RepositoryNotFoundError:
        raise InputError(
            f"the Hub has no data set {repo}. If it is private, run: hf auth login"
        ) from None
    except Exception as error:  # The library passes on those of whichever HTTP client it uses.
        if _status(error) in (401, 403):
            raise InputError(
                f"the Hub refused your token for {repo}. Accept the set's terms on the Hub, and "
                "give a token that may read gated data sets: hf auth login, or HF_TOKEN"
            ) from None
        raise InputError(
            f"can't download {repo} from the Hugging Face Hub ({one_line(str(error))}). "
            "Try again, or give a copy of its question file, with --videos"
        ) from None


def _question_files(repo: str, files: Sequence[str], chosen: str | None) -> list[str]:
    """The file that holds the questions, or its shards. `chosen` is a file, folder or pattern."""
    if chosen and chosen in files:
        return [chosen]
    found: dict[str, list[str]] = {}  # Shards go by one name, such as data/test-*.parquet.
    for name in sorted(files, key=lambda name: (len(name), name)):  # So that 9 is before 10.
        if name.lower().endswith(tables.SUFFIXES) and Path(name).name not in _NOT_QUESTIONS:
            found.setdefault(_SHARD.sub("*", name), []).append(name)
    if not found:
        raise InputError(f"{repo} has no question file. Its files: {listing(files)}")
    inside = [
        n for n in found if not chosen or fnmatch(n, chosen) or Path(n).is_relative_to(chosen)
    ]
    for names in (
        [name for name in inside if Path(name).name in (_OFFICIAL_FILE, "questions.jsonl")],
        inside,
        [name for name in inside if re.search(r"(?<![a-z])test(?![a-z])", name.lower())],
    ):
        if len(names) == 1 and not (chosen and "*" in chosen and names != inside):
            shards = found[names[0]]
            if (mark := _SHARD.search(shards[0])) and int(mark[1] or len(shards)) != len(shards):
                raise InputError(f"{repo} has {len(shards)} of {int(mark[1])} shards of {names[0]}")
            return shards
    raise InputError(f"name the question file, as hf:{repo}/FILE. It has: {listing(found)}")
