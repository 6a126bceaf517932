"""A file that isn't a whole video fails, and never stands in for one."""

import av
import numpy as np
import pytest
from support import make_video
from video.films import X264, film, frames_of, numbered, numbers

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.frame import VideoError
from videoaesbench.video.pictures import duration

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
}


def whole(tmp_path, name):
    codec, options, muxing = WHOLE[name]
    path = film(tmp_path / name, 60, codec, options, muxing=muxing)
    assert numbers(frames_of(path, frames=2)) == [15, 45]
    return path, path.read_bytes()


@pytest.mark.parametrize("name", WHOLE)
def test_a_cut_file_fails(tmp_path, name):
    path, data = whole(tmp_path, name)
    for share in (0.3, 0.5, 0.9):
        path.write_bytes(data[: int(len(data) * share) + 9])
        with pytest.raises(Unreadable, match=r"truncated|damaged"):
            frames_of(path, frames=1)


@pytest.mark.parametrize("name", [name for name in WHOLE if name not in ("a.wmv", "a.y4m")])
def test_a_download_with_a_blank_half_fails(tmp_path, name):
    path, data = whole(tmp_path, name)
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(Unreadable, match=r"truncated|damaged"):
        frames_of(path)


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
