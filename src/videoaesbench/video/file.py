"""Opening a video file, and that file alone."""

import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from videoaesbench.video.errors import Unreadable

# Left out on purpose: playlists and scripts, which name other files, and text, which FFmpeg
# would happily draw as a video.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,apng,mxf,nut,ivf,dv,rm,wtv,yuv4mpegpipe,"
    "h264,hevc,obu,m4v,mpegvideo,mjpeg,jpeg_pipe,png_pipe,webp_pipe"
)
# These describe their streams in a header, so FFmpeg needn't decode a frame to learn about them.
_DESCRIBED = {"format_whitelist": "mov,matroska", "codec_whitelist": "none"}
# Before version 19, PyAV has to be told not to stop at a tag that isn't UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
_COVER_ART = Disposition.attached_pic | Disposition.timed_thumbnails


@dataclass(frozen=True)
class Track:
    """An open file's main video stream."""

    container: InputContainer
    stream: av.VideoStream
    progress: Callable[[], None]

    @property
    def format(self) -> str:
        return self.container.format.name.partition(",")[0]

    @property
    def pixel_aspect(self) -> Fraction:
        """A pixel's width over its height."""
        stream = self.stream
        return stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or Fraction(1)

    def packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        for packet in self.container.demux(self.stream):
            self.progress()
            if packet.size:
                yield packet


@dataclass(frozen=True)
class VideoFile:
    """A video file. `progress` is called for each packet read, as a sign of life."""

    path: Path
    progress: Callable[[], None] = lambda: None

    @contextmanager
    def open(self, *, quick: bool) -> Iterator[Track]:
        if not stat.S_ISREG(self.path.stat().st_mode):
            raise Unreadable("not a file")
        with (
            self.path.open("rb", buffering=0) as named,
            # With no name to go by, FFmpeg judges the file by its content.
            open(named.fileno(), "rb", buffering=0, closefd=False) as file,
            _container(file, quick) as container,
        ):
            stream = _main_stream(container)
            # Videos are decoded side by side, and threads would hide which frame is damaged.
            stream.codec_context.thread_count = 1
            if stream.codec_context.name == "hevc":  # It alone passes over damage without a flag.
                stream.codec_context.options = {"err_detect": "explode"}
            yield Track(container, stream, self.progress)


def _container(file: BinaryIO, quick: bool) -> InputContainer:
    thorough = {"format_whitelist": _FORMATS}
    for options in (_DESCRIBED, thorough) if quick else (thorough,):
        file.seek(0)
        try:
            # FFmpeg reads through `file`, and with no protocol it can open nothing else.
            container: InputContainer = av.open(
                file,
                "r",
                container_options={**options, "protocol_whitelist": "none"},
                **_ANY_TAGS,
            )
        except (av.FFmpegError, OSError):
            continue
        return container
    raise Unreadable("not a video, or truncated or damaged so that its header is lost")


def _main_stream(container: InputContainer) -> av.VideoStream:
    videos = [s for s in container.streams.video if not s.disposition & _COVER_ART]
    if not videos:
        raise Unreadable("it has no video stream")
    videos = [s for s in videos if s.codec_context is not None]
    if not videos:
        raise Unreadable("FFmpeg has no decoder for its codec")
    return max(
        videos, key=lambda s: (bool(s.disposition & Disposition.default), s.width * s.height)
    )


@contextmanager
def explained() -> Iterator[None]:
    """Put FFmpeg's errors in plain words."""
    try:
        yield
    except av.FFmpegError as error:
        raise Unreadable(f"damaged: {error.strerror}") from None
