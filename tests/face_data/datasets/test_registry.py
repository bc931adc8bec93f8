from dataclasses import astuple

import numpy as np
import pytest
from scipy.io import savemat

from face_data.base.errors import UserError
from face_data.datasets import registry
from face_data.datasets.labels import Label


@pytest.mark.parametrize(
    ("dataset", "name", "label"),
    [
        ("london", "neutral_front/001_03.jpg", Label("001", "front", "neutral", 0)),
        (
            "london",
            "x/smiling_left_profile/012_06.jpg",
            Label("012", "left_profile", "smiling", -90),
        ),
        ("pointing04", "Person03/person03246+0+0.jpg", Label("03", "front", "2", 0)),
        (
            "pointing04",
            "Person03/person03117-30-45.jpg",
            Label("03", "tilt-30_pan-45", "1", 45, -30),
        ),
        ("lfw", "lfw/Ann_Lee/Ann_Lee_0002.jpg", Label("Ann_Lee")),
        ("cfp", "Data/Images/007/profile/04.jpg", Label("007", "profile")),
        (
            "multipie",
            "session02/multiview/007/01/11_0/007_02_01_110_19.png",
            Label("007", "110", "02_19", -90),
        ),
        ("multipie", "346_04_01_051_06_cropped.png", Label("346", "front", "04_06", 0)),
        ("folder", "2020/Ann/1.JPG", Label("Ann")),
        ("folder", "Bo.Ray.png", Label("Bo.Ray")),
    ],
)
def test_labels_come_from_the_path(tmp_path, dataset, name, label):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).touch()
    labels, skipped = registry.scan(dataset, tmp_path)
    assert (list(labels), skipped) == ([tmp_path / name], [])
    # As tuples, in which an unknown yaw equals itself.
    assert astuple(labels[tmp_path / name]) == astuple(label)


def test_a_wrong_folder_gets_the_expected_layout(tmp_path):
    (tmp_path / "me.jpg").touch()
    with pytest.raises(UserError, match=r"expected neutral_front/001_03\.jpg"):
        registry.scan("london", tmp_path)


def test_300w_lp_takes_its_yaw_from_the_mat_file(tmp_path):
    path = tmp_path / "300W_LP/HELEN_Flip/HELEN_1269874180_1_12.jpg"
    path.parent.mkdir(parents=True)
    path.touch()
    with pytest.raises(UserError, match=r"1_12\.mat should hold"):
        registry.scan("300w_lp", tmp_path)
    savemat(path.with_suffix(".mat"), {"Pose_Para": [[0.1, np.pi / 4, 0.2, 0, 0, 0, 1]]})
    assert registry.scan("300w_lp", tmp_path)[0] == {
        path: Label("HELEN_1269874180_1", "", "flipped", -45)
    }
