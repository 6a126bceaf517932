"""Small copies of a video's frames, together in one picture."""

import base64
import io
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PIL import Image


@dataclass(frozen=True)
class SheetSize:
    side: int  # Of each frame in pixels, where there are 16.
    most_bytes: int  # Of the whole sheet, as a URL.
    format: str  # JPEG is ten times quicker to write, and WebP smaller.
    quality: int

    def tile(self, width: int, height: int, columns: int) -> tuple[int, int]:
        """The size at which a frame is shown."""
        scale = min(1.0, self.side * min(1.0, 4 / columns) / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))


# A decoder draws this one while it has the pixels, at a quarter of the cost of reading JPEGs later.
STANDARD = SheetSize(128, 48_000, "jpeg", 65)


@dataclass(frozen=True)
class ContactSheet:
    """A video's frames in a grid, left to right and top to bottom."""

    url: str  # Holds the picture itself.
    columns: int
    width: int  # Of one frame, in pixels.
    height: int
    times: Sequence[float]  # In seconds.

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self)).encode()

    def shrunk(self, size: SheetSize) -> "ContactSheet":
        grid = Image.open(io.BytesIO(base64.b64decode(self.url.partition(",")[2])))
        width, height = size.tile(self.width, self.height, self.columns)
        rows = math.ceil(len(self.times) / self.columns)
        smaller = grid.resize((self.columns * width, rows * height), Image.Resampling.BILINEAR)
        return replace(self, url=_url(smaller, size), width=width, height=height)


class SheetMaker:
    """Takes the frames one at a time, so that none has to be kept at its full size."""

    def __init__(self, times: Sequence[float], size: SheetSize) -> None:
        self._times = [round(time, 2) for time in times]
        self._size = size
        self._columns = math.ceil(math.sqrt(len(times)))
        self._tiles: list[Image.Image] = []

    def add(self, picture: Image.Image) -> None:
        first = self._tiles[0] if self._tiles else None  # A stream may change its size.
        tile = first.size if first else self._size.tile(*picture.size, self._columns)
        picture.draft("RGB", tile)  # A JPEG's decoder shrinks it at far less cost.
        self._tiles.append(picture.resize(tile, Image.Resampling.BILINEAR, reducing_gap=1))

    def sheet(self) -> ContactSheet:
        columns, (width, height) = self._columns, self._tiles[0].size
        grid = Image.new("RGB", (columns * width, math.ceil(len(self._tiles) / columns) * height))
        for index, tile in enumerate(self._tiles):
            grid.paste(tile, (index % columns * width, index // columns * height))
        return ContactSheet(_url(grid, self._size), columns, width, height, self._times)


def _url(grid: Image.Image, size: SheetSize) -> str:
    while True:
        file = io.BytesIO()
        grid.save(file, size.format, quality=size.quality, method=1)
        url = f"data:image/{size.format};base64,{base64.b64encode(file.getvalue()).decode()}"
        if len(url) <= size.most_bytes:
            return url
        # Busy footage. The page stretches the grid back.
        grid = grid.resize((math.ceil(grid.width * 0.8), math.ceil(grid.height * 0.8)))
