"""Take photos through any model: decode, find the faces, align, frontalize."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from face_core import compute, requests, trust
from face_core.exports import Model
from face_core.requests import Request
from face_data import alignment, parallel, pictures
from face_data.errors import PictureError, UserError
from face_data.faces import AlignedFace, FaceFinder, require_face
from face_data.pictures import Photo
from face_data.pose import Pose, settled

_CPU_BATCH, _GPU_BATCH = 16, 64


@dataclass(frozen=True)
class Result:
    frontal: np.ndarray  # (128, 128, 3) uint8 RGB.
    aligned: np.ndarray  # The face that the model was given, likewise.
    yaw_degrees: float  # Of the photo's face: positive to the picture's right.
    box: tuple[int, int, int, int]  # Left, top, right, bottom, in the upright photo's pixels.
    pitch_degrees: float  # Positive upwards.
    warnings: tuple[str, ...]  # Reasons not to trust it: keys of `trust.EXPLANATIONS`.
    time_seconds: float | None = None  # In a video.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the frontal face, in the format that the suffix names."""
        Image.fromarray(self.frontal).save(path)


Answer = tuple[Request, list[Result] | PictureError]


class Frontalizer:
    """Photos are paths, Pillow images or (height, width, 3) uint8 RGB arrays."""

    def __init__(self, model: Model, pose: Pose | None = None) -> None:
        self.model, self._pose = model, pose or Pose()
        self.finder = FaceFinder()
        self._batch = _GPU_BATCH if compute.on_gpu() else _CPU_BATCH

    def __call__(
        self,
        photo: Photo,
        *,
        landmarks: ArrayLike = (),
        yaw_degrees: float = math.nan,
        aligned: bool = False,
    ) -> Result:
        """Frontalize a photo's largest face. Raises `PictureError` if there is none to be had.

        Five `landmarks` choose the face and align it, and an `aligned` photo is taken as it is.
        """
        if aligned and np.size(landmarks):
            raise UserError("give landmarks or aligned, not both")
        return self._only(Request(photo, landmarks, yaw_degrees, aligned))[0]

    def all_faces(self, photo: Photo) -> list[Result]:
        """The same for each face, largest first."""
        return self._only(Request(photo, all_faces=True))

    def many(self, photos: Iterable[Photo]) -> Iterator[Result | PictureError]:
        """Many photos' largest faces, faster, in order. A photo that fails gives its error."""
        for _, answer in self.answer(map(Request, photos)):
            yield answer if isinstance(answer, PictureError) else answer[0]

    def video(
        self, path: str | os.PathLike[str], every_seconds: float = 1, *, all_faces: bool = False
    ) -> Iterator[Result]:
        """The faces in a video's sampled frames. Raises `PictureError` where it cannot be read."""
        frames = requests.of_video(Request(Path(path), all_faces=all_faces), every_seconds)
        for _, answer in self.answer(frames):
            if isinstance(answer, list):
                yield from answer
            elif answer.status != "no_face":
                raise answer

    def answer(self, asked: Iterable[Request]) -> Iterator[Answer]:
        """Each request, less its pixels, with its faces. It reads only a little ahead."""
        found = parallel.ordered_map(self._find, asked)
        while batch := list(itertools.islice(found, self._batch)):
            yield from self._frontalize(batch)

    def _only(self, request: Request) -> list[Result]:
        ((_, answer),) = self._frontalize([self._find(request)])
        if isinstance(answer, PictureError):
            raise answer
        return answer

    def _find(self, request: Request) -> tuple[Request, list[AlignedFace] | PictureError]:
        photo = request.photo
        try:
            if isinstance(photo, PictureError):
                raise photo
            if request.all_faces:
                found = self.finder.every(pictures.read(photo))
            elif request.aligned:
                found = [self.finder.as_aligned(pictures.read(photo))]
            else:
                found = [self.finder(photo, points=request.points)]
                require_face(found[0].confidence)
        except PictureError as error:
            name = str(photo) if isinstance(photo, str | os.PathLike) else error.name
            return replace(request, photo=""), PictureError(error.status, error.cause, name)
        given = float(np.clip(request.yaw_degrees, -90, 90))
        yaws = (settled(given, settled(self._pose(x.crop), x.yaw_degrees)) for x in found)
        posed = [replace(face, yaw_degrees=yaw) for face, yaw in zip(found, yaws, strict=True)]
        return replace(request, photo=""), posed

    def _frontalize(
        self, batch: list[tuple[Request, list[AlignedFace] | PictureError]]
    ) -> Iterator[Answer]:
        outputs = self._outputs([face for _, x in batch if isinstance(x, list) for face in x])
        for request, found in batch:
            if isinstance(found, PictureError):
                yield request, found
            else:
                yield request, [_result(face, next(outputs), request) for face in found]

    def _outputs(self, faces: list[AlignedFace]) -> Iterator[np.ndarray]:
        for part in (faces[i : i + self._batch] for i in range(0, len(faces), self._batch)):
            aligned = np.stack([alignment.centre(face.crop) for face in part])
            yield from self.model(aligned, np.array([x.yaw_degrees for x in part], np.float32))


def _result(face: AlignedFace, frontal: np.ndarray, request: Request) -> Result:
    return Result(
        frontal,
        alignment.centre(face.crop).copy(),
        face.yaw_degrees,
        face.box,
        face.pitch_degrees,
        trust.warnings(face),
        request.time_seconds,
    )
