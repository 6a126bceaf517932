import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from video.films import frames_of, pixels

from videoaesbench.questions.demo import DEMO

TOOLS = Path(__file__).parents[2] / "tools"


def middle(clip):
    [frame] = frames_of(clip, frames=1, max_side=128)
    return pixels(frame)


def test_the_painter_paints_the_shipped_demo(tmp_path):
    path = os.pathsep.join([str(TOOLS), *sys.path])
    command = [sys.executable, "-m", "paint_demo", tmp_path]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True)

    assert (tmp_path / DEMO.name).read_text() == DEMO.read_text()
    clips = list(DEMO.parent.glob("*.mp4"))
    assert len(clips) == 4
    for clip in clips:  # Another version of the encoder may give other bytes.
        assert np.abs(middle(tmp_path / clip.name) - middle(clip)).mean() < 2
