"""The README's commands, as they are written, on stand-ins for the user's files."""

import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from face_data import sample_portrait

README = (Path(__file__).parent.parent / "README.md").read_text()
DONE_BY_CI = "python3.14 -m venv", ". .venv", "pip install", "pytest"
# Python's own connections are noted here. Those of libraries in C would go to the proxy.
WATCHER = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        with open({log!r}, "a") as log:
            print(event, arguments, file=log)
sys.addaudithook(watch)
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def commands():
    for line in "".join(blocks("sh")).replace("\\\n", "").splitlines():
        for command in line.split(" && "):
            if not command.startswith(DONE_BY_CI):
                shortened = ["--steps=2"] * ("--steps=" in command) + ["--fit_steps=5"] * (
                    "interpolate" in command
                )
                yield shlex.split(command, comments=True) + shortened
    yield from (["python", "-c", program] for program in blocks("python"))


def test_every_command_works_and_nothing_leaves_the_machine(tmp_path, photo, crop, save, film):
    turned = sample_portrait.turned_crop(40)
    for name in ("photo.jpg", "holiday/a.jpg", "faces/a.jpg", "faces/b.jpg"):
        save(tmp_path / name, photo[:, ::-1])  # Mirrored, or the test people would be trained on.
    for name, step in (("left.jpg", -1), ("right.jpg", 1)):
        save(tmp_path / name, turned[:, ::step])
    film(tmp_path / "clip.mp4", [turned] * 3)
    for person, order in (("Ann", [0, 1, 2]), ("Bo", [2, 1, 0])):
        for number, face in enumerate((crop, turned), 1):
            save(tmp_path / f"lfw/{person}/{person}_000{number}.jpg", np.take(face, order, 2))
    (tmp_path / "lfw/pairs.txt").write_text("2 1\nAnn 1 2\nAnn 1 Bo 1\nBo 1 2\nBo 2 Ann 2\n")
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text(WATCHER.format(log=str(site / "log")))
    (site / "log").touch()

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        environment = os.environ | dict.fromkeys(["http_proxy", "https_proxy"], address)
        environment |= {"PYTHONPATH": str(site), "no_proxy": "", "NO_PROXY": ""}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for command in commands():
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, (command, done.stderr)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert (site / "log").read_text() == ""
    for made in ("out/a.png", "portrait.png", "exports/a/export.json", "report/report.html"):
        assert (tmp_path / made).is_file()


def test_the_trainers_help_has_the_readmes_fine_tuning_command(python):
    (command,) = (x[:-1] for x in commands() if "--init_from=shipped" in x)
    shown = python("-m", "fi_gan.train", "--help").stdout.replace("\\\n", "")
    assert command in map(str.split, shown.splitlines())
