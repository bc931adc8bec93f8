"""From a picture to an aligned face: the one path for training and for use."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from face_data import alignment
from face_data.detection import Detection, Detector
from face_data.errors import PictureError
from face_data.landmarks import Landmarker, Reading
from face_data.pyramid import Pyramid

# Small windows are far more numerous, so more of them look like a face by chance.
_CONFIDENCE_LARGE, _CONFIDENCE_SMALL = 0.9, 0.98
_LARGE_SHARE = 1 / 5  # Of the picture's shorter side.


@dataclass(frozen=True)
class AlignedFace:
    crop: np.ndarray  # (160, 160, 3) uint8 RGB, pointing the way that the photo does.
    points: np.ndarray  # (5, 2), in the crop's pixels.
    picture_points: np.ndarray  # The same, in the picture's.
    yaw_degrees: float  # From -90 to 90, positive to the picture's right.
    box: tuple[int, int, int, int]  # Left, top, right, bottom, in the picture's pixels.
    pitch_degrees: float = 0  # Positive upwards; see `Reading`.
    confidence: float = 1  # The detector's.

    @property
    def height_pixels(self) -> int:
        return self.box[3] - self.box[1]


class FaceFinder:
    """Detects, reads and aligns. One finder may serve many threads."""

    def __init__(self) -> None:
        self._detector = Detector()
        self._landmarker = Landmarker()

    def __call__(
        self, picture: np.ndarray, *, centred: bool = False, points: ArrayLike = ()
    ) -> AlignedFace:
        """Align a face in a (height, width, 3) uint8 RGB picture.

        It is the face at the five `points`, or without them the one that `choose` picks.
        """
        pyramid, points = Pyramid(picture), np.reshape(points, (-1, 2)).astype(float)
        if len(points):
            found = Detection(_box_around(points, pyramid), 1, points)
            _, yaw, pitch = self._landmarker.refine(pyramid, points)
        else:
            found = choose(self._detector, pyramid, centred=centred)
            points, yaw, pitch = self._landmarker(pyramid, found.box)
        matrix = alignment.to_crop(points, yaw)
        left, top, right, bottom = (
            np.rint(found.box).clip(0, picture.shape[1::-1] * 2).astype(int).tolist()
        )
        return AlignedFace(
            alignment.warp(picture, matrix),
            alignment.transform(matrix, points).astype(np.float32),
            points,
            yaw,
            (left, top, right, bottom),
            pitch,
            found.confidence,
        )

    def read_aligned(self, face: np.ndarray) -> Reading:
        """Read an aligned 128 px face, such as a model's output."""
        pyramid = Pyramid(face)
        rough = self._landmarker.refine(pyramid, alignment.FRONTAL_POINTS).points
        return self._landmarker.refine(pyramid, rough)


def choose(detector: Detector, pyramid: Pyramid, *, centred: bool = False) -> Detection:
    """The largest face that the detector is sure of.

    A `centred` picture is known to show its person large and near the middle. There the most
    central large face is taken, and failing a sure one the likeliest.
    """
    size = np.array([pyramid.width, pyramid.height])
    unsure: list[Detection] = []
    for faces in detector.search(pyramid):
        if centred:
            faces = [face for face in faces if _is_large(face, size)]
        if sure := [face for face in faces if _is_sure(face, size)]:
            return min(sure, key=lambda face: _offset(face, size) if centred else -face.height)
        unsure += faces
    if centred and unsure:
        return max(unsure, key=lambda face: face.confidence)
    raise PictureError("no_face", "no face found")


def _box_around(points: np.ndarray, pyramid: Pyramid) -> np.ndarray:
    """A box like the detector's, for points that a user gave."""
    middle = points.mean(0)
    unit = np.linalg.norm(points[:2].mean(0) - points[3:].mean(0)) if len(points) == 5 else 0
    if not (unit >= 4 and 0 <= middle[0] < pyramid.width and 0 <= middle[1] < pyramid.height):
        raise PictureError("bad_landmarks", "expected five points of a face, in the photo's pixels")
    return np.tile(middle, 2) + unit * np.array([-1.1, -1.6, 1.1, 1.2])


def _is_large(face: Detection, size: np.ndarray) -> bool:
    return bool(face.height >= _LARGE_SHARE * size.min())


def _is_sure(face: Detection, size: np.ndarray) -> bool:
    return face.confidence >= (_CONFIDENCE_LARGE if _is_large(face, size) else _CONFIDENCE_SMALL)


def _offset(face: Detection, size: np.ndarray) -> float:
    """How far a face lies from the picture's middle, as a share of the picture's side."""
    return float(np.abs((face.box[:2] + face.box[2:]) / 2 / size - 0.5).max())
