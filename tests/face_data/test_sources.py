import pytest

from face_data import sources
from face_data.errors import UserError
from face_data.sources import Label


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
        ("pointing04", "Person03/person03117-30-45.jpg", Label("03", "tilt-30_pan-45", "1", 45)),
        ("lfw", "lfw/Ann_Lee/Ann_Lee_0002.jpg", Label("Ann_Lee")),
        ("cfp", "Data/Images/007/profile/04.jpg", Label("007", "profile")),
        ("folder", "2020/Ann/1.JPG", Label("Ann")),
        ("folder", "Bo.Ray.png", Label("Bo.Ray")),
    ],
)
def test_labels_come_from_the_path(tmp_path, dataset, name, label):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).touch()
    assert sources.scan(dataset, tmp_path) == ({tmp_path / name: label}, [])


def test_a_wrong_folder_gets_the_expected_layout(tmp_path):
    (tmp_path / "me.jpg").touch()
    with pytest.raises(UserError, match=r"expected neutral_front/001_03\.jpg"):
        sources.scan("london", tmp_path)
