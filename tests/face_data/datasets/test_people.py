import pytest

from face_data.base.errors import UserError
from face_data.datasets import people

EVERYONE = ["003", "004", "Ann_Lee", "Bo_Ray"]


def listed(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return people.listed(tmp_path / "list.csv", "folder", EVERYONE)


@pytest.mark.parametrize(
    "text",
    [
        "dataset,person\nfolder,003\nfolder,Ann_Lee\nlondon,004\n",
        "\ufeffDataset;Person\r\nFolder;3\r\n;\r\nFOLDER;ann lee\r\n",
        'Test people\n\nperson, note, dataset\n3.0, , folder\n "Ann_Lee", x, folder',
        "dataset\tperson\nfolder\t003\ndataset\tperson\nfolder\tAnn_Lee\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert listed(tmp_path, text) == {"003", "Ann_Lee"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("folder,003\n", "no header"),
        ("dataset,person\nfolder,003\nfodler,004\n", "line 3"),
        ("dataset,person\nfolder,003\nfolder\n", "line 3"),
        ("dataset,person\nlondon,003\n", "names nobody"),
        ("dataset,person\nfolder,003\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_list_that_could_let_test_people_in_is_refused(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        listed(tmp_path, content)


def test_a_name_that_matches_nobody_is_shown(tmp_path, capsys):
    assert listed(tmp_path, "dataset,person\nfolder,003\nfolder,Ann_Lea\n") == {"003"}
    assert "not in this set: annlea" in capsys.readouterr().err
