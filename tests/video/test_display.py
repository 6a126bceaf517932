"""Frames look as they do in a player."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from video.films import film, frames_of, pixels

from videoaesbench.video.encode import write_video
from videoaesbench.video.pictures import duration, pictures
from videoaesbench.video.tone import to_sdr

ORANGE = (220, 110, 40)
LUMA = {1: (0.2126, 0.0722), 6: (0.299, 0.114), 9: (0.2627, 0.0593)}  # By H.273 code point.
LOSSLESS = {"qp": "0", "preset": "ultrafast"}


def flat_yuv(colour, matrix, full, size, bits):
    """Worked out by hand, so that the test doesn't lean on the scaler that it checks."""
    (red, green, blue), (kr, kb) = np.array(colour) / 255, LUMA[matrix]
    y = kr * red + (1 - kr - kb) * green + kb * blue
    u, v = (blue - y) / (2 - 2 * kb), (red - y) / (2 - 2 * kr)
    floor, luma, chroma = (0, 255, 255) if full else (16, 219, 224)
    frame = av.VideoFrame(*size, "yuv420p" if bits == 8 else "yuv420p10le")
    levels = (floor + luma * y, 128 + chroma * u, 128 + chroma * v)
    for plane, level in zip(frame.planes, levels, strict=True):
        np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16)[:] = round(level * 2**bits / 256)
    return frame


@pytest.mark.parametrize(
    ("matrix", "tagged", "full", "size", "bits"),
    [
        (1, True, False, (64, 48), 8),
        (1, True, True, (64, 48), 8),
        (6, True, True, (1280, 720), 8),
        (9, True, False, (64, 48), 10),
        (6, False, False, (640, 480), 8),
        (1, False, False, (1280, 720), 8),
    ],
)
def test_matrix_range_and_depth(tmp_path, matrix, tagged, full, size, bits):
    frame = flat_yuv(ORANGE, matrix, full, size, bits)

    def tag(stream):
        stream.codec_context.pix_fmt = frame.format.name
        stream.codec_context.colorspace = matrix if tagged else 2
        stream.codec_context.color_range = 2 if full else 1

    [shown] = frames_of(film(tmp_path / "a.mp4", [frame], options=LOSSLESS, setup=tag))
    assert np.abs(pixels(shown) - ORANGE).max() <= 2


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p", "yuv444p", "yuv420p10le", "bgr0"])
@pytest.mark.parametrize("size", [(50, 30), (51, 35), (6, 6), (426, 7)])
def test_every_pixel_of_an_awkward_size_is_filled(tmp_path, layout, size):
    picture = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), ORANGE, np.uint8))
    path = film(
        tmp_path / "a.mkv",
        [picture],
        "ffv1",
        {},
        setup=lambda s: setattr(s.codec_context, "pix_fmt", layout),
    )
    for max_side in (512, 37, 1):
        [(_, shown)] = pictures(path, 0, None, max_side)
        assert np.abs(shown.astype(int) - ORANGE).max() <= 3


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirroring(tmp_path, turns, mirrored):
    picture = np.zeros((32, 64, 3), np.uint8)
    picture[:16, :16] = 255

    def turn(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    [shown] = frames_of(film(tmp_path / "a.mp4", [av.VideoFrame.from_ndarray(picture)], setup=turn))
    expected = np.rot90(picture, turns)[:, :: -1 if mirrored else 1]
    assert np.abs(pixels(shown) - expected).mean() < 2


@pytest.mark.parametrize(
    ("shape", "max_side", "size"),
    [(1, 512, (128, 64)), (1, 50, (50, 25)), (2, 128, (128, 32)), (Fraction(1, 2), 512, (64, 64))],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_size_follows_the_shape_of_pixels(tmp_path, name, shape, max_side, size):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(shape)

    [shown] = frames_of(film(tmp_path / name, 9, setup=stretch), frames=1, max_side=max_side)
    assert (shown.width, shown.height) == size == pixels(shown).shape[1::-1]


@pytest.mark.parametrize(("order", "expected"), [("tff", ORANGE), ("bff", (0, 0, 0))])
def test_an_interlaced_frame_shows_its_first_field(tmp_path, order, expected):
    picture = np.zeros((64, 64, 3), np.uint8)
    picture[::2] = ORANGE
    frame = av.VideoFrame.from_ndarray(picture).reformat(format="yuv444p", dst_colorspace="itu709")
    graph = av.filter.Graph()
    source = graph.add_buffer(width=64, height=64, format="yuv444p", time_base=Fraction(1))
    graph.link_nodes(source, graph.add("setfield", order), graph.add("buffersink")).configure()
    graph.vpush(frame)

    def tag(stream):
        stream.codec_context.pix_fmt, stream.codec_context.colorspace = "yuv444p", 1

    options = {"qp": "4", "flags": "+ildct+ilme"}
    [shown] = frames_of(film(tmp_path / "a.mp4", [graph.vpull()], options=options, setup=tag))
    assert pixels(shown).shape == (64, 64, 3)
    assert np.abs(pixels(shown) - expected).max() <= 4


def test_hdr_looks_like_its_sdr_twin(shared):
    hdr, sdr = (
        pixels(frames_of(shared / "formats" / name, frames=1)[0])
        for name in ("hdr_pq_av1_240p.webm", "av1_240p_sdr.webm")
    )

    def saturation(picture):
        return np.asarray(Image.fromarray(picture.astype(np.uint8)).convert("HSV"))[..., 1].mean()

    assert np.abs(hdr - sdr).mean() < 7
    assert saturation(hdr) == pytest.approx(saturation(sdr), rel=0.08)


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_greys_stay_grey_and_in_order(transfer):
    ramp = np.arange(0, 1 << 16, 257, np.uint16).repeat(3).reshape(1, -1, 3)
    shown = to_sdr(ramp, transfer, 9)[0].astype(int)
    assert (shown[0, 1], shown[-1, 1]) == (0, 255)
    assert np.ptp(shown, axis=1).max() <= 1
    assert (np.diff(shown[:, 1]) >= 0).all()


def test_a_written_video_reads_back_in_the_same_colours(tmp_path):
    odd = [np.full((35, 51, 3), ORANGE, np.uint8)] * 10
    write_video(tmp_path / "a.mp4", iter(odd), 20)
    write_video(tmp_path / "b.mp4", odd, 20)
    data = (tmp_path / "a.mp4").read_bytes()
    assert data == (tmp_path / "b.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert duration(tmp_path / "a.mp4") == 0.5
    shown = np.array([picture for _, picture in pictures(tmp_path / "a.mp4", 0, None, 512)])
    assert shown.shape == (10, 36, 52, 3)
    assert np.abs(shown.astype(int) - ORANGE).max() <= 3
    with av.open(tmp_path / "a.mp4") as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_primaries, frame.color_trc) == (1, 1, 1)


def test_a_failed_write_leaves_nothing(tmp_path):
    def failing():
        yield from [np.zeros((16, 16, 3), np.uint8)] * 40
        raise KeyError

    with pytest.raises(KeyError):
        write_video(tmp_path / "a.mp4", failing(), 25)
    assert list(tmp_path.iterdir()) == []
