import base64
import io

import numpy as np
import pytest
from PIL import Image
from video.films import film, number_on

from videoaesbench.report import thumbnails
from videoaesbench.video.frame import Sampling
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pool import read_frames


def numbers_on(sheet):
    grid = Image.open(io.BytesIO(base64.b64decode(sheet.url.partition(",")[2])))
    tiles = np.asarray(grid.resize((128 * sheet.columns, 64 * sheet.columns)))
    corners = (divmod(place, sheet.columns) for place in range(len(sheet.times)))
    return [number_on(tiles[64 * row :, 128 * column :]) for row, column in corners]


@pytest.mark.parametrize("room", [48_000, 22_000, 11_000, 5_000])
def test_sheets_of_many_videos_need_neither_the_video_nor_its_frames(tmp_path, cache, room):
    path, sampling = film(tmp_path / "a.mp4"), Sampling(7)
    video, frames = (content_hash(path), sampling), read_frames(path, sampling)
    next(cache.rglob("*.frames")).unlink()

    sheets, left_out = thumbnails.load_sheets([video], {}, room)

    assert (numbers_on(sheets[video]), left_out) == ([4, 12, 21, 30, 38, 47, 55], 0)
    assert sheets[video].times == [frame.time for frame in frames]
    assert len(sheets[video].url) <= room
