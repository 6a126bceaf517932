"""What peer.py and scale.py share: timing a command, copying a video and printing a table.

A child's peak memory starts from its parent's, so nothing heavy is imported in the parent.
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

COMMAND = Path(sys.executable).with_name("videoaesbench")
OPTIONS = ["Warm and soft", "Cold and hard", "Flat and even", "Dim and uneven"]


@dataclass(frozen=True)
class Timing:
    started: float  # By the wall clock, which other processes share.
    seconds: float
    cpu_seconds: float
    megabytes: float  # The peak of the resident memory of all its processes together.
    output: str


def timed(command, folder, environment):
    """Run a command in `folder`. A failure ends the benchmark: its time would mean nothing."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.time()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            stdout=output,
            stderr=messages,
        )
        ended, sizes = threading.Event(), []
        threading.Thread(target=watch_memory, args=(process.pid, ended, sizes)).start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
        seconds = time.time() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(process.args[:8])} failed:\n{messages.read()[-2000:]}")
        unit = 1 if sys.platform == "darwin" else 1024
        # A size must hold for two samples, or the moment of a fork would count its parent twice.
        peak = max([usage.ru_maxrss * unit, *map(min, pairwise(sizes))])
        return Timing(started, seconds, usage.ru_utime + usage.ru_stime, peak / 1e6, output.read())


def watch_memory(pid, ended, sizes):
    """Sample a process tree's bytes. A page that processes share counts once for each."""
    while not ended.wait(0.1):
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            sizes.append(sum(p.memory_info().rss for p in [root, *root.children(recursive=True)]))


def in_a_child(function, *arguments):
    with ProcessPoolExecutor(1) as child:
        return child.submit(function, *arguments).result()


def remux(source, target, title, times=1):
    """Copy a video's packets, `times` over. Another title gives another content hash."""
    import av

    with av.open(source) as old, av.open(target, "w") as new:
        new.metadata["title"] = title
        stream = new.add_stream_from_template(old.streams.video[0], opaque=True)
        length = old.streams.video[0].duration or 0
        for turn in range(times):
            if turn:
                old.seek(0)
            for packet in old.demux(video=0):
                if packet.size:
                    if turn:
                        packet.pts += turn * length
                        packet.dts += turn * length
                    packet.stream = stream
                    new.mux(packet)


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def say(message):
    print(message, file=sys.stderr, flush=True)


def print_table(header, rows, method):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(f"\n{method} Hardware: {hardware()}.")


def hardware():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return (
        f"{cores} cores of {names[0] if names else platform.machine()}, {memory:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
