from pathlib import Path

import pytest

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
