"""Opening a video file, and that file alone."""

import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from videoaesbench.video.errors import Unreadable

BROADCAST = {"mpegts", "mpeg"}  # Their clocks restart where two recordings were joined.
CLOCK_JUMP_SECONDS = 10
MAX_PIXELS = 8192 * 8192  # Of one picture. That is twice 8K video.

# Left out on purpose: playlists and scripts, which name other files, and text, which FFmpeg
# would happily draw as a video.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,apng,mxf,nut,ivf,dv,rm,wtv,yuv4mpegpipe,"
    "h264,hevc,obu,m4v,mpegvideo,mjpeg,jpeg_pipe,png_pipe,webp_pipe"
)
# These describe their streams in a header, so FFmpeg needn't decode a frame to learn about them.
_DESCRIBED = {"mov", "matroska"}
_PIXEL_LIMIT = {"max_pixels": str(MAX_PIXELS)}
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
        return _format(self.container)

    @property
    def pixel_aspect(self) -> Fraction:
        """A pixel's width over its height."""
        codec = self.stream.codec_context
        return _fraction(self.stream.sample_aspect_ratio or codec.sample_aspect_ratio or 1)

    @property
    def tick(self) -> Fraction | None:
        """The seconds in one step of its timestamps, if it has a clock."""
        return _fraction(self.stream.time_base) if self.stream.time_base else None

    @property
    def frame_rate(self) -> Fraction:
        """What a stream with no timestamps is played at."""
        return _fraction(self.stream.codec_context.framerate or self.stream.guessed_rate or 25)

    def packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        for packet in self.container.demux(self.stream):
            self.progress()
            if packet.size:
                yield packet


@dataclass(frozen=True)
class VideoReader:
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
            options: dict[str, Any] = dict(_PIXEL_LIMIT)  # A stream can change its size as it goes.
            if stream.codec_context.name == "hevc":  # It alone passes over damage without a flag.
                options["err_detect"] = "explode"
            stream.codec_context.options = options
            yield Track(container, stream, self.progress)


def _fraction(ratio: Any) -> Fraction:
    """PyAV's ratios have a type of their own in some versions."""
    return Fraction(ratio.numerator, ratio.denominator)


def _container(file: BinaryIO, quick: bool) -> InputContainer:
    """FFmpeg decodes frames while it opens a file, unless it is allowed no decoder."""
    with ExitStack() as closing:
        container = closing.enter_context(_open(file, codec_whitelist="none"))
        for stream in container.streams.video:
            if stream.codec_context and not stream.disposition & _COVER_ART:
                _check_size(stream.codec_context.width, stream.codec_context.height)
        if quick and _format(container) in _DESCRIBED:
            closing.pop_all()
            return container
    return _open(file)


def _open(file: BinaryIO, **options: str) -> InputContainer:
    file.seek(0)
    # FFmpeg reads through `file`, and with no protocol it can open nothing else.
    options |= {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
    try:
        container: InputContainer = av.open(
            file, "r", options=dict(_PIXEL_LIMIT), container_options=options, **_ANY_TAGS
        )
    except (av.FFmpegError, OSError):
        raise Unreadable(
            "not a video, or truncated or damaged so that its header is lost"
        ) from None
    return container


def _format(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Unreadable(
            f"its pictures are {width:,}x{height:,}, which is past the limit of "
            f"{MAX_PIXELS:,} pixels; scale it down"
        )


def _main_stream(container: InputContainer) -> av.VideoStream:
    videos = [s for s in container.streams.video if not s.disposition & _COVER_ART]
    if not videos:
        raise Unreadable("it has no video stream")
    videos = [s for s in videos if s.codec_context is not None]
    if not videos:
        raise Unreadable("FFmpeg has no decoder for its codec")
    return max(videos, key=_prominence)


def _prominence(stream: av.VideoStream) -> tuple[bool, int]:
    codec = stream.codec_context
    return bool(stream.disposition & Disposition.default), codec.width * codec.height


@contextmanager
def explained() -> Iterator[None]:
    """Put FFmpeg's errors in plain words."""
    try:
        yield
    except av.FFmpegError as error:
        raise Unreadable(f"damaged: {error.strerror}") from None
