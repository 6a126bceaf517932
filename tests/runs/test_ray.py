"""A real two-node cluster on loopback. Each node claims two GPUs, which Ray only counts."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import COMMAND, question_rows, read_rows, write_rows

from videoaesbench import CallError, Fault, InputError, evaluate, load_run
from videoaesbench.runs.on_ray.cluster import head_environment
from videoaesbench.runs.on_ray.replica import Replica
from videoaesbench.runs.views import Clip, View
from videoaesbench.video.frame import Sampling

MODEL = """
import json, os, pathlib, random, sys, time

def answer(request):
    gpu = os.getenv("CUDA_VISIBLE_DEVICES")
    call = {"pid": os.getpid(), "gpu": gpu, "on_ray": "ray" in sys.modules}
    with open("calls.jsonl", "a") as log:
        print(json.dumps(call), file=log)
    while os.path.exists("hold") and len(pathlib.Path("calls.jsonl").read_text().splitlines()) > 8:
        time.sleep(0.05)
    seen = b"".join(frame.jpeg for frame in request.frames) + request.text.encode()
    return random.Random(seen).choice(request.choices or ["Calm."])
"""

pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in head_environment(tmp_path_factory.mktemp("home")).items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "num_gpus": 2, "object_store_memory": 10**8}
        cluster = Cluster(True, head_node_args=node | {"include_dashboard": False})
        cluster.add_node(**node)
        cluster.wait_for_nodes()
        yield cluster
        cluster.shutdown()


@pytest.fixture
def words(data):
    write_rows(data, question_rows(40))
    Path("on_ray.py").write_text(MODEL)
    return [COMMAND, "run", data, "--model", "python:on_ray:answer"]


def plain_grades(words):
    subprocess.run([*words, "--out", "plain"], check=True, capture_output=True)
    return load_run("plain").grades


def test_a_service_is_called_from_the_driver_with_frames_from_the_cluster(cluster, data, service):
    words = [COMMAND, "run", data, "--model", service.spec(), "--model", "baseline:random"]

    done = subprocess.run(
        [*words, "--ray", cluster.address, "--out", "sweep", "--json"],
        capture_output=True,
        check=True,
    )

    from_cluster = sorted(seen.images for seen in service.seen)
    service.seen.clear()
    evaluate(data, service.spec())
    assert from_cluster == sorted(seen.images for seen in service.seen)
    assert len(json.loads(done.stdout)["pairs"]) == 1


def test_killing_a_worker_and_a_node_loses_and_doubles_nothing(cluster, words):
    Path("hold").touch()
    run = subprocess.Popen(
        [*words, "--ray", cluster.address, "--out", "run"], stdout=subprocess.DEVNULL
    )
    calls = []
    while len(calls) <= 8 and run.poll() is None:
        time.sleep(0.2)
        calls = read_rows("calls.jsonl") if Path("calls.jsonl").exists() else []

    os.kill(calls[-1]["pid"], signal.SIGKILL)
    cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
    Path("hold").unlink()

    assert run.wait(240) == 0
    assert {call["gpu"] for call in read_rows("calls.jsonl")} <= {"0", "1"}
    assert len(read_rows("calls.jsonl")) > 40
    assert sorted(row["id"] for row in read_rows("run/replies.jsonl")) == sorted(
        f"q{n}" for n in range(40)
    )
    assert load_run("run").grades == plain_grades(words)


def test_a_sweep_on_ray_local_gives_a_plain_runs_results(words):
    sweep = [*words, "--model", "baseline:random", "--ray", "local", "--out", "sweep", "--json"]

    done = subprocess.run(sweep, check=True, capture_output=True)

    run, _ = json.loads(done.stdout)["folders"]

    assert all(call["on_ray"] for call in read_rows("calls.jsonl"))
    assert load_run(run).grades == plain_grades(words)


def test_a_worker_that_cannot_read_a_video_says_so(tmp_path):
    with pytest.raises(CallError, match=r"can't read .*only-on-the-driver.*every node") as raised:
        Replica().media(View((Clip(tmp_path / "only-on-the-driver.mp4", "0"),), Sampling(), ""))
    assert raised.value.fault is Fault.FATAL


def test_an_address_that_is_no_cluster_is_refused_at_once(data):
    with pytest.raises(InputError, match="HOST:PORT"):
        evaluate(data, "baseline:random", ray="nowhere")
