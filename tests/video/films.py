"""Small videos whose every picture carries its number, in stripes that survive any codec."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from videoaesbench.video.file import VideoReader
from videoaesbench.video.frame import Sampling
from videoaesbench.video.sample import sample

WIDTH, HEIGHT, BITS = 128, 64, 8
X264 = {"g": "12", "bf": "3", "b_strategy": "0", "sc_threshold": "0"}
PIXEL_FORMATS = {
    "gif": "rgb8",
    "mjpeg": "yuvj420p",
    **dict.fromkeys(("png", "apng", "qtrle"), "rgb24"),
    **dict.fromkeys(("prores", "v210"), "yuv422p10le"),
}


def numbered(number):
    stripes = np.repeat([255 * (number >> bit & 1) for bit in range(BITS)], WIDTH // BITS)
    picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    picture[:] = stripes[None, :, None]
    texture = np.random.default_rng(0).integers(0, 255, (HEIGHT // 2, WIDTH, 1))
    picture[HEIGHT // 2 :] = np.roll(texture, number, axis=1)  # Motion, for frames to depend on.
    return picture


def number_on(picture):
    step = WIDTH // BITS
    return sum(int(picture[8, bit * step + step // 2, 1] > 128) << bit for bit in range(BITS))


def film(path, pictures=60, codec="libx264", options=X264, *, stamps=None, muxing=None, setup=None):
    """25 pictures a second. `pictures` is a count, or the frames; `setup` adjusts the stream."""
    if isinstance(pictures, int):
        pictures = [av.VideoFrame.from_ndarray(numbered(n)) for n in range(pictures)]
    with av.open(str(path), "w", container_options=muxing) as container:
        stream = container.add_stream(codec, 25, options)
        stream.codec_context.width, stream.codec_context.height = (
            pictures[0].width,
            pictures[0].height,
        )
        stream.codec_context.pix_fmt = PIXEL_FORMATS.get(codec, "yuv420p")
        stream.codec_context.thread_count = 1
        stream.codec_context.bit_rate = 0 if codec == "libx264" else 1_000_000
        if setup:
            setup(stream)
        for stamp, frame in zip(stamps or range(len(pictures)), pictures, strict=True):
            frame.pts, frame.time_base = stamp, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def frames_of(path, **sampling):
    return sample(VideoReader(path), Sampling(**sampling)).frames


def pixels(frame):
    return np.asarray(Image.open(io.BytesIO(frame.jpeg))).astype(int)


def numbers(frames):
    return [number_on(pixels(frame)) for frame in frames]
