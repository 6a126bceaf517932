import os
import shutil
from pathlib import Path

import pytest
from service import Service
from support import make_video, question_rows, write_rows

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has a cache of its own."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Outside data, which is read in place and never committed."""
    if not SHARED.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED


@pytest.fixture(scope="session")
def small_videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [make_video(folder / f"v{seed}.mp4", seed) for seed in range(4)]


@pytest.fixture
def data(tmp_path, small_videos, cache, monkeypatch):
    """Eight questions on four videos, in the folder where the test runs.

    Tests with these share a cache, so that each needn't start decoders.
    """
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(small_videos[0].with_name("cache")))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    for video in small_videos:
        shutil.copy(video, tmp_path / "set")
    return write_rows(tmp_path / "set" / "questions.jsonl", question_rows())


@pytest.fixture
def service(monkeypatch):
    """A loopback model service, with no real key or address in reach, and short back-offs."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr("videoaesbench.runs.retries.FIRST_WAIT", 0.002)
    server = Service()
    yield server
    server.close()
