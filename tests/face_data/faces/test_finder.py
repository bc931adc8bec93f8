import cv2
import numpy as np
import pytest

from face_data.base.errors import PictureError
from face_data.media import images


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


@pytest.mark.parametrize("degrees", [30, -30])
def test_a_rolled_head_is_set_upright(finder, photo, crop, degrees):
    rolled = cv2.warpAffine(photo, cv2.getRotationMatrix2D((265, 230), degrees, 1), (512, 600))
    assert np.abs(finder(rolled).crop.astype(int) - crop)[16:-16, 16:-16].mean() < 10


def test_mirroring_negates_the_yaw(finder, london):
    for path in sorted((london / "smiling_right_3quarter").glob("*.jpg"))[:8]:
        picture = images.read(path)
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
    scene[700:744, 1400:1444] = cv2.resize(crop, (44, 44), interpolation=cv2.INTER_AREA)
    face = finder(scene)
    assert face.height_pixels <= 42
    assert face.picture_points[:2].mean(0) == pytest.approx((1421.5, 715), abs=2)


@pytest.mark.parametrize(
    "cut", [(0, 0, 0, 0), (0.2, -1, -1, -1), (-1, 0.28, -1, -1), (-1, -1, -1, 0.15)]
)
def test_a_face_that_fills_the_picture_or_is_cut_by_its_edge_reads_the_same(finder, london, cut):
    errors = []
    for person in ("003", "008", "013", "019", "025", "031"):
        picture = images.read(next(london.glob(f"neutral_right_3quarter/{person}_*")))
        whole = finder(picture)
        box = np.array(whole.box)
        edges = box + np.multiply(cut, (1, 1, -1, -1)) * np.tile(box[2:] - box[:2], 2)
        left, top, right, bottom = edges.clip(0).astype(int)
        part = finder(picture[top:bottom, left:right])
        assert np.abs(part.picture_points + np.array([left, top]) - whole.picture_points).mean() < 6
        errors.append(abs(part.yaw_degrees - whole.yaw_degrees))
    assert np.median(errors) < 8


@pytest.mark.parametrize("side", [2400, 240])
def test_a_large_jpeg_is_decoded_only_as_finely_as_its_face_needs(
    finder, photo, landscape, tmp_path, save, monkeypatch, side
):
    scene = cv2.resize(landscape, (4000, 3000))
    scene[300 : 300 + side, 500 : 500 + side] = cv2.resize(photo[:512], (side, side))
    path = save(tmp_path / "a.jpg", scene, quality=95)
    whole, reductions, read = finder(images.read(path)), [], images.read_reduced
    monkeypatch.setattr(
        images, "read_reduced", lambda *x: reductions.append(read(*x)[1]) or read(*x)
    )
    face = finder(path)
    assert reductions[-1] == (4 if side > 1000 else 1)
    assert np.abs(face.picture_points - whole.picture_points).max() < side / 300
    assert np.abs(np.subtract(face.box, whole.box)).max() < side / 30
    assert np.abs(face.crop.astype(int) - whole.crop).mean() < 4


def test_pictures_without_a_face_are_refused(finder, landscape):
    noise = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
    for picture in (landscape, noise, noise * 0, noise[:1, :1], noise[:20], noise[:, :3]):
        with pytest.raises(PictureError, match="no face"):
            finder(np.ascontiguousarray(picture))


def test_profiles_that_fill_the_picture_are_mostly_found(finder, london):
    def is_found(path):
        left, top, right, bottom = finder(path).box
        try:
            return finder(images.read(path)[top:bottom, left:right]).yaw_degrees > 70
        except PictureError:
            return False

    paths = sorted(london.glob("neutral_right_profile/*.jpg"))[:40]
    assert sum(map(is_found, paths)) >= 34
