"""Whether a file is all there.

FFmpeg plays what it can of a file that was cut short or has a hole, and reports success. Durations
and frame counts in headers are too often wrong to tell. But a container is a chain of pieces that
each state their length, and in a whole file the chain holds to the end.
"""

import os
from collections.abc import Callable

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.source import Source

_HEAD = 282  # The longest header of a piece, which is an Ogg page's.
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


def check_intact(source: Source, container: str) -> None:
    with source.path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _HEAD))
        if _ends_abruptly(container, file.read()):
            raise Unreadable(_CUT)
        position = promised = segment_end = 0
        while container in _CHAINS and position < size:
            source.progress()
            file.seek(position)
            head = file.read(_HEAD)
            piece = _CHAINS[container](head)
            if piece is None:
                if position < promised:
                    raise Unreadable(_HOLE)
                return  # Cameras and taggers append things of their own.
            length, step = piece
            if position + length > size:
                raise Unreadable(_HOLE if position < promised else _CUT)
            promised = max(promised, position + length)
            if head.startswith(_SEGMENT) and length > step:
                segment_end = promised
            position += step
            if container == "matroska" and position == segment_end:
                return  # What follows a segment could pass for a piece.


def _ends_abruptly(container: str, tail: bytes) -> bool:
    if container == "mpegts":  # Packets are 188 bytes, or 204 with parity, and start with "G".
        return b"G" not in (tail[-188:][:1], tail[-204:][:1])
    return container == "gif" and b"\0;" not in tail[-32:]
