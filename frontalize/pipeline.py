"""The one path from a photo to a model's output: decode, detect, align, frontalize."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from face_data.base import parallel
from face_data.base.errors import PictureError, UserError
from face_data.faces import AlignedFace, FaceFinder, alignment
from face_data.faces.finder import require_face
from face_data.faces.pose import LABELS, NETWORK, Pose
from face_data.media import images, videos
from face_data.media.images import Photo
from frontalize.warnings import warnings_for

# (n, 128, 128, 3) uint8 aligned faces and their (n,) signed yaws -> frontal faces like them.
Model = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Request:
    """What to do with one picture."""

    photo: Photo | PictureError  # An error is passed on, in its place among the outcomes.
    points: ArrayLike = ()
    yaw_degrees: float = math.nan  # If given, it replaces any estimate.
    aligned: bool = False
    all_faces: bool = False
    centred: bool = False  # The picture is a data set's, with its person near the middle.
    time_seconds: float | None = None
    number: int = 0  # The caller's, to know the outcome by.

    def frames(self, every_seconds: float) -> Iterator[Request]:
        """If its photo is a video's path: a request for each sampled frame."""
        path = Path(str(self.photo))
        try:
            for seconds, frame in videos.frames(path, every_seconds):
                yield replace(self, photo=frame, time_seconds=seconds)
        except PictureError as error:
            yield replace(self, photo=PictureError(error.status, error.cause, str(path)))


@dataclass(frozen=True)
class Result:
    frontal: np.ndarray  # (128, 128, 3) uint8 RGB.
    aligned: np.ndarray  # The face that the model was given, likewise.
    yaw_degrees: float  # That the model was given: positive to the picture's right.
    box: tuple[int, int, int, int]  # Left, top, right, bottom, in the upright photo's pixels.
    pitch_degrees: float  # Positive upwards.
    warnings: tuple[str, ...]  # Reasons not to trust it: keys of `warnings.EXPLANATIONS`.
    time_seconds: float | None  # In a video.
    yaw_source: str  # network, six_point or labels.
    face: AlignedFace = field(repr=False)  # As it was found, with the landmark network's yaw.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the frontal face, in the format that the suffix names."""
        Image.fromarray(self.frontal).save(path)


Outcome = list[Result] | PictureError  # Of one request.


class _Input(NamedTuple):
    face: AlignedFace
    yaw_degrees: float
    yaw_source: str


_Found = tuple[Request, list[_Input] | PictureError]


class Frontalizer:
    """Photos are paths, Pillow images or (height, width, 3) uint8 RGB arrays."""

    def __init__(
        self,
        model: Model,
        pose: Pose | None = None,
        finder: FaceFinder | None = None,
        batch_size: int = 16,
    ) -> None:
        self.model, self.pose, self.finder = model, pose or Pose(), finder or FaceFinder()
        self._batch_size = batch_size

    def __call__(
        self,
        photo: Photo,
        *,
        landmarks: ArrayLike = (),
        yaw_degrees: float = math.nan,
        aligned: bool = False,
    ) -> Result:
        """Frontalize a photo's largest face. Raises `PictureError` if it has none.

        Five `landmarks` choose the face and align it, and an `aligned` photo is taken as it is.
        """
        if aligned and np.size(landmarks):
            raise UserError("give landmarks or aligned, not both")
        return self.process(Request(photo, landmarks, yaw_degrees, aligned))[0]

    def all_faces(self, photo: Photo) -> list[Result]:
        """The same for each face, largest first."""
        return self.process(Request(photo, all_faces=True))

    def many(self, photos: Iterable[Photo]) -> Iterator[Result | PictureError]:
        """Many photos' largest faces, faster, in order. A photo that fails gives its error."""
        for _, outcome in self.stream(map(Request, photos)):
            yield outcome if isinstance(outcome, PictureError) else outcome[0]

    def video(
        self, path: str | os.PathLike[str], every_seconds: float = 1, *, all_faces: bool = False
    ) -> Iterator[Result]:
        """The faces in a video's sampled frames. Raises `PictureError` where it cannot be read."""
        frames = Request(Path(path), all_faces=all_faces).frames(every_seconds)
        for _, outcome in self.stream(frames):
            if isinstance(outcome, list):
                yield from outcome
            elif outcome.status != "no_face":
                raise outcome

    def stream(self, requests: Iterable[Request]) -> Iterator[tuple[Request, Outcome]]:
        """Each request, less its pixels, with its outcome. Threads read a little ahead."""
        found = parallel.ordered_map(self._find, requests)
        while batch := list(itertools.islice(found, self._batch_size)):
            yield from self._frontalize(batch)

    def batch(self, requests: Iterable[Request]) -> list[Outcome]:
        """The outcomes of a few requests, on the calling thread."""
        return [outcome for _, outcome in self._frontalize([*map(self._find, requests)])]

    def process(self, request: Request) -> list[Result]:
        """One request's faces. Raises `PictureError` if it has none."""
        (outcome,) = self.batch([request])
        if isinstance(outcome, PictureError):
            raise outcome
        return outcome

    def _find(self, request: Request) -> _Found:
        photo = request.photo
        try:
            if isinstance(photo, PictureError):
                raise photo
            if request.all_faces:
                faces = self.finder.all_faces(images.read(photo))
            elif request.aligned:
                faces = [self.finder.as_aligned(images.read(photo))]
            else:
                faces = [self.finder(photo, centred=request.centred, points=request.points)]
                if np.size(request.points):
                    require_face(faces[0].confidence)
        except PictureError as error:
            name = str(photo) if isinstance(photo, str | os.PathLike) else error.name
            return replace(request, photo=""), PictureError(error.status, error.cause, name)
        return replace(request, photo=""), [self._with_yaw(face, request) for face in faces]

    def _with_yaw(self, face: AlignedFace, request: Request) -> _Input:
        if not math.isnan(request.yaw_degrees):
            return _Input(face, float(np.clip(request.yaw_degrees, -90, 90)), LABELS)
        if not math.isnan(estimate := self.pose(face.crop)):
            return _Input(face, estimate, self.pose.name)
        return _Input(face, face.yaw_degrees, NETWORK)

    def _frontalize(self, batch: list[_Found]) -> Iterator[tuple[Request, Outcome]]:
        outputs = self._outputs([x for _, found in batch if isinstance(found, list) for x in found])
        for request, found in batch:
            if isinstance(found, PictureError):
                yield request, found
            else:
                yield request, [_result(given, next(outputs), request) for given in found]

    def _outputs(self, inputs: list[_Input]) -> Iterator[np.ndarray]:
        for start in range(0, len(inputs), self._batch_size):
            part = inputs[start : start + self._batch_size]
            aligned = np.stack([alignment.centre(x.face.crop) for x in part])
            yield from self.model(aligned, np.array([x.yaw_degrees for x in part], np.float32))


def _result(given: _Input, frontal: np.ndarray, request: Request) -> Result:
    face = given.face
    return Result(
        frontal,
        alignment.centre(face.crop).copy(),
        given.yaw_degrees,
        face.box,
        face.pitch_degrees,
        warnings_for(replace(face, yaw_degrees=given.yaw_degrees)),
        request.time_seconds,
        given.yaw_source,
        face,
    )
