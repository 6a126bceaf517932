"""Decoding every frame, for videos whose packets don't tell the truth about their pictures."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from statistics import median_low

import av

from videoaesbench.video.errors import Unreadable
from videoaesbench.video.file import BROADCAST, CLOCK_JUMP_SECONDS, MAX_PIXELS, Track, VideoReader
from videoaesbench.video.timeline import Timeline


class FullDecoder:
    """Knows a video from one pass of the decoder, and makes another to fetch pictures."""

    def __init__(self, video: VideoReader) -> None:
        self._video = video
        with video.open(quick=False) as track:
            rows = [(frame.pts, frame.duration) for frame in _frames(track)]
            if not rows:
                raise Unreadable("damaged: none of its frames can be decoded")
            self.timeline = _timeline(track, [row[0] for row in rows], rows[-1][1])

    def decode(self, pictures: Sequence[int]) -> Iterator[tuple[Track, av.VideoFrame]]:
        """Yield these pictures of the timeline, which must be in order."""
        wanted = set(pictures)
        with self._video.open(quick=False) as track:
            for picture, frame in enumerate(_frames(track)):
                if picture in wanted:
                    wanted.remove(picture)
                    yield track, frame
                if not wanted:
                    return
        raise Unreadable("it changed while it was being read")


def _frames(track: Track) -> Iterator[av.VideoFrame]:
    codec = track.stream.codec_context
    started = False  # A recording may begin part of the way through a GOP.
    count = 0
    for packet in chain(track.packets(), [None]):  # None asks for the frames still held.
        started = started or (packet is not None and packet.is_keyframe)
        try:
            frames = codec.decode(packet)
        except av.FFmpegError:
            if started:
                # A decoder fails in the same way on a size that the container didn't state.
                or_huge = "" if count else f", or past the limit of {MAX_PIXELS:,} pixels"
                raise Unreadable(f"damaged near frame {count + 1:,}{or_huge}") from None
            continue
        for frame in frames:
            count += 1
            if frame.is_corrupt:
                raise Unreadable(f"damaged near frame {count:,}")
            started = True
            yield frame


def _timeline(track: Track, stamps: list[int | None], last_lasts: int | None) -> Timeline:
    known = [stamp for stamp in stamps if stamp is not None]
    tick = track.tick
    if tick is None or len(known) < 2 or len(known) < len(stamps) // 2:  # A bare stream.
        return Timeline.of(range(len(stamps)), 1, 1 / track.frame_rate)
    if track.format not in BROADCAST:
        # The decoder's order is the true one; the container may have stamped the stored order.
        ordered = iter(sorted(known))
        stamps = [None if stamp is None else next(ordered) for stamp in stamps]
    gaps = [None if a is None or b is None else b - a for a, b in pairwise(stamps)]
    longest = CLOCK_JUMP_SECONDS / tick if track.format in BROADCAST else float("inf")
    gaps = [gap if gap is not None and 0 <= gap < longest else None for gap in gaps]
    usual = median_low([gap for gap in gaps if gap] or [last_lasts or 1])
    starts = accumulate((usual if gap is None else gap for gap in gaps), initial=0)
    return Timeline.of(list(starts), last_lasts, tick)
