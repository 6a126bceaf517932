"""Decoding only the packets that the wanted pictures depend on.

The plan rests on what the container says about its packets. Whenever the decoder's output
contradicts that, `Unsafe` is raised, and the caller decodes in full.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import av
from av.video.frame import PictureType

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.intact import check_intact
from videoaesbench.video.source import Source, Track
from videoaesbench.video.timeline import Timeline

# Codecs whose keyframes owe nothing to earlier frames. A GIF's, for one, may.
_RESTARTABLE = {
    *("h264", "hevc", "vp8", "vp9", "libdav1d", "theora"),
    *("mpeg1video", "mpeg2video", "mpeg4", "mjpeg", "prores", "dnxhd"),
}
# Containers that store when to show a packet. In the others, FFmpeg guesses.
_STAMPED = {"mov", "matroska", "mpegts", "flv", "nut"}
BROADCAST = {"mpegts", "mpeg"}  # Their clocks restart where two recordings were joined.
CLOCK_JUMP = 10  # Seconds.


class Unsafe(Exception):
    """This video has to be decoded in full."""


class Shortcut:
    """Knows a video from one pass over its packets, which are numbered in the order stored."""

    def __init__(self, source: Source) -> None:
        self._source = source
        with source.open(quick=True) as track:
            check_intact(source, track.format)
            rows = [
                (p.pts, p.duration, p.is_keyframe, p.is_discard, p.is_corrupt)
                for p in track.packets()
            ]
            _check_all_read(track, len(rows), any(row[4] for row in rows))
            tick = track.stream.time_base or Fraction(1)
            self._stamps = [row[0] for row in rows if row[0] is not None]
            self._keys = [number for number, row in enumerate(rows) if row[2]]
            if len(self._stamps) < len(rows) or not self._keys or not self._trusted(track, tick):
                raise Unsafe
        # A player shows nothing from before the first keyframe, nor what an edit list leaves out.
        first = self._keys[0]
        shown = (
            number
            for number in range(first, len(rows))
            if self._stamps[number] >= self._stamps[first] and not rows[number][3]
        )
        self._shown = sorted(shown, key=self._stamps.__getitem__)
        if not self._shown:
            raise Unsafe
        self._hidden = {number for number, row in enumerate(rows) if row[3]}
        stamps = [self._stamps[number] for number in self._shown]
        self.timeline = Timeline.of(stamps, rows[self._shown[-1]][1], tick)

    def _trusted(self, track: Track, tick: Fraction) -> bool:
        if track.format not in _STAMPED and track.stream.codec_context.has_b_frames:
            return False
        if track.format in BROADCAST:
            jump = CLOCK_JUMP / tick
            steady = all(abs(b - a) < jump for a, b in pairwise(self._stamps))
            keys = (self._stamps[key] for key in self._keys)
            return steady and all(a < b for a, b in pairwise(keys))
        return True

    def decode(self, pictures: Sequence[int]) -> Iterator[tuple[Track, av.VideoFrame]]:
        """Yield these pictures of the timeline, which must be in order."""
        wanted = [self._shown[picture] for picture in pictures]
        found = 0
        try:
            with self._source.open(quick=True) as track:
                for frame in self._frames(track, wanted) if wanted else ():
                    if frame.pts == wanted[found]:
                        yield track, frame
                        found += 1
                        if found == len(wanted):
                            return
        except av.FFmpegError:
            raise Unsafe from None
        if found < len(wanted):  # A packet held no picture.
            raise Unsafe

    def _frames(self, track: Track, wanted: list[int]) -> Iterator[av.VideoFrame]:
        """Decode what `wanted` needs. Each frame's `pts` is the number of its packet."""
        codec = track.stream.codec_context
        runs = self._runs(wanted) if codec.name in _RESTARTABLE else [(self._keys[0], max(wanted))]
        packets = enumerate(track.packets())
        keep = set(wanted)
        # Stamps that never step back, on frames that the decoder reorders, may be in the wrong
        # order. That shows only if every frame is decoded.
        in_order = all(a <= b for a, b in pairwise(self._stamps))
        droppable = _drops_frames_safely(codec)
        for first, last in runs:
            latest = None
            for number, packet in packets:
                if number < first:
                    if packet.has_sidedata("new_extradata"):
                        raise Unsafe
                    continue
                drop = droppable and number not in keep and not (in_order and codec.has_b_frames)
                codec.skip_frame = "NONREF" if drop and number != first else "DEFAULT"
                packet.pts = number
                for frame in _decoded(codec, packet, drain=number == last):
                    latest = self._checked(frame, codec.name, first, latest)
                    yield frame
                if number == last:
                    break

    def _checked(self, frame: av.VideoFrame, codec: str, first: int, latest: int | None) -> int:
        """Hold a frame against the plan, and return its stamp."""
        # Interlaced H.264 may keep a picture's two fields in two packets.
        if frame.pts is None or frame.is_corrupt or (frame.interlaced_frame and codec == "h264"):
            raise Unsafe
        stamp = self._stamps[frame.pts]
        if latest is not None and stamp < latest:
            raise Unsafe
        if latest is None and first not in self._hidden:
            restarted = frame.key_frame and frame.pict_type == PictureType.I
            if frame.pts != first or not (restarted or first == 0):
                raise Unsafe
        return stamp

    def _runs(self, wanted: list[int]) -> list[tuple[int, int]]:
        """The first and last packet of each stretch to decode."""
        # The first packet is always read: it can name an encoder whose bugs the decoder must mimic.
        runs = [(self._keys[0], self._keys[0])]
        for first, last in sorted((self._keyframe_for(number), number) for number in wanted):
            if first <= runs[-1][1] + 1:
                runs[-1] = (runs[-1][0], max(last, runs[-1][1]))
            else:
                runs.append((first, last))
        return runs

    def _keyframe_for(self, number: int) -> int:
        key = bisect_right(self._keys, number) - 1
        # In an open GOP, a picture shown before its keyframe also draws on the GOP before.
        while key and self._stamps[self._keys[key]] > self._stamps[number]:
            key -= 1
        return self._keys[key]


def _decoded(
    codec: av.VideoCodecContext, packet: "av.Packet[av.VideoStream]", *, drain: bool
) -> Iterator[av.VideoFrame]:
    yield from codec.decode(packet)
    if drain:
        yield from codec.decode(None)
        codec.flush_buffers()


def _drops_frames_safely(codec: av.VideoCodecContext) -> bool:
    """Whether the decoder can pass over frames that nothing refers to."""
    if codec.name == "hevc":
        # Its "non-reference" frames may still serve a higher temporal layer. The VPS counts those.
        vps = re.search(rb"\x40\x01.(.)\xff\xff", codec.extradata or b"", re.DOTALL)
        return vps is not None and vps[1][0] & 0b1110 == 0
    return codec.name == "h264"


def _check_all_read(track: Track, count: int, any_partial: bool) -> None:
    if not count:
        raise Unreadable("its video stream is empty")
    listed = len(track.stream.index_entries) if track.format == "mov" else 0
    # In a broadcast, the flag also marks the harmless seam between two segments.
    if (any_partial and track.format not in BROADCAST) or (
        count < listed and count < sum(entry.size > 0 for entry in track.stream.index_entries)
    ):
        raise Unreadable("truncated or damaged: some of its frames are missing")
