"""The one path from a photo to a model's output: decode, detect, align, frontalize."""

import itertools
import math
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from face_data.base import parallel
from face_data.base.errors import PictureError, UserError
from face_data.faces import AlignedFace, FaceFinder, alignment, exposure
from face_data.faces.model import FaceModel, HeadModel, Model
from face_data.faces.pose import LABELS, NETWORK, Pose, require_plausible
from face_data.media import images
from face_data.media.images import Photo
from frontalize import portrait
from frontalize.fusion import Views
from frontalize.portrait import Portrait
from frontalize.quality import Evidence
from frontalize.requests import Request, Sighting
from frontalize.results import Result
from frontalize.warnings import warnings_for

Outcome = list[Result] | PictureError  # Of one request.
FACELESS = "no_face", "implausible"  # A video's frame that fails so is passed over.


Found = tuple[Request, list[Sighting] | PictureError]


class Frontalizer:
    """Photos are paths, bytes, file objects, Pillow images or (height, width, 3) uint8 RGB arrays.

    One frontalizer may serve many threads.
    """

    def __init__(
        self,
        model: FaceModel | HeadModel,
        pose: Pose | None = None,
        finder: FaceFinder | None = None,
        batch_size: int = 16,
        fingerprint: str = "",
        checked: bool = False,
    ) -> None:
        """A batch passes over what a model with the same `fingerprint` has done.

        If it is `checked`, a given yaw must fit the face, and a portrait must hold a frontal face.
        """
        self._checked = checked
        self.model, self.pose, self.finder = model, pose or Pose(), finder or FaceFinder()
        self.fingerprint, self._batch_size = fingerprint or uuid.uuid4().hex, batch_size

    @property
    def makes_portraits(self) -> bool:
        return isinstance(self.model, HeadModel)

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
        return self.process(Request(images.rereadable(photo), landmarks, yaw_degrees, aligned))[0]

    def all_faces(self, photo: Photo) -> list[Result]:
        """The same for each face, largest first."""
        return self.process(Request(images.rereadable(photo), all_faces=True))

    def many(self, photos: Iterable[Photo]) -> Iterator[Result | PictureError]:
        """Many photos' largest faces, faster, in order. A photo that fails gives its error."""
        for _, outcome in self.stream(Request(images.rereadable(x)) for x in _each(photos)):
            yield outcome if isinstance(outcome, PictureError) else outcome[0]

    def fuse(self, photos: Iterable[Photo]) -> Result:
        """One result from several photos of one person. Photos that fail are passed over."""
        views, failure = Views(), PictureError("missing", "no photos were given")
        requests = (Request(images.rereadable(x), number=i) for i, x in enumerate(_each(photos)))
        for _, found in self.find(requests):
            if isinstance(found, PictureError):
                failure = found
            else:
                views.add(found[0])
                failure = implausible()
        if result := views.fused(self.plausible_result):
            return result
        raise failure

    def video(
        self, path: str | os.PathLike[str], every_seconds: float = 1, *, all_faces: bool = False
    ) -> Iterator[Result]:
        """The faces in a video's sampled frames. Raises `PictureError` where it cannot be read."""
        frames = Request(Path(path), all_faces=all_faces).frames(every_seconds)
        for _, outcome in self.stream(frames):
            if isinstance(outcome, list):
                yield from outcome
            elif outcome.status not in FACELESS:
                raise outcome

    def stream(self, requests: Iterable[Request]) -> Iterator[tuple[Request, Outcome]]:
        """Each request, less its pixels, with its outcome. Threads read a little ahead."""
        if self._batch_size == 1:
            yield from parallel.ordered_map(
                lambda x: self._frontalize([self._find(x)])[0], requests
            )
            return
        found = self.find(requests)
        while batch := list(itertools.islice(found, self._batch_size)):
            yield from self._frontalize(batch)

    def find(self, requests: Iterable[Request]) -> Iterator[Found]:
        """The first half of `stream`: the faces alone."""
        return parallel.ordered_map(self._find, requests)

    def results(self, sightings: Sequence[Sighting]) -> Iterator[Result]:
        """The second half, without the check."""
        for start in range(0, len(sightings), self._batch_size):
            part = sightings[start : start + self._batch_size]
            yield from map(_result, part, self._outputs(part), strict=True)

    def plausible_result(self, sighting: Sighting) -> Result | None:
        return next(filter(self._plausible, self.results([sighting])), None)

    def batch(self, requests: Iterable[Request]) -> list[Outcome]:
        """The outcomes of a few requests, on the calling thread."""
        return [outcome for _, outcome in self._frontalize([*map(self._find, requests)])]

    def process(self, request: Request) -> list[Result]:
        """One request's faces. Raises `PictureError` if it has none."""
        (outcome,) = self.batch([request])
        if isinstance(outcome, PictureError):
            raise outcome
        return outcome

    def _find(self, request: Request) -> Found:
        photo = request.photo
        request = replace(request, photo=str(photo) if isinstance(photo, str | os.PathLike) else "")
        if isinstance(photo, PictureError):
            return request, photo
        try:
            with images.room_for(photo):
                return request, [self._sighting(x, request) for x in self._faces(photo, request)]
        except PictureError as error:
            return request, PictureError(error.status, error.cause, str(request.photo))
        except MemoryError:
            cause = "there is not enough memory for it"
            return request, PictureError("too_large", cause, str(request.photo))

    def _faces(self, photo: Photo, request: Request) -> list[AlignedFace]:
        if request.all_faces:
            return self.finder.all_faces(images.read(photo))
        if request.aligned:
            return [self.finder.as_aligned(images.read(photo))]
        return [self.finder(photo, centred=request.centred, points=request.points)]

    def _sighting(self, face: AlignedFace, request: Request) -> Sighting:
        yaw, source = face.yaw_degrees, NETWORK
        if not math.isnan(request.yaw_degrees):
            yaw, source = float(np.clip(request.yaw_degrees, -90, 90)), LABELS
            if self._checked:
                require_plausible(yaw, face.yaw_degrees)
        elif not math.isnan(estimate := self.pose(face.crop)):
            yaw, source = estimate, self.pose.name
        return Sighting(face, yaw, source, request.time_seconds, request.number)

    def _frontalize(self, batch: list[Found]) -> list[tuple[Request, Outcome]]:
        results = self.results([x for _, found in batch if isinstance(found, list) for x in found])
        outcomes: list[tuple[Request, Outcome]] = []
        for request, found in batch:
            if isinstance(found, PictureError):
                outcomes.append((request, found))
            else:
                kept = [x for x in itertools.islice(results, len(found)) if self._plausible(x)]
                outcomes.append((request, kept or implausible(str(request.photo))))
        return outcomes

    def _plausible(self, result: Result) -> bool:
        return not (self._checked and result.head) or self.finder.is_frontal_face(result.frontal)

    def _outputs(self, inputs: Sequence[Sighting]) -> Iterable[np.ndarray | Portrait]:
        yaws = np.array([x.yaw_degrees for x in inputs], np.float32)
        if not isinstance(self.model, HeadModel):
            crop = self.model.crop if isinstance(self.model, Model) else alignment.ALIGNED
            crops = np.stack([x.face.cut_as(crop).crop for x in inputs])
            return self.model(alignment.centre(crops), yaws)
        arounds = [x.face.surroundings for x in inputs if x.face.surroundings]
        strengths = [portrait.strength(x.yaw_degrees, x.face.pitch_degrees) for x in inputs]
        cut_for = (yaws * strengths).tolist()
        heads = [x.head(yaw) for x, yaw in zip(arounds, cut_for, strict=True)]
        levels = [exposure.for_portrait(head) for head in heads]
        for head, matrix in zip(heads, levels, strict=True):
            head[..., :3] = cv2.transform(head[..., :3], matrix)
        maps = self.model(np.stack(heads), yaws)
        return map(Portrait, arounds, cut_for, heads, maps, strengths, levels, strict=True)


def _each(photos: Iterable[Photo]) -> Iterable[Photo]:
    """One photo counts as a list of one, though its letters, lines or rows could be walked."""
    is_one = isinstance(photos, str | os.PathLike | bytes | Image.Image) or hasattr(photos, "read")
    return [photos] if is_one or getattr(photos, "ndim", 0) == 3 else photos  # type: ignore[list-item]


def implausible(name: str | None = None) -> PictureError:
    return PictureError("implausible", "the result holds no plausible frontal face", name)


def _result(given: Sighting, output: np.ndarray | Portrait) -> Result:
    head, frontal = (output, output.face()) if isinstance(output, Portrait) else (None, output)
    evidence = Evidence.of(given, head)
    return Result(
        frontal,
        alignment.centre(given.face.crop).copy(),
        given.yaw_degrees,
        given.face.box,
        given.face.pitch_degrees,
        warnings_for(evidence),
        evidence.quality,
        given.time_seconds,
        given.yaw_source,
        given.face,
        head,
        (given.number,),
    )
