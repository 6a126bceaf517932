"""Writing the demo's clips and questions."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from videoaesbench.demo import balloon, flower, mountains, sea
from videoaesbench.demo.cache import CLIPS
from videoaesbench.demo.paint import Scene
from videoaesbench.demo.questions import Design, ask
from videoaesbench.files import write_atomic
from videoaesbench.questions.authoring import Dealer, as_jsonl
from videoaesbench.video.encode import write_video

FPS = 12
FRAMES = 36


def render(path: Path, seed: int) -> None:
    dealer = Dealer(f"demo {seed}")
    design = Design.draw(dealer)
    rng = np.random.default_rng(dealer.random.getrandbits(64))
    scenes = (
        mountains.scene(rng, design.figure_side, design.warm_dusk),
        sea.scene(rng, design.boat_side, design.high_horizon),
        flower.scene(rng, design.flower_side, design.petals),
        balloon.scene(rng, design.stripes),
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(_film, scenes, map(path.with_name, CLIPS)))
    write_atomic(path, as_jsonl(ask(design, dealer)))


def _film(scene: Scene, path: Path) -> None:
    pictures = (np.asarray(scene(frame / FRAMES)) for frame in range(FRAMES))
    write_video(path, pictures, FPS, crf=17)
