"""A request's frames, as the model's processor takes them: as images, or as videos."""

from collections import defaultdict
from typing import Any

import numpy as np
from transformers.video_utils import VideoMetadata

from videoaesbench.models.base import Request, VideoFrames
from videoaesbench.video.frame import Frame

Shown = tuple[Frame | VideoFrames, ...]

# Each family's setting against cutting an image into tiles, which would multiply a frame's tokens.
_NO_TILES = {
    "crop_to_patches": False,
    "do_image_splitting": False,
    "do_pan_and_scan": False,
    "do_split_image": False,
    "max_crops": 1,
    "slice_mode": False,
    "split_image": False,
}
_TICKS = 1_000_000  # Processors take a time as a frame's number, so we number microseconds.


def shown_in(request: Request) -> Shown:
    return tuple(part for part in request.parts if isinstance(part, Frame | VideoFrames))


class EncodedClip:
    """Decoded frames, with what the processor and the vision encoder have made of them."""

    def __init__(self, processor: Any, shown: Shown) -> None:
        self.processed: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self.encoded: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        images = Request(tuple(part for part in shown if isinstance(part, Frame))).images
        videos = [part.frames for part in shown if isinstance(part, VideoFrames)]
        self.arguments: dict[str, Any] = {}
        if images:
            self.arguments |= {"images": [images], **_untiled(processor.image_processor)}
        if videos:
            self.arguments |= _video_arguments(processor.video_processor, videos)
        if len(images) == 1 and type(processor).__name__ == "LlavaOnevisionProcessor":
            self.processed["image"][0] = _as_one_of_two(processor.image_processor, images[0])


def _as_one_of_two(processor: Any, image: Any) -> Any:
    """OneVision tiles an image that comes alone, and has no switch against it."""
    both = processor([[image, image]], return_tensors="pt")
    both.update({name: both[name][:1] for name in ("pixel_values", "image_sizes")})
    return both


def _untiled(processor: Any) -> dict[str, Any]:
    return {name: value for name, value in _NO_TILES.items() if hasattr(processor, name)}


def _video_arguments(processor: Any, videos: list[tuple[Frame, ...]]) -> dict[str, Any]:
    # Qwen and GLM merge frames in pairs. They repeat the last of an odd number, but not a lone one.
    fewest = getattr(processor, "temporal_patch_size", None) or 1
    videos = [frames + frames[-1:] * (fewest - len(frames)) for frames in videos]
    known = processor.valid_kwargs.__annotations__  # It may inherit settings that it refuses.
    return {
        "videos": [_pixels(frames) for frames in videos],
        "video_metadata": [_timing(frames) for frames in videos],
        "do_sample_frames": False,
        "input_data_format": "channels_last",
        **{name: value for name, value in _untiled(processor).items() if name in known},
    }


def _pixels(frames: tuple[Frame, ...]) -> Any:
    images = Request(frames).images  # A video's size can change on the way, but an array's can't.
    return np.stack([np.asarray(image.resize(images[0].size)) for image in images])


def _timing(frames: tuple[Frame, ...]) -> VideoMetadata:
    """Some models read each frame's time; Qwen2.5-VL reads their rate, as count over duration."""
    times = [frame.time for frame in frames]
    span = max(times) - min(times)
    duration = span / (len(times) - 1) * len(times) if span else 2 * times[0] or 1.0
    return VideoMetadata(
        total_num_frames=round(duration * _TICKS),
        fps=_TICKS,
        duration=max(duration, *times),
        width=frames[0].width,
        height=frames[0].height,
        frames_indices=[round(time * _TICKS) for time in times],
    )
