"""Identification on a user's own folder or list."""

import math
from collections import defaultdict
from pathlib import Path

from face_data.base import parallel
from face_data.base.errors import PictureError, UserError
from face_data.datasets.labels import Label
from face_data.faces import FaceFinder

GALLERY, PROBE = "gallery", "probe"


def gallery(labels: dict[Path, Label], finder: FaceFinder) -> list[Path]:
    """Those with that role. Anyone else gets their least turned picture that has no role."""
    for path, label in labels.items():
        if label.role not in ("", GALLERY, PROBE):
            raise UserError(f"{path} has the role {label.role!r}; write {GALLERY} or {PROBE}")
    named = [path for path, label in labels.items() if label.role == GALLERY]
    enrolled, candidates = {labels[path].person for path in named}, defaultdict(list)
    for path, label in labels.items():
        if not label.role and label.person not in enrolled:
            candidates[label.person].append(path)

    def turn(path: Path) -> float:
        try:
            return abs(finder(path, points=labels[path].points).yaw_degrees)
        except PictureError:
            return math.inf

    def least_turned(paths: list[Path]) -> Path:
        return min(paths, key=turn) if paths[1:] else paths[0]

    return named + list(parallel.ordered_map(least_turned, candidates.values()))
