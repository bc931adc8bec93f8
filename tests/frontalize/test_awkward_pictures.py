"""Pictures that must give the clean picture's result, or say why they cannot."""

import io
import struct
from dataclasses import replace
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

import frontalize
from face_data import sample_portrait
from face_data.faces.model import HeadModel
from face_data.media import images, videos
from frontalize.quality import Evidence
from frontalize.requests import Sighting
from frontalize.warnings import warnings_for


def gap(a, b):
    return np.abs(a.astype(int) - b).mean()


def encoded(pixels, kind, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_face_any_way_up_gives_the_upright_result(frontalizer, photo, landscape, turns):
    scene = cv2.resize(landscape, (1200, 800))
    scene[300:540, 700:940] = sample_portrait.turned(40, 240)
    for picture in (photo, scene):
        upright, turned = frontalizer(picture), np.rot90(picture, turns)
        for result in (frontalizer(turned), *frontalizer.all_faces(turned)):
            assert gap(result.frontal, upright.frontal) < 6
            assert np.all(result.box[:2] < result.points[2])
            assert np.all(result.points[2] < result.box[2:])


@pytest.mark.parametrize(
    "matrix",
    [[[0.3, 0.59, 0.11, 0]] * 3, np.eye(3, 4) * 0.1, np.c_[np.eye(3) * 0.15, [150] * 3]],
    ids=["grey", "dark", "faded"],
)
def test_grey_dark_and_faded_profiles_are_found(finder, london, matrix):
    finder_only = frontalize.Frontalizer(lambda faces, _: faces, finder=finder)
    photos = [images.read(path) for path in sorted(london.glob("neutral_left_profile/*"))[:30]]
    found = finder_only.many(cv2.transform(photo, np.array(matrix)) for photo in photos)
    assert sum(getattr(x, "yaw_degrees", 0) < -60 for x in found) >= 29


def test_a_colour_profile_is_applied(photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    assert gap(images.read(encoded(photo[..., ::-1], "PNG", icc_profile=swapped)), photo) < 1
    assert np.array_equal(images.read(encoded(photo, "PNG", icc_profile=b"damaged")), photo)


@pytest.mark.parametrize(
    ("white", "dtype"), [(1023, "u2"), (4095, "u2"), (65535, "u2"), (1, "f4"), (255, "f4")]
)
def test_deep_and_float_pictures_have_their_own_white(photo, white, dtype):
    deep = (photo[..., 1] * (white / 255)).astype(dtype)
    assert gap(images.read(encoded(deep, "TIFF"))[..., 0], photo[..., 1]) < 0.6


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(photo, progressive):
    whole = encoded(photo, "JPEG", progressive=progressive)
    assert np.array_equal(images.read(whole[:-2]), images.read(whole))
    for lost in (200, len(whole) // 2):
        with pytest.raises(frontalize.PictureError, match="truncated"):
            images.read(whole[:-lost])


def test_postscript_is_no_picture(photo):
    with pytest.raises(frontalize.PictureError, match="not a picture in a supported format"):
        images.read(encoded(photo[:8, :8], "EPS"))


def test_an_mpo_file_in_a_folder_is_done(run, photo, tmp_path):
    Image.fromarray(photo).save(
        tmp_path / "a.mpo", save_all=True, append_images=[Image.fromarray(photo)]
    )
    assert [x["status"] for x in run(tmp_path, tmp_path / "out")] == ["ok"]


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_hdr_video_has_the_photos_colours(crop, tmp_path, transfer):
    """Encoded by the formulas of BT.2100, with white at BT.2408's 203 cd/m2."""
    levels = crop / 255
    light = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    light = light @ np.array([[0.627, 0.329, 0.043], [0.069, 0.92, 0.011], [0.016, 0.088, 0.896]]).T
    luma = np.array([0.2627, 0.678, 0.0593])
    if transfer == 16:
        power = (light * 0.0203) ** 0.1593
        signal = ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.84
    else:
        scene = 0.203 * light * (0.203 * light @ luma + 1e-9)[..., None] ** (-1 / 6)
        logarithmic = 0.17883 * np.log(np.maximum(12 * scene - 0.28467, 1e-9)) + 0.55991
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithmic)
    y = signal @ luma
    planes = [
        64 + 876 * y,
        *(512 + 896 * (signal[..., c] - y) / k for c, k in ((2, 1.8814), (0, 1.4746))),
    ]
    frame = av.VideoFrame(160, 160, "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        plane.update(
            np.pad(values.round(), [(0, 0), (0, plane.line_size // 2 - 160)])
            .astype("<u2")
            .tobytes()
        )
    with av.open(str(tmp_path / "a.mkv"), "w") as video:
        stream = video.add_stream("ffv1", 25, width=160, height=160, pix_fmt="yuv444p10le")
        for tagged in (stream.codec_context, frame):
            tagged.color_trc, tagged.color_primaries, tagged.colorspace, tagged.color_range = (
                transfer,
                9,
                9,
                1,
            )
        video.mux(stream.encode(frame) + stream.encode())
    ((_, pixels),) = videos.frames(tmp_path / "a.mkv", 1)
    assert gap(pixels[60:110, 55:105], crop[60:110, 55:105]) < 8


@pytest.mark.parametrize(
    ("matrix", "shown"), [((-1, 0, 0, 1), np.fliplr), ((0, 1, 1, 0), lambda x: x.swapaxes(0, 1))]
)
def test_a_display_matrix_may_mirror(film, crop, tmp_path, matrix, shown):
    def packed(a, b, c, d):
        return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)

    movie, _, track = film(tmp_path / "a.mp4", [crop]).read_bytes().partition(b"tkhd")
    (tmp_path / "a.mp4").write_bytes(
        movie + b"tkhd" + track.replace(packed(1, 0, 0, 1), packed(*matrix), 1)
    )
    ((_, pixels),) = videos.frames(tmp_path / "a.mp4", 1)
    assert gap(pixels, shown(crop)) < 6


def test_a_cut_or_enlarged_face_is_announced(frontalizer, photo):
    cut = frontalizer(photo[:, 228:])
    assert "cut_off" in cut.warnings
    assert (
        gap(cut.frontal[30:90, 22:40], cut.frontal[30:90, -23:-41:-1]) < 12
    )  # Mirrored, not smeared.
    small = cv2.resize(photo, None, None, 0.09, 0.09, cv2.INTER_AREA)
    assert (
        "blurred"
        in frontalizer(cv2.resize(small, (512, 600), interpolation=cv2.INTER_CUBIC)).warnings
    )


def with_maps(frontalizer, **constants):
    """A frontalizer whose model gives these values in place of some of its maps."""

    def run(heads, yaws):
        maps = frontalizer.model.run(heads, yaws)
        return maps | {name: np.full_like(maps[name], x) for name, x in constants.items()}

    return frontalize.Frontalizer(HeadModel(run), None, frontalizer.finder, checked=True)


def test_mirrored_skin_beside_the_head_is_announced(frontalizer):
    result = frontalizer(sample_portrait.turned(40))
    layers, beside = result.head.layers, np.s_[70:130, 140:]

    def warnings(colour):
        rgb, mirrored, logits = (
            layers.rgb.copy(),
            layers.mirrored.copy(),
            layers.alpha_logits.copy(),
        )
        rgb[beside], mirrored[beside], logits[beside] = colour, 1, 9
        head = SimpleNamespace(
            layers=replace(layers, rgb=rgb, mirrored=mirrored, alpha_logits=logits)
        )
        return warnings_for(Evidence.of(Sighting(result.face, 40, ""), head))

    assert result.warnings == warnings((30, 30, 60)) == ()
    assert warnings(np.median(layers.rgb[82:94, 56:68], (0, 1))) == ("mirrored_object",)


@pytest.mark.parametrize(("yaw", "fault"), [(-40, "sign"), (0.7, "radians")])
def test_a_yaw_in_the_wrong_sign_or_unit_is_refused(frontalizer, yaw, fault):
    with pytest.raises(frontalize.PictureError, match=fault) as refusal:
        frontalizer(sample_portrait.turned(40), yaw_degrees=yaw)
    assert refusal.value.status == "bad_yaw"


def test_an_output_without_a_face_fails(frontalizer):
    with pytest.raises(frontalize.PictureError) as refusal:
        with_maps(frontalizer, rgb=90, own=0, mirrored=0)(sample_portrait.turned(40))
    assert refusal.value.status == "implausible"
