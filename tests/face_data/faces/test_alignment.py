import numpy as np
import pytest

from face_data.faces import alignment
from face_data.media.pyramid import Pyramid

ROLLED = np.array([[100, 80], [140, 110], [105, 115], [70, 130], [98, 156]], float)


@pytest.mark.parametrize(("yaw", "x"), [(0, 79.5), (14, 79.5), (30, 87.5), (-90, 63.5)])
def test_eyes_and_mouth_land_on_their_marks(yaw, x):
    points = alignment.transform(alignment.to_crop(ROLLED, yaw), ROLLED)
    assert points[:2].mean(0) == pytest.approx([x, 56])
    assert points[3:].mean(0) == pytest.approx([x, 104])


@pytest.mark.parametrize("scale", [0.11, 0.5, 1.7])
@pytest.mark.parametrize("cut", ["warp", "pyramid"])
def test_a_spot_lands_where_the_matrix_says(scale, cut):
    rows, columns = np.mgrid[:901, :1203]
    spot = np.exp(-((columns - 611.3) ** 2 + (rows - 402.8) ** 2) * scale**2 / 30)
    picture = np.dstack([255 * spot] * 3).astype(np.uint8)
    linear = scale * np.array([[0.8, -0.6], [0.6, 0.8]])
    matrix = np.column_stack([linear, (70, 90) - linear @ (611.3, 402.8)])
    if cut == "warp":
        crop = alignment.warp(picture, matrix)
    else:
        crop = Pyramid(picture).patch(np.linalg.inv([*matrix, (0, 0, 1)])[:2], 160)
    y, x = (np.average(axis, weights=crop[..., 0]) for axis in np.mgrid[:160, :160])
    assert (x, y) == pytest.approx((70, 90), abs=0.1)


def test_shrinking_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8)[:, None], (1600, 800, 3))
    assert np.ptp(alignment.warp(stripes, np.array([[0.13, 0, 0], [0, 0.13, 0]]))) < 50
