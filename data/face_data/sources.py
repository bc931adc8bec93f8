"""The data sets that `prepare` reads, as their publishers lay them out."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from face_data import pictures
from face_data.errors import UserError


@dataclass(frozen=True)
class Label:
    """What a data set says about one picture."""

    person: str
    view: str = ""
    # One person's pictures under the same light and expression. Empty outside a studio.
    sitting: str = ""
    yaw_degrees: float = math.nan


FRONT = "front"  # The view that the others of its sitting are turned into.


@dataclass(frozen=True)
class Source:
    layout: str
    pattern: str  # Matches the end of a picture's path, from below the folder that was given.
    label: Callable[[re.Match[str]], Label]
    centred: bool = True  # Each picture is known to show its person near the middle.
    identities: str = ""  # A file that may give each picture's person, as `picture person`.


def _london(match: re.Match[str]) -> Label:
    view = match["view"].lower()
    side, _, turn = view.partition("_")
    yaw = {"": 0, "3quarter": 45, "profile": 90}[turn] * (-1 if side == "left" else 1)
    return Label(match["person"], view, match["expression"].lower(), yaw)


def _pointing04(match: re.Match[str]) -> Label:
    tilt, pan = int(match["tilt"]), int(match["pan"])
    view = FRONT if tilt == pan == 0 else f"tilt{tilt:+}_pan{pan:+}"
    return Label(match["person"], view, match["series"], -pan)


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
        lambda match: Label(match["person"]),
    ),
    "cfp": Source(
        "Data/Images/001/frontal/01.jpg, Data/Images/001/profile/01.jpg, ...",
        r"(?P<person>\d+)/(?P<view>frontal|profile)/\d+\.\w+",
        lambda match: Label(match["person"], match["view"].lower()),
    ),
    "celeba": Source(
        "img_align_celeba/000001.jpg, ...",
        r"(?P<number>\d{6})\.\w+",
        lambda match: Label(f"picture{match['number']}"),
        identities="identity_CelebA.txt",
    ),
    "folder": Source(
        "PERSON/photo.jpg or PERSON.jpg",
        r"(?P<folder>[^/]+)/[^/]+|^(?P<stem>[^/]+)\.\w+",
        lambda match: Label(match["folder"] or match["stem"]),
        centred=False,
    ),
}


def scan(dataset: str, folder: Path) -> tuple[dict[Path, Label], list[Path]]:
    """The pictures of a data set with their labels, and those that do not fit its layout."""
    source = SOURCES[dataset]
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder")
    pattern = re.compile(f"(?:^|/)(?:{source.pattern})$", re.IGNORECASE)
    labels, strays = {}, []
    for path in pictures.find(folder):
        if match := pattern.search(path.relative_to(folder).as_posix()):
            labels[path] = source.label(match)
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
