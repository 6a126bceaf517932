"""From a decoded frame to the image that a player shows."""

import struct
from fractions import Fraction
from functools import lru_cache

import av
from av.filter import Graph
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from videoaesbench.video.errors import Unreadable

# Without these, a frame that keeps its size takes a path that darkens it and can skip columns.
_ACCURATE = Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# Code points of ITU-T H.273.
_KNOWN_MATRICES = {1, 4, 5, 6, 7, 9}
_BT2020_MATRICES = {9, 10}
_HDR_TRANSFERS = {16, 18}
_WIDE_PRIMARIES = {9, 11, 12}
_UNSPECIFIED = 2

# By the signs of a display matrix's a, b, c and d.
_TURNS = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
}


class Display:
    """Shows the frames of one video, no longer on either side than `max_side`."""

    def __init__(self, max_side: int) -> None:
        self._max_side = max_side
        self._scaler = VideoReformatter()

    def show(self, frame: av.VideoFrame, pixel_aspect: Fraction = Fraction(1)) -> Image.Image:
        # `frame.side_data` would make a cycle, and keep the frame until the next collection.
        side_data = SideDataContainer(frame)  # type: ignore[call-arg]
        if frame.color_trc == _UNSPECIFIED and side_data.get("DOVI_METADATA") is not None:
            raise Unreadable(
                "its colours need a Dolby Vision decoder (profile 5); convert it to HDR10 or SDR"
            )
        size = _fit(frame.width, frame.height, pixel_aspect, self._max_side)
        matrix = _matrix(frame)
        image = self._rgb(_first_field(frame) if frame.interlaced_frame else frame, size, matrix)
        turn = _turn(side_data)
        return image if turn is None else image.transpose(turn)

    def _rgb(
        self, frame: av.VideoFrame, size: tuple[int, int], matrix: Colorspace | None
    ) -> Image.Image:
        beyond_sdr = frame.color_trc in _HDR_TRANSFERS or frame.color_primaries in _WIDE_PRIMARIES
        # From a half down, averaging is as good as a cubic filter, at half the cost.
        averaged = frame.width >= 2 * size[0] and frame.height >= 2 * size[1]
        scaled = self._scaler.reformat(
            frame,
            *size,
            # Packed RGB is either slower than planar, or a level or two too dark.
            format="gbrp16le" if beyond_sdr else "gbrp",
            src_colorspace=matrix,
            dst_colorspace=matrix,
            interpolation=_ACCURATE | (Interpolation.AREA if averaged else Interpolation.BICUBIC),
            threads=1,
        )
        if beyond_sdr:
            from videoaesbench.video.tone import to_sdr  # NumPy is slow to import.

            return Image.fromarray(
                to_sdr(scaled.to_ndarray(), frame.color_trc, frame.color_primaries)
            )
        green, blue, red = (
            Image.frombuffer("L", size, bytes(plane), "raw", "L", plane.line_size, 1)
            for plane in scaled.planes
        )
        return Image.merge("RGB", (red, green, blue))


@lru_cache  # Exact arithmetic is slow, and most frames are of one size.
def _fit(width: int, height: int, pixel_aspect: Fraction, max_side: int) -> tuple[int, int]:
    shown_width = width * pixel_aspect
    scale = min(Fraction(1), max_side / max(shown_width, Fraction(height)))
    return max(1, round(shown_width * scale)), max(1, round(height * scale))


def _matrix(frame: av.VideoFrame) -> Colorspace | None:
    """The matrix to use in place of the frame's own. Players guess a missing one by size."""
    if frame.colorspace in _KNOWN_MATRICES or frame.format.is_rgb:
        return None
    if frame.colorspace in _BT2020_MATRICES or frame.color_trc in _HDR_TRANSFERS:
        return Colorspace.BT2020
    return Colorspace.ITU709 if frame.width >= 1280 or frame.height > 576 else Colorspace.ITU601


def _turn(side_data: SideDataContainer) -> Image.Transpose | None:
    matrix = side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return None
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    nearest = (a, 0, 0, d) if abs(a) >= abs(b) else (0, b, c, 0)
    a, b, c, d = ((value > 0) - (value < 0) for value in nearest)
    return _TURNS.get((a, b, c, d))


def _first_field(frame: av.VideoFrame) -> av.VideoFrame:
    """An interlaced frame holds two moments; one alone has no combing."""
    graph = Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
    )
    even = graph.add("crop", "iw:trunc(ih/2)*2:0:0")
    graph.link_nodes(source, even, graph.add("separatefields"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()
