import math

import pytest

from face_data.base.errors import UserError
from face_data.datasets import csv_list, registry

POINTS = "x1,y1,x2,y2,x3,y3,x4,y4,x5,y5"


@pytest.fixture
def read(tmp_path):
    for name in ("faces/Ann/1.jpg", "faces/Ann/2.jpg", "faces/Bo é/1.jpg", "1.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def read(text):
        (tmp_path / "list.csv").write_bytes(text.replace("ROOT", str(tmp_path)).encode())
        return {
            path.relative_to(tmp_path).as_posix(): label
            for path, label in csv_list.read(tmp_path / "list.csv").items()
        }

    return read


@pytest.mark.parametrize(
    "text",
    [
        "path,person,yaw\nfaces/Ann/1.jpg,Ann,0\nfaces/Ann/2.jpg,Ann,-42.5\nfaces/Bo é/1.jpg,Bo,\n",
        "\ufeffPath;Person;Yaw\r\nfaces\\Ann\\1.jpg;Ann;0\r\n;;\r\n\r\n"
        "FACES\\ann\\2.JPG;ANN ;-42,5\r\n.\\faces\\Bo e\u0301\\1.jpg;Bo;N/A\r\n",
        "My faces\n\nsubject\tnote\tfile\tyaw (deg)\nAnn\t\tC:\\Users\\me\\faces\\Ann\\1.jpg\t0°\n"
        'Ann\t"two\nlines"\tC:\\Users\\me\\faces\\Ann\\2.jpg\t\u221242.5\n'
        "Bo\t\tC:\\Users\\me\\faces\\Bo é\\1.jpg\n",
        'path, person, yaw\nROOT/faces/Ann/1.jpg, "Ann" , +0\n# A note.\n'
        "faces/Ann/2.jpg,Ann,-42.5\npath, person, yaw\n"
        "faces/Ann/2.jpg,Ann,-42.5\nfaces/Bo é/1.jpg,Bo,,\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(read, text):
    labels = read(text)
    assert list(labels) == ["faces/Ann/1.jpg", "faces/Ann/2.jpg", "faces/Bo é/1.jpg"]
    assert [x.person for x in labels.values()] == ["Ann", "Ann", "Bo"]
    yaws = [x.yaw_degrees for x in labels.values()]
    assert yaws == pytest.approx([0, -42.5, math.nan], nan_ok=True)


def test_people_whose_names_differ_stay_apart(read):
    labels = read("path,person\nfaces/Ann/1.jpg,1_11\nfaces/Ann/2.jpg,11_1\n")
    assert [x.person for x in labels.values()] == ["1_11", "11_1"]


def test_a_session_needs_two_pictures(read):
    labels = read("path,person,sitting\nfaces/Ann/1.jpg,a,x\nfaces/Ann/2.jpg,a,X\n1.jpg,b,x\n")
    assert [x.session for x in labels.values()] == ["x", "x", ""]


def test_landmarks_are_read_in_order(read):
    labels = read(f"path,person,{POINTS}\n1.jpg,a,1,2,3,4,5,6,7,8,9,10.5\nfaces/Ann/1.jpg,b\n")
    assert [x.points for x in labels.values()] == [(1, 2, 3, 4, 5, 6, 7, 8, 9, 10.5), ()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.jpg,Ann\n", "no header line with the columns path and person"),
        ("path,person\n", "lists no pictures"),
        ("path,person,person\n1.jpg,a,b\n", "two columns are named person"),
        ("path,person\n1.jpg,\n", "line 2: a path and a person"),
        ("path,person,yaw\n1.jpg,Ann,left\n", "line 2: yaw is 'left'"),
        ("path,person,yaw\n1.jpg,Ann,12,5\n", "line 2: more cells than columns"),
        ("path,person,yaw\n1.jpg,Ann,345\n", "not from -180 to 180"),
        ("path;person;x1\n1.jpg;Ann;1,234\n", "thousands or decimals"),
        ("path,person,x1,y1\n1.jpg,Ann,1,2\n", "landmarks need all"),
        ("path,person\n1.jpg,Ann\n\n1.JPG,Bo\n", "line 4: 1.JPG is listed twice"),
        ('path,person\n1.jpg,"Ann\n2.jpg,Bo\n', "line 2: a quote is out of place"),
        ("path,person\nelsewhere/1.jpg,Ann\n", "nor does any other"),
    ],
)
def test_an_ambiguous_list_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_a_folder_is_no_list(tmp_path):
    with pytest.raises(UserError, match="expected a CSV file"):
        registry.scan("csv", tmp_path)


def test_three_decimals_are_ambiguous_unless_other_cells_have_decimals(tmp_path):
    def read(first, second):
        names = [f"{axis}{number}" for number in range(1, 6) for axis in "xy"]
        lines = ["path", "person", *names], ["a.jpg", "a", first, second, *"3" * 8]
        (tmp_path / "list.csv").write_text("\n".join(map(",".join, lines)))
        return csv_list.read(tmp_path / "list.csv")[tmp_path / "a.jpg"].points[0]

    (tmp_path / "a.jpg").touch()
    assert read("1.221", "310.500") == 1.221
    with pytest.raises(UserError, match=r"line 2: x1 is 1\.221, which may have thousands"):
        read("1.221", "310")
