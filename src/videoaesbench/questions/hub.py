"""Downloading a set from the Hugging Face Hub into the cache."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from videoaesbench.errors import InputError
from videoaesbench.files import cache_dir, write_atomic
from videoaesbench.questions import archives, tables
from videoaesbench.questions.cells import listing, quoted
from videoaesbench.questions.videos import VIDEO_SUFFIXES
from videoaesbench.text import one_line, slug

OFFICIAL = "chris-123/VideoAesBench"
_OFFICIAL_FILE = "videoaesbench_qa.jsonl"
_SPEC = re.compile(r"hf:(?://datasets/)?(\w[\w.-]*/\w[\w.-]*)(?:/([^@]+))?(?:@(.+))?")
_NOT_QUESTIONS = ("dataset_info.json", "dataset_infos.json", "state.json", "croissant.json")


@dataclass(frozen=True)
class HubSet:
    repo: str
    revision: str  # The commit.
    files: Sequence[str]
    question_file: str

    @property
    def folder(self) -> Path:
        return _home(self.repo) / self.revision

    def fetch_questions(self) -> Path:
        self._fetch([self.question_file])
        return self.folder / self.question_file

    def fetch_videos(self) -> list[Path]:
        """The folders that hold the set's videos."""
        packed = [name for name in self.files if name.lower().endswith(archives.SUFFIXES)]
        # Sets that also ask about stills keep those in an archive of their own.
        packed = [name for name in packed if not Path(name).name.startswith("images")]
        self._fetch(packed + [name for name in self.files if name.lower().endswith(VIDEO_SUFFIXES)])
        return [self.folder, *(archives.unpack(self.folder / name) for name in packed)]

    def _fetch(self, names: Sequence[str]) -> None:
        # The library moves a file into place only when it is whole.
        missing = [name for name in names if not (self.folder / name).is_file()]
        if not missing:
            return
        from concurrent.futures import ThreadPoolExecutor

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
    repo, file, revision = match.groups()
    commit, files = _listing(repo, revision or "main")
    return HubSet(repo, commit, files, _question_file(repo, files, file))


def _home(repo: str) -> Path:
    return cache_dir() / "hub" / repo.replace("/", "--")


def _listing(repo: str, revision: str) -> tuple[str, list[str]]:
    """A revision's commit and files: from the Hub or, when it can't be reached, from last time."""
    note = _home(repo) / f"{slug(revision)}.json"
    if not (re.fullmatch("[0-9a-f]{40}", revision) and note.is_file()):
        try:
            commit, files = _ask_hub(repo, revision)
        except InputError:
            if not note.is_file():
                raise
        else:
            for name in (note, note.with_name(f"{commit}.json")):
                write_atomic(name, json.dumps([commit, files]))
    commit, files = json.loads(note.read_bytes())
    return commit, files


def _ask_hub(repo: str, revision: str) -> tuple[str, list[str]]:
    from huggingface_hub import HfApi

    with _explained(repo):
        api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
        info = api.dataset_info(repo, revision=revision, timeout=15)
        if not info.sha or not re.fullmatch("[0-9a-f]{40}", info.sha):
            raise ValueError("the Hub named no commit")
    names = [file.rfilename for file in info.siblings or []]
    return info.sha, [name for name in names if archives.safe_parts(name)]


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
        raise InputError(
            f"can't download {repo} from the Hugging Face Hub ({one_line(str(error))}). "
            "Try again, or give a copy of its question file, with --videos"
        ) from None


def _question_file(repo: str, files: Sequence[str], chosen: str | None) -> str:
    found = [name for name in files if name.lower().endswith(tables.SUFFIXES)]
    found = [name for name in found if Path(name).name not in _NOT_QUESTIONS]
    if chosen:
        choices = [[name for name in files if name == chosen]]
    else:
        choices = [
            [name for name in found if Path(name).name in (_OFFICIAL_FILE, "questions.jsonl")],
            found,
            [name for name in found if re.search(r"(?<![a-z])test(?![a-z])", name.lower())],
        ]
    for names in choices:
        if len(names) == 1:
            return names[0]
    if not found:
        raise InputError(f"{repo} has no question file. Its files: {listing(files)}")
    raise InputError(f"name the question file, as hf:{repo}/FILE. It has: {listing(found)}")
