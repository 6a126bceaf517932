import hashlib

import videoaesbench
from videoaesbench.questions.demo import DEMO

# Stored replies are found by these hashes.
RELEASED = {
    "balloon.mp4": "43a69d656d8c604c",
    "flower.mp4": "6e78dd264419bba0",
    "mountains.mp4": "e4fe2471e37cc8e3",
    "questions.jsonl": "d26b3768eba06c36",
    "sea.mp4": "cd15e74662283762",
}


def test_the_demo_is_the_released_one_and_a_run_writes_nothing_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    videoaesbench.evaluate("demo", "baseline:random", judge="baseline:random", frames=1)

    files = DEMO.parent.iterdir()
    assert {f.name: hashlib.sha256(f.read_bytes()).hexdigest()[:16] for f in files} == RELEASED
