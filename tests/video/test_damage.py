"""A file that isn't a whole video fails, and never stands in for one."""

import hashlib
import io
import struct
import subprocess
import sys
import zlib

import av
import numpy as np
import pytest
from PIL import Image
from support import make_video
from video.films import X264, film, frames_of, numbered, numbers, pixels

from videoaesbench.video.cache import FrameCache
from videoaesbench.video.errors import Unreadable
from videoaesbench.video.frame import Sampling, VideoError
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pictures import duration
from videoaesbench.video.pool import read_frames

VP8 = ("libvpx", {"g": "12", "deadline": "realtime"})
WHOLE = {
    "faststart.mp4": ("libx264", X264, {"movflags": "faststart"}),
    "index_last.mp4": ("libx264", X264, {}),
    "fragments.mp4": ("libx264", X264, {"movflags": "frag_keyframe+empty_moov"}),
    "a.mkv": ("libx264", X264, {}),
    "a.webm": (*VP8, {}),
    "live.webm": (*VP8, {"live": "1"}),
    "a.ogv": (*VP8, {}),
    "a.avi": ("mpeg4", {}, {}),
    "a.ts": ("libx264", X264, {}),
    "a.m2ts": ("libx264", X264, {}),
    "a.flv": ("libx264", X264, {}),
    "a.gif": ("gif", {}, {}),
    "a.wmv": ("wmv2", {}, {}),
    "a.y4m": ("wrapped_avframe", {}, {}),
    "a.mxf": ("mpeg2video", {}, {}),
    "h264.mxf": ("libx264", X264, {}),
    "prores.mxf": ("prores", {}, {}),
    "qtrle.mov": ("qtrle", {}, {"movflags": "faststart"}),
    "v210.mov": ("v210", {}, {"movflags": "faststart"}),
    "a.nut": ("mpeg4", {}, {}),
    "a.ivf": (*VP8, {}),
    "a.rm": ("rv20", {}, {}),
    "a.mpg": ("mpeg2video", {}, {}),
    "a.vob": ("mpeg2video", {}, {}),
    "a.h264": ("libx264", X264, {}),
    "a.apng": ("apng", {}, {}),
}


FILMED = {}


def whole(tmp_path, name):
    path = tmp_path / name
    if name not in FILMED:
        codec, options, muxing = WHOLE[name]
        FILMED[name] = film(path, 60, codec, options, muxing=muxing).read_bytes()
        assert numbers(frames_of(path, frames=2)) == [15, 45]
    path.write_bytes(FILMED[name])
    return path, FILMED[name]


@pytest.mark.parametrize("name", WHOLE)
def test_a_cut_file_fails(tmp_path, name):
    path, data = whole(tmp_path, name)
    for share in (0.3, 0.5, 0.9):
        path.write_bytes(data[: int(len(data) * share) + 9])
        with pytest.raises(Unreadable, match=r"truncated|damaged"):
            frames_of(path, frames=1)


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize(("start", "end"), [(0.5, 1), (0.9, 1), (0.3, 0.6), (0.6, 0.75)])
def test_a_blank_stretch_fails_whichever_frames_are_wanted(tmp_path, name, start, end):
    path, data = whole(tmp_path, name)
    start, end = int(len(data) * start), int(len(data) * end)
    path.write_bytes(data[:start].ljust(end, b"\0") + data[end:])
    with pytest.raises(Unreadable, match=r"truncated|damaged"):
        frames_of(path, frames=1)


def test_a_recording_cut_between_two_packets_of_a_frame_fails(tmp_path):
    path, data = whole(tmp_path, "a.ts")
    with av.open(path) as container:
        keys = [packet.pos for packet in container.demux() if packet.is_keyframe]
    path.write_bytes(data[: keys[-1] + 188 * 8])
    with pytest.raises(Unreadable, match="damaged"):
        frames_of(path, frames=1)


def test_a_cut_or_blank_dv_file_fails(tmp_path):
    path = film(tmp_path / "a.dv", [av.VideoFrame(720, 576, "yuv420p")] * 3, "dvvideo", {})
    data = path.read_bytes()
    assert len(frames_of(path)) == 3
    for damaged in (data[: len(data) // 2], data[: len(data) // 2].ljust(len(data), b"\0")):
        path.write_bytes(damaged)
        with pytest.raises(Unreadable, match=r"truncated|damaged"):
            frames_of(path)


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.avi", "rawvideo", "bgr24"),
        ("a.nut", "rawvideo", "gray"),
        ("a.avi", "huffyuv", "rgb24"),
        ("a.mov", "r210", "gbrp10le"),
        ("a.mov", "mjpeg", "yuvj420p"),
        ("a.ivf", "libvpx", "yuv420p"),
        ("a.mxf", "mpeg2video", "yuv420p"),
    ],
)
def test_a_black_video_is_not_blank(tmp_path, name, codec, pixel_format):
    black = [av.VideoFrame.from_ndarray(np.zeros((360, 640, 3), np.uint8)) for _ in range(3)]
    path = film(
        tmp_path / name,
        black,
        codec,
        {},
        setup=lambda s: setattr(s.codec_context, "pix_fmt", pixel_format),
    )
    assert [pixels(frame).max() <= 1 for frame in frames_of(path)] == [True] * 3


def test_the_blank_sectors_of_a_video_cd_are_harmless(tmp_path):
    path, rates = tmp_path / "a.dat", {"b": "500k", "maxrate": "500k", "bufsize": "320k"}
    with av.open(path, "w", format="vcd", container_options={"packetsize": "2324"}) as container:
        stream = container.add_stream("mpeg1video", 25, rates, width=128, height=64)
        for number in range(60):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(number))))
        container.mux(stream.encode(None))
    assert bytes(2324) in path.read_bytes()
    assert numbers(frames_of(path, frames=2)) == [15, 45]


def test_frames_that_an_earlier_release_cached_are_not_trusted(tmp_path, cache):
    path, data = whole(tmp_path, "a.mxf")
    frames = frames_of(path)
    path.write_bytes(data[: len(data) // 2])
    key = hashlib.sha256(f"1 {content_hash(path)} 16 512".encode()).hexdigest()[:40]
    FrameCache().put(cache / "frames" / f"{key}.frames", frames)
    with pytest.raises(VideoError, match=r"a\.mxf: truncated"):
        read_frames(path, Sampling())


def stating_16000_pixels_a_side(format):
    file = io.BytesIO()
    Image.new("RGB", (64, 64), "red").save(file, format)
    data = bytearray(file.getvalue())
    if format == "GIF":
        struct.pack_into("<HH", data, 6, 16000, 16000)
    elif format == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 16000, 16000)
    else:
        struct.pack_into(">II", data, 16, 16000, 16000)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return data


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("format", ["GIF", "JPEG", "PNG", "Y4M"])
def test_a_huge_picture_is_refused_before_it_takes_memory(tmp_path, format):
    y4m = b"YUV4MPEG2 W16000 H16000 F25:1 Ip C420\nFRAME\n" + b"a" * 2000
    (tmp_path / "huge").write_bytes(y4m if format == "Y4M" else stating_16000_pixels_a_side(format))
    capped = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (300 << 20,) * 2);"
        "from videoaesbench.video import frame, pool; pool.read_frames('huge', frame.Sampling())"
    )
    ended = subprocess.run([sys.executable, "-c", capped], cwd=tmp_path, capture_output=True)
    assert b"past the limit of 67,108,864 pixels" in ended.stderr.splitlines()[-1]


@pytest.mark.parametrize("options", [{}, {"disposal": 2, "comment": "a;b", "loop": 0}])
def test_an_ordinary_gif_keeps_its_frames_and_their_times(tmp_path, options):
    first, *rest = (Image.fromarray(numbered(number)) for number in range(4))
    path = tmp_path / "a.gif"
    first.save(path, save_all=True, append_images=rest, duration=[100, 300, 100, 100], **options)
    frames = frames_of(path)
    assert (numbers(frames), [f.time for f in frames]) == ([0, 1, 2, 3], [0, 0.1, 0.4, 0.5])


@pytest.mark.parametrize("name", ["faststart.mp4", "a.mkv", "a.avi", "a.ts"])
def test_a_garbled_stretch_fails(tmp_path, name):
    path, data = whole(tmp_path, name)
    half, length = len(data) // 2, len(data) // 8
    path.write_bytes(data[:half] + np.random.default_rng(0).bytes(length) + data[half + length :])
    with pytest.raises(Unreadable, match="damaged"):
        frames_of(path)


@pytest.mark.parametrize("name", ["faststart.mp4", "index_last.mp4", "a.mkv", "a.avi"])
def test_a_trailer_after_the_video_is_harmless(tmp_path, name):
    path, data = whole(tmp_path, name)
    path.write_bytes(data + b"\xa5 from a camera" * 200)
    assert numbers(frames_of(path, frames=2)) == [15, 45]


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(tmp_path, name, script):
    film(tmp_path / "other.ts", 5)
    (tmp_path / name).write_text(script)
    with pytest.raises(Unreadable, match="not a video"):
        frames_of(tmp_path / name)


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"notes\n" * 999])
def test_other_files_fail_by_name(tmp_path, content):
    (tmp_path / "odd.txt").write_bytes(content)
    with pytest.raises(VideoError, match=r"odd\.txt: not a video"):
        duration(tmp_path / "odd.txt")


def test_a_name_is_only_a_name(tmp_path):
    path = film(tmp_path / "a.mp4", 3).rename(tmp_path / "夕日 %03d #1.jpg")
    assert numbers(frames_of(path)) == [0, 1, 2]


@pytest.mark.parametrize("with_video", [True, False])
def test_cover_art_is_not_the_video(tmp_path, with_video):
    path = tmp_path / "a.mp4"
    with av.open(path, "w") as container:
        cover = container.add_stream("mjpeg", width=512, height=512, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        if with_video:
            other = container.add_stream("libx264", width=128, height=64)
            content = av.VideoFrame.from_ndarray(numbered(7))
        else:
            other = container.add_stream("aac", 8000, layout="mono")
            content = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
            content.sample_rate = 8000
        for stream, frame in ((cover, av.VideoFrame.from_ndarray(numbered(1))), (other, content)):
            container.mux(stream.encode(frame) + stream.encode(None))
    if with_video:
        assert numbers(frames_of(path)) == [7]
    else:
        with pytest.raises(Unreadable, match="no video stream"):
            frames_of(path)


def test_a_tag_that_is_not_utf8_is_no_damage(tmp_path):
    path = make_video(tmp_path / "a.mp4")
    tagged = path.read_bytes().replace(b"VideoHandler", b"Vid\xe9oHandler")
    assert tagged != path.read_bytes()
    path.write_bytes(tagged)

    assert len(frames_of(path)) == 16
