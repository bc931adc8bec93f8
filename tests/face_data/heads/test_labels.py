import cv2
import numpy as np
import pytest

from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.heads.labels import GRID, labelled
from face_data.heads.mediapipe_labeller import MediaPipeLabeller
from face_data.media import images
from face_data.prepared import head_features
from frontalize import models


@pytest.fixture(params=["shipped", "mediapipe"])
def label(request, asset, finder):
    names = "face_landmarker.task", "selfie_segmentation.tflite"
    if request.param == "shipped":
        labeller = models.labeller()
    else:
        labeller = MediaPipeLabeller(*(asset(f"models/{name}") for name in names))

    def call(picture):
        face = finder(picture)
        head = face.surroundings.head(face.yaw_degrees)
        return labelled(labeller, head, face.points, face.yaw_degrees, face.pitch_degrees)

    return call


def test_a_frontal_head_has_a_matte_and_a_nose_that_stands_out(label):
    head = label(sample_portrait.turned(0))
    assert head.pose.is_frontal
    assert head.pixels[90, 80, 3] > 240 > 15 > head.pixels[60, 5, 3]
    nose, eye, ear = head.geometry.depth[[92, 72, 85], [80, 62, 38]]
    assert nose - 8 > eye > ear + 15


@pytest.mark.parametrize("step", [1, -1])
def test_a_turned_heads_flow_leads_from_the_frontal_nose_to_its_own(label, london, step):
    head = label(images.read(london / "neutral_right_3quarter/001_04.jpg")[:, ::step])
    places = GRID + cv2.resize(head.geometry.flow[..., :2], (160, 160))
    x, y = np.rint(label(images.read(london / "neutral_front/001_03.jpg")).points[2]).astype(int)
    assert head.points[2, 0] > x + 15  # It is stored pointing right.
    assert places[y, x] == pytest.approx(head.points[2], abs=5)


def test_a_head_is_stored_whole():
    head = sample_portrait.head()
    features = {k: x if isinstance(x, list) else [x] for k, x in head_features.encode(head).items()}
    stored = head_features.decode(features)
    assert np.array_equal(stored.pixels, head.pixels)
    assert stored.pose == head.pose
    assert all(
        np.abs(a - b).max() < 0.1 for a, b in zip(stored.geometry, head.geometry, strict=True)
    )


def test_the_straightened_crop_keeps_its_face_in_place(crop, finder):
    straightened, depth = sample_portrait.head().straightened_crop(crop)
    before, after = (finder.read_aligned(alignment.centre(x)).points for x in (crop, straightened))
    assert after == pytest.approx(before, abs=5)
    assert np.unravel_index(depth.argmax(), depth.shape) == pytest.approx((82, 80), abs=6)


def test_a_file_that_is_not_mediapipes_is_refused(tmp_path):
    (path := tmp_path / "a.task").write_text("no model")
    with pytest.raises(UserError, match="is not MediaPipe's Face Landmarker"):
        MediaPipeLabeller(path, path)
