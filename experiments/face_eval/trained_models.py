"""A model under test, and what it has seen."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from face_core import exports
from face_data.base import cli
from face_data.base.errors import PictureError, UserError
from face_data.base.precisions import FLOAT32
from face_data.faces import FaceFinder, alignment
from face_data.faces.model import FaceModel, HeadModel
from face_data.media import images
from face_data.prepared.seen import Seen
from fi_gan import loading
from frontalize import models
from frontalize.pipeline import Frontalizer
from frontalize.requests import Sighting

NONE = "none"


@dataclass(frozen=True)
class TrainedModel:
    """With neither a network nor stored outputs, raw pictures alone are scored."""

    name: str
    frontalize: FaceModel | HeadModel | None
    provenance: dict[str, Any]
    stored: dict[PurePath, Path] = field(default_factory=dict)  # By their names, less the suffix.

    @property
    def has_outputs(self) -> bool:
        return bool(self.frontalize or self.stored)

    @functools.cached_property
    def seen(self) -> Seen:
        return Seen(self.provenance)

    @property
    def experts(self) -> list[str]:
        """The fingerprints of the recognisers that it was trained against."""
        return loading.experts_of(self.provenance)

    def faces(
        self, finder: FaceFinder, sightings: Sequence[Sighting], names: Sequence[str]
    ) -> list[np.ndarray | None]:
        """Its 128 px output for each picture. `names` are their paths in the data set."""
        if self.frontalize:
            return [
                x.frontal for x in Frontalizer(self.frontalize, None, finder).results(sightings)
            ]
        return [self._stored_face(finder, PurePath(name).with_suffix("")) for name in names]

    def _stored_face(self, finder: FaceFinder, name: PurePath) -> np.ndarray | None:
        try:
            return alignment.centre(finder(self.stored[name], centred=True).crop)
        except KeyError, PictureError:
            return None


def load(name: str) -> TrainedModel:
    """`shipped`, `none`, an export, or a folder of another method's outputs.

    Networks run in float32, so that no score depends on the CPU.
    """
    if name == NONE:
        return TrainedModel(name, None, {})
    if name == loading.SHIPPED:
        return TrainedModel(name, models.shipped(FLOAT32), loading.record_of(None))
    folder = cli.path(name)
    if folder.is_dir() and not exports.FORMAT.holds(folder) and (stored := _pictures(folder)):
        return TrainedModel(name, None, {}, stored)
    return TrainedModel(name, exports.load(folder).best, exports.FORMAT.read(folder))


def _pictures(folder: Path) -> dict[PurePath, Path]:
    stored: dict[PurePath, Path] = {}
    for path in images.find(folder):
        if (other := stored.setdefault(path.relative_to(folder).with_suffix(""), path)) != path:
            raise UserError(f"{other} and {path} are outputs for one picture; keep one of them")
    return stored
