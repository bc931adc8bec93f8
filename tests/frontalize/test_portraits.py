import io

import cv2
import numpy as np
import pytest
from PIL import Image

import frontalize
from face_data import sample_portrait
from face_data.faces import alignment
from face_data.media import images
from frontalize import Source


@pytest.fixture(scope="module")
def result(frontalizer):
    return frontalizer(sample_portrait.turned(40))


def gap(a, b):
    return np.abs(a.astype(int) - b).mean()


def fine(picture):
    face = picture[len(picture) * 4 // 10 : len(picture) * 7 // 10][
        :, len(picture) // 3 : len(picture) // 2
    ]
    return cv2.Laplacian(face, cv2.CV_32F).std()


@pytest.mark.parametrize(("side", "expected"), [(160, 256), (480, 480), (1440, 1024)])
def test_a_portrait_has_the_photos_own_scale_within_limits(frontalizer, photo, side, expected):
    to_head = frontalizer(photo).portrait_transform(160)
    portrait = frontalizer(
        alignment.warp(photo, alignment.chained(to_head, alignment.scaling(side / 160)), side)
    ).portrait()
    assert portrait.shape == pytest.approx((expected, expected, 3), rel=0.05)


def test_it_has_the_photos_detail(result):
    enlarged = cv2.resize(result.portrait(160), (480, 480), interpolation=cv2.INTER_CUBIC)
    assert fine(result.portrait(480)) > 1.6 * fine(enlarged)
    assert fine(result.portrait(480)) > 0.6 * fine(sample_portrait.turned(0))


def test_a_large_jpeg_gives_its_detail_even_after_it_is_gone(frontalizer, photo, tmp_path, save):
    large = cv2.resize(photo, None, None, 6, 6, cv2.INTER_CUBIC)
    large = cv2.add(large, np.random.default_rng(0).integers(0, 30, large.shape, np.uint8))
    path = save(tmp_path / "a.jpg", large, quality=95)
    from_file, from_pixels = frontalizer(path), frontalizer(images.read(path))
    path.unlink()
    assert fine(from_file.portrait(2048)) == pytest.approx(
        fine(from_pixels.portrait(2048)), rel=0.2
    )
    own = cv2.warpAffine(large, from_file.portrait_transform(2048), (2048, 2048))
    assert gap(from_file.portrait(2048)[800:1400, 700:1300], own[800:1400, 700:1300]) < 8


def test_a_frontal_photo_comes_back_as_its_own_crop(frontalizer, photo):
    result = frontalizer(photo)
    portrait = result.portrait()
    own = alignment.warp(photo, result.portrait_transform(), len(portrait))
    head = result.portrait(background="transparent")[..., 3] > 128
    assert np.abs(portrait.astype(int) - own)[head].max() <= 3
    assert gap(result.frontal, result.aligned) < 3  # Each is resampled in its own way.
    assert (result.mask()[head] == Source.SEEN).all()


def test_a_grey_photo_stays_grey(frontalizer):
    result = frontalizer(Image.fromarray(sample_portrait.turned(45)).convert("L"))
    assert np.ptp(result.portrait(), axis=-1).max() == np.ptp(result.frontal, axis=-1).max() == 0


def test_backgrounds(result):
    cut_out, red, own = (result.portrait(320, x) for x in ("transparent", "#ff0000", "photo"))
    assert cut_out[[100, 180], [5, 160], 3].tolist() == [0, 255]
    assert red[100, 5].tolist() == [255, 0, 0]
    assert own[100, 5] == pytest.approx(sample_portrait.turned(40)[5, -5], abs=12)
    over = Image.alpha_composite(Image.new("RGBA", (320, 320), "red"), Image.fromarray(cut_out))
    assert gap(np.asarray(over)[..., :3], red) < 0.5


def test_the_old_background_leaves_no_halo(frontalizer):
    photo = sample_portrait.turned(40).copy()
    photo[(np.abs(photo.astype(int) - photo[5, -5]) < 12).all(-1)] = 0, 200, 0
    red, green, blue = np.moveaxis(frontalizer(photo).portrait(480, "black").astype(int), -1, 0)
    assert np.mean(green > np.maximum(red, blue) + 40) < 0.002


@pytest.mark.parametrize("step", [1, -1])
def test_the_mask_says_which_side_was_mirrored(frontalizer, step):
    mask = frontalizer(sample_portrait.turned(70)[:, ::step]).mask(160)[:, ::step]
    assert mask[95, [58, 102]].tolist() == [Source.SEEN, Source.MIRRORED]
    assert (mask == Source.INVENTED).any()


@pytest.mark.parametrize("yaw_degrees", [40, -40])
def test_the_collar_has_no_seam_beside_the_middle(frontalizer, yaw_degrees):
    collar = frontalizer(sample_portrait.turned(yaw_degrees)).portrait(160, "black")[142:, 40:120]
    assert collar.max() > 180 > 60 > collar.min()  # A white shirt in a dark jacket.
    assert gap(collar, collar[:, ::-1]) < 3


def test_the_points_and_the_transform_lead_to_the_aligned_face(result):
    with_margin = result.transform + np.array([0, 0, 16])
    assert (
        gap(
            alignment.centre(alignment.warp(sample_portrait.turned(40), with_margin)),
            result.aligned,
        )
        < 0.1
    )
    assert alignment.transform(result.transform, result.points)[:2, 1].mean() == pytest.approx(
        40, abs=0.01
    )


def test_quality_ranks_views(frontalizer, photo):
    views = photo, sample_portrait.turned(40), sample_portrait.turned(70)
    qualities = [x.quality for x in frontalizer.many(views)]
    assert 1 >= qualities[0] > qualities[1] > qualities[2] > 0
    assert frontalizer(cv2.GaussianBlur(photo, (0, 0), 7)).quality < 0.8 * qualities[0]


def test_bytes_and_file_objects_go_in_and_out(frontalizer, tmp_path, save):
    path, face, portrait = (
        save(tmp_path / "a.png", sample_portrait.turned(40)),
        io.BytesIO(),
        io.BytesIO(),
    )
    expected = frontalizer(path)
    with path.open("rb") as file:
        frontalizer(file).save(face)
    frontalizer(path.read_bytes()).save_portrait(portrait, 64)
    assert np.array_equal(images.read(face), expected.frontal)
    assert np.array_equal(images.read(portrait), expected.portrait(64))
    for one in (str(path), path, path.read_bytes(), images.read(path)):
        assert [x.box for x in frontalizer.many(one)] == [expected.box]


@pytest.mark.parametrize(
    "options",
    [
        {"size": 0},
        {"size": 10**5},
        {"size": 2.5},
        {"background": "blurple"},
        {"background": (1, 2, 300)},
    ],
)
def test_wrong_options_are_refused(result, options):
    with pytest.raises(frontalize.UserError, match=r"the (size|background) is"):
        result.portrait(**options)


def test_a_model_without_portraits_writes_faces(finder, photo, tmp_path, save):
    plain = frontalize.Frontalizer(lambda faces, _: faces, finder=finder)
    (record,) = frontalize.run(save(tmp_path / "a.jpg", photo), tmp_path / "out", frontalizer=plain)
    assert images.read(record["output"]).shape == (128, 128, 3)
    with pytest.raises(frontalize.UserError, match="no portrait"):
        frontalize.run(tmp_path / "a.jpg", tmp_path / "out", frontalizer=plain, size=512)


@pytest.mark.parametrize("black", [0, 150, 215])
def test_a_dark_or_faded_photo_gives_a_face_that_can_be_seen(frontalizer, result, black):
    faint = frontalizer(cv2.convertScaleAbs(sample_portrait.turned(40), alpha=0.15, beta=black))
    face, clean = (x.frontal[30:110, 30:98].ravel() for x in (faint, result))
    assert face.std() > 0.35 * clean.std()
    assert np.corrcoef(face, clean)[0, 1] > 0.85
