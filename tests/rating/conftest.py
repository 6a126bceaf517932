import io
import math
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from service import Say

from videoaesbench.questions.ratings.criteria import LEVELS
from videoaesbench.video.encode import write_video

TRUTH = {
    f"{group}/{n}.mp4": base + n / 4 for group, base in (("dim", 1.5), ("lit", 3)) for n in range(4)
}


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    for name, score in TRUTH.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_video(folder / name, [np.full((48, 64, 3), int(48 * score), np.uint8)] * 16, 8)
    return folder


@pytest.fixture
def clips(footage, tmp_path, cache, monkeypatch):
    """Grey videos in clips/dim and clips/lit, and the score that each one's brightness earns."""
    monkeypatch.setenv("VIDEOAESBENCH_CACHE", str(footage.with_name("footage-cache")))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(footage, "clips")
    return {f"clips/{name}": score for name, score in TRUTH.items()}


def judge_by_brightness(seen):
    """Answers any rating prompt in the form that it asks for. Colour earns half a point less."""
    score = round(np.asarray(Image.open(io.BytesIO(seen.images[0]))).mean() / 12) / 4
    names = re.findall(r"^([a-z ]+) \(.*\)$", seen.text, re.MULTILINE)
    places = []
    for name in names or [""]:
        own = score - 0.5 * (name == "color" or "video's color" in seen.text)
        shares = {LEVELS[int(own) - 1]: 1 - own % 1, LEVELS[int(own)]: own % 1}
        if "sentence" in seen.text:
            answer = {f"=Its <b>brightness</b> is {own}.": 0}
        elif "one word" in seen.text:
            answer = {level: math.log(0.9 * share) for level, share in shares.items() if share}
        else:
            answer = {str(own): 0}
        places += [{f"{name}: ": 0}, answer, {"\n": 0}] if name else [answer]
    text = "".join(next(iter(place)) for place in places)
    return Say(text, logprobs=places, output_tokens=len(text) // 4 + 1)


@pytest.fixture
def critic(service):
    service.behave = judge_by_brightness
    return service
