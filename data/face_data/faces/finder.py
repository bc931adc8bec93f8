"""From a picture to an aligned face: the one path for training and for use."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from face_data.base import storage
from face_data.base.errors import PictureError
from face_data.faces import alignment, exposure, landmarks, selection
from face_data.faces.aligned_face import AlignedFace, Decoded, Location, whole_pixels
from face_data.faces.alignment import CROP_SIDE, FACE_SIDE, MARGIN
from face_data.faces.landmarks import Landmarker, Landmarks
from face_data.faces.mtcnn import Detection, Detector, square
from face_data.faces.surroundings import Surroundings
from face_data.media import images
from face_data.media.images import Photo
from face_data.media.pyramid import Pyramid

_COARSE_SIDE, _FINE_SIDE = 700, 2800  # The least shorter sides at which a large JPEG is searched.
_DETAILED_HEIGHT = 150  # A face that is this high has more pixels than its crop will.
_GIVEN_PLACE_THRESHOLD = 0.7  # A confidence. Scenery reaches 0.65, and faces 0.9.
_OUTPUT_THRESHOLD = 0.75
_MISALIGNED_PIXELS = 14
_CROP_BOX = np.array([27, 4, 133, 138])  # Where the detector would box an aligned face.


class FaceFinder:
    """Detects, reads and aligns. One finder may serve many threads.

    Pictures are (height, width, 3) uint8 RGB.
    """

    def __init__(self) -> None:
        self._detector = Detector()
        self._landmarker = Landmarker()

    def __call__(
        self, photo: Photo, *, centred: bool = False, points: ArrayLike = ()
    ) -> AlignedFace:
        """Align the face at the five `points`, or without them `selection.main_face`."""
        photo = images.rereadable(photo)
        location, decoded = self.locate(photo, centred, points)
        return location.face_in(photo, decoded)

    def locate(self, photo: Photo, centred: bool, points: ArrayLike) -> tuple[Location, Decoded]:
        """The first half of a call. Of a large JPEG it decodes no more than the face needs."""
        if np.size(points):
            picture = images.read(photo)
            return self._at(picture, points), (picture, 1)
        for side in (_COARSE_SIDE, _FINE_SIDE):
            picture, reduction = images.read_reduced(photo, side)
            try:
                pyramid, found = self._search(
                    picture, partial(selection.main_face, centred=centred)
                )
                break
            except PictureError:
                if reduction == 1 or side == _FINE_SIDE:
                    raise
        if reduction > 1 and found.height < _DETAILED_HEIGHT:
            box = found.box * reduction
            side = math.ceil(min(picture.shape[:2]) * _DETAILED_HEIGHT / found.height)
            picture, reduction = images.read_reduced(photo, side)
            pyramid, found = _pyramid(picture), replace(found, box=box / reduction)
        return self._read(pyramid, found)._replace(least_side=side), (picture, reduction)

    def all_faces(self, picture: np.ndarray) -> list[AlignedFace]:
        """All of a picture's faces, largest first."""
        pyramid, faces = self._search(picture, selection.all_faces)
        return [self._read(pyramid, found).face_in(picture) for found in faces]

    def as_aligned(self, picture: np.ndarray) -> AlignedFace:
        """Take a 128 px face or a 160 px crop as it is, and only read it."""
        height, width = picture.shape[:2]
        if height != width or width not in (FACE_SIDE, CROP_SIDE):
            cause = f"it is {width} x {height} px; an aligned face is {FACE_SIDE} or {CROP_SIDE}"
            raise PictureError("not_aligned", cause)
        border = (CROP_SIDE - width) // 2
        crop = cv2.copyMakeBorder(picture, border, border, border, border, cv2.BORDER_REPLICATE)
        pyramid = _pyramid(crop)
        found = self._detection_at(pyramid, alignment.FRONTAL_POINTS + MARGIN)
        _require_face(found.confidence)
        points, yaw, pitch = self._landmarker(pyramid, found.box)
        moved = alignment.transform(alignment.to_crop(points, yaw), points) - points
        if np.abs(moved).max() > _MISALIGNED_PIXELS:
            raise PictureError(
                "not_aligned", "the eyes and mouth are not where alignment puts them"
            )
        box = whole_pixels(found.box - border, picture.shape)
        around = Surroundings.of(picture, points - border)
        return AlignedFace(crop, points, around.points, yaw, box, pitch, found.confidence, around)

    def read_aligned(self, face: np.ndarray) -> Landmarks:
        """Read a 128 px face that is near frontal, such as a model's output."""
        pyramid = _pyramid(face)
        rough = self._landmarker.refine(pyramid, alignment.FRONTAL_POINTS).points
        return self._landmarker.refine(pyramid, rough)

    def is_frontal_face(self, face: np.ndarray) -> bool:
        """Whether a model's 128 px output looks like one to the detector."""
        boxes = square(_CROP_BOX[None] - MARGIN)
        return bool(self._detector.scores(_pyramid(face), boxes)[0] >= _OUTPUT_THRESHOLD)

    def _search[Found](
        self, picture: np.ndarray, select: Callable[[Detector, Pyramid], Found]
    ) -> tuple[Pyramid, Found]:
        for pyramid in map(Pyramid, exposure.for_detection(picture)):
            with contextlib.suppress(PictureError):
                return pyramid, select(self._detector, pyramid)
        raise PictureError("no_face", "no face found")

    def _read(self, pyramid: Pyramid, found: Detection) -> Location:
        read = self._landmarker(pyramid, found.box, found.quarter_turns)
        return Location(*read, found.box, found.confidence)

    def _at(self, picture: np.ndarray, points: ArrayLike) -> Location:
        pyramid = _pyramid(picture)
        found = self._detection_at(pyramid, _checked_points(points, pyramid))
        _require_face(found.confidence)
        _, yaw, pitch = self._landmarker.refine(pyramid, found.points)
        return Location(found.points, yaw, pitch, found.box, found.confidence)

    def _detection_at(self, pyramid: Pyramid, points: np.ndarray) -> Detection:
        """A box like the detector's around given points, with its confidence in a face there."""
        box = np.tile(points.mean(0), 2) + alignment.eye_to_mouth(points) * np.array(
            [-1.1, -1.6, 1.1, 1.2]
        )
        to_picture = cv2.invertAffineTransform(alignment.to_crop(points, 0))
        upright = Pyramid(pyramid.patch(to_picture, CROP_SIDE))
        return Detection(box, self._detector.confidence(upright, _CROP_BOX), points)


def fingerprint() -> str:
    """Of the landmark network, whose points decide every crop."""
    return storage.digest(landmarks.WEIGHTS, landmarks.PITCH_WEIGHTS)


def _require_face(confidence: float) -> None:
    """Refuse a place that was given for a face, if the detector sees nothing like one there."""
    if confidence < _GIVEN_PLACE_THRESHOLD:
        raise PictureError("no_face", "no face found where it was said to be")


def _pyramid(picture: np.ndarray) -> Pyramid:
    return Pyramid(next(exposure.for_detection(picture)))


def _checked_points(given: ArrayLike, pyramid: Pyramid) -> np.ndarray:
    if np.size(given) == 10:
        points = np.reshape(given, (5, 2)).astype(float)
        x, y = points.mean(0)
        longest = max(pyramid.width, pyramid.height)
        if (
            4 <= alignment.eye_to_mouth(points) <= longest
            and 0 <= x < pyramid.width
            and 0 <= y < pyramid.height
        ):
            return points
    raise PictureError("bad_landmarks", "expected five points of a face, in the photo's pixels")
