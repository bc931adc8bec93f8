import pytest

from face_data.base import storage
from face_data.base.errors import UserError


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(TypeError), storage.replacing(tmp_path / "a") as file:
        file.writelines([b"new", None])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_later_format_is_refused(tmp_path):
    storage.Format("a run", "run.json", 2).write(tmp_path, {})
    with pytest.raises(UserError, match="format version 2"):
        storage.Format("a run", "run.json", 1).read(tmp_path)
