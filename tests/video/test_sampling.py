"""Which frames are chosen, and that a selective decode gives a full decode's pixels."""

from fractions import Fraction
from itertools import accumulate

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from video.films import X264, film, frames_of, number_on, numbers

from videoaesbench.errors import InputError
from videoaesbench.video.errors import Unreadable
from videoaesbench.video.file import VideoReader
from videoaesbench.video.frame import Sampling
from videoaesbench.video.full import FullDecoder
from videoaesbench.video.pictures import duration, pictures
from videoaesbench.video.sample import sample_from
from videoaesbench.video.selective import SelectiveDecoder
from videoaesbench.video.timeline import Timeline


def x265(params):
    return "libx265", {"preset": "ultrafast", "x265-params": f"log-level=none:pools=none:{params}"}


SKIPPABLE = {
    "plain.mp4": ("libx264", X264),
    "plain.mkv": ("libx264", X264),
    "plain.ts": ("libx264", X264),
    "plain.flv": ("libx264", X264),
    "open_gop.mp4": ("libx264", X264 | {"x264-params": "open-gop=1"}),
    "hevc_open_gop.mp4": x265("keyint=12"),
    "hevc_leading.mkv": x265("keyint=12:min-keyint=12:scenecut=0:open-gop=0:radl=2"),
    "hevc_layers.mp4": x265("keyint=30:bframes=3:b-adapt=0:temporal-layers=3"),
    "vp9.webm": ("libvpx-vp9", {"g": "12", "deadline": "realtime", "cpu-used": "8"}),
    "av1.mp4": ("libsvtav1", {"g": "16", "preset": "12", "svtav1-params": "lp=1"}),
    "mpeg2.ts": ("mpeg2video", {"g": "12", "bf": "2"}),
    "mpeg4.avi": ("mpeg4", {"g": "12"}),
    "mjpeg.avi": ("mjpeg", {}),
    "animation.gif": ("gif", {}),
}
UNSKIPPABLE = {
    "reordered.avi": ("libx264", X264),
    "bare.h264": ("libx264", X264),
    "refresh.mp4": ("libx264", {"g": "12", "x264-params": "intra-refresh=1"}),
    "program.mpg": ("mpeg2video", {"g": "12", "bf": "2"}),
}


@pytest.mark.parametrize("name", SKIPPABLE | UNSKIPPABLE)
def test_frames_are_those_at_the_midpoints(tmp_path, name):
    path = film(tmp_path / name, 60, *(SKIPPABLE | UNSKIPPABLE)[name])
    for count in (1, 2, 7, 16):
        expected = [(2 * span + 1) * 60 // (2 * count) for span in range(count)]
        frames = frames_of(path, frames=count)
        assert numbers(frames) == expected
        assert [frame.time for frame in frames] == pytest.approx([n / 25 for n in expected])


@pytest.mark.parametrize("name", SKIPPABLE)
def test_a_selective_decode_gives_the_pixels_of_a_plain_decode(tmp_path, name):
    path = film(tmp_path / name, 60, *SKIPPABLE[name])
    with av.open(path) as container:
        plain = [frame.to_ndarray() for frame in container.decode(video=0)]
    selective = SelectiveDecoder(VideoReader(path))
    for chosen in [[n] for n in range(60)] + [list(range(n, 60, 17)) for n in range(17)]:
        for picture, (_, frame) in zip(chosen, selective.decode(chosen), strict=True):
            assert np.array_equal(frame.to_ndarray(), plain[picture])


def test_a_selective_decode_decodes_few_frames(tmp_path, monkeypatch):
    decoded, checked = [], SelectiveDecoder._checked

    def counting(self, frames, *rest):
        return checked(self, (decoded.append(f.pts) or f for f in frames), *rest)

    monkeypatch.setattr(SelectiveDecoder, "_checked", counting)
    assert numbers(frames_of(film(tmp_path / "long.mp4", 240), frames=2)) == [60, 180]
    assert len(decoded) <= 3


def test_a_short_clip_gives_each_frame_once(tmp_path):
    assert numbers(frames_of(film(tmp_path / "five.mp4", 5))) == [0, 1, 2, 3, 4]
    assert numbers(frames_of(film(tmp_path / "one.mp4", 1))) == [0]


@pytest.mark.parametrize(("fps", "expected"), [(2, [6, 18, 30, 42, 54]), (0.01, [30])])
def test_fps_sets_the_count(tmp_path, fps, expected):
    assert numbers(frames_of(film(tmp_path / "a.mp4"), fps=fps)) == expected


def test_too_many_frames_are_refused(tmp_path):
    with pytest.raises(Unreadable, match="limit of 4,096 frames"):
        frames_of(film(tmp_path / "a.mp4"), fps=1e308)


@pytest.mark.parametrize(
    "bad",
    [
        {"frames": 0},
        {"frames": 4097},
        {"fps": 0},
        {"fps": float("nan")},
        {"fps": 1001},
        {"max_side": 15},
        {"max_side": 8193},
    ],
)
def test_impossible_samplings_are_refused(bad):
    with pytest.raises(InputError):
        Sampling(**bad).check()


def test_a_variable_rate_and_a_late_start(tmp_path):
    stamps = [250, 251, 252, 253, 300, 347, 348, 349]  # Pictures 3 and 4 fill most of the 4 s.
    path = film(tmp_path / "a.mkv", 8, stamps=stamps)
    frames = frames_of(path, frames=4)
    assert (numbers(frames), [frame.time for frame in frames]) == ([3, 4], [0.12, 2.0])
    assert duration(path) == 4


def test_an_edit_list_hides_frames(tmp_path):
    path = film(tmp_path / "trimmed.mp4", stamps=range(-5, 55))
    assert numbers(frames_of(path, frames=100)) == list(range(5, 60))


def test_joined_recordings_play_one_after_the_other(tmp_path):
    path = film(tmp_path / "a.ts", 30)
    path.write_bytes(path.read_bytes() * 2)
    assert numbers(frames_of(path, frames=4)) == [7, 22, 7, 22]
    assert duration(path) == pytest.approx(2.4)


def test_stamps_in_stored_order_are_not_believed(tmp_path):
    path = tmp_path / "wrong.mkv"
    with av.open(film(tmp_path / "a.mp4")) as source, av.open(path, "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for number, packet in enumerate(p for p in source.demux() if p.size):
            packet.pts = packet.dts = number * packet.duration
            packet.stream = stream
            output.mux(packet)
    for count in (1, 2, 3, 4, 5, 16):
        expected = [(2 * span + 1) * 60 // (2 * count) for span in range(count)]
        assert numbers(frames_of(path, frames=count)) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 50), min_size=1, max_size=30), st.integers(1, 40))
def test_any_timeline_is_sampled_by_the_definition(lengths, count):
    *starts, end = accumulate(lengths, initial=0)
    midpoints = [Fraction(2 * span + 1, 2 * count) * end for span in range(count)]
    showing = {max(n for n, start in enumerate(starts) if start <= m) for m in midpoints}
    timeline = Timeline.of([start + 7 for start in starts], lengths[-1], Fraction(1, 30))
    assert timeline.sample(Sampling(count)) == sorted(showing)


@pytest.mark.parametrize("name", ["plain.mp4", "reordered.avi", "refresh.mp4"])
def test_pictures_yields_every_frame_of_a_span(tmp_path, name):
    path = film(tmp_path / name, 60, *(SKIPPABLE | UNSKIPPABLE)[name])
    shown = [(time, number_on(picture)) for time, picture in pictures(path, 1.02, 0.18, 512)]
    assert shown == [(n / 25, n) for n in range(25, 30)]
    assert len(list(pictures(path, 0, None, 32))) == 60
    assert list(pictures(path, 9, 1, 32)) == []


def test_real_files_match_a_full_decode(shared):
    paths = sorted((shared / "formats").iterdir())
    assert paths
    for path in paths:
        source, sampling = VideoReader(path), Sampling(3, max_side=96)
        selective = sample_from(SelectiveDecoder(source), sampling)
        assert selective == sample_from(FullDecoder(source), sampling), path.name


@pytest.mark.parametrize(
    ("name", "seconds", "size"),
    [
        ("start_time_10s.mp4", 4, (512, 288)),
        ("fragmented_wrong_duration.mp4", 1.001, (512, 341)),
        ("webm_no_duration_no_count.webm", 4.938, (512, 288)),
        ("sar_2to1.mp4", 5, (512, 144)),
        ("multi_stream_nasa.mp4", 13.013, (480, 270)),
        ("rot90_data_audio_video_order.mp4", 0.1, (288, 512)),
        ("iphone_dolbyvision_hlg_rot.mov", 0.133, (288, 512)),
    ],
)
def test_real_files_have_their_true_length_and_shape(shared, name, seconds, size):
    path = shared / "formats" / name
    [frame] = frames_of(path, frames=1)
    assert (duration(path), frame.width, frame.height) == (pytest.approx(seconds, abs=1e-3), *size)
