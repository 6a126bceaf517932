"""Time sampling on one core, beside bare decoding and other libraries.

    python benchmarks/sampling.py CLIPS [--peer-python PYTHON] [--repeats 3]

Every contender turns a clip into 16 JPEGs of at most 512 px, in a warm process that is pinned to
one core where the system allows. They take turns on each clip, and each one's best time counts.
Ours is the whole path of a new video: hash, worker process, decode, scale, JPEG and cache.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

FRAMES, MAX_SIDE = 16, 512
SUFFIXES = {".avi", ".mkv", ".mov", ".mp4", ".ts", ".webm"}
OURS, BARE, EVERY = "videoaesbench", "bare decoding", "bare decoding of every frame"
PEERS = ("decord", "torchcodec", "opencv")


def ours():
    from videoaesbench.video.frame import Sampling
    from videoaesbench.video.pool import FramePool

    pool = FramePool(1)

    def run(path):
        from videoaesbench.video.cache import clear_cache

        clear_cache()
        frames = pool.submit(Path(path), Sampling(FRAMES, None, MAX_SIDE)).result()
        assert frames

    return run


def bare():
    """The floor: decode the packets that the frames depend on, and do nothing with them."""
    from videoaesbench.video.file import VideoReader
    from videoaesbench.video.frame import Sampling
    from videoaesbench.video.sample import read

    def decode(video):
        for _ in video.decode(video.timeline.sample(Sampling(FRAMES))):
            pass

    return lambda path: read(VideoReader(Path(path)), decode)


def every():
    import av

    def run(path):
        with av.open(path) as container:
            container.streams.video[0].codec_context.thread_count = 1
            for _ in container.decode(video=0):
                pass

    return run


def decord():
    from decord import VideoReader

    def run(path):
        reader = VideoReader(path, num_threads=1)
        to_jpegs(reader.get_batch(midpoints(len(reader))).asnumpy())

    return run


def torchcodec():
    import torch
    from torchcodec.decoders import VideoDecoder

    torch.set_num_threads(1)

    def run(path):
        decoder = VideoDecoder(path, dimension_order="NHWC", num_ffmpeg_threads=1)
        to_jpegs(decoder.get_frames_at(midpoints(len(decoder))).data.numpy())

    return run


def opencv():
    import cv2

    cv2.setNumThreads(1)

    def run(path):
        capture = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        wanted = midpoints(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        for number in range(wanted[-1] + 1):  # On short clips, this beats seeking.
            capture.grab()
            if number in wanted:
                picture = capture.retrieve()[1]
                size = fitted(picture.shape[1], picture.shape[0])
                picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
                cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])

    return run


CONTENDERS = {
    OURS: ours,
    BARE: bare,
    EVERY: every,
    "decord": decord,
    "torchcodec": torchcodec,
    "opencv": opencv,
}


def midpoints(count):
    return sorted({(2 * span + 1) * count // (2 * FRAMES) for span in range(FRAMES)})


def fitted(width, height):
    scale = min(1, MAX_SIDE / max(width, height))
    return round(width * scale), round(height * scale)


def to_jpegs(pictures):
    from PIL import Image

    for picture in pictures:
        image = Image.fromarray(picture)
        image = image.resize(fitted(*image.size), Image.Resampling.BILINEAR)
        image.save(io.BytesIO(), "JPEG", quality=90)


def serve(name):
    """Time one contender on each path that arrives on standard input."""
    run = CONTENDERS[name]()
    print("ready", flush=True)
    for line in sys.stdin:
        start = time.perf_counter()
        try:
            run(line.rstrip("\n"))
            print(time.perf_counter() - start, flush=True)
        except Exception:
            print("inf", flush=True)


def start_contenders(stack, peer_python):
    # The decoder process's allocator settings help bare decoding too, so the floor gets them.
    from videoaesbench.video.process import TUNING

    cache = {"VIDEOAESBENCH_CACHE": stack.enter_context(tempfile.TemporaryDirectory())}
    started = {}
    for name in CONTENDERS:
        process = subprocess.Popen(
            [peer_python if name in PEERS else sys.executable, __file__, "--serve", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | cache | (TUNING if name == BARE else {}),
        )
        if stack.enter_context(process).stdout.readline():
            started[name] = process
        else:
            print(f"{name} isn't installed", file=sys.stderr)
    return started


def time_one(process, clip):
    print(clip, file=process.stdin, flush=True)
    return float(process.stdout.readline() or "inf")


def measure(contenders, clips, repeats):
    """Seconds by contender, for each clip that all of them can read."""
    for process in contenders.values():
        time_one(process, clips[0])
    rows = []
    for clip in clips:
        rounds = [{n: time_one(p, clip) for n, p in contenders.items()} for _ in range(repeats)]
        best = {name: min(times[name] for times in rounds) for name in contenders}
        print(f"{clip.name:32.32}", *(f"{s:6.3f}" for s in best.values()), file=sys.stderr)
        if failed := [name for name, seconds in best.items() if seconds == float("inf")]:
            print(f"  left out, as {', '.join(failed)} failed on it", file=sys.stderr)
        else:
            rows.append(best)
    return rows


def report(rows):
    mean = {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}
    print(f"{len(rows)} clips, {FRAMES} frames, {MAX_SIDE} px, one core")
    for name, seconds in mean.items():
        print(f"{name:30} {seconds:6.3f} s a clip  {seconds / mean[OURS]:5.2f}x our time")
    print(f"We take {mean[OURS] / mean[BARE] - 1:.0%} longer than bare decoding.")
    if peers := [name for name in PEERS if name in mean]:
        best = min(peers, key=mean.get)
        print(f"We are {mean[best] / mean[OURS]:.2f}x as fast as the best peer, {best}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path, help="a folder of videos")
    parser.add_argument("--peer-python", default=sys.executable, help="has the other libraries")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    clips = sorted(p for p in arguments.clips.glob("*") if p.suffix.lower() in SUFFIXES)
    if not clips:
        parser.error(f"no videos in {arguments.clips}")
    if hasattr(os, "sched_setaffinity"):  # Child processes inherit it.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with ExitStack() as stack:
        rows = measure(start_contenders(stack, arguments.peer_python), clips, arguments.repeats)
    report(rows) if rows else sys.exit("no clip could be read by every contender")


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1:2] == ["--serve"] else main()
