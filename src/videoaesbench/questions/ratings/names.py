"""Telling which names in two lists mean the same video, and which videos share a prompt."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from videoaesbench.questions.videos import MAX_DEPTH, VIDEO_SUFFIXES, path_parts

# A folder with such a name says nothing about its videos, as one named for a generator does.
_PLAIN_FOLDERS = {"video", "videos", "vids", "clips", "data", "dataset", "media", "files", "assets"}
_FEWEST_PROMPTS = 10


class _Name(NamedTuple):
    parts: tuple[str, ...]  # The last is without its suffix.
    suffix: str

    @classmethod
    def of(cls, name: str) -> "_Name":
        *folders, file = path_parts(name)[-MAX_DEPTH:] or (name,)
        stem, dot, suffix = file.rpartition(".")
        known = dot + suffix in VIDEO_SUFFIXES
        return cls((*folders, stem if known else file), suffix if known else "")


def match_names(wanted: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """For each wanted name, the one known name that ends like it. A suffix may be left off.

    >>> match_names(["sora/1", "veo/2"], ["out/sora/1.mp4", "out/sora/2.mp4"])
    {'sora/1': 'out/sora/1.mp4'}
    """
    same = set(wanted) & set(known)
    matches = {name: name for name in same}
    if len(same) in (len(wanted), len(known)):
        return matches
    ours, theirs = ({name: _Name.of(name) for name in side} for side in (wanted, known))
    by_tail: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, (parts, _) in theirs.items():
        for start in range(len(parts)):
            by_tail[parts[start:]].append(name)
    folders = _folders(ours.values()), _folders(theirs.values())
    claims: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name, own in ours.items():
        tail = next((t for i in range(len(own.parts)) if (t := own.parts[i:]) in by_tail), ())
        fits = _closest(own, {other: theirs[other] for other in by_tail.get(tail, ())[:1000]})
        if len(fits) == 1 and not _are_namesakes(own, theirs[fits[0]], len(tail), *folders):
            claims[fits[0]].append((len(tail), name))
    for other, rivals in claims.items():
        (length, name), *rest = sorted(rivals, reverse=True)
        if other not in same and name not in same and (not rest or rest[0][0] < length):
            matches[name] = other
    return matches


def _folders(names: Iterable[_Name]) -> set[str]:
    return {folder for name in names for folder in name.parts[:-1]}


def _closest(own: _Name, others: Mapping[str, _Name]) -> list[str]:
    suffixed = [
        n for n, o in others.items() if o.suffix == own.suffix or "" in (o.suffix, own.suffix)
    ]
    return [name for name in suffixed if others[name].parts == own.parts] or suffixed


def _are_namesakes(own: _Name, other: _Name, shared: int, ours: set[str], theirs: set[str]) -> bool:
    """Whether two paths that end alike part ways at folders that tell videos apart."""
    if shared in (len(own.parts), len(other.parts)):
        return False
    one, another = own.parts[-shared - 1], other.parts[-shared - 1]
    if (one in theirs and one not in other.parts) or (another in ours and another not in own.parts):
        return True
    return shared == 1 and not {one, another} & _PLAIN_FOLDERS


def file_stem(name: str) -> str:
    return _Name.of(name).parts[-1]


def prompt_units(videos: Sequence[str], prompts: Mapping[str, str]) -> dict[str, int]:
    """A number for each video, shared by those that were made from one prompt.

    Without a stated prompt, files of one name in different folders share one. Where a few names
    repeat in many folders, it is the folder that stands for the prompt.
    """
    names = {video: _Name.of(video).parts for video in videos}
    stems = {parts[-1] for parts in names.values()}
    by_folder = len(stems) < min(_FEWEST_PROMPTS, len({parts[:-1] for parts in names.values()}))
    stated = prompts if len(set(prompts.values())) > 1 else {}
    numbers: dict[object, int] = {}
    return {
        video: numbers.setdefault(
            stated.get(video) or (parts[:-1] if by_folder else parts[-1:]), len(numbers)
        )
        for video, parts in names.items()
    }
