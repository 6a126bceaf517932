"""Time `rate`, `Rater` and `agree`.

    python benchmarks/rating.py [--videos 1000 20000] [--only rate agree]

The videos are tiny, their frames are cached and the server replies at once, so what is timed is
our own work. benchmarks/local_model.py times a real model's ratings.
"""

import argparse
import csv
import json
import math
import os
import random
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import COMMAND, in_a_child, print_table, say, timed

GROUPS = 4
LEVELS = {"good": 0.6, "fair": 0.3}
RATER = """
import sys, pathlib, videoaesbench
paths = sorted(pathlib.Path(sys.argv[1]).rglob("*.mp4"))
with videoaesbench.Rater(sys.argv[2], frames=4) as rater:
    assert all(rating.overall for rating in rater(paths))
"""


class Instant(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1
    top = [{"token": word, "logprob": math.log(share)} for word, share in LEVELS.items()]  # noqa: RUF012

    def do_GET(self):
        self.reply({"data": []})

    def do_POST(self):
        images = self.rfile.read(int(self.headers["Content-Length"])).count(b"data:image/")
        choice = {"message": {"content": "good"}, "finish_reason": "stop"}
        choice["logprobs"] = {"content": [self.top[0] | {"top_logprobs": self.top}]}
        usage = {"prompt_tokens": 100 + 200 * images, "completion_tokens": 1}
        self.reply({"model": "instant", "choices": [choice], "usage": usage})

    def reply(self, body):
        data = json.dumps(body).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write(data)


def make_videos(folder, count):
    """One video is decoded, and its frames are cached for every copy."""
    import numpy as np

    from videoaesbench.video.cache import FrameCache
    from videoaesbench.video.encode import write_video
    from videoaesbench.video.frame import Sampling
    from videoaesbench.video.hashes import content_hash
    from videoaesbench.video.pool import FramePool

    picture = np.random.default_rng(0).integers(0, 255, (48, 64, 3), dtype=np.uint8)
    folder.mkdir()
    write_video(folder / ".tiny.mp4", [picture] * 8, 8)
    tiny = (folder / ".tiny.mp4").read_bytes()
    with FramePool() as pool:
        frames, cache = pool.submit(folder / ".tiny.mp4", Sampling(4)).result(), FrameCache()
    for number in range(count):  # A box that players skip makes each file's content its own.
        path = folder / f"generator{number % GROUPS}" / f"{number // GROUPS}.mp4"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(tiny + b"\0\0\0\x10free" + number.to_bytes(8))
        cache.put(cache.entry(content_hash(path), Sampling(4)), frames)


def time_rating(folder, count, spec):
    in_a_child(make_videos, folder / str(count), count)
    rate = [COMMAND, "rate", count, "--model", spec, "--frames", 4, "--out", f"ratings-{count}"]
    steps = {"rate, frames cached": rate, "rate again": rate}
    for name, command in (steps | {"Rater": [sys.executable, "-c", RATER, count, spec]}).items():
        say(f"{name}, {count:,} videos")
        yield name, f"{count:,} videos", timed(command, folder, {})


def save(path, header, rows):
    with path.open("w") as file:
        csv.writer(file).writerows([header, *rows])


def time_agreement(folder):
    chance = random.Random(0)
    truth = {f"generator{n % GROUPS}/{n // GROUPS}.mp4": chance.gauss(3, 1) for n in range(10_000)}
    models = [f"model{noise}.csv" for noise in (1, 2, 3)]
    for noise, name in enumerate(models, 1):
        save(
            folder / name,
            ["video", "score"],
            [(v, chance.gauss(t, noise)) for v, t in truth.items()],
        )
    scores = [(v, r, round(chance.gauss(t, 0.6))) for v, t in truth.items() for r in "xyz"]
    save(folder / "scores.csv", ["video", "rater", "score"], scores)
    videos = list(truth)
    pairs = [chance.sample(videos, 2) for _ in range(25_000)]
    votes = [(a, b, "AB"[chance.gauss(truth[b] - truth[a], 1) > 0]) for a, b in pairs]
    save(folder / "pairs.csv", ["video_a", "video_b", "preference"], votes)
    for labels, size in (("scores", "10,000 videos, 3 raters"), ("pairs", "25,000 pairs")):
        say(f"agree, {size}")
        yield (
            "agree, 3 models",
            size,
            timed([COMMAND, "agree", f"{labels}.csv", *models], folder, {}),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--videos", type=int, nargs="+", default=[1000, 20_000])
    parser.add_argument("--only", nargs="+", choices=["rate", "agree"], default=["rate", "agree"])
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Instant)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    spec = f"openai:instant@http://127.0.0.1:{server.server_port}/v1"
    with tempfile.TemporaryDirectory() as scratch:
        folder, results = Path(scratch), []
        os.environ["VIDEOAESBENCH_CACHE"] = str(folder / "cache")
        for count in args.videos if "rate" in args.only else ():
            results += time_rating(folder, count, spec)
        results += time_agreement(folder) if "agree" in args.only else ()
    print_table(
        ["Step", "Size", "Seconds", "CPU seconds", "Peak MB"],
        [
            [name, size, f"{t.seconds:.1f}", f"{t.cpu_seconds:.1f}", f"{t.megabytes:.0f}"]
            for name, size, t in results
        ],
        "Four frames of 64x48 from each video, and a server that replies at once.",
    )


if __name__ == "__main__":
    main()
