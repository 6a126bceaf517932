"""Real decoder processes, which are stopped, killed and orphaned."""

import concurrent.futures
import os
import select
import signal
import subprocess
import sys
import time

import pytest
from video.films import film, frames_of, numbers

from videoaesbench.video import process
from videoaesbench.video.cache import cache_size
from videoaesbench.video.frame import Sampling, VideoError
from videoaesbench.video.pool import FramePool, read_frames

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.fixture
def video(tmp_path):
    return film(tmp_path / "a.mp4")


@pytest.fixture
def pool():
    with FramePool(1) as pool:
        yield pool


def warm_worker(pool, video):
    pool.submit(video, Sampling(1)).result()
    return pool._processes[0]._process


def with_sample(monkeypatch, body):
    """Make the workers run `body` in place of decoding."""
    stand_in = f"def sample(source, sampling):\n {body}\n"
    patch = f"import os, time, videoaesbench.video.sample as s; exec({stand_in!r}); "
    monkeypatch.setattr(process, "_PROGRAM", patch + "s.sample = sample; " + process._PROGRAM)


def test_many_videos_with_a_bad_one_among_them(tmp_path):
    paths = [film(tmp_path / f"{count}.mp4", count) for count in range(3, 9)]
    (tmp_path / "bad.mp4").write_bytes(b"nothing")
    with FramePool(2) as pool:
        bad = pool.submit(tmp_path / "bad.mp4", Sampling())
        futures = [pool.submit(path, Sampling()) for path in paths * 3]
        assert [future.result() for future in futures] == [frames_of(p) for p in paths] * 3
        with pytest.raises(VideoError, match=r"bad\.mp4: not a video"):
            bad.result()


def test_a_replaced_video_is_decoded_again_and_failures_are_not_kept(pool, video):
    video.write_bytes(b"nothing")
    assert isinstance(pool.submit(video, Sampling()).exception(), VideoError)
    assert cache_size() == 0
    for count in (2, 3):
        assert numbers(pool.submit(film(video, count), Sampling()).result()) == list(range(count))


def test_a_cache_that_cannot_be_written_is_no_failure(video, monkeypatch):
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(video / "under-a-file"))
    assert read_frames(video, Sampling()) == frames_of(video)


def test_an_unguarded_script_and_then_a_cache_hit(tmp_path, video):
    (tmp_path / "here").mkdir()
    for shadowed in ("av", "pickle", "videoaesbench"):
        (tmp_path / "here" / f"{shadowed}.py").write_text("raise SystemExit")
    (tmp_path / "script.py").write_text(
        "import sys\n"
        "from videoaesbench.video.frame import Sampling\n"
        "from videoaesbench.video.pool import FramePool\n"
        "pool = FramePool()\n"
        "frames = pool.submit('../a.mp4', Sampling()).result()\n"
        "started = sum(p._process is not None for p in pool._processes)\n"
        "print(len(frames), started, {'av', 'PIL', 'numpy'} & set(sys.modules))\n"
    )
    for started in (1, 0):
        run = subprocess.run(
            [sys.executable, "../script.py"], cwd=tmp_path / "here", capture_output=True, text=True
        )
        assert (run.stdout, run.stderr) == (f"16 {started} set()\n", "")


@posix
def test_a_hit_passes_a_stuck_decode_which_is_then_killed(pool, video, monkeypatch):
    worker = warm_worker(pool, video)
    worker.send_signal(signal.SIGSTOP)
    stuck = pool.submit(video, Sampling(2))
    assert numbers(pool.submit(video, Sampling(1)).result()) == [30]
    assert not stuck.done()
    monkeypatch.setattr(process, "STALL_SECONDS", 0.25)
    with pytest.raises(VideoError, match=r"a\.mp4: the decoder made no progress"):
        stuck.result()
    assert worker.poll() == -signal.SIGKILL
    monkeypatch.setattr(process, "STALL_SECONDS", 60)
    assert numbers(pool.submit(video, Sampling(2)).result()) == [15, 45]


def test_slow_work_that_moves_is_left_alone(pool, video, monkeypatch):
    steps = "[(time.sleep(0.05), source.progress()) for _ in range(45 * (sampling.frames - 1))]"
    with_sample(monkeypatch, f"{steps}; return (), b''")
    warm_worker(pool, video)
    monkeypatch.setattr(process, "STALL_SECONDS", 2)
    assert pool.submit(video, Sampling(2)).result() == ()


@posix
def test_a_worker_ignores_ctrl_c_and_is_replaced_when_killed(pool, video):
    worker = warm_worker(pool, video)
    worker.send_signal(signal.SIGINT)
    assert len(pool.submit(video, Sampling(2)).result()) == 2
    assert worker.poll() is None
    worker.kill()
    assert len(pool.submit(video, Sampling(3)).result()) == 3


def test_a_video_that_crashes_the_decoder_is_named(pool, video, monkeypatch):
    with_sample(monkeypatch, "os._exit(7)")
    with pytest.raises(VideoError, match=r"a\.mp4: the decoder crashed \(exit status 7\)"):
        pool.submit(video, Sampling()).result()


@posix
def test_closing_cancels_what_is_unfinished(pool, video):
    worker = warm_worker(pool, video)
    worker.send_signal(signal.SIGSTOP)
    futures = [pool.submit(video, Sampling(count)) for count in range(2, 9)]
    time.sleep(0.1)
    pool.close()
    assert not concurrent.futures.wait(futures, timeout=30).not_done
    assert all(future.cancelled() for future in futures)
    assert worker.poll() is not None


@posix
def test_a_busy_worker_dies_with_its_parent(tmp_path, video, monkeypatch):
    os.mkfifo(tmp_path / "life")  # The worker holds it open for as long as it lives.
    with_sample(monkeypatch, f"held = open({str(tmp_path / 'life')!r}, 'w'); time.sleep(60)")
    script = (
        "from videoaesbench.video import frame, pool, process\n"
        f"process._PROGRAM = {process._PROGRAM!r}\n"
        f"pool.read_frames({str(video)!r}, frame.Sampling())"
    )
    parent = subprocess.Popen([sys.executable, "-c", script])
    with (tmp_path / "life").open() as life:
        parent.kill()
        parent.wait()
        assert select.select([life], [], [], 30)[0]
        assert life.read() == ""
