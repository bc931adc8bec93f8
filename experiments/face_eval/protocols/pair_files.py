"""LFW's and CFP's own lists of the pairs to verify."""

import re
from collections.abc import Iterator
from pathlib import Path

from face_data.base import tables
from face_data.base.errors import UserError
from face_data.datasets.labels import Label
from face_eval.protocols.trials import Trial

_CFP_LAYOUT = "Protocol/Pair_list_F.txt, Pair_list_P.txt and Split/{FF,FP}/01/{same,diff}.txt"


class _Pictures:
    """Finds what a pair file names, by person, view and number, whatever its suffix."""

    def __init__(self, source: Path, labels: dict[Path, Label]) -> None:
        self._source, self._paths = source, dict[tuple[str, str, int], Path]()
        for path, label in labels.items():
            name = tables.key(label.person), label.view, int(path.stem.rpartition("_")[2])
            if (other := self._paths.setdefault(name, path)) != path:
                raise UserError(f"{other} and {path} are one picture; give a folder with one copy")

    def __call__(self, where: str, person: str, number: str, view: str = "") -> Path:
        if path := self._paths.get((tables.key(person), view, int(number))):
            return path
        raise UserError(f"{where}: {self._source} lacks {view or 'picture'} {number} of {person}")


def lfw(source: Path, labels: dict[Path, Label]) -> Iterator[Trial]:
    pictures = _Pictures(source, labels)
    file = _find(source, "pairs.txt", "pairs.txt beside the pictures' folder")
    (where, header), *lines = _fields(file)
    if len(header) != 2 or not tables.is_number("".join(header)):
        raise UserError(f"{where}: expected the numbers of folds and of pairs, such as '10 300'")
    folds, size = map(int, header)
    if len(lines) != 2 * folds * size or not lines:
        raise UserError(f"{file} announces {2 * folds * size} pairs and has {len(lines)}")
    for index, (where, fields) in enumerate(lines):
        same, expected = (True, "name i j") if index // size % 2 == 0 else (False, "name i name j")
        both = [*fields[:2], fields[0], *fields[2:]] if same else fields
        if len(both) != 4 or not tables.is_number(both[1] + both[3]):
            raise UserError(f"{where}: expected '{expected}'")
        reference, probe = pictures(where, *both[:2]), pictures(where, *both[2:])
        yield Trial(probe, reference, same, index // (2 * size) + 1)


def cfp(source: Path, labels: dict[Path, Label], views: str) -> Iterator[Trial]:
    """`views` is ff or fp."""
    pictures = _Pictures(source, labels)
    references, probes = (
        _cfp_list(_find(source, f"Pair_list_{view}.txt", _CFP_LAYOUT), pictures) for view in views
    )
    split = _find(source, f"Split/{views.upper()}", _CFP_LAYOUT)
    for fold in range(1, 11):
        for kind in ("same", "diff"):
            for where, fields in _fields(_find(split, f"{fold:02}/{kind}.txt", _CFP_LAYOUT)):
                if len(fields) != 2 or fields[0] not in references or fields[1] not in probes:
                    raise UserError(f"{where}: expected two numbers of the pair lists")
                yield Trial(probes[fields[1]], references[fields[0]], kind == "same", fold)


def _cfp_list(file: Path, pictures: _Pictures) -> dict[str, Path]:
    paths = {}
    for where, fields in _fields(file):
        line = " ".join(fields).replace("\\", "/").lower()
        match = re.fullmatch(r"(\d+) (?:.*/)?(\d+)/(frontal|profile)/(\d{1,9})\.\w+", line)
        if not match:
            raise UserError(f"{where}: expected a line like '1 ../Data/Images/001/frontal/01.jpg'")
        paths[match[1]] = pictures(where, match[2], match[4], match[3])
    return paths


def _find(folder: Path, ending: str, layout: str) -> Path:
    """The path that ends so, in any letter case: below the folder, or failing that beside it."""
    pattern = "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in ending)
    for found in (folder.rglob(pattern), folder.resolve().parent.glob(pattern)):
        if path := min(found, default=None):
            return path
    raise UserError(f"{folder} has no {ending}; expected {layout}")


def _fields(file: Path) -> list[tuple[str, list[str]]]:
    """Each line that is not empty: where it is, and its fields."""
    lines = [
        (f"{file}, line {number}", fields)
        for number, line in enumerate(tables.text_lines(file), 1)
        if (fields := re.findall(r'[^\s,;"]+', line))
    ]
    if not lines:
        raise UserError(f"{file} is empty")
    return lines
