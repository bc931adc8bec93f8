import numpy as np
import pytest
from PIL import Image

from face_data import pictures
from face_data.errors import PictureError


def test_a_sideways_phone_photo_is_read_upright(tmp_path, photo, save):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = save(tmp_path / "a.png", np.rot90(photo), exif=exif)
    assert np.array_equal(pictures.read(path), photo)
    with Image.open(path) as opened:
        assert np.array_equal(pictures.read(opened), photo)


def test_sixteen_bit_grey_keeps_its_shades(tmp_path, save):
    shades = np.arange(256, dtype=np.uint16).reshape(16, 16)
    assert np.array_equal(pictures.read(save(tmp_path / "a.png", shades * 257))[..., 1], shades)


@pytest.mark.parametrize("mode", ["RGBA", "CMYK", "P", "LA"])
def test_other_modes_become_rgb(tmp_path, mode):
    Image.new("RGB", (5, 4), (102, 102, 102)).convert(mode).save(tmp_path / "a.tif")
    assert np.array_equal(pictures.read(tmp_path / "a.tif"), np.full((4, 5, 3), 102))


def test_a_truncated_file_is_refused(tmp_path, photo, save):
    path = save(tmp_path / "a.jpg", photo)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(PictureError, match="truncated"):
        pictures.read(path)


@pytest.mark.filterwarnings("ignore:Image size")
def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 13000 12000 255 ")
    with pytest.raises(PictureError, match="150 megapixels"):
        pictures.read(tmp_path / "a.pgm")


@pytest.mark.parametrize("array", [np.zeros((9, 9, 3)), np.zeros((9, 9), np.uint8)])
def test_an_array_must_be_uint8_rgb(array):
    with pytest.raises(PictureError, match="uint8 RGB"):
        pictures.read(array)


def test_find_passes_over_strays_and_survives_a_loop_of_links(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("b.JPG", "in/a.png", "._b.JPG", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "in/loop").symlink_to(tmp_path)
    assert list(pictures.find(tmp_path)) == [tmp_path / "b.JPG", tmp_path / "in/a.png"]
