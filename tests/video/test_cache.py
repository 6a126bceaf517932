import hashlib
import os
import time

import pytest

from videoaesbench.errors import InputError
from videoaesbench.video import hashes
from videoaesbench.video.cache import FrameCache, cache_size, clear_cache
from videoaesbench.video.frame import Frame, Sampling, VideoError
from videoaesbench.video.hashes import content_hash

FRAMES = (Frame(0.1, b"a" * 500, 4, 3), Frame(0.7, b"b" * 456, 4, 3))  # 1,000 bytes on disk.


@pytest.fixture
def reads(monkeypatch):
    """The files that are read through."""
    names, digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda f, k: names.append(f.name) or digest(f, k))
    return names


def settled(path, content):
    path.write_bytes(content)
    while not hashes._identify(path)[1]:
        time.sleep(0.02)
    return path


def test_a_later_run_does_not_read_the_video_again(tmp_path, reads):
    path = settled(tmp_path / "a.mp4", b"first")
    hashes.ledger().write_bytes(b"0123 torn")
    assert content_hash(path) == hashlib.sha256(b"first").hexdigest()
    hashes._remembered.cache_clear()
    assert content_hash(path) == hashlib.sha256(b"first").hexdigest()
    assert len(reads) == 1


@pytest.mark.parametrize("has_ctime", [True, False])
def test_a_change_that_keeps_size_and_mtime_is_seen(tmp_path, monkeypatch, has_ctime):
    monkeypatch.setattr(hashes, "_HAS_CTIME", has_ctime)
    path = settled(tmp_path / "a.mp4", b"first")
    content_hash(path)
    before = path.stat()
    path.write_bytes(b"other")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert content_hash(path) == hashlib.sha256(b"other").hexdigest()


def test_a_file_written_just_now_is_not_remembered(tmp_path, monkeypatch, reads):
    path = tmp_path / "a.mp4"
    path.write_bytes(b"first")
    monkeypatch.setattr(time, "time_ns", lambda: path.stat().st_ctime_ns + 1)
    assert content_hash(path) == content_hash(path)
    assert len(reads) == 2


@pytest.mark.parametrize(("name", "cause"), [("gone.mp4", "gone.mp4: "), ("", "not a file")])
def test_only_files_have_a_hash(tmp_path, name, cause):
    with pytest.raises(VideoError, match=cause):
        content_hash(tmp_path / name)


def test_content_and_every_setting_are_in_the_key():
    samplings = [Sampling(), Sampling(8), Sampling(fps=16), Sampling(max_side=256)]
    assert len({FrameCache().entry(c, s) for c in "ab" for s in samplings}) == 8


@pytest.mark.parametrize(
    "spoil", [lambda d: b"", lambda d: d[:524], lambda d: d.replace(b"aa", b"ab", 1), len]
)
def test_a_spoilt_entry_is_a_miss(spoil):
    store = FrameCache()
    entry = store.entry("a", Sampling())
    store.put(entry, FRAMES)
    assert store.get(entry) == FRAMES
    entry.write_bytes(bytes(spoil(entry.read_bytes())))
    assert store.get(entry) is None


def test_the_least_recently_used_entries_go(monkeypatch):
    monkeypatch.setenv("VIDEOAESBENCH_CACHE_GB", "0.0000035")
    store = FrameCache()
    entries = [store.entry(name, Sampling()) for name in "abcd"]
    for age, entry in enumerate(entries[:3]):
        store.put(entry, FRAMES)
        os.utime(entry, (age, age))
    store.get(entries[0])
    store.put(entries[3], FRAMES)
    assert [entry.exists() for entry in entries] == [True, False, True, True]


def test_clearing_removes_only_what_is_ours(cache):
    store = FrameCache()
    store.put(store.entry("a", Sampling()), FRAMES)
    (cache / "frames" / "mine.jpg").write_bytes(b"precious")
    assert (cache_size(), clear_cache(), cache_size()) == (1000, 1000, 0)
    assert (cache / "frames" / "mine.jpg").exists()


@pytest.mark.parametrize("limit", ["ten", "-1", "nan"])
def test_a_bad_limit_is_named(monkeypatch, limit):
    monkeypatch.setenv("VIDEOAESBENCH_CACHE_GB", limit)
    with pytest.raises(InputError, match="VIDEOAESBENCH_CACHE_GB"):
        FrameCache()
