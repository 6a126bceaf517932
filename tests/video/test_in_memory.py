import av
import numpy as np
import pytest
from PIL import Image
from video.films import film, frames_of, numbered, numbers

from videoaesbench.errors import InputError
from videoaesbench.video.frame import Sampling
from videoaesbench.video.in_memory import frames_in_memory

CLIP = np.stack([numbered(n) for n in range(30)])
CLIP[:, -8:] = (200, 30, 90)  # So that the order of the channels shows.


@pytest.mark.parametrize("sampling", [{"frames": 4}, {"fps": 5, "max_side": 50}, {"max_side": 99}])
def test_they_equal_those_of_a_lossless_video(tmp_path, sampling):
    def lossless(stream):
        stream.codec_context.pix_fmt = "rgb24"

    pictures = [av.VideoFrame.from_ndarray(picture) for picture in CLIP]
    expected = frames_of(film(tmp_path / "a.mov", pictures, "png", {}, setup=lossless), **sampling)
    images = [Image.fromarray(picture).convert("RGBA") for picture in CLIP]
    for given in (CLIP, list(CLIP), np.asfortranarray(CLIP), images, iter(images)):
        assert frames_in_memory(given, Sampling(**sampling), frame_rate=25) == expected


def test_a_tensor_may_be_a_view_of_one_with_its_channels_first():
    torch = pytest.importorskip("torch")
    tensor = torch.from_numpy(CLIP.transpose(0, 3, 1, 2).copy()).permute(0, 2, 3, 1)
    assert numbers(frames_in_memory(tensor, Sampling(3))) == [5, 15, 25]
    with pytest.raises(InputError, match=r"torch\.float32"):
        frames_in_memory(tensor / 255, Sampling())


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ([], "there are none"),
        (None, "not a NoneType"),
        (CLIP[0], r"shape \(64, 128, 3\)"),
        (CLIP[None], r"shape \(1, 30,"),
        (CLIP[:, :0], r"shape \(30, 0,"),
        (CLIP.transpose(0, 3, 1, 2), r"shape \(30, 3,"),
        (CLIP[:2] / 255, "float64"),
        ([*CLIP, "a.png"], "frame 30 is a str"),
        (Image.new("RGB", (4, 4)), "one 4x4 image"),
        ([Image.new("I;16", (4, 4))], "mode I;16"),
    ],
)
def test_anything_else_is_named(given, said):
    with pytest.raises(InputError, match=f"frames must be .*{said}"):
        frames_in_memory(given, Sampling(2))
