"""The model under test, and what it has seen."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from face_core import exports
from face_data.base import cli, tables
from face_data.datasets import registry
from face_data.faces import FaceFinder
from face_data.faces.pose import Pose
from fi_gan import loading
from frontalize.pipeline import Frontalizer

NONE = "none"


@dataclass(frozen=True)
class TrainedModel:
    name: str
    frontalize: exports.Model | None  # None scores raw pictures alone.
    provenance: dict[str, Any]

    def trained_on(self, dataset: str, people: Iterable[str], strangers: bool) -> set[str]:
        """Those of a data set's people whom it has seen.

        A plain folder or list may be this data set under another name, so its people count where
        their names match, unless they are declared `strangers`.
        """
        origins = (dataset,) if strangers else (dataset, *registry.USERS_OWN)
        parts = (name.partition("/") for name in self.provenance.get("people", ()))
        seen = {tables.key(person) for origin, _, person in parts if origin in origins}
        return {person for person in people if tables.key(person) in seen}

    def frontalizer(self, pose: Pose, finder: FaceFinder) -> Frontalizer:
        """Without a model, its outputs are its inputs."""
        return Frontalizer(self.frontalize or (lambda faces, _: faces), pose, finder)

    @property
    def experts(self) -> list[str]:
        """The fingerprints of the recognisers that it was trained against."""
        return loading.experts_of(self.provenance)


def load(name: str) -> TrainedModel:
    """`shipped`, `none`, or an export's folder. In float32, so that no score depends on the CPU."""
    if name == NONE:
        return TrainedModel(name, None, {})
    if name == loading.SHIPPED:
        return TrainedModel(name, *loading.shipped())
    folder = cli.path(name)
    return TrainedModel(name, exports.load(folder), exports.FORMAT.read(folder))
