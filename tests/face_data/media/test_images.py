import numpy as np
import pytest
from PIL import Image

from face_data.base.errors import PictureError
from face_data.media import images

# How a camera stores an upright picture under each orientation, by the EXIF standard.
STORED = {
    1: lambda x: x,
    2: lambda x: x[:, ::-1],
    3: lambda x: x[::-1, ::-1],
    4: lambda x: x[::-1],
    5: lambda x: x.swapaxes(0, 1),
    6: np.rot90,
    7: lambda x: x[::-1, ::-1].swapaxes(0, 1),
    8: lambda x: np.rot90(x, -1),
}


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tif", "heic"])
def test_every_orientation_is_read_upright(tmp_path, crop, save, suffix):
    upright, exif = crop[16:144, 32:128], Image.Exif()
    for exif[0x0112], stored in STORED.items():
        path = save(tmp_path / f"a.{suffix}", stored(upright), exif=exif.tobytes())
        assert np.abs(images.read(path).astype(int) - upright).mean() < 6
        with Image.open(path) as opened:
            assert np.array_equal(images.read(opened), images.read(path))


def test_what_is_transparent_stays_hidden(tmp_path, crop, save):
    cut_out = np.dstack([crop, np.tri(160, dtype=np.uint8) * 255])
    expected = np.where(cut_out[..., 3:], crop, 255)
    assert np.array_equal(images.read(save(tmp_path / "a.png", cut_out)), expected)


def test_sixteen_bit_grey_keeps_its_shades(tmp_path, save):
    shades = np.arange(256, dtype=np.uint16).reshape(16, 16)
    assert np.array_equal(images.read(save(tmp_path / "a.png", shades * 257))[..., 1], shades)


@pytest.mark.parametrize("mode", ["RGBA", "CMYK", "P", "LA"])
def test_other_modes_become_rgb(tmp_path, mode):
    Image.new("RGB", (5, 4), (102, 102, 102)).convert(mode).save(tmp_path / "a.tif")
    assert np.array_equal(images.read(tmp_path / "a.tif"), np.full((4, 5, 3), 102))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tif", "bmp", "heic", "avif", "gif"])
def test_a_truncated_or_empty_file_is_refused(tmp_path, crop, save, suffix):
    whole = (path := save(tmp_path / f"a.{suffix}", crop)).read_bytes()
    for length in (0, 20, 200, len(whole) // 2, len(whole) * 9 // 10):
        path.write_bytes(whole[:length])
        with pytest.raises(PictureError) as refusal:
            images.read(path)
        assert refusal.value.status == "unreadable"


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize(
    ("size", "cause"), [(b"20000 13000", "250 megapixels"), (b"16320 12240", "cannot be read")]
)
def test_the_header_alone_refuses_too_many_pixels_but_not_a_phones(tmp_path, size, cause):
    (tmp_path / "a.pgm").write_bytes(b"P5 %s 255 " % size)
    with pytest.raises(PictureError, match=cause):
        images.read(tmp_path / "a.pgm")


@pytest.mark.parametrize("array", [np.zeros((9, 9, 3)), np.zeros((9, 9), np.uint8)])
def test_an_array_must_be_uint8_rgb(array):
    with pytest.raises(PictureError, match="uint8 RGB"):
        images.read(array)


def test_find_passes_over_strays_and_survives_a_loop_of_links(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("b.JPG", "in/a.png", "._b.JPG", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "in/loop").symlink_to(tmp_path)
    assert list(images.find(tmp_path)) == [tmp_path / "b.JPG", tmp_path / "in/a.png"]
