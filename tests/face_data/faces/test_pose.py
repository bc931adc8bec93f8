import math
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_data.base.errors import UserError
from face_data.faces import pose, six_point
from face_data.media import images


@pytest.mark.parametrize("degrees", [-60, -20, 0, 35, 75])
def test_six_points_give_the_yaw_that_they_were_projected_at(degrees):
    nose = [0, 35, -25]
    turned = Rotation.from_euler("y", -degrees, degrees=True).apply([*six_point.MEAN_FACE, nose])
    placed = turned + np.array([0, -30, 230])
    pixels = 160 * placed[:, :2] / placed[:, 2:]
    assert np.sign(turned[6, 0]) == np.sign(degrees)  # Positive is to the picture's right.
    assert six_point.yaw_degrees(pixels[:6], pixels[6, 0]) == pytest.approx(degrees, abs=0.1)


def test_a_missing_package_or_model_is_named(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="--face_landmarker"):
        pose.Pose("six_point")
    with pytest.raises(UserError, match=r"no such file; get face_landmarker\.task"):
        pose.Pose("six_point", tmp_path / "model.task")
    (tmp_path / "model.task").touch()
    monkeypatch.setitem(sys.modules, "mediapipe", None)
    with pytest.raises(UserError, match=r"\.\[mediapipe\]"):
        pose.Pose("six_point", tmp_path / "model.task")


def test_mediapipe_reads_turned_heads(london, asset, finder):
    pytest.importorskip("mediapipe")
    estimate = pose.Pose("six_point", asset("models/face_landmarker.task"))
    for view, degrees in (("left_3quarter", -45), ("front", 0), ("right_3quarter", 45)):
        paths = sorted((london / f"neutral_{view}").glob("*.jpg"))[:30]
        yaws = [estimate(finder(images.read(path)).crop) for path in paths]
        assert np.median(yaws) == pytest.approx(degrees, abs=15)
    assert math.isnan(estimate(np.zeros((160, 160, 3), np.uint8)))


@pytest.mark.parametrize("labels", [[-45, 60, -90], [0.79, -1.05, 1.57]])
def test_labels_of_another_sign_or_unit_are_refused(labels):
    pose.require_agreement([45, -60, 90], [50, -55, 85])
    with pytest.raises(UserError, match="Give degrees, positive"):
        pose.require_agreement(labels, [50, -55, 85])
