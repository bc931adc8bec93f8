"""The protocols, from their data sets' folders and pair files."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from face_data import multipie, sources, tables
from face_data.errors import UserError
from face_data.labels import FRONT, Label
from face_eval.trials import Protocol, Trial

# Each protocol, with its data set.
STUDIO_PROTOCOLS = {
    "multipie_setting1": "multipie",
    "multipie_setting2": "multipie",
    "london": "london",
    "pointing04": "pointing04",
}
DATASETS = STUDIO_PROTOCOLS | {"lfw": "lfw", "cfp_ff": "cfp", "cfp_fp": "cfp"}
GALLERY_LIGHT = 6
_GALLERY_SITTINGS = {"london": "neutral", "pointing04": "1"}
_CFP_LAYOUT = "Protocol/Pair_list_F.txt, Pair_list_P.txt and Split/{FF,FP}/01/{same,diff}.txt"


def read(name: str, source: Path, gallery_light: int = GALLERY_LIGHT) -> Protocol:
    if name not in DATASETS:
        raise UserError(f"{name} is no protocol; choose from {', '.join(DATASETS)}")
    dataset = DATASETS[name]
    labels = sources.scan(dataset, source)[0]
    if dataset == "multipie":
        labels = multipie.split(labels, int(name[-1]), test=True)
        return _identification(
            name, labels, lambda x: multipie.session_and_light(x)[1] == gallery_light
        )
    if dataset in _GALLERY_SITTINGS:
        return _identification(name, labels, lambda x: x.sitting == _GALLERY_SITTINGS[dataset])
    pictures = _Pictures(source, labels)
    trials = _lfw(source, pictures) if dataset == "lfw" else _cfp(source, pictures, name[-2:])
    return Protocol(name, dataset, labels, list(trials), frontal_references=name == "cfp_fp")


def _identification(
    name: str, labels: dict[Path, Label], fits: Callable[[Label], bool]
) -> Protocol:
    """The gallery has each person's earliest frontal picture that `fits`; the rest are probes."""
    gallery: dict[str, Path] = {}
    for path, label in sorted(labels.items(), key=lambda item: item[1].sitting):
        if label.view == FRONT and fits(label):
            gallery.setdefault(label.person, path)
    if lacking := sorted({label.person for label in labels.values()} - gallery.keys()):
        print(f"Not scored, for want of a gallery picture: {', '.join(lacking)}", file=sys.stderr)
    trials = [
        Trial(path, gallery[label.person])
        for path, label in labels.items()
        if gallery.get(label.person, path) != path
    ]
    return Protocol(name, DATASETS[name], labels, trials, tuple(gallery.values()))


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


def _lfw(source: Path, pictures: _Pictures) -> Iterator[Trial]:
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


def _cfp(source: Path, pictures: _Pictures, views: str) -> Iterator[Trial]:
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
