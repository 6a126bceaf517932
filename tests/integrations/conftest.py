import zlib

import pytest
from service import Say, Service
from support import make_video, question_rows, write_rows


@pytest.fixture
def data(tmp_path):
    for number in range(4):
        make_video(tmp_path / f"v{number}.mp4", number)
    return write_rows(tmp_path / "questions.jsonl", question_rows(12))


@pytest.fixture(scope="session")
def listening():
    """One for all the tests, since Inspect remembers a model's address."""
    service = Service()
    yield service
    service.close()


@pytest.fixture
def server(listening):
    listening.behave = varied
    listening.seen.clear()
    return listening


def varied(seen):
    """Replies in several styles, which depend only on the text."""
    pick = zlib.crc32(seen.text.encode())
    if seen.judging:
        return Say(f"Some of it is there.\nScore: {pick % 3}")
    if "True or False" in seen.text:
        return Say("True")
    if "More than one" in seen.text:
        return Say(["A, C", "The answers are A and C.", "B, D"][pick % 3])
    return Say(["A", "Hm.\n\nThe answer is **C**.", "Warm light", "Who knows?"][pick % 4])
