import os
import shutil
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
OFFLINE = """
import socket, sys
from importlib.metadata import distributions
socket.socket.connect = socket.getaddrinfo = None
(wheel,) = distributions(path=["site"])
main = wheel.entry_points["frontalize"].load()
import face_data, fi_gan
assert all("site" in package.__file__.split("/") for package in (face_data, fi_gan))
main()
"""


def test_a_wheel_runs_the_demo_outside_the_checkout(python, tmp_path):
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "runs", "prepared", "exports")
    shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, tmp_path / "source")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert not (tmp_path / "site/data").exists()
    assert (tmp_path / "site/began_slerp/weights/began.npz").is_file()
    assert (tmp_path / "site/face_eval/reports/templates/page.html").is_file()
    assert len(list((tmp_path / "site/face_eval/ablations").glob("*.flags"))) == 7
    assert (tmp_path / "site/frontalize/py.typed").is_file()
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = python("-c", OFFLINE, "--demo", "--output_dir=out", cwd=tmp_path, env=environment)
    assert done.stderr == ""
    assert "turned on its own depth map" in done.stdout
    pictures = {path.name for path in (tmp_path / "out").glob("*.png")}
    assert pictures == {"synthetic_turn.png", "before_after.png"}
