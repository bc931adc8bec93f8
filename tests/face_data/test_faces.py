import cv2
import numpy as np
import pytest

from face_data import pictures
from face_data.errors import PictureError


def test_the_portrait_is_frontal_and_boxed(finder, photo):
    face = finder(photo)
    left, top, right, bottom = face.box
    assert abs(face.yaw_degrees) < 10
    assert left < 222 < 310 < right < left + 240  # The pupils' columns.
    assert top < 190 < 280 < bottom < top + 300


@pytest.mark.parametrize("scale", [0.25, 5])
def test_size_does_not_change_the_crop(finder, photo, crop, scale):
    resized = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert np.abs(finder(resized).crop.astype(int) - crop).mean() < 12


def test_a_rolled_head_is_set_upright(finder, photo, crop):
    rolled = cv2.warpAffine(photo, cv2.getRotationMatrix2D((265, 230), 25, 1), (512, 600))
    assert np.abs(finder(rolled).crop.astype(int) - crop)[16:-16, 16:-16].mean() < 10


def test_mirroring_negates_the_yaw(finder, london):
    for path in sorted((london / "smiling_right_3quarter").glob("*.jpg"))[:8]:
        picture = pictures.read(path)
        yaw = finder(picture).yaw_degrees
        assert 35 < yaw < 55
        assert finder(cv2.flip(picture, 1)).yaw_degrees == pytest.approx(-yaw, abs=2)


def test_the_largest_face_is_chosen_but_a_data_set_means_the_central_one(finder, crop):
    picture = np.zeros((240, 640, 3), np.uint8)
    picture[40:200, 240:400] = crop
    picture[:, :240] = cv2.resize(crop, (240, 240))
    assert finder(picture).box[2] < 240
    assert finder(picture, centred=True).box[0] > 240


def test_a_small_face_in_a_wide_scene_is_found(finder, crop, landscape):
    scene = cv2.resize(landscape, (1920, 1080))
    scene[700:780, 1400:1480] = cv2.resize(crop, (80, 80), interpolation=cv2.INTER_AREA)
    eyes = finder(scene).picture_points[:2].mean(0)
    assert eyes == pytest.approx((1400 + 79.5 / 2, 700 + 56 / 2), abs=2)


def test_pictures_without_a_face_are_refused(finder, landscape):
    noise = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
    for picture in (landscape, noise, noise * 0, noise[:1, :1], noise[:20], noise[:, :3]):
        with pytest.raises(PictureError, match="no face"):
            finder(np.ascontiguousarray(picture))
