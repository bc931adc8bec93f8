"""Take photos through any model: decode, find the face, align, frontalize."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from face_core import trust
from face_core.exports import Model
from face_data import alignment, parallel, pictures
from face_data.errors import PictureError
from face_data.faces import AlignedFace, FaceFinder
from face_data.pictures import Photo
from face_data.pose import Pose, settled

_BATCH = 8


@dataclass(frozen=True)
class Result:
    frontal: np.ndarray  # (128, 128, 3) uint8 RGB.
    aligned: np.ndarray  # The face that the model was given, likewise.
    yaw_degrees: float  # Of the photo's face: positive to the picture's right.
    box: tuple[int, int, int, int]  # Left, top, right, bottom, in the upright photo's pixels.
    pitch_degrees: float  # Positive upwards.
    warnings: tuple[str, ...]  # Reasons not to trust it: keys of `trust.EXPLANATIONS`.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the frontal face, in the format that the suffix names."""
        Image.fromarray(self.frontal).save(path)


class Frontalizer:
    """Photos are paths, Pillow images or (height, width, 3) uint8 RGB arrays."""

    def __init__(self, model: Model, pose: Pose | None = None) -> None:
        self.model, self._pose = model, pose or Pose()
        self.finder = FaceFinder()

    def __call__(self, photo: Photo) -> Result:
        """Frontalize a photo's largest face. Raises `PictureError` if there is none to be had."""
        face = self._find(photo)
        if isinstance(face, PictureError):
            raise face
        return self._frontalize([face])[0]

    def many(self, photos: Iterable[Photo]) -> Iterator[Result | PictureError]:
        """The same for many photos, faster, in order. A photo that fails gives its error."""
        found = parallel.ordered_map(self._find, photos)
        while batch := list(itertools.islice(found, _BATCH)):
            results = iter(self._frontalize([x for x in batch if isinstance(x, AlignedFace)]))
            yield from (x if isinstance(x, PictureError) else next(results) for x in batch)

    def _find(self, photo: Photo) -> AlignedFace | PictureError:
        try:
            face = self.finder(pictures.read(photo))
            return replace(face, yaw_degrees=settled(self._pose(face.crop), face.yaw_degrees))
        except PictureError as error:
            named = isinstance(photo, str | os.PathLike)
            return PictureError(error.status, error.cause, str(photo) if named else None)

    def _frontalize(self, faces: list[AlignedFace]) -> list[Result]:
        if not faces:
            return []
        aligned = alignment.centre(np.stack([face.crop for face in faces]))
        frontal = self.model(aligned, np.array([face.yaw_degrees for face in faces], np.float32))
        return [
            Result(
                after, before, face.yaw_degrees, face.box, face.pitch_degrees, trust.warnings(face)
            )
            for after, before, face in zip(frontal, aligned, faces, strict=True)
        ]
