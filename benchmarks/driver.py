"""How many questions a second can one driver take through Ray?

    python benchmarks/driver.py

The model replies at once and the frames are cached, so all that is left is the cost of planning,
routing, storing and grading. The replicas share this machine's cores with the driver, so the
driver's own CPU time gives the ceiling, and the wall time a floor under it.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

import videoaesbench
from videoaesbench.video.encode import write_video


def make_set(folder, count):
    dice = np.random.default_rng(0)
    for number in range(20):
        pictures = dice.integers(0, 255, (20, 48, 64, 3), dtype=np.uint8)
        write_video(folder / f"{number}.mp4", pictures, 10)
    rows = (
        {"video": f"{number % 20}.mp4", "question": f"Is {number} bright?", "answer": True}
        for number in range(count)
    )
    path = folder / f"{count}.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def measure(folder, count):
    data = make_set(folder, count)
    wall, cpu = time.perf_counter(), time.process_time()
    result = videoaesbench.evaluate(
        data, "baseline:random", ray="local", out=folder / f"run-{count}", quiet=True
    )
    assert result.complete
    return time.perf_counter() - wall, time.process_time() - cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--questions", type=int, default=9000)
    more = parser.parse_args().questions
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VIDEOAESBENCH_CACHE"] = f"{scratch}/cache"
        # The first warms the cache, and the difference of the others leaves out starting Ray.
        _, small, large = (measure(Path(scratch), count) for count in (20, 500, 500 + more))
    print(f"By the clock: {more / (large[0] - small[0]):,.0f} questions a second")
    print(f"By the driver's CPU time: {more / (large[1] - small[1]):,.0f} questions a second")


if __name__ == "__main__":
    main()
