"""Multi-PIE's file names, and the two settings of the FI-GAN paper."""

import re
from pathlib import Path

from face_data.base.errors import UserError
from face_data.datasets.labels import FRONT, Label

_CAMERAS = "110 120 090 080 130 140 051 050 041 190 200 010 240"
CAMERA_YAWS = dict(zip(_CAMERAS.split(), range(-90, 91, 15), strict=True))
# Recording 01 is each session's neutral one. Cropping tools add a suffix, such as _cropped.
PATTERN = (
    rf"(?P<person>\d{{3}})_(?P<session>0[1-4])_01_(?P<camera>{'|'.join(CAMERA_YAWS)})"
    r"_(?P<light>[01]\d)(_[a-z]\w*)?\.\w+"
)
_LAST_SESSION = {1: 1, 2: 4}  # By setting.
_LAST_TRAINING_PERSON = {1: 150, 2: 200}


def label(match: re.Match[str], _: Path) -> Label:
    yaw = CAMERA_YAWS[match["camera"]]
    session = f"{match['session']}_{match['light']}"
    return Label(match["person"], match["camera"] if yaw else FRONT, session, yaw)


def session_and_light(label: Label) -> tuple[int, int]:
    session, light = label.session.split("_")
    return int(session), int(light)


def split(labels: dict[Path, Label], setting: int, *, test: bool) -> dict[Path, Label]:
    """The training or the test pictures of Setting 1 or 2."""
    last, paths = _LAST_TRAINING_PERSON[setting], dict[Label, Path]()
    for path, x in labels.items():
        if session_and_light(x)[0] <= _LAST_SESSION[setting] and (int(x.person) > last) == test:
            if x in paths:
                raise UserError(f"{paths[x]} and {path} are one shot; give a folder with one copy")
            paths[x] = path
    if not paths:
        part, ids = ("test", "above") if test else ("training", "up to")
        raise UserError(f"none of Setting {setting}'s {part} people (ids {ids} {last}) is there")
    return {path: x for x, path in paths.items()}
