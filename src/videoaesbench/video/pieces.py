"""How each container marks off its pieces: boxes, chunks, pages or packets.

Each function takes a piece's first bytes, and gives None if they start no piece.
"""

from collections.abc import Callable
from typing import NamedTuple

HEAD_BYTES = 282  # The longest header of a piece, which is an Ogg page's.
MXF_KEY = b"\x06\x0e\x2b\x34"

_SEGMENT, _CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
_BOXES = {*b"ftyp styp moov moof mdat sidx emsg prft free skip wide uuid".split()}
_DV_SEQUENCE = 12_000


class Piece(NamedTuple):
    length: int  # In bytes, with its header.
    step: int  # To the next piece. It is less than the length where pieces nest.
    outermost: bool = False  # The video ends where this piece does.


def _flat(length: int) -> Piece:
    return Piece(length, length)


def _mp4(head: bytes) -> Piece | None:
    length = int.from_bytes(head[:4])
    length = int.from_bytes(head[8:16]) if length == 1 else length
    return _flat(length) if head[4:8] in _BOXES and length >= 8 else None


def _matroska(head: bytes) -> Piece | None:
    name = 9 - head[0].bit_length()
    width = 9 - head[name : name + 1].ljust(1, b"\x80")[0].bit_length()
    if name > 4 or width > 8:
        return None
    unknown = (1 << 7 * width) - 1  # As live recordings leave it.
    size = int.from_bytes(head[name : name + width]) & unknown
    length = name + width + (0 if size == unknown else size)
    if head[:4] not in (_SEGMENT, _CLUSTER):
        return _flat(length)
    return Piece(length, name + width, head[:4] == _SEGMENT and length > name + width)


def _avi(head: bytes) -> Piece | None:
    size = int.from_bytes(head[4:8], "little")
    if head[:4] == b"RIFF" or (head[:4] == b"LIST" and head[8:12] in (b"movi", b"rec ")):
        return _flat(12) if size in (0, 0xFFFFFFFF) else Piece(8 + size, 12, head[:4] == b"RIFF")
    named = all(32 <= byte < 127 for byte in head[:4])
    return Piece(8 + size, 8 + size + size % 2) if named else None


def _webp(head: bytes) -> Piece | None:
    return _flat(8 + int.from_bytes(head[4:8], "little")) if head.startswith(b"RIFF") else None


def _flv(head: bytes) -> Piece | None:
    if head.startswith(b"FLV"):
        return _flat(13)
    length = 11 + int.from_bytes(head[1:4])
    return Piece(length, length + 4) if head[0] in (8, 9, 18) else None


def _ogg(head: bytes) -> Piece | None:
    count = int.from_bytes(head[26:27])
    return _flat(27 + count + sum(head[27 : 27 + count])) if head.startswith(b"OggS") else None


def _mxf(head: bytes) -> Piece | None:
    if not head.startswith(MXF_KEY):
        return None
    first = int.from_bytes(head[16:17])  # The length or, from 128 up, how many bytes hold it.
    if first < 128:
        return _flat(17 + first)
    return _flat(17 + first - 128 + int.from_bytes(head[17 : 17 + first - 128]))


def _ivf(head: bytes) -> Piece | None:
    if head.startswith(b"DKIF"):
        return _flat(32)
    return _flat(12 + int.from_bytes(head[:4], "little")) if any(head[:12]) else None


def _realmedia(head: bytes) -> Piece | None:
    if head.startswith(b"DATA"):  # Muxers disagree on its length, so only its packets count.
        return _flat(18)
    if head[:4] in (b".RMF", b"PROP", b"MDPR", b"CONT", b"INDX"):
        return _flat(max(8, int.from_bytes(head[4:8])))
    length = int.from_bytes(head[2:4])
    return _flat(length) if head[:2] in (b"\0\0", b"\0\1") and length >= 12 else None


def _dv(head: bytes) -> Piece | None:
    """A frame is 10 or 12 numbered sequences, in which the second block is of type 1."""
    if len(head) <= 80 or head[80] >> 5 != 1:
        return None
    left = (12 if head[3] & 0x80 else 10) - (head[1] >> 4)
    return Piece(left * _DV_SEQUENCE, _DV_SEQUENCE)


def _program_stream(head: bytes) -> Piece | None:
    if head.startswith(bytes(20) + b"\0\0\1"):  # A Video CD pads its audio.
        return _flat(20)
    if not head.startswith(b"\0\0\1") or head[3:4] < b"\xb9":
        return None
    if head[3] == 0xB9:  # The end of a programme.
        return _flat(4)
    if head[3] == 0xBA:  # A pack's header, of MPEG-2 or MPEG-1.
        mpeg2 = int.from_bytes(head[4:5]) >> 6 == 1
        return _flat(14 + int.from_bytes(head[13:14]) % 8 if mpeg2 else 12)
    return _flat(6 + int.from_bytes(head[4:6]))


# By FFmpeg's name for the format.
PIECE_READERS: dict[str, Callable[[bytes], Piece | None]] = {
    "mov": _mp4,
    "matroska": _matroska,
    "avi": _avi,
    "webp_pipe": _webp,
    "flv": _flv,
    "ogg": _ogg,
    "mxf": _mxf,
    "ivf": _ivf,
    "rm": _realmedia,
    "dv": _dv,
    "mpeg": _program_stream,
}
