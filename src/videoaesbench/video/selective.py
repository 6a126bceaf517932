"""Decoding only the packets that the wanted pictures depend on.

The plan rests on what the container says about its packets. Whenever the decoder's output
contradicts that, `NeedsFullDecode` is raised, and the caller decodes in full.
"""

import math
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import av
from av.video.frame import PictureType

from videoaesbench.video.file import BROADCAST, CLOCK_JUMP_SECONDS, Track, VideoReader
from videoaesbench.video.integrity import checked_packets
from videoaesbench.video.timeline import Timeline

# Codecs whose keyframes owe nothing to earlier frames. A GIF's, for one, may.
_RESTARTABLE = {
    *("h264", "hevc", "vp8", "vp9", "libdav1d", "theora"),
    *("mpeg1video", "mpeg2video", "mpeg4", "mjpeg", "prores", "dnxhd"),
}
# Containers that store when to show a packet. In the others, FFmpeg guesses.
_STAMPED = {"mov", "matroska", "mpegts", "flv", "nut"}
# These don't state a frame's length, so only the decoder can tell that the last one is cut short.
_UNDELIMITED = {*BROADCAST, "h264", "hevc", "m4v", "mpegvideo"}
# These are pictures laid end to end, where a hole shows only in the picture that it falls in.
_STILLS = {"mjpeg", "jpeg_pipe", "png_pipe", "webp_pipe"}

Numbered = Iterator[tuple[int, "av.Packet[av.VideoStream]"]]


class NeedsFullDecode(Exception):
    """This video has to be decoded in full."""


class SelectiveDecoder:
    """Knows a video from one pass over its packets, which are numbered in the order stored."""

    def __init__(self, video: VideoReader) -> None:
        self._video = video
        with video.open(quick=True) as track:
            packets = checked_packets(video, track)
            undelimited = track.format in _UNDELIMITED
            tick = track.tick or Fraction(1)
            self._stamps = [p.stamp for p in packets if p.stamp is not None]
            self._keys = [number for number, p in enumerate(packets) if p.key]
            if len(self._stamps) < len(packets) or not self._keys or not self._trusted(track, tick):
                raise NeedsFullDecode
        self._never_reordered = all(a <= b for a, b in pairwise(self._stamps))
        # A player shows nothing from before the first keyframe, nor what an edit list leaves out.
        first = self._keys[0]
        self._hidden = {number for number, p in enumerate(packets) if p.hidden}
        shown = (number for number in range(first, len(packets)) if number not in self._hidden)
        self._shown = sorted(shown, key=self._stamps.__getitem__)
        # Only the decoder knows whether pictures that lead the first keyframe can be shown.
        if not self._shown or self._stamps[self._shown[0]] < self._stamps[first]:
            raise NeedsFullDecode
        stamps = [self._stamps[number] for number in self._shown]
        self.timeline = Timeline.of(stamps, packets[self._shown[-1]].lasts, tick)
        if undelimited:
            list(self.decode([self._shown.index(max(self._shown))]))

    def _trusted(self, track: Track, tick: Fraction) -> bool:
        if track.format in _STILLS:
            return False
        if track.format not in _STAMPED and track.stream.codec_context.has_b_frames:
            return False
        if track.format in BROADCAST:
            jump = CLOCK_JUMP_SECONDS / tick
            steady = all(abs(b - a) < jump for a, b in pairwise(self._stamps))
            keys = (self._stamps[key] for key in self._keys)
            return steady and all(a < b for a, b in pairwise(keys))
        return True

    def decode(self, pictures: Sequence[int]) -> Iterator[tuple[Track, av.VideoFrame]]:
        """Yield these pictures of the timeline, which must be in order."""
        wanted = deque(self._shown[picture] for picture in pictures)
        if not wanted:
            return
        with self._video.open(quick=True) as track, suppress(av.FFmpegError):
            for number, frame in self._frames(track, set(wanted)):
                if number == wanted[0]:
                    wanted.popleft()
                    yield track, frame
                    if not wanted:
                        return
                elif self._stamps[number] > self._stamps[wanted[0]]:
                    break
        raise NeedsFullDecode  # A wanted packet held no picture, or the decoder failed.

    def _frames(self, track: Track, wanted: set[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decode what `wanted` needs, and yield each frame with the number of its packet."""
        codec = track.stream.codec_context
        runs = self._runs(wanted) if codec.name in _RESTARTABLE else [(self._keys[0], max(wanted))]
        packets = enumerate(track.packets())
        for first, last in runs:
            frames = self._decode_run(codec, packets, first, last, wanted)
            yield from self._checked(frames, codec.name, first)

    def _decode_run(
        self, codec: av.VideoCodecContext, packets: Numbered, first: int, last: int, keep: set[int]
    ) -> Iterator[av.VideoFrame]:
        droppable = _drops_frames_safely(codec)
        for number, packet in packets:
            if number >= first:
                # Stamps that never step back, on frames that the decoder reorders, may be in the
                # wrong order. That shows only if every frame is decoded.
                needed = number in keep or (self._never_reordered and codec.has_b_frames)
                codec.skip_frame = "NONREF" if droppable and not needed else "DEFAULT"
                packet.pts = number  # The decoder hands it on to the frame.
                yield from codec.decode(packet)
            elif packet.has_sidedata("new_extradata"):  # Later frames need it, but it is skipped.
                raise NeedsFullDecode
            if number == last:
                break
        yield from codec.decode(None)
        codec.flush_buffers()

    def _checked(
        self, frames: Iterator[av.VideoFrame], codec: str, first: int
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Hold the frames of a run, which starts at packet `first`, against the plan."""
        started = first == 0 or first in self._hidden
        latest = -math.inf
        for frame in frames:
            number = frame.pts
            # Interlaced H.264 may keep a picture's two fields in two packets.
            if number is None or frame.is_corrupt or (frame.interlaced_frame and codec == "h264"):
                raise NeedsFullDecode
            if self._stamps[number] < latest:
                raise NeedsFullDecode
            latest = self._stamps[number]
            if number == first and frame.key_frame and frame.pict_type == PictureType.I:
                started = True
            if started:
                yield number, frame
            elif latest >= self._stamps[first]:  # The keyframe wasn't one.
                raise NeedsFullDecode

    def _runs(self, wanted: set[int]) -> list[tuple[int, int]]:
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


def _drops_frames_safely(codec: av.VideoCodecContext) -> bool:
    """Whether the decoder can pass over frames that nothing refers to."""
    if codec.name == "hevc":
        # Its "non-reference" frames may still serve a higher temporal layer. The VPS counts those.
        vps = re.search(rb"\x40\x01.(.)\xff\xff", codec.extradata or b"", re.DOTALL)
        return vps is not None and vps[1][0] & 0b1110 == 0
    return codec.name == "h264"
