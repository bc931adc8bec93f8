"""A data set given as a CSV list: path and person, and maybe yaw, session and five points."""

import functools
import math
import os
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from face_data.base import tables
from face_data.base.errors import UserError
from face_data.datasets.labels import Label

_POINTS = [f"{axis}{number}" for number in range(1, 6) for axis in "xy"]
_ALIASES = (
    dict.fromkeys(["file", "filename", "filepath", "image", "imagepath"], "path")
    | dict.fromkeys(["identity", "subject"], "person")
    | dict.fromkeys(["yawdegrees", "yawdeg"], "yaw")
    | {"session": "sitting", "role": "role"}
    | {name: name for name in _POINTS}
)
_EMPTY = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}


def read(file: Path) -> dict[Path, Label]:
    """The listed pictures with their labels. Relative paths start from the list's folder."""
    labels = _read(file, ["path", "person"])
    sizes = Counter((x.person, x.session) for x in labels.values())
    return {  # A picture alone in its session has no partner, and counts as any other photo.
        path: x if sizes[x.person, x.session] > 1 else replace(x, session="")
        for path, x in labels.items()
    }


def poses(file: Path) -> dict[Path, Label]:
    """The same for a list that gives points or yaws, and need name nobody."""
    labels = _read(file, ["path"])
    if not any(label.points or not math.isnan(label.yaw_degrees) for label in labels.values()):
        raise UserError(f"{file} gives no yaw, and none of {', '.join(_POINTS)}")
    return labels


def _read(file: Path, required: list[str]) -> dict[Path, Label]:
    lines = list(tables.read(file, required, _ALIASES))
    if not lines:
        raise UserError(f"{file} lists no pictures")
    labels: dict[Path, Label] = {}
    spellings: dict[str, str] = {}
    _require_plain_coordinates(lines)
    paths = _Locator(file.parent).all_of(lines)
    for line, path in zip(lines, paths, strict=True):
        label = _label(line, spellings)
        if not all(line.cells[column] for column in required):
            raise line.error(" and ".join(f"a {x}" for x in required) + " must be given")
        if repr(labels.setdefault(path, label)) != repr(label):  # NaN does not equal itself.
            raise line.error(f"{line.cells['path']} is listed twice, with different labels")
    if not any(map(os.path.isfile, labels)):
        raise lines[0].error(f"{paths[0]} does not exist, nor does any other listed picture")
    return labels


def _require_plain_coordinates(lines: list[tables.Line]) -> None:
    """1.221 may be a thousand and more, unless another cell has that mark before its decimals."""
    for mark in ".,":
        cells = [(x, name) for x in lines for name in _POINTS if mark in x.cells.get(name, "")]
        if cells and all(re.fullmatch(r"-?(1\d|[1-9])[.,]\d{3}", x.cells[n]) for x, n in cells):
            line, name = cells[0]
            raise line.error(
                f"{name} is {line.cells[name]}, which may have thousands or decimals; write "
                "coordinates without a thousands separator, or with other than three decimals"
            )


def _label(line: tables.Line, spellings: dict[str, str]) -> Label:
    if line.surplus:
        raise line.error("more cells than columns; put quotes around a cell that holds a comma")
    person = line.cells.get("person", "")
    yaw, points = _number(line, "yaw"), [_number(line, column) for column in _POINTS]
    if abs(yaw) > 180:
        raise line.error(f"a yaw of {yaw:g} is not from -180 to 180 degrees")
    given = tuple(value for value in points if not math.isnan(value))
    if len(given) not in (0, len(_POINTS)):
        raise line.error(f"landmarks need all of {', '.join(_POINTS)}")
    person = spellings.setdefault(_folded(person), person)
    session, role = (_folded(line.cells.get(name, "")) for name in ("sitting", "role"))
    return Label(person, "", session, yaw, points=given, role=role)


def _number(line: tables.Line, column: str) -> float:
    text = line.cells.get(column, "").replace("\N{MINUS SIGN}", "-").rstrip("° ")
    if text.casefold() in _EMPTY:
        return math.nan
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?", text):
        raise line.error(f"{column} is {text!r}, which is not a number")
    return float(text.replace(",", "."))


def _folded(name: str) -> str:
    """Equal for spellings of one name. Stricter than `tables.key`: 1_11 is not 11_1."""
    name = re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", name)


class _Locator:
    """Finds files by paths that were written on another system."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries = functools.cache(_entries)

    def all_of(self, lines: list[tables.Line]) -> list[Path]:
        written = [PureWindowsPath(os.path.expanduser(line.cells["path"])) for line in lines]
        # Another machine's folders give way to the list's: as few as possible, and equally many for
        # every line, so that no picture is taken for another of the same name.
        foreign = [path for path in written if path.drive and not os.path.exists(path.anchor)]
        depths = range(1, min((len(path.parts) for path in foreign), default=1))
        found = {n: sum(self._find(p.parts[n:]).is_file() for p in foreign) for n in depths}
        dropped = dict.fromkeys(foreign, max(found, key=found.__getitem__, default=1))
        return [self._find(path.parts[dropped.get(path, 0) :]) for path in written]

    def _find(self, parts: tuple[str, ...]) -> Path:
        path = self._folder
        for part in (part.replace("\\", "/") for part in parts):
            if not os.path.exists(path / part):
                part, *others = self._entries(path).get(_caseless(part), [part])
                if others:
                    raise UserError(f"{path} holds {part} and {others[0]}; spell the one you mean")
            path /= part
        return path


def _entries(folder: Path) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        entries.setdefault(_caseless(name), []).append(name)
    return entries


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
