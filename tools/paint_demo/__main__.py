"""Paint the demo's clips, and write its questions.

    PYTHONPATH=tools python -m paint_demo FOLDER [--seed 0]

Seed 0 is the set in src/videoaesbench/questions/demo_set. Replies are stored under the hashes of
those clips, so replacing one makes every user ask about it again.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from paint_demo import balloon, flower, mountains, sea
from paint_demo.paint import Scene
from paint_demo.questions import CLIPS, Design, ask
from videoaesbench.files import write_atomic
from videoaesbench.questions.counterbalance import Counterbalancer
from videoaesbench.questions.write import as_jsonl
from videoaesbench.video.encode import write_video

FPS = 12
FRAMES = 36


def paint_set(path: Path, seed: int) -> None:
    balancer = Counterbalancer(f"demo {seed}")
    design = Design.draw(balancer)
    rng = np.random.default_rng(balancer.random.getrandbits(64))
    scenes = (
        mountains.scene(rng, design.figure_side, design.warm_dusk),
        sea.scene(rng, design.boat_side, design.high_horizon),
        flower.scene(rng, design.flower_side, design.petals),
        balloon.scene(rng, design.stripes),
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(_film, scenes, map(path.with_name, CLIPS)))
    write_atomic(path, as_jsonl(ask(design, balancer)))


def _film(scene: Scene, path: Path) -> None:
    pictures = (np.asarray(scene(frame / FRAMES)) for frame in range(FRAMES))
    write_video(path, pictures, FPS, crf=17)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    paint_set(arguments.folder / "questions.jsonl", arguments.seed)
