"""Whether a file is all there.

FFmpeg plays what it can of a file that was cut short or has a hole, and reports success. Durations
and frame counts in headers are too often wrong to tell. But a container is a chain of pieces that
each state their length, and in a whole file the chain holds to the end.
"""

import os
from collections.abc import Callable
from typing import BinaryIO

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.file import VideoFile

_HEAD = 282  # The longest header of a piece, which is an Ogg page's.
_TAG = 1024  # Stray bytes at the end, up to this many, are taken for a tag.
_SEGMENT, _CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
_HOLE = "damaged: part of the file is blank or garbled"
_CUT = "truncated: the file ends before the video does"

# Each function below takes a piece's first bytes, and gives the piece's length and the step to the
# next piece, which is shorter where pieces nest. None means that these bytes start no piece.
Piece = tuple[int, int] | None


def _mp4(head: bytes) -> Piece:
    length = int.from_bytes(head[:4])
    length = int.from_bytes(head[8:16]) if length == 1 else length
    known = head[4:8] in (b"ftyp", b"moov", b"moof", b"mdat", b"sidx", b"free", b"wide", b"uuid")
    return (length, length) if known and length >= 8 else None


def _matroska(head: bytes) -> Piece:
    name = 9 - head[0].bit_length()
    width = 9 - head[name : name + 1].ljust(1, b"\x80")[0].bit_length()
    if name > 4 or width > 8:
        return None
    unknown = (1 << 7 * width) - 1  # As live recordings leave it.
    size = int.from_bytes(head[name : name + width]) & unknown
    length = name + width + (0 if size == unknown else size)
    return length, name + width if head[:4] in (_SEGMENT, _CLUSTER) else length


def _avi(head: bytes) -> Piece:
    size = int.from_bytes(head[4:8], "little")
    if head[:4] == b"RIFF" or (head[:4] == b"LIST" and head[8:12] in (b"movi", b"rec ")):
        return 12 if size in (0, 0xFFFFFFFF) else 8 + size, 12
    named = all(32 <= byte < 127 for byte in head[:4])
    return (8 + size, 8 + size + size % 2) if named else None


def _asf(head: bytes) -> Piece:
    length = int.from_bytes(head[16:24], "little")
    known = head[1:4] == b"\x26\xb2\x75"  # The header and the data.
    return (length, length) if known and length > 50 else None


def _ogg(head: bytes) -> Piece:
    count = int.from_bytes(head[26:27])
    length = 27 + count + sum(head[27 : 27 + count])
    return (length, length) if head.startswith(b"OggS") else None


def _flv(head: bytes) -> Piece:
    if head.startswith(b"FLV"):
        return 13, 13
    length = 11 + int.from_bytes(head[1:4])
    return (length, length + 4) if head[0] in (8, 9, 18) else None


_CHAINS: dict[str, Callable[[bytes], Piece]] = {
    "mov": _mp4,
    "matroska": _matroska,
    "avi": _avi,
    "asf": _asf,
    "ogg": _ogg,
    "flv": _flv,
}


def check_integrity(video: VideoFile, container: str) -> None:
    with video.path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        if container in _CHAINS:
            _follow_chain(file, size, container, video.progress)
        elif container == "mpegts":
            _follow_sync_bytes(file, size, video.progress)
        elif container == "gif":
            file.seek(max(0, size - 32))
            if b"\0;" not in file.read():  # Its closing mark.
                raise Unreadable(_CUT)


def _follow_chain(file: BinaryIO, size: int, container: str, progress: Callable[[], None]) -> None:
    position = 0
    whole = 0  # Where the video ends, if an outermost piece says so.
    while position < size:
        progress()
        file.seek(position)
        head = file.read(_HEAD)
        # Cameras and taggers append things of their own. Only a large AVI goes on after the end.
        if position >= whole > 0 and not head.startswith(b"RIFF"):
            return
        piece = _CHAINS[container](head)
        if piece is None:
            # MP4 and ASF keep their frames inside one piece, so the others don't matter.
            if position < whole or (container not in ("mov", "asf") and size - position > _TAG):
                raise Unreadable(_HOLE)
            return
        length, step = piece
        if position + length > size:
            raise Unreadable(_HOLE if position < whole else _CUT)
        if head[:4] in (_SEGMENT, b"RIFF") and length > step:
            whole = position + length
        position += step


def _follow_sync_bytes(file: BinaryIO, size: int, progress: Callable[[], None]) -> None:
    """A transport stream is a row of 188-byte packets that start with "G", perhaps spaced out."""
    file.seek(0)
    head = file.read(4096)
    layouts = ((start, step) for start in range(204) for step in (188, 192, 204))
    start, step = next(((a, b) for a, b in layouts if not head[a::b].strip(b"G")), (0, 188))
    file.seek(start)
    while packets := file.read(step * 4096):
        progress()
        if packets[::step].strip(b"G"):
            raise Unreadable(_HOLE)
    if 0 < (size - start) % step < 188:
        raise Unreadable(_CUT)
