"""Time `videoaesbench run` beside lmms-eval, against a server that replies at once.

    python benchmarks/peer.py --peer-python PYTHON --clips DIR [--repeat 3]

PYTHON has lmms-eval, torchcodec and filelock<4. Each video has one question. Both sizes are whole
rounds of the clips, so that the slope between them is for the same mix of footage. Bare
decoding is the floor: on every core, it decodes what the frames depend on and keeps nothing.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from measure import COMMAND, OPTIONS, in_a_child, print_table, remux, say, timed, write_rows

HERE = Path(__file__).absolute().parent
SUFFIXES = {".mkv", ".mov", ".mp4", ".webm"}
FRAMES, IN_FLIGHT, LATENCY = 16, 64, 1
EACH = "Each further new video"


class Ours:
    name = "videoaesbench"
    start = (COMMAND,)

    def command(self, model, url):
        return [COMMAND, "run", "questions.jsonl", "--model", f"openai:{model}@{url}", "--out"]

    def environment(self, cache):
        return {"VIDEOAESBENCH_CACHE": cache}


class Peer:
    name = "lmms-eval"

    def __init__(self, python):
        self.start = (python, "-m", "lmms_eval")

    def command(self, model, url):
        arguments = f"model={model},base_url={url},api_key=unused,num_concurrent=16"
        task = ["--include_path", HERE / "peer_task", "--tasks", "peer", "--log_samples"]
        return [*self.start, "--model", "openai", "--model_args", arguments, *task, "--output_path"]

    def environment(self, cache):
        return {"LMMS_IMAGE_ENCODE_FORMAT": "JPEG", "HF_HOME": cache, "HF_HUB_OFFLINE": 1}


class Bench:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.port = int(server.stdout.readline())

    def fresh(self):
        return tempfile.mkdtemp(dir=self.folder)

    def write_set(self, videos, questions):
        folder = Path(self.fresh())
        same = {"type": "single_choice", "options": OPTIONS, "answer": "A"}
        rows = [
            {
                "id": f"q{n}",
                "video": str(videos[n % len(videos)]),
                "question": f"Light {n}?",
                **same,
            }
            for n in range(questions)
        ]
        write_rows(folder / "questions.jsonl", rows)
        return folder

    def run(self, tool, videos, cache, model="first", questions=None, latency=0, flags=()):
        """The timing and the server's counts. lmms-eval exits 0 after a crash, so those decide."""
        questions = questions or len(videos)
        command = tool.command(model, f"http://127.0.0.1:{self.port}/{latency}/v1")
        folder = self.write_set(videos, questions)
        timing = timed([*command, "out", *flags], folder, tool.environment(cache))
        print(file=self.server.stdin, flush=True)
        seen = json.loads(self.server.stdout.readline())
        if (seen["calls"], seen["images"]) != (questions, questions * FRAMES):
            sys.exit(f"{tool.name} had {questions} questions to ask, but the server saw {seen}")
        say(f"{tool.name}, {model} model, {questions} questions: {timing.seconds:.2f} s")
        return timing, seen

    def compare(self, tool, few, many):
        small, _ = self.run(tool, few, self.fresh())
        cache = self.fresh()
        large, seen = self.run(tool, many, cache)
        second, _ = self.run(tool, many, cache, "second")
        helping = timed([*tool.start, "--help"], self.folder, tool.environment(cache))
        further = len(many) - len(few)
        return {
            (f"Whole run, {len(many)} new videos", "s"): large.seconds,
            (EACH, "s"): (large.seconds - small.seconds) / further,
            (f"{EACH}, CPU time", "s"): (large.cpu_seconds - small.cpu_seconds) / further,
            ("A second model on the same videos", "s"): second.seconds,
            (f"Peak memory of all processes, {len(few)} videos", "MB"): small.megabytes,
            (f"Peak memory of all processes, {len(many)} videos", "MB"): large.megabytes,
            ("Start to first request", "s"): seen["first"] - large.started,
            ("`--help`", "s"): helping.seconds,
        }

    def rates(self, videos, waves):
        """Calls a second against a slow server: for the whole command, and once calls begin."""
        cache, calls = self.fresh(), waves * IN_FLIGHT
        self.run(Ours(), videos, cache)
        flags = ["--concurrency", IN_FLIGHT]
        timing, seen = self.run(Ours(), videos, cache, "slow", calls, LATENCY, flags)
        return calls / timing.seconds, calls / (seen["last"] - seen["first"])


def copy_clips(clips, count, folder):
    sources = [clips[number % len(clips)] for number in range(count)]
    copies = [folder / f"{number}{clip.suffix}" for number, clip in enumerate(sources)]
    for source, copy in zip(sources, copies, strict=True):
        remux(source, copy, f"copy {copy.stem}")
    return copies


def decode(path):
    from sampling import bare

    bare()(path)


def bare_seconds(videos):
    """The time that each video adds, with a process on each core, tuned as ours are."""
    from videoaesbench.video.pool import usable_cores
    from videoaesbench.video.process import TUNING

    os.environ.update(TUNING)
    with multiprocessing.get_context("spawn").Pool(usable_cores()) as pool:
        pool.map(decode, videos[: 2 * usable_cores()], 1)  # Starting up doesn't count.
        started = time.perf_counter()
        pool.map(decode, videos, 1)
        return (time.perf_counter() - started) / len(videos)


def comparison_rows(bench, tools, few, many, repeat):
    results = defaultdict(lambda: defaultdict(list))
    for tool in tools:
        bench.run(tool, few[:1], bench.fresh(), "warm-up")
    for tool in tools * repeat:  # In turns, so that a busy moment falls on both.
        for measure, value in bench.compare(tool, few, many).items():
            results[measure][tool.name].append(value)
    for (measure, unit), values in results.items():
        ours, theirs = (statistics.median(values[tool.name]) for tool in tools)
        digits = 0 if unit == "MB" else 3 if ours < 1 else 2
        cells = (f"{value:,.{digits}f} {unit}" for value in (ours, theirs))
        yield [measure, *cells, f"{theirs / ours:.1f}x"]
        if measure == EACH:
            floor = statistics.median(in_a_child(bare_seconds, many) for _ in range(repeat))
            yield [
                "Bare decoding of each video",
                f"{floor:.3f} s",
                "",
                f"{floor / ours:.0%} of ours",
            ]


def rate_rows(bench, videos, waves, repeat):
    rates = zip(*(bench.rates(videos, waves) for _ in range(repeat)), strict=True)
    for span, values in zip(("whole command", "first call to last"), rates, strict=True):
        rate = statistics.median(values)
        measure = f"{waves * IN_FLIGHT:,} calls, {LATENCY} s latency, {IN_FLIGHT} in flight: {span}"
        yield [measure, f"{rate:.1f} a second", "", f"{rate * LATENCY / IN_FLIGHT:.0%} of ideal"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", type=Path, required=True, help="has lmms-eval")
    parser.add_argument("--clips", type=Path, required=True, help="a folder of videos")
    parser.add_argument("--videos", type=int, default=50, help="about how many copies to make")
    parser.add_argument("--waves", type=int, default=28, help="of 64 calls, to the slow server")
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    clips = sorted(p for p in arguments.clips.glob("*") if p.suffix.lower() in SUFFIXES)
    if not clips:
        parser.error(f"no videos in {arguments.clips}")
    count = len(clips) * max(2, round(arguments.videos / len(clips)))
    tools = [Ours(), Peer(arguments.peer_python.absolute())]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, HERE / "instant_server.py"], **pipes) as server,
    ):
        bench = Bench(Path(folder), server)
        many = in_a_child(copy_clips, clips, count, Path(folder))
        few = many[: len(clips)]
        rows = [
            *comparison_rows(bench, tools, few, many, arguments.repeat),
            *rate_rows(bench, few, arguments.waves, arguments.repeat),
        ]
    method = f"{FRAMES} frames, 512 px; copies of {len(clips)} clips; median of {arguments.repeat}."
    print_table(["Measure", Ours.name, Peer.name, "Ratio"], rows, method)


if __name__ == "__main__":
    main()
