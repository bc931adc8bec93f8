"""The protocols, from their data sets' folders and pair files."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from face_data.base.errors import UserError
from face_data.datasets import multipie
from face_data.datasets.labels import FRONT, Label
from face_data.datasets.registry import USERS_OWN, scan
from face_data.faces import FaceFinder
from face_eval.protocols import own_pictures, pair_files
from face_eval.protocols.trials import Protocol, Trial

# Each protocol, with its data set.
STUDIO_PROTOCOLS = {
    "multipie_setting1": "multipie",
    "multipie_setting2": "multipie",
    "london": "london",
    "pointing04": "pointing04",
}
DATASETS = STUDIO_PROTOCOLS | {"lfw": "lfw", "cfp_ff": "cfp", "cfp_fp": "cfp", "cfp_rank1": "cfp"}
DATASETS |= {name: name for name in USERS_OWN}
GALLERY_LIGHT = 6
_GALLERY_SESSIONS = {"london": "neutral", "pointing04": "1"}


def read(
    name: str, source: Path, gallery_light: int = GALLERY_LIGHT, finder: FaceFinder | None = None
) -> Protocol:
    if name not in DATASETS:
        raise UserError(f"{name} is no protocol; choose from {', '.join(DATASETS)}")
    root = source if source.is_dir() else source.parent
    return replace(_read(name, source, gallery_light, finder), root=root)


def _read(name: str, source: Path, gallery_light: int, finder: FaceFinder | None) -> Protocol:
    dataset = DATASETS[name]
    labels = scan(dataset, source)[0]
    if dataset == "multipie":
        labels = multipie.split(labels, int(name[-1]), test=True)
        return _identification(
            name, labels, lambda x: multipie.session_and_light(x)[1] == gallery_light
        )
    if dataset in _GALLERY_SESSIONS:
        return _identification(name, labels, lambda x: x.session == _GALLERY_SESSIONS[dataset])
    if dataset in USERS_OWN:
        return _among(name, labels, own_pictures.gallery(labels, finder or FaceFinder()))
    if name == "cfp_rank1":
        chosen = {("frontal", 1), ("profile", 1), ("profile", 2)}
        labels = {path: x for path, x in labels.items() if (x.view, int(path.stem)) in chosen}
        return _among(name, labels, [path for path, x in labels.items() if x.view == "frontal"])
    trials = (
        pair_files.lfw(source, labels)
        if dataset == "lfw"
        else pair_files.cfp(source, labels, name[-2:])
    )
    return Protocol(name, dataset, labels, list(trials), frontal_references=name == "cfp_fp")


def _identification(
    name: str, labels: dict[Path, Label], fits: Callable[[Label], bool]
) -> Protocol:
    """The gallery has each person's earliest frontal picture that `fits`; the rest are probes."""
    gallery: dict[str, Path] = {}
    for path, label in sorted(labels.items(), key=lambda item: item[1].session):
        if label.view == FRONT and fits(label):
            gallery.setdefault(label.person, path)
    return _among(name, labels, list(gallery.values()))


def _among(name: str, labels: dict[Path, Label], gallery: list[Path]) -> Protocol:
    """Every other picture is a probe."""
    references, enrolled = {labels[path].person: path for path in reversed(gallery)}, set(gallery)
    if lacking := sorted({label.person for label in labels.values()} - references.keys()):
        print(f"Not scored, for want of a gallery picture: {', '.join(lacking)}", file=sys.stderr)
    trials = [
        Trial(path, references[label.person])
        for path, label in labels.items()
        if label.person in references and path not in enrolled
    ]
    return Protocol(name, DATASETS[name], labels, trials, tuple(gallery))
