"""The data sets that `prepare` reads, as their publishers lay them out."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from face_data.base.errors import UserError
from face_data.datasets import csv_list, multipie
from face_data.datasets.labels import FRONT, Label
from face_data.media import images

LIST = "csv"
USERS_OWN = (LIST, "folder")  # These may hold any other set's people.


@dataclass(frozen=True)
class Source:
    layout: str
    pattern: str = ""  # Matches the end of a picture's path, from below the folder that was given.
    label: Callable[[re.Match[str], Path], Label] | None = None  # None where a list gives them.
    centred: bool = True  # Each picture is known to show its person near the middle.
    identities: str = ""  # A file that may give each picture's person, as `picture person`.


def _london(match: re.Match[str], _: Path) -> Label:
    view = match["view"].lower()
    side, turn = view.partition("_")[::2]
    yaw = {"": 0, "3quarter": 45, "profile": 90}[turn] * (-1 if side == "left" else 1)
    return Label(match["person"], view, match["expression"].lower(), yaw)


def _pointing04(match: re.Match[str], _: Path) -> Label:
    tilt, pan = int(match["tilt"]), int(match["pan"])
    view = FRONT if tilt == pan == 0 else f"tilt{tilt:+}_pan{pan:+}"
    return Label(match["person"], view, match["series"], -pan, tilt)


def _300w_lp(match: re.Match[str], path: Path) -> Label:
    """Each photo was turned to several yaws. A photo counts as a person: the set names nobody."""
    from scipy.io import loadmat, matlab

    file = path.with_suffix(".mat")
    try:
        yaw = loadmat(str(file), variable_names=["Pose_Para"])["Pose_Para"].flat[1]
    except (OSError, ValueError, KeyError, IndexError, matlab.MatReadError) as error:
        raise UserError(f"{file} should hold its picture's Pose_Para: {error}") from None
    return Label(
        match["person"], "", "flipped" if match["flip"] else "original", -math.degrees(yaw)
    )


SOURCES = {
    "london": Source(
        "neutral_front/001_03.jpg, smiling_left_profile/001_06.jpg, ...",
        r"(?P<expression>neutral|smiling)_(?P<view>front|(left|right)_(3quarter|profile))"
        r"/(?P<person>\d+)_\d+\.\w+",
        _london,
    ),
    "pointing04": Source(
        "Person01/person01146+0+0.jpg, ...",
        r"person(ne)?(?P<person>\d\d)(?P<series>\d)\d\d(?P<tilt>[+-](0|15|30))(?P<pan>[+-]\d+)\.\w+",
        _pointing04,
    ),
    "lfw": Source(
        "Aaron_Eckhart/Aaron_Eckhart_0001.jpg, ...",
        r"(?P<person>[^/]+)/(?P=person)_\d{4}\.\w+",
        lambda match, _: Label(match["person"]),
    ),
    "cfp": Source(
        "Data/Images/001/frontal/01.jpg, Data/Images/001/profile/01.jpg, ...",
        r"(?P<person>\d+)/(?P<view>frontal|profile)/\d+\.\w+",
        lambda match, _: Label(match["person"], match["view"].lower()),
    ),
    "scut": Source(
        "Images/AF1.jpg, Images/CM750.jpg, ...",
        r"(?P<person>[AC][FM]\d+)\.\w+",
        lambda match, _: Label(match["person"].upper()),
    ),
    "celeba": Source(
        "img_align_celeba/000001.jpg, ...",
        r"(?P<number>\d{6})\.\w+",
        lambda match, _: Label(f"picture{match['number']}"),
        identities="identity_CelebA.txt",
    ),
    "multipie": Source(
        "session01/multiview/001/01/05_1/001_01_01_051_06.png, or such names in any folders",
        multipie.PATTERN,
        multipie.label,
    ),
    "300w_lp": Source(
        "AFW/AFW_134212_1_0.jpg, HELEN_Flip/HELEN_1269874180_1_0.jpg, ..., each with its .mat file",
        r"(AFW|HELEN|IBUG|LFPW)(?P<flip>_Flip)?/(?P<person>[^/]+)_\d+\.\w+",
        _300w_lp,
    ),
    LIST: Source("a CSV file with the columns path and person", centred=False),
    "folder": Source(
        "PERSON/photo.jpg or PERSON.jpg",
        r"(?P<folder>[^/]+)/[^/]+|^(?P<stem>[^/]+)\.\w+",
        lambda match, _: Label(match["folder"] or match["stem"]),
        centred=False,
    ),
}


def scan(dataset: str, folder: Path) -> tuple[dict[Path, Label], list[Path]]:
    """The pictures of a data set with their labels, and those that do not fit its layout."""
    source = SOURCES[dataset]
    if source.label is None:
        if folder.is_dir():
            raise UserError(f"{folder} is a folder; expected {source.layout}")
        return csv_list.read(folder), []
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder; expected one with {source.layout}")
    pattern = re.compile(f"(?:^|/)(?:{source.pattern})$", re.IGNORECASE)
    labels, strays = {}, []
    for path in images.find(folder):
        if match := pattern.search(path.relative_to(folder).as_posix()):
            labels[path] = source.label(match, path)
        else:
            strays.append(path)
    if not labels:
        raise UserError(f"{folder} holds no {dataset} pictures; expected {source.layout}")
    if source.identities and (file := next(folder.rglob(source.identities), None)):
        people = _read_identities(file)
        labels = {path: Label(people.get(path.stem, x.person)) for path, x in labels.items()}
    return labels, strays


def _read_identities(file: Path) -> dict[str, str]:
    text = file.read_text("utf-8-sig", errors="replace")
    if not (people := dict(re.findall(r"(\d{6})\.\w+\W+(\d+)", text))):
        raise UserError(f"{file} has no lines like '000001.jpg 2880'")
    return people
