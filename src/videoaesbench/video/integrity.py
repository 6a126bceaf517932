"""Whether a file is all there.

FFmpeg plays what it can of a file that was cut short or has a hole, and reports success. Durations
and frame counts in headers are too often wrong to tell. But a container is a chain of pieces that
each state their length, and in a whole file the chain holds to the end.
"""

import os
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median
from typing import BinaryIO, NamedTuple

import av

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.file import BROADCAST, Track, VideoReader
from videoaesbench.video.pieces import HEAD_BYTES, MXF_KEY, PIECE_READERS, Piece

_HOLE = "damaged: part of the file is blank or garbled"
_CUT = "truncated: the file ends before the video does"
_MISSING = "truncated or damaged: some of its frames are missing"
_TAG_BYTES = 1024  # Stray bytes at the end, up to this many, are taken for a tag.
_BLANK = bytes(1024)

_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_INDEX = bytes.fromhex("90080033")
_MXF_FOOTER = bytes.fromhex("0d0102010104")
_NUT_INDEX = bytes.fromhex("4e58dd672f23e64e")
_VCD_SECTOR_BYTES = 2324
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
# These can store a black picture as nothing but zeros, unless it is YUV.
_PLAIN_CODECS = {"rawvideo", "r210", "r10k", "avrp", "huffyuv", "ffvhuff"}


class PacketInfo(NamedTuple):
    stamp: int | None  # When to show it, in the stream's ticks.
    lasts: int | None
    key: bool
    hidden: bool  # By an edit list.


@dataclass(frozen=True)
class _Scan:
    """A file whose bytes are being checked."""

    video: VideoReader
    format: str
    file: BinaryIO
    size: int

    def read(self, position: int, count: int) -> bytes:
        self.video.progress()
        self.file.seek(max(0, position))
        return self.file.read(count)

    def tail(self, count: int) -> bytes:
        return self.read(self.size - count, count)


def checked_packets(video: VideoReader, track: Track) -> list[PacketInfo]:
    """List the track's packets, or raise Unreadable if the file shows a cut or a hole."""
    if check := _CHECKS.get(track.format):
        with video.path.open("rb") as file:
            check(_Scan(video, track.format, file, file.seek(0, os.SEEK_END)))
    packets = []
    for packet in track.packets():
        if _is_blank(packet, track.stream.codec_context):
            raise Unreadable(_HOLE)
        # In a broadcast, the flag also marks the harmless seam between two segments.
        if packet.is_corrupt and track.format not in BROADCAST:
            raise Unreadable(_MISSING)
        packets.append(
            PacketInfo(packet.pts, packet.duration, packet.is_keyframe, packet.is_discard)
        )
    if not packets:
        raise Unreadable("its video stream is empty")
    if _lacks_frames(track, packets, packet):
        raise Unreadable(_MISSING)
    return packets


def _is_blank(packet: "av.Packet[av.VideoStream]", codec: av.VideoCodecContext) -> bool:
    """Many decoders skip a frame of zeros, or draw it without complaint."""
    if memoryview(packet)[:16] == _BLANK[:16] and not bytes(packet).strip(b"\0"):
        yuv = codec.format and not codec.format.is_rgb and len(codec.format.components) > 2
        return yuv or codec.name not in _PLAIN_CODECS
    # HEVC forbids a row of zeros within a picture, but its decoder lets them pass.
    return codec.name == "hevc" and _BLANK in bytes(packet).rstrip(b"\0")


def _lacks_frames(
    track: Track, packets: list[PacketInfo], last: "av.Packet[av.VideoStream]"
) -> bool:
    """Whether FFmpeg gave fewer frames than the file must have, in formats where that is known."""
    match track.format:
        case "mov" if len(packets) < len(track.stream.index_entries):
            return len(packets) < sum(entry.size > 0 for entry in track.stream.index_entries)
        case "mxf":  # Its ticks are frames.
            return len(packets) < (track.stream.duration or 0) - 1
        case "wtv":  # Television, which has a steady rate.
            stamps = sorted(packet.stamp for packet in packets if packet.stamp is not None)
            gaps = [later - earlier for earlier, later in pairwise(stamps)]
            return bool(gaps) and max(gaps) > 5 * median(gaps)
        case "yuv4mpegpipe":
            return (last.pos or 0) + last.size < (track.container.size or 0)
    return False


def _pieces(scan: _Scan, position: int = 0) -> Iterator[tuple[int, bytes, Piece | None]]:
    """Each piece's position and first bytes. Where the chain breaks, the last piece is None."""
    end = 0  # Of the video, if an outermost piece states it.
    while position < scan.size:
        head = scan.read(position, HEAD_BYTES)
        # Cameras and taggers append things of their own. Only a large AVI goes on after the end.
        if position >= end > 0 and not head.startswith(b"RIFF"):
            return
        piece = PIECE_READERS[scan.format](head)
        if piece and position + piece.length > scan.size:
            raise Unreadable(_HOLE if position < end else _CUT)
        if not piece and position < end:
            raise Unreadable(_HOLE)
        yield position, head, piece
        if not piece:
            return
        if piece.outermost:
            end = position + piece.length
        position += piece.step


def _unbroken_chain(scan: _Scan) -> None:
    for position, _, piece in _pieces(scan):
        if not piece and scan.size - position > _TAG_BYTES:
            raise Unreadable(_HOLE)


def _chain_without_blanks(scan: _Scan) -> None:
    """For formats among whose pieces some recorders put data of their own."""
    for position, _, piece in _pieces(scan):
        if not piece and scan.read(position, 64) == _BLANK[:64]:
            raise Unreadable(_HOLE)


def _mp4(scan: _Scan) -> None:
    """Its index lists every frame, unless it is in fragments, which nothing lists."""
    if b"moof" in {head[4:8] for _, head, _ in _pieces(scan)}:
        _chain_without_blanks(scan)


def _mxf(scan: _Scan) -> None:
    run_in = scan.read(0, 1 << 16).find(MXF_KEY)
    footer = False
    for _, head, piece in _pieces(scan, max(0, run_in)):
        if not piece and not footer:
            raise Unreadable(_HOLE)
        footer = footer or head[8:14] == _MXF_FOOTER
    if not footer:
        raise Unreadable(_CUT)


def _ogg(scan: _Scan) -> None:
    """FFmpeg drops a page with a wrong checksum. That is zlib's CRC with its bits mirrored."""
    _unbroken_chain(scan)
    for position, _, piece in _pieces(scan):
        if piece:
            page = scan.read(position, piece.length).translate(_MIRRORED)
            crc = zlib.crc32(page[:22] + bytes(4) + page[26:], 0xFFFFFFFF) ^ 0xFFFFFFFF
            if crc.to_bytes(4) != page[22:26]:
                raise Unreadable(_HOLE)


def _program_stream(scan: _Scan) -> None:
    """A Video CD keeps its rate with blank sectors, so the chain is taken up after those."""
    start = 0
    while breaks := [position for position, _, piece in _pieces(scan, start) if not piece]:
        if scan.read(breaks[0], 64) != _BLANK[:64]:
            return
        sector = breaks[0] + -breaks[0] % _VCD_SECTOR_BYTES  # Audio ends 20 bytes short of one.
        start = sector + _VCD_SECTOR_BYTES
        if sector - breaks[0] > 20 or start > scan.size or any(scan.read(start - 64, 64)):
            raise Unreadable(_HOLE)


def _transport_stream(scan: _Scan) -> None:
    """A row of 188-byte packets that start with "G", perhaps spaced out."""
    head = scan.read(0, 4096)
    layouts = ((start, step) for start in range(204) for step in (188, 192, 204))
    start, step = next(((a, b) for a, b in layouts if not head[a::b].strip(b"G")), (0, 188))
    for position in range(start, scan.size, step * 4096):
        if scan.read(position, step * 4096)[::step].strip(b"G"):
            raise Unreadable(_HOLE)
    if 0 < (scan.size - start) % step < 188:
        raise Unreadable(_CUT)


def _asf(scan: _Scan) -> None:
    """A header, a row of packets of one size that each start with flags, and perhaps an index."""
    data = int.from_bytes(scan.read(16, 8), "little")
    properties = scan.read(0, min(data, scan.size)).partition(_ASF_PROPERTIES)[2]
    if len(properties) < 80:
        raise Unreadable(_HOLE)
    stated_size, flags, step = struct.unpack_from("<24xQ40xII", properties)
    live = flags & 1  # Then no length is stated.
    end = scan.size if live else data + int.from_bytes(scan.read(data + 16, 8), "little")
    if end > scan.size:
        raise Unreadable(_CUT)
    for position in range(data + 50, end, max(1, step)):
        head = scan.read(position, 8)
        if head.startswith(_ASF_INDEX):
            return
        if not any(head):
            raise Unreadable(_HOLE)
    if end < min(stated_size, scan.size) and not any(scan.read(end, 16)):
        raise Unreadable(_HOLE)


def _gif(scan: _Scan) -> None:
    """Blocks up to a ";". Each is a header, and then runs of bytes up to an empty one."""

    def palette_bytes(flags: bytes) -> int:
        return 6 << (flags[0] & 7) if flags >= b"\x80" else 0

    file = scan.file
    file.seek(13 + palette_bytes(scan.read(10, 1)))
    # Some encoders leave a stray zero between blocks.
    while (kind := file.read(1).strip(b"\0") or file.read(1)) != b";":
        scan.video.progress()
        if kind not in (b",", b"!"):
            raise Unreadable(_HOLE if kind else _CUT)
        file.read(1 + (palette_bytes(file.read(9)[8:]) if kind == b"," else 0))
        while length := int.from_bytes(file.read(1)):
            file.read(length)


def _nut(scan: _Scan) -> None:
    """It ends with the distance back to its index, and has only headers between its packets."""
    index = scan.size - int.from_bytes(scan.tail(12)[:8])
    if scan.read(index, 8) != _NUT_INDEX:
        raise Unreadable(_CUT)
    with scan.video.open(quick=False) as track:
        spans = [(p.pos, p.pos + p.size) for p in track.container.demux() if p.pos is not None]
    starts = [start for start, _ in spans[1:]] + [index]
    if any(start - end > spans[0][0] + 64 for (_, end), start in zip(spans, starts, strict=False)):
        raise Unreadable(_HOLE)


def _closed_picture(opening: bytes, closing: bytes, scan: _Scan) -> None:
    tail = scan.tail(1 << 20)
    if tail.rfind(opening) >= tail.rfind(closing):
        raise Unreadable(_CUT)


def _no_blank_tail(scan: _Scan) -> None:
    """For formats whose every frame ends in a mark that isn't zero."""
    if not any(scan.tail(64)):
        raise Unreadable(_HOLE)


def _bare_stream(scan: _Scan) -> None:
    """Zeros may pad a frame, but then they run into the next start code, 00 00 01."""
    _no_blank_tail(scan)
    for position in range(0, scan.size, 1 << 20):
        if re.search(_BLANK[:32] + b"[^\0\1]", scan.read(position, (1 << 20) + 32)):
            raise Unreadable(_HOLE)


def _flv(scan: _Scan) -> None:
    _unbroken_chain(scan)
    _no_blank_tail(scan)


_CHECKS: dict[str, Callable[[_Scan], None]] = {
    **dict.fromkeys(("matroska", "avi"), _unbroken_chain),
    **dict.fromkeys(("ivf", "rm", "dv", "webp_pipe"), _chain_without_blanks),
    **dict.fromkeys(("h264", "hevc", "m4v"), _bare_stream),
    **dict.fromkeys(("mjpeg", "jpeg_pipe"), partial(_closed_picture, b"\xff\xd8\xff", b"\xff\xd9")),
    **dict.fromkeys(("apng", "png_pipe"), partial(_closed_picture, b"\x89PNG", b"IEND")),
    "mov": _mp4,
    "flv": _flv,
    "mxf": _mxf,
    "ogg": _ogg,
    "mpeg": _program_stream,
    "mpegts": _transport_stream,
    "asf": _asf,
    "gif": _gif,
    "nut": _nut,
    "obu": _no_blank_tail,
}
