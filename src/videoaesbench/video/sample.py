"""A video's frames, decoded in this process. `pool` runs this in its workers."""

import io

from PIL import Image

from videoaesbench.video.display import Display
from videoaesbench.video.frame import Frame, Sampling
from videoaesbench.video.full import FullDecode
from videoaesbench.video.shortcut import Shortcut, Unsafe
from videoaesbench.video.source import Source, explained

JPEG_QUALITY = 90


def sample(source: Source, sampling: Sampling) -> tuple[Frame, ...]:
    with explained():
        try:
            return frames_from(Shortcut(source), sampling)
        except Unsafe:
            pass
        return frames_from(FullDecode(source), sampling)


def frames_from(video: Shortcut | FullDecode, sampling: Sampling) -> tuple[Frame, ...]:
    chosen = video.timeline.sample(sampling)
    display = Display(sampling.max_side)
    return tuple(
        _frame(video.timeline.time(picture), display.show(track.stream, decoded))
        for picture, (track, decoded) in zip(chosen, video.decode(chosen), strict=True)
    )


def _frame(time: float, image: Image.Image) -> Frame:
    jpeg = io.BytesIO()
    # Colour keeps its full resolution, since questions ask about it.
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY, subsampling="4:4:4")
    return Frame(time, jpeg.getvalue(), image.width, image.height)
