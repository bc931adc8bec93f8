"""What a frontalizing model takes and gives. docs/export.md has the details."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from face_data.faces.alignment import ALIGNED

# (n, 128, 128, 3) uint8 aligned faces and their (n,) signed yaws -> frontal faces like them.
FaceModel = Callable[[np.ndarray, np.ndarray], np.ndarray]


class HeadMaps(NamedTuple):
    """(160, 160, channels) float32. All but the matte are of the frontal head."""

    rgb: np.ndarray  # From 0 to 255.
    alpha: np.ndarray  # The chance that a pixel is the person's.
    flow: np.ndarray  # From each pixel to its place in the input.
    own: np.ndarray  # The share of a pixel that is taken from that place,
    mirrored: np.ndarray  # and the share that is taken from its mirror pixel's.
    depth: np.ndarray  # In pixels, towards the camera from the eyes.
    matte: np.ndarray  # The chance that a pixel of the input is the person's.


@dataclass(frozen=True)
class HeadModel:
    """(n, 160, 160, 4) uint8 heads and their signed yaws -> the maps of each."""

    run: Callable[[np.ndarray, np.ndarray], Mapping[str, np.ndarray]]

    def __call__(self, heads: np.ndarray, yaw_degrees: np.ndarray) -> list[HeadMaps]:
        maps = self.run(heads, yaw_degrees)
        return [HeadMaps(**{name: x[i] for name, x in maps.items()}) for i in range(len(heads))]


@dataclass(frozen=True)
class Model:
    """The signatures of an export, or of a network in memory."""

    faces: FaceModel
    heads: HeadModel | None = None  # Only the warp generator has this.
    crop: str = ALIGNED  # How the faces that it was trained on were cut.

    def __call__(self, faces: np.ndarray, yaw_degrees: np.ndarray) -> np.ndarray:
        return self.faces(faces, yaw_degrees)

    @property
    def best(self) -> FaceModel | HeadModel:
        return self.heads or self


def crop_of(record: Mapping[str, Any]) -> str:
    """From the manifest of a run or an export. Those of format 1 name none."""
    return str(record.get("crop", ALIGNED))
